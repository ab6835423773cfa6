"""Transposes of sixteen blocks: one dense matrix, or rows named by the VA registers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.integers import integer
from ascendsim.isa.lanes import Span
from ascendsim.isa.pipe import V
from ascendsim.isa.repeats import in_repeat_order, warn_of_overlap
from ascendsim.isa.steps import Step, move
from ascendsim.isa.work import BlockStream, VectorWork
from ascendsim.memory.address import Address, Buffer
from ascendsim.memory.dtypes import BF16, F16, S16, U8, U16, U32, Array, DType
from ascendsim.memory.regions import Region, Scattered, Strided
from ascendsim.memory.spaces import REG, UB
from ascendsim.memory.units import BLOCK_BYTES

ROWS = 16
VA_ENTRIES = 8
VA_BYTES = 16
_VA_FILE = 128  # where the registers lie in `Space.REG`
_ELEMENTS = {"scatter_vnchwconv_b8": U8, "scatter_vnchwconv_b16": U16, "scatter_vnchwconv_b32": U32}


class BlockList(NamedTuple):
    """UB block numbers, and the buffer that holds them all if one is known."""

    blocks: tuple[int, ...]
    buffer: Buffer | None = None

    def followed_by(self, other: "BlockList") -> "BlockList":
        buffer = self.buffer if self.buffer == other.buffer else None
        return BlockList(self.blocks + other.blocks, buffer)


def block_list(*addresses: Any) -> BlockList:
    """What set_va_reg_sb makes of eight UB pointers or byte addresses."""
    call = "set_va_reg_sb"
    if len(addresses) != VA_ENTRIES:
        raise ValueError(f"{call} takes {VA_ENTRIES} addresses, got {len(addresses)}")
    decoder, pointers = Decoder(call), []
    for index, at in enumerate(addresses):
        name = f"addresses[{index}]"
        at = at if isinstance(at, Address) else Address(UB, integer(call, name, at), U8)
        pointers.append(decoder.pointer(name, at, UB))
        if not 0 <= at.address < (BLOCK_BYTES << 16):
            message = f"`{name}` of {call} is byte {at.address}, far outside UB"
            raise Fault("out-of-bounds", message, "pass UB byte addresses, as GetPhyAddr() gives")
    buffers = {at.buffer for at in pointers}
    blocks = tuple(at.address // BLOCK_BYTES for at in pointers)
    return BlockList(blocks, buffers.pop() if len(buffers) == 1 else None)


def vld_va_reg(number: int, src: Address, high: bool) -> Instruction:
    decoder = Decoder("vld_va_reg")
    decoder.show("register", f"VA{number}")
    src = decoder.pointer("src", src, UB)
    source = Strided(src, (VA_BYTES,), dtype=U8, offset=VA_BYTES * high)
    step = move(Strided(Address(REG, _VA_FILE + VA_BYTES * number, U8), (VA_BYTES,)), source)
    read = BlockStream((src.address // BLOCK_BYTES,), 0)
    return decoder.finish(V, [step], VectorWork("vld_va_reg", U16, 1, (read,)))


def vtranspose(dst: Address, src: Address) -> Instruction:
    decoder = Decoder("vtranspose")
    dst = decoder.pointer("dst", dst, UB, types=(F16, BF16, S16, U16))
    src = decoder.pointer_like("src", src, dst)
    target, source = (Strided(at, (ROWS, ROWS), dtype=U16) for at in (dst, src))
    step = move(target, source, _transposed)
    _check_in_place(decoder, step)
    write, read = (
        BlockStream(tuple(range(first, first + ROWS)), ROWS)
        for first in (dst.address // BLOCK_BYTES, src.address // BLOCK_BYTES)
    )
    return decoder.finish(V, [step], VectorWork("vtranspose", U16, 1, (read,), write))


def scatter_vnchwconv(
    name: str,
    dst: BlockList,
    src: BlockList,
    repeat: Any,
    dst_stride: Any,
    src_stride: Any,
    dst_high: bool = False,
    src_high: bool = False,
) -> Instruction:
    decoder, dtype = Decoder(name), _ELEMENTS[name]
    for operand, rows in (("dst", dst), ("src", src)):
        decoder.show(operand, Address(UB, BLOCK_BYTES * rows.blocks[0], dtype, rows.buffer))
    repeat = decoder.field("repeat", repeat, 8)
    dst_stride = decoder.field("dstRepeatStride", dst_stride, 16)
    src_stride = decoder.field("srcRepeatStride", src_stride, 16)

    def over(span: Span) -> list[Step]:
        target = _rows(dst, dtype, span, dst_stride, dst_high)
        return [move(target, _rows(src, dtype, span, src_stride, src_high), _transposed)]

    # A lone repeat is displaced by one stride, as the vendor documents; others count from 0.
    first = int(repeat == 1)
    steps = in_repeat_order(decoder, [Span(first, repeat, 1)], over) if repeat else []
    if steps and not decoder.problems:
        _check_in_place(decoder, steps[0])
    write, read = (
        BlockStream(tuple(block + first * stride for block in rows.blocks), stride)
        for rows, stride in ((dst, dst_stride), (src, src_stride))
    )
    return decoder.finish(V, steps, VectorWork("vnchwconv", dtype, repeat, (read,), write))


def _transposed(rows: Array) -> Array:
    """Each group of sixteen rows, transposed."""
    return rows.reshape(-1, ROWS, rows.shape[-1]).swapaxes(1, 2).copy()


def _rows(rows: BlockList, dtype: DType, span: Span, stride: int, high: bool) -> Region:
    """Up to sixteen elements of each listed block, in each repeat."""
    width, pitch = min(ROWS, BLOCK_BYTES // dtype.itemsize), BLOCK_BYTES * stride
    at = Address(UB, span.first * pitch + ROWS * high, dtype, rows.buffer)
    starts = [BLOCK_BYTES * block for block in rows.blocks]
    if pitches := _pair_pitches(starts):
        shape = (span.repeats, ROWS // 2, 2, width)
        return Strided(at, shape, (pitch, *pitches, dtype.itemsize), offset=starts[0])
    return Scattered(at, np.add.outer(pitch * np.arange(span.repeats), starts), width=width)


def _pair_pitches(starts: Sequence[int]) -> tuple[int, int] | None:
    """The distances between pairs of rows and within a pair, if they are regular."""
    between, within = starts[2] - starts[0], starts[1] - starts[0]
    regular = [starts[0] + i // 2 * between + i % 2 * within for i in range(ROWS)]
    return (between, within) if regular == starts else None


def _check_in_place(decoder: Decoder, step: Step) -> None:
    dst, src = step.dst, step.srcs[0]
    if (dst.start, dst.stop) != (src.start, src.stop) and dst.overlaps(src):
        warn_of_overlap(decoder, max(dst.start, src.start))
