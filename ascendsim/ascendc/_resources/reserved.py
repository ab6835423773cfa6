"""The end of UB, which some basic calls take for scratch without asking."""

from ascendsim import cce
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Problem
from ascendsim.memory.dtypes import DType
from ascendsim.memory.spaces import UB

RESERVED_BYTES = 8 * 1024


def reserved_scratch(call: str, dtype: DType, alternative: str) -> Pointer:
    """The start of the area, with a warning if the kernel has a buffer there."""
    scratch = cce.ubuf(max(internal.chip().ub_bytes - RESERVED_BYTES, 0), dtype)
    if buffer := internal.buffer_at(UB, scratch.address):
        message = f"{call} overwrites part of `{buffer.name}`, at UB byte {scratch.address}"
        help = f"leave the last 8 KiB of UB free, or {alternative}"
        internal.report(Problem("illegal-overlap", message, help, "warning"))
    return scratch
