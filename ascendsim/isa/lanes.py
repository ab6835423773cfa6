"""Repeats, strides and masks: how a vector instruction walks its operands."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.registers import COUNTER_MASK
from ascendsim.isa.steps import Compute, Step, same_lane
from ascendsim.isa.work import BlockStream, VectorWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import Array, bit_width
from ascendsim.memory.regions import Region, Scattered, Strided
from ascendsim.memory.spaces import BLOCK_BYTES

REPEAT_BITS = 2048
# Several times what UB holds, and small enough that no instruction takes long.
MAX_COUNT = 1 << 20


class Span(NamedTuple):
    """`repeats` consecutive repeats from `first`, in which the lanes set in `mask` are active."""

    first: int
    repeats: int
    mask: int

    @property
    def lanes(self) -> Array:
        """The numbers of the active lanes."""
        packed = self.mask.to_bytes(-(-self.mask.bit_length() // 8), "little")
        return np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little"))


class Lanes(NamedTuple):
    """All the active lanes of an instruction, at `width` lanes a repeat."""

    width: int
    spans: tuple[Span, ...]
    partial: bool = False

    @property
    def repeats(self) -> int:
        return sum(span.repeats for span in self.spans)

    @property
    def active(self) -> int:
        return sum(span.repeats * span.mask.bit_count() for span in self.spans)


class Operand(NamedTuple):
    """A vector operand. Strides count blocks, start to start."""

    at: Address
    block_stride: int = 1
    repeat_stride: int = 8

    def region(self, span: Span) -> Region:
        """The active lanes, repeat by repeat. int4 lanes come as one byte a pair."""
        bits, at = bit_width(self.at.dtype), self.at
        size = at.dtype.itemsize
        block_pitch, pitch = BLOCK_BYTES * self.block_stride, BLOCK_BYTES * self.repeat_stride
        offset = span.first * pitch
        if span.mask & (span.mask + 1) == 0:
            nbytes = -(-span.mask.bit_length() * bits // 8)
            if self.block_stride == 1 or nbytes <= BLOCK_BYTES:
                return Strided(at, (span.repeats, nbytes // size), (pitch, size), offset=offset)
            if nbytes % BLOCK_BYTES == 0:
                shape = (span.repeats, nbytes // BLOCK_BYTES, BLOCK_BYTES // size)
                return Strided(at, shape, (pitch, block_pitch, size), offset=offset)
        blocks, within = np.divmod(np.unique(span.lanes * bits // 8), BLOCK_BYTES)
        repeats = offset + pitch * np.arange(span.repeats)
        return Scattered(at, np.add.outer(repeats, blocks * block_pitch + within))

    def is_contiguous(self, width: int) -> bool:
        per_repeat = width * bit_width(self.at.dtype) // (8 * BLOCK_BYTES)
        return self.block_stride == 1 and self.repeat_stride == per_repeat

    def stream(self, lanes: Lanes) -> BlockStream:
        """The blocks that each repeat touches, for the bank model."""
        mask = lanes.spans[0].mask if lanes.spans else 0
        per_block = 8 * BLOCK_BYTES // bit_width(self.at.dtype)
        first, block_mask = self.at.address // BLOCK_BYTES, (1 << per_block) - 1
        used = (i for i in range(8) if mask >> i * per_block & block_mask)
        return BlockStream(tuple(first + i * self.block_stride for i in used), self.repeat_stride)


def lanes_per_repeat(*operands: Operand) -> int:
    return REPEAT_BITS // max(bit_width(operand.at.dtype) for operand in operands)


def mask_count(decoder: Decoder, mask: int) -> int:
    """The element count that MASK holds in counter mode."""
    count = mask & 0xFFFF_FFFF
    if count > MAX_COUNT:
        raise Fault(
            "out-of-bounds",
            f"{decoder.name} has a mask count of {count} elements, far more than UB holds "
            f"(the simulator's limit is {MAX_COUNT})",
            "in counter mode the mask is a count: set it to the number of elements, "
            "or return to normal mode with set_mask_norm()",
        )
    return count


def active_lanes(decoder: Decoder, mask: int, ctrl: int, repeat: int, width: int) -> Lanes:
    """What MASK and the mask mode make of `repeat` repeats of `width` lanes."""
    full = (1 << width) - 1
    if ctrl & COUNTER_MASK:
        whole, rest = divmod(mask_count(decoder, mask), width)
        spans = [Span(0, whole, full), Span(whole, 1, (1 << rest) - 1)]
    else:
        spans, rest = [Span(0, repeat, mask & full)], 0
    return Lanes(width, tuple(span for span in spans if span.repeats and span.mask), rest > 0)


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
        return compute(*[array.reshape(-1) for array in arrays])

    def over(span: Span) -> Step:
        return Step(dst.region(span), tuple(src.region(span) for src in srcs), flat, taint)

    if _is_one_run(lanes, (dst, *srcs)):
        whole = [_run(operand, lanes.active) for operand in (dst, *srcs)]
        steps = [Step(whole[0], tuple(whole[1:]), compute, taint)]
    else:
        steps = [over(span) for span in lanes.spans]
    regions = [region for step in steps for region in (step.dst, *step.srcs)]
    if any(region.start < 0 or region.stop > MAX_COUNT for region in regions):
        return steps  # far out of bounds, which is reported at issue

    rewrites = lanes.repeats > 1 and _rewrites_itself(dst, lanes)
    tangled = [
        index
        for index, src in enumerate(srcs)
        if any(a.dst.overlaps(b.srcs[index]) for a in steps for b in steps)
        and (rewrites or not _is_in_place(dst, src, lanes))
    ]
    if not tangled and not rewrites:
        return steps
    steps = [
        over(Span(span.first + repeat, 1, span.mask))
        for span in lanes.spans
        for repeat in range(span.repeats)
    ]
    for index in tangled:
        stationary = 0 in (dst.repeat_stride, srcs[index].repeat_stride)
        if not (index == accumulator and stationary) and srcs[index] is not dst:
            _check_overlap(decoder, steps, index)
    return steps


def _run(operand: Operand, count: int) -> Region:
    dtype = operand.at.dtype
    return Strided(operand.at, (-(-count * bit_width(dtype) // (8 * dtype.itemsize)),))


def _is_one_run(lanes: Lanes, operands: Sequence[Operand]) -> bool:
    first = lanes.spans[0]
    if lanes.repeats == 1:
        return first.mask & (first.mask + 1) == 0 and all(o.block_stride == 1 for o in operands)
    full = first.mask.bit_count() == lanes.width
    return full and all(operand.is_contiguous(lanes.width) for operand in operands)


def _rewrites_itself(dst: Operand, lanes: Lanes) -> bool:
    """Whether two repeats write the same bytes, so that their order matters."""
    region = dst.region(Span(0, lanes.repeats, lanes.spans[0].mask))
    if region.dense:
        return region.stop - region.start < region.nbytes
    starts, stops = region.runs
    return int((stops - starts).sum()) < region.nbytes


def _is_in_place(dst: Operand, src: Operand, lanes: Lanes) -> bool:
    """Whether each lane is read before it is overwritten: exactly in place, or narrowing."""
    if dst.at.address != src.at.address:
        return False
    dst_bits, src_bits = bit_width(dst.at.dtype), bit_width(src.at.dtype)
    same_walk = dst.block_stride == src.block_stride and (
        lanes.repeats == 1 or dst.repeat_stride == src.repeat_stride
    )
    if dst_bits == src_bits:
        return same_walk
    trails = dst.block_stride == src.block_stride == 1 and dst.repeat_stride <= src.repeat_stride
    return dst_bits < src_bits and (same_walk or trails)


def _check_overlap(decoder: Decoder, repeats: Sequence[Step], index: int) -> None:
    """Warn if a repeat's source partly overlaps its destination, or an earlier repeat's."""
    written = 0
    for step in repeats:
        dst, src = step.dst, step.srcs[index]
        coincide = (dst.start, dst.stop, dst.nbytes) == (src.start, src.stop, src.nbytes)
        if written & src.blocks or (not coincide and dst.overlaps(src)):
            decoder.warn(
                "illegal-overlap",
                f"the destination of {decoder.name} partly overlaps a source, "
                f"near UB byte {max(dst.start, src.start)}",
                "work exactly in place, or write to a separate buffer",
            )
            return
        written |= dst.blocks


def vector_work(
    row: str, lanes: Lanes, dst: Operand | None, srcs: Sequence[Operand], arithmetic: bool = True
) -> VectorWork:
    dtype = (srcs[0] if srcs or dst is None else dst).at.dtype
    reads = tuple(src.stream(lanes) for src in srcs)
    write = dst.stream(lanes) if dst else None
    elements = lanes.active if arithmetic else 0
    return VectorWork(row, dtype, lanes.repeats, reads, write, elements, lanes.partial)


def binary_tail(decoder: Decoder, tail: Sequence[Any]) -> list[int]:
    """Repeat, three block strides and three repeat strides; or all packed in the first."""
    operands = ("dst", "src0", "src1")
    names = [f"{name}{unit}Stride" for unit in ("Block", "Repeat") for name in operands]
    if _is_packed(tail):
        config = decoder.field("config", tail[0], 64)
        tail = [config >> shift & 0xFF for shift in (56, 0, 8, 16, 24, 32, 40)]
    return [decoder.field(n, value, 8) for n, value in zip(["repeat", *names], tail, strict=True)]


def unary_tail(decoder: Decoder, tail: Sequence[Any], repeat_stride_bits: int = 12) -> list[int]:
    """Repeat, two block strides and two repeat strides; or all packed in the first."""
    if _is_packed(tail):
        config = decoder.field("config", tail[0], 64)
        dst_repeat = config >> 32 & 0xFF | (config >> 52 & 0xF) << 8
        blocks = (config & 0xFFFF, config >> 16 & 0xFFFF)
        tail = [config >> 56, *blocks, dst_repeat, config >> 40 & 0xFFF]
    names = ("repeat", "dstBlockStride", "srcBlockStride", "dstRepeatStride", "srcRepeatStride")
    widths = (8, 16, 16, repeat_stride_bits, repeat_stride_bits)
    return [decoder.field(*field) for field in zip(names, tail, widths, strict=True)]


def _is_packed(tail: Sequence[Any]) -> bool:
    return all(value is None for value in tail[1:])
