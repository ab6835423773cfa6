"""Repeats, strides and masks: how a vector instruction walks its operands."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.registers import COUNTER_MASK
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
    counted: bool = False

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
    if counted := bool(ctrl & COUNTER_MASK):
        whole, rest = divmod(mask_count(decoder, mask), width)
        spans = [Span(0, whole, full), Span(whole, 1, (1 << rest) - 1)]
    else:
        spans, rest = [Span(0, repeat, mask & full)], 0
    active = tuple(span for span in spans if span.repeats and span.mask)
    return Lanes(width, active, rest > 0, counted)


def vector_work(
    row: str, lanes: Lanes, dst: Operand | None, srcs: Sequence[Operand], arithmetic: bool = True
) -> VectorWork:
    dtype = (srcs[0] if srcs or dst is None else dst).at.dtype
    reads = tuple(src.stream(lanes) for src in srcs)
    write = dst.stream(lanes) if dst else None
    elements = lanes.active if arithmetic else 0
    return VectorWork(
        row, dtype, lanes.repeats, reads, write, elements, lanes.partial, lanes.counted
    )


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
