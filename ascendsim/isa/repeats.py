"""Repeats of the vector instructions whose results do not line up lane for lane with a source."""

from collections.abc import Callable, Sequence
from itertools import combinations

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.lanes import MAX_COUNT, Lanes, Operand, Span, lanes_per_repeat
from ascendsim.isa.steps import Step
from ascendsim.isa.work import VectorWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import BF16, F16, F32, S16, S32, U16, U32, raw_type
from ascendsim.memory.regions import Region, Strided
from ascendsim.memory.spaces import UB
from ascendsim.memory.units import BLOCK_BYTES, ceil_div

# The types of the instructions that only move bits.
MOVABLE = frozenset({S16, U16, F16, BF16, S32, U32, F32})


def as_bits(at: Address) -> Address:
    """The same address with the unsigned type of its width."""
    return Address(at.space, at.address, raw_type(at.dtype), at.buffer)


def unmasked(repeats: int, width: int) -> Lanes:
    """The lanes of an instruction that ignores MASK."""
    return Lanes(width, (Span(0, repeats, (1 << width) - 1),) if repeats else ())


def long_repeats(operand: Operand, span: Span, count: int) -> list[Region]:
    """The first `count` elements of each repeat, which may run past eight blocks.

    One region holds the whole blocks of every repeat, and a second what is left over.
    """
    at, size = operand.at, operand.at.dtype.itemsize
    block_pitch, pitch = BLOCK_BYTES * operand.block_stride, BLOCK_BYTES * operand.repeat_stride
    offset = span.first * pitch
    blocks, rest = divmod(count, BLOCK_BYTES // size)
    shape = (span.repeats, blocks, BLOCK_BYTES // size)
    whole = Strided(at, shape, (pitch, block_pitch, size), offset=offset)
    tail = Strided(at, (span.repeats, rest), (pitch, size), offset=offset + blocks * block_pitch)
    return [region for region in (whole, tail) if region.size]


def in_repeat_order(
    decoder: Decoder, spans: Sequence[Span], over: Callable[[Span], list[Step]]
) -> list[Step]:
    """The steps that `over` gives for whole spans, or for single repeats where order matters."""
    steps = [step for span in spans for step in over(span)]
    regions = [region for step in steps for region in (step.dst, *step.srcs)]
    if sum(span.repeats for span in spans) < 2 or any(r.stop > MAX_COUNT for r in regions):
        return steps  # what lies that far out of bounds is reported at issue
    rewrites = any(step.dst.overlaps_itself() for step in steps)
    rewrites |= any(a.dst.overlaps(b.dst) for a, b in combinations(steps, 2))
    overlaps = any(a.dst.overlaps(src) for a in steps for b in steps for src in b.srcs)
    if not rewrites and not overlaps:
        return steps
    repeats = [
        over(Span(span.first + repeat, 1, span.mask))
        for span in spans
        for repeat in range(span.repeats)
    ]
    reread = _first_reread(repeats) if overlaps else None
    if reread is not None:
        warn_of_overlap(decoder, reread)
    elif not rewrites:
        return steps
    return [step for repeat in repeats for step in repeat]


def warn_of_overlap(decoder: Decoder, address: int, in_place: bool = True) -> None:
    """`in_place` says whether the instruction may start its destination where its source does."""
    decoder.warn(
        "illegal-overlap",
        f"the destination of {decoder.name} overlaps a source, near UB byte {address}",
        f"{'work exactly in place, or ' if in_place else ''}write to a separate buffer",
    )


def _first_reread(repeats: Sequence[Sequence[Step]]) -> int | None:
    """The first UB byte that one repeat writes and a later one reads."""
    written = bytearray(MAX_COUNT)
    for steps in repeats:
        for src in (src for step in steps for src in step.srcs if src.space is UB):
            for start, stop in zip(*src.runs, strict=True):
                if (address := written.find(1, start, stop)) >= 0:
                    return address
        for step in steps:
            for start, stop in zip(*step.dst.runs, strict=True):
                written[start:stop] = b"\1" * int(stop - start)
    return None


def rows_work(row: str, dst: Operand, src: Operand, repeat: int, count: int) -> VectorWork:
    """The work of `repeat` repeats of `count` elements: 256 B at a time, as for any other."""
    width = lanes_per_repeat(src)
    passes = repeat * ceil_div(count, width)
    first = unmasked(1, min(count, width))
    if count > width:
        dst, src = (o._replace(repeat_stride=8 * o.block_stride) for o in (dst, src))
    return VectorWork(row, src.at.dtype, passes, (src.stream(first),), dst.stream(first))
