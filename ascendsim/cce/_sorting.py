"""Sorting of records: a score at byte 0 and a uint32_t index at byte 4."""

from collections.abc import Sequence
from typing import Any

from ascendsim.cce._pointer import Pointer
from ascendsim.cce._scalars import field
from ascendsim.isa import sorting
from ascendsim.isa.result_registers import VMS4_SR
from ascendsim.memory.dtypes import Int
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = ["get_vms4_sr", "vbitsort", "vmrgsort4"]


@cpp("(__ubuf__ auto* dst, __ubuf__ auto* src0, __ubuf__ auto* src1, uint8_t repeat)")
def vbitsort(dst: Pointer, src0: Pointer, src1: Pointer, repeat: Int) -> None:
    """Each repeat sorts 32 scores from `src0`, with 32 indices from `src1`, into 32 records.

    The order is descending, and equal scores keep their order. MASK is ignored.

    Pipe: V. Types: half, float32.
    """
    running_core().issue((sorting.vbitsort, dst, src0, src1, repeat))


@cpp(
    "<T>(__ubuf__ T* dst, __ubuf__ T* src[4], uint64_t lengths, uint64_t config)",
    "<T>(__ubuf__ T* dst, __ubuf__ T* src[4], uint8_t repeat, uint16_t n0, uint16_t n1,"
    " uint16_t n2, uint16_t n3, bool suspends, uint8_t validBit)"
    " => (dst, src, repeat, n0, n1, n2, n3, suspends, validBit)",
)
def vmrgsort4(
    dst: Pointer, src: Sequence[Pointer | None], lengths: Int, config: Int, *unpacked: Int
) -> None:
    """Merge up to four descending queues of records, whose addresses `src` lists.

    `lengths` holds four 16-bit record counts, the first queue's lowest. `config` holds the repeat
    in bits 7:0, validBit (3, 7 or 15 for two, three or four queues) in bits 11:8, and in bit 12
    whether to stop as soon as a queue runs out. The fields may instead come one by one, as
    `(dst, src, repeat, n0, n1, n2, n3, suspends, validBit)`.

    Pipe: V. Types: half, float32.
    """
    if unpacked:
        lengths, config = _packed(lengths, config, *unpacked)
    if isinstance(src, Pointer) or not isinstance(src, Sequence) or len(src) != 4:
        raise TypeError(f"`src` of vmrgsort4 must be a list of four pointers, got {src!r}")
    core = running_core()
    core.issue((sorting.vmrgsort4, core.launch.chip.ub_bytes, dst, lengths, config, *src))


def _packed(*operands: Int) -> tuple[int, int]:
    call = "vmrgsort4"
    if len(operands) != 7:
        raise TypeError(f"{call} takes 4 or 9 operands, got {len(operands) + 2}")
    repeat, *counts, suspends, valid = operands
    lengths = sum(field(call, f"n{i}", count, 16) << 16 * i for i, count in enumerate(counts))
    config = field(call, "repeat", repeat, 8) | field(call, "validBit", valid, 4) << 8
    return lengths, config | bool(suspends) << 12


@cpp("() -> int64_t")
def get_vms4_sr() -> Any:
    """How many records the last `vmrgsort4` took from each queue: 16 bits each, the first lowest.

    It waits for the vector pipe.

    Pipe: S. Types: uint64_t.
    """
    return running_core().scalar_memory.read_register(VMS4_SR)
