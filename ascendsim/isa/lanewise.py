"""The steps of an instruction whose result in each lane comes from that lane of its sources."""

from collections.abc import Sequence

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.lanes import MAX_COUNT, Lanes, Operand, Span
from ascendsim.isa.steps import Compute, Step, same_lane
from ascendsim.memory.dtypes import Array, bit_width
from ascendsim.memory.regions import Region, Strided
from ascendsim.memory.units import BLOCK_BYTES, ceil_div


def lanewise(
    decoder: Decoder,
    lanes: Lanes,
    dst: Operand,
    srcs: Sequence[Operand],
    compute: Compute,
    *,
    taint: Compute | None = same_lane,
    accumulator: int | None = None,
) -> list[Step]:
    """Steps that apply `compute` to flat arrays of the active lanes.

    An instruction that reads its destination lists `dst` among `srcs`. `accumulator` is the
    index of the source that may read what earlier repeats wrote.
    """
    if not lanes.spans:
        return []

    def flat(*arrays: Array) -> Array:
        return compute(*[array.ravel() for array in arrays])

    def over(span: Span) -> Step:
        return Step(dst.region(span), tuple([src.region(span) for src in srcs]), flat, taint)

    if _is_one_run(lanes, (dst, *srcs)):
        count = lanes.active
        steps = [Step(_run(dst, count), tuple([_run(src, count) for src in srcs]), compute, taint)]
    else:
        steps = [over(span) for span in lanes.spans]
    if any(r.start < 0 or r.stop > MAX_COUNT for step in steps for r in (step.dst, *step.srcs)):
        return steps  # far out of bounds, which is reported at issue
    if dst.block_stride == 0:
        _check_distinct_blocks(decoder, dst, lanes)

    rewrites = _rewrites_itself(dst, lanes)
    tangled = [
        index
        for index, src in enumerate(srcs)
        if (rewrites or not _is_in_place(dst, src, lanes))
        and any(a.dst.overlaps(b.srcs[index]) for a in steps for b in steps)
    ]
    if not tangled and not rewrites:
        return steps
    repeats = [
        Step(target, tuple(sources), flat, taint)
        for span in lanes.spans
        for target, *sources in zip(*(_each_repeat(o, span) for o in (dst, *srcs)), strict=True)
    ]
    for index in tangled:
        if (src := srcs[index]) is not dst:
            may_reread = index == accumulator and 0 in (dst.repeat_stride, src.repeat_stride)
            _check_overlap(decoder, repeats, index, may_reread, _narrows_in_place(dst, src))
    return repeats


def _each_repeat(operand: Operand, span: Span) -> list[Region]:
    if operand.repeat_stride == 0:
        return [operand.region(Span(0, 1, span.mask))] * span.repeats
    return [operand.region(Span(span.first + r, 1, span.mask)) for r in range(span.repeats)]


def _run(operand: Operand, count: int) -> Region:
    dtype = operand.at.dtype
    return Strided(operand.at, (ceil_div(count * bit_width(dtype), 8 * dtype.itemsize),))


def _is_one_run(lanes: Lanes, operands: Sequence[Operand]) -> bool:
    mask = lanes.spans[0].mask
    if lanes.repeats == 1:
        return (mask & (mask + 1)) == 0 and all(operand.has_adjacent_blocks for operand in operands)
    full = mask.bit_count() == lanes.width
    return full and all(operand.is_contiguous(lanes.width) for operand in operands)


def _reach(operand: Operand, lanes: Lanes) -> int:
    """How many blocks lie from the first of a repeat to its last active one."""
    lane_bits = bit_width(operand.at.dtype)
    last = (lanes.spans[0].mask.bit_length() - 1) * lane_bits // (8 * operand.block_bytes)
    return last * operand.block_stride + 1


def _rewrites_itself(dst: Operand, lanes: Lanes) -> bool:
    """Whether two repeats may write the same bytes, so that their order matters."""
    if lanes.repeats == 1 or dst.repeat_stride >= _reach(dst, lanes):
        return False
    return dst.region(Span(0, lanes.repeats, lanes.spans[0].mask)).overlaps_itself()


def _narrows_in_place(dst: Operand, src: Operand) -> bool:
    return (
        dst.at.address // BLOCK_BYTES == src.at.address // BLOCK_BYTES
        and dst.block_stride == src.block_stride
        and bit_width(dst.at.dtype) < bit_width(src.at.dtype)
    )


def _is_in_place(dst: Operand, src: Operand, lanes: Lanes) -> bool:
    """Whether each lane is read before it is overwritten: exactly in place, or narrowing."""
    if _narrows_in_place(dst, src):
        trails = max(dst.repeat_stride, _reach(dst, lanes)) <= src.repeat_stride
        return trails or lanes.repeats == 1
    return (
        dst.at.address == src.at.address
        and dst.block_stride == src.block_stride
        and bit_width(dst.at.dtype) == bit_width(src.at.dtype)
        and (dst.repeat_stride == src.repeat_stride or lanes.repeats == 1)
    )


def _check_distinct_blocks(decoder: Decoder, dst: Operand, lanes: Lanes) -> None:
    if len(dst.stream(lanes).blocks) > 1:
        decoder.warn(
            "illegal-overlap",
            f"{decoder.name} has a destination block stride of 0, so the 32 B blocks of a repeat "
            "overwrite each other in no defined order",
            "strides run from start to start: use 1 for adjacent 32 B blocks",
        )


def _check_overlap(
    decoder: Decoder, repeats: Sequence[Step], index: int, may_reread: bool, narrows: bool
) -> None:
    """Warn if a repeat's source partly overlaps its destination, or an earlier repeat's."""
    written = 0
    for step in repeats:
        dst, src = step.dst, step.srcs[index]
        coincide = (dst.start, dst.stop, dst.nbytes) == (src.start, src.stop, src.nbytes)
        if written & src.blocks and not may_reread:
            what = f"a repeat of {decoder.name} reads what an earlier repeat wrote"
        elif not coincide and not narrows and dst.overlaps(src):
            what = f"the destination of {decoder.name} partly overlaps a source"
        else:
            written |= dst.blocks
            continue
        message = f"{what}, near UB byte {max(dst.start, src.start)}"
        decoder.warn("illegal-overlap", message, "work exactly in place, or use a separate buffer")
        return
