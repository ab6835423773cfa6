"""Repeats, strides and masks: how a vector instruction walks its operands."""

from collections.abc import Sequence
from functools import lru_cache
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
from ascendsim.memory.units import BLOCK_BYTES, ceil_div, repeat_elements

# Several times what UB holds, and small enough that no instruction takes long.
MAX_COUNT = 1 << 20

_BINARY_TAIL = [
    "repeat",
    *(f"{name}{unit}Stride" for unit in ("Block", "Repeat") for name in ("dst", "src0", "src1")),
]


class Span(NamedTuple):
    """`repeats` consecutive repeats from `first`, in which the lanes set in `mask` are active."""

    first: int
    repeats: int
    mask: int

    @property
    def lanes(self) -> Array:
        """The numbers of the active lanes."""
        packed = self.mask.to_bytes(ceil_div(self.mask.bit_length(), 8), "little")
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
    block_bytes: int = BLOCK_BYTES  # how much of each block holds lanes

    def region(self, span: Span) -> Region:
        """The active lanes, repeat by repeat. int4 lanes come as one byte a pair."""
        at, used = self.at, self.block_bytes
        bits, size = bit_width(at.dtype), at.dtype.itemsize
        block_pitch, pitch = BLOCK_BYTES * self.block_stride, BLOCK_BYTES * self.repeat_stride
        offset = span.first * pitch
        if (span.mask & (span.mask + 1)) == 0:
            nbytes = ceil_div(span.mask.bit_length() * bits, 8)
            if block_pitch == used or nbytes <= used:
                return Strided(at, (span.repeats, nbytes // size), (pitch, size), offset=offset)
            if nbytes % used == 0:
                shape = (span.repeats, nbytes // used, used // size)
                return Strided(at, shape, (pitch, block_pitch, size), offset=offset)
        if self.has_adjacent_blocks and bits >= 8 and (even := _evenly_spaced(span.mask)):
            offset += even.start * size
            return Strided(at, (span.repeats, len(even)), (pitch, even.step * size), offset=offset)
        places = span.lanes * size if bits >= 8 else span.lanes[::2] // 2
        blocks, within = np.divmod(places, used)
        repeats = offset + pitch * np.arange(span.repeats)
        return Scattered(at, np.add.outer(repeats, blocks * block_pitch + within))

    def blocks_per_repeat(self, width: int) -> int:
        return width * bit_width(self.at.dtype) // (8 * self.block_bytes)

    def is_contiguous(self, width: int) -> bool:
        """Whether whole repeats of `width` lanes follow each other without a gap."""
        return self.has_adjacent_blocks and self.repeat_stride == self.blocks_per_repeat(width)

    @property
    def has_adjacent_blocks(self) -> bool:
        return self.block_stride == 1 and self.block_bytes == BLOCK_BYTES

    def stream(self, lanes: Lanes) -> BlockStream:
        """The blocks that each repeat touches, for the bank model."""
        mask = lanes.spans[0].mask if lanes.spans else 0
        used = _active_blocks(mask, 8 * self.block_bytes // bit_width(self.at.dtype))
        first, stride = self.at.address // BLOCK_BYTES, self.block_stride
        return BlockStream(tuple([first + i * stride for i in used]), self.repeat_stride)


@lru_cache(maxsize=1024)
def _evenly_spaced(mask: int) -> range | None:
    """The active lanes, if they are equally far apart, as every second lane is."""
    lanes = [lane for lane in range(mask.bit_length()) if mask >> lane & 1]
    even = range(lanes[0], lanes[-1] + 1, lanes[1] - lanes[0] if len(lanes) > 1 else 1)
    return even if list(even) == lanes else None


@lru_cache(maxsize=1024)
def _active_blocks(mask: int, lanes_per_block: int) -> tuple[int, ...]:
    block_mask = (1 << lanes_per_block) - 1
    return tuple(i for i in range(8) if mask >> (i * lanes_per_block) & block_mask)


def lanes_per_repeat(*operands: Operand) -> int:
    return min(repeat_elements(operand.at.dtype) for operand in operands)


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
    starts, stops = (region := dst.region(Span(0, lanes.repeats, lanes.spans[0].mask))).runs
    return int((stops - starts).sum()) < region.nbytes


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
            f"{decoder.name} has a destination block stride of 0, so the blocks of a repeat "
            "overwrite each other in no defined order",
            "strides run from start to start: use 1 for adjacent blocks",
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
    if (config := packed_config(decoder, tail)) is not None:
        tail = [config >> shift & 0xFF for shift in (56, 0, 8, 16, 24, 32, 40)]
    return [decoder.field(name, value, 8) for name, value in zip(_BINARY_TAIL, tail, strict=True)]


def unary_tail(decoder: Decoder, tail: Sequence[Any], repeat_stride_bits: int = 12) -> list[int]:
    """Repeat, two block strides and two repeat strides; or all packed in the first."""
    if (config := packed_config(decoder, tail)) is not None:
        dst_repeat = (config >> 32 & 0xFF) | (config >> 52 & 0xF) << 8
        blocks = (config & 0xFFFF, config >> 16 & 0xFFFF)
        tail = [config >> 56, *blocks, dst_repeat, config >> 40 & 0xFFF]
    names = ("repeat", "dstBlockStride", "srcBlockStride", "dstRepeatStride", "srcRepeatStride")
    widths = (8, 16, 16, repeat_stride_bits, repeat_stride_bits)
    return [decoder.field(*field) for field in zip(names, tail, widths, strict=True)]


def packed_config(decoder: Decoder, tail: Sequence[Any]) -> int | None:
    """The `config` word, if the call gives that in place of the repeat and the strides."""
    if any(value is not None for value in tail[1:]):
        return None
    config = decoder.field("config", tail[0], 64)
    if 0 < config < 256:
        raise TypeError(
            f"{decoder.name} needs its strides after `repeat`; "
            f"without them, {config} is a packed `config` of no repeats"
        )
    return config
