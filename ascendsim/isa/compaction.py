"""`vreducev2`: keep the elements that a pattern picks, and pack them densely."""

from typing import Any

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.guesses import at_most
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.lanes import Operand, Span, lanes_per_repeat, mask_count
from ascendsim.isa.pipe import V
from ascendsim.isa.registers import COUNTER_MASK
from ascendsim.isa.repeats import MOVABLE, as_bits, long_repeats, rows_work, warn_of_overlap
from ascendsim.isa.result_registers import RSVD_CNT
from ascendsim.isa.steps import Step, any_source, fill, unchanged
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U8, Array
from ascendsim.memory.regions import Planes, Region, Strided
from ascendsim.memory.spaces import UB
from ascendsim.memory.units import BLOCK_BYTES, ceil_div

FIXED_PATTERNS = {
    1: slice(0, None, 2),
    2: slice(1, None, 2),
    3: slice(0, None, 4),
    4: slice(1, None, 4),
    5: slice(2, None, 4),
    6: slice(3, None, 4),
    7: slice(None),
}
# Twice what the most repeats offer in normal mode.
MAX_OFFERED = 1 << 24

_KEPT = Strided(RSVD_CNT, (1,))


def vreducev2(
    ub_bytes: int,
    mask: int,
    ctrl: int,
    dst: Address,
    src0: Address,
    src1: Address,
    repeat: Any,
    block_stride: Any,
    pattern: Any,
    repeat_stride: Any,
    pattern_stride: Any,
) -> Instruction:
    decoder = Decoder("vreducev2")
    dst = decoder.pointer("dst", dst, UB, types=MOVABLE)
    src0 = decoder.pointer_like("src0", src0, dst)
    repeat = decoder.field("repeat", repeat, 16)
    block_stride = decoder.field("src0BlockStride", block_stride, 8)
    pattern = decoder.field("patternMode", pattern, 8)
    source = Operand(
        as_bits(src0), block_stride, decoder.field("src0RepeatStride", repeat_stride, 16)
    )
    pattern_pitch = BLOCK_BYTES * decoder.field("src1RepeatStride", pattern_stride, 8)
    if pattern == 0:
        src1 = decoder.pointer("src1", src1, UB, types={dst.dtype, source.at.dtype})
    elif pattern not in FIXED_PATTERNS:
        raise decoder.illegal(f"there is no pattern {pattern}", "use 1 to 7, or 0 with a tensor")

    count = mask_count(decoder, mask) if ctrl & COUNTER_MASK else lanes_per_repeat(source)
    if repeat * count > MAX_OFFERED:
        raise Fault(
            "out-of-bounds",
            f"vreducev2 is offered {repeat} repeats of {count} elements, far more than UB holds "
            f"(the simulator's limit is {MAX_OFFERED})",
            "in counter mode the mask is the number of elements in each repeat",
        )
    dst = as_bits(dst)
    work = rows_work("vreducev2", Operand(dst), source, repeat, count)
    offered = tuple(long_repeats(source, Span(0, repeat, 1), count))
    if not offered:
        return decoder.finish(V, [fill(_KEPT, 0)], work)
    if pattern:
        steps = _by_fixed_pattern(dst, offered, count, FIXED_PATTERNS[pattern])
        _check_overtaking(decoder, steps[0].dst, source, repeat)
        return decoder.finish(V, steps, work)

    bits = Strided(src1, (repeat, ceil_div(count, 8)), (pattern_pitch, 1), U8)

    def resolve(planes: Planes) -> tuple[Step, ...]:
        keep = np.unpackbits(bits.read(planes), axis=1, count=count, bitorder="little")
        return _by_bits(dst, offered, bits, keep.view(bool))

    counted = Step(_KEPT, (bits,), unchanged, any_source)
    packed = Step(at_most(dst, repeat * count, ub_bytes), (bits, *offered), unchanged, _if_all)
    return decoder.finish(
        V,
        [counted, packed],
        work,
        resolve=resolve,
        accesses=tuple((src, False) for src in packed.srcs),
        possible_accesses=((packed.dst, True),),
    )


def _by_fixed_pattern(
    dst: Address, offered: tuple[Region, ...], count: int, kept: slice
) -> list[Step]:
    repeats, each = offered[0].shape[0], len(range(count)[kept])

    def pick(*parts: Array) -> Array:
        return _rows(parts)[:, kept]

    packed = Step(Strided(dst, (repeats, each)), offered, pick, taint=None)
    return [packed, fill(_KEPT, repeats * each)]


def _by_bits(
    dst: Address, offered: tuple[Region, ...], bits: Region, keep: Array
) -> tuple[Step, ...]:
    total = np.array(np.count_nonzero(keep), RSVD_CNT.dtype)

    def pick(_: Array, *parts: Array) -> Array:
        values: Array = _rows(parts)[keep]
        return values

    def taint(bit_marks: Array, *parts: Array) -> Array:
        marks: Array = np.maximum(pick(bit_marks, *parts), bit_marks.max())
        return marks

    counted = Step(_KEPT, (bits,), lambda _: total, any_source)
    packed = Step(Strided(dst, (int(total),)), (bits, *offered), pick, taint)
    return counted, packed


def _rows(parts: tuple[Array, ...]) -> Array:
    """One row for each repeat."""
    rows = [part.reshape(len(part), -1) for part in parts]
    return rows[0] if len(rows) == 1 else np.concatenate(rows, axis=1)


def _check_overtaking(decoder: Decoder, packed: Region, src: Operand, repeat: int) -> None:
    """In place, the results must stay behind the repeats that are still to be read."""
    if repeat < 2:
        return
    pitch, row = BLOCK_BYTES * src.repeat_stride, packed.nbytes // repeat
    starts = src.at.address + pitch * np.arange(1, repeat)
    reread = (packed.start <= starts) & (starts < packed.start + row * np.arange(1, repeat))
    if reread.any():
        warn_of_overlap(decoder, int(starts[reread.argmax()]))


def _if_all(bit_marks: Array, *parts: Array) -> Array:
    """Without the pattern, a result is known to be uninitialised only if every candidate is."""
    return np.array(max(bit_marks.max(), min(part.min() for part in parts)))
