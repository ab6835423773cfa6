"""All that the layers above use of `cce` beyond its public names. Not for kernels.

Mostly it is what Ascend C must tell the core but cannot say with intrinsics.
"""

from ascendsim.cce._comparisons import in_counter_mode, vsel_by
from ascendsim.cce._conversions import current_half_scale, intrinsics_between
from ascendsim.cce._exports import publish
from ascendsim.cce._internal.calls import (
    Bookkeeper,
    at_exit,
    location,
    report,
    skip,
    spend,
    trusted_code,
)
from ascendsim.cce._internal.cores import (
    buffer_at,
    chip,
    core_kind,
    core_name,
    core_state,
    declare,
    declare_queue,
    kernel_type,
    language,
    tiling_key,
)
from ascendsim.cce._internal.counts import begin_count, end_count
from ascendsim.cce._internal.marking import api
from ascendsim.cce._internal.meetings import (
    await_count,
    count_up,
    mailbox,
    meet,
    uncached,
    use_slots,
)
from ascendsim.cce._internal.requests import (
    address_flag,
    end_kernel,
    on_behalf_of,
    partner_count,
    post,
    receive,
)
from ascendsim.cce._internal.unknowns import as_the_host_left, is_unknown, known_or_zero
from ascendsim.cce._not_offered import NOT_OFFERED, about_missing, reason_for
from ascendsim.cce._pointer import element_offset
from ascendsim.cce._scalars import field, scalar_bits
from ascendsim.cce._sync import CacheLine, DcciDst, MemDsbT
from ascendsim.isa.conversions import types_between
from ascendsim.isa.formulas import OPERATIONS
from ascendsim.isa.integers import integer
from ascendsim.isa.pipe import EVENT_IDS

__all__ = [
    "EVENT_IDS",
    "NOT_OFFERED",
    "OPERATIONS",
    "Bookkeeper",
    "CacheLine",
    "DcciDst",
    "MemDsbT",
    "about_missing",
    "address_flag",
    "api",
    "as_the_host_left",
    "at_exit",
    "await_count",
    "begin_count",
    "buffer_at",
    "chip",
    "core_kind",
    "core_name",
    "core_state",
    "count_up",
    "current_half_scale",
    "declare",
    "declare_queue",
    "element_offset",
    "end_count",
    "end_kernel",
    "field",
    "in_counter_mode",
    "integer",
    "intrinsics_between",
    "is_unknown",
    "kernel_type",
    "known_or_zero",
    "language",
    "location",
    "mailbox",
    "meet",
    "on_behalf_of",
    "partner_count",
    "post",
    "publish",
    "reason_for",
    "receive",
    "report",
    "scalar_bits",
    "skip",
    "spend",
    "tiling_key",
    "trusted_code",
    "types_between",
    "uncached",
    "use_slots",
    "vsel_by",
]
