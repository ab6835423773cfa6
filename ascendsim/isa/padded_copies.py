"""The `_align_` copies between GM and UB, whose lengths and GM gaps are in bytes.

In UB each burst starts on a block and takes up whole blocks.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.atomics import AtomicMode, operation_of
from ascendsim.isa.bursts import move_bursts
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import MTE2, MTE3
from ascendsim.isa.steps import Step, fill, move, undefine
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U8, U16, U32, Array, DType
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import GM, UB
from ascendsim.memory.units import BLOCK_BYTES, round_up

PAD_VALUE = "mov_pad_value"  # the key of the pad register in `Registers.special`

_UNITS = {8: U8, 16: U16, 32: U32}


class _Burst(NamedTuple):
    """One burst as it lies in UB, in bytes."""

    left: int
    length: int
    right: int

    @property
    def width(self) -> int:
        return round_up(sum(self), BLOCK_BYTES)

    def overrun_help(self, bursts: int) -> str:
        if bursts < 2 or sum(self) == self.width:
            return ""
        return (
            f"in UB each burst starts on a {BLOCK_BYTES} B block, so these {bursts} bursts of "
            f"{self.length} bytes take {bursts * self.width}; if the data is dense, copy it as one "
            f"burst of {bursts * self.length} bytes, or else give each row {self.width} bytes"
        )


def _burst(decoder: Decoder, unit: DType, length: Any, left: Any, right: Any) -> _Burst:
    size = unit.itemsize
    length = decoder.field("lenBurst", length, 21)
    if length % size:
        raise Fault(
            "misaligned",
            f"`lenBurst` of {decoder.name} is {length} bytes, "
            f"which is not a multiple of the element size, {size}",
            "this length is in bytes: multiply the number of elements by their size",
        )
    left = decoder.field("leftPadding", left, 8, BLOCK_BYTES // size)
    right = decoder.field("rightPadding", right, 8, BLOCK_BYTES // size)
    return _Burst(left * size, length, right * size)


def padded_load(
    bits: int,
    pad_value: int | None,
    dst: Address,
    src: Address,
    sid: Any,
    bursts: Any,
    length: Any,
    left: Any,
    right: Any,
    src_gap: Any,
    dst_gap: Any,
) -> Instruction:
    """`pad_value` is the pad register, or None if it has never been written."""
    decoder, unit = Decoder(f"copy_gm_to_ubuf_align_b{bits}"), _UNITS[bits]
    dst, src = decoder.pointer("dst", dst, UB), decoder.pointer("src", src, GM)
    decoder.field("sid", sid, 4)
    bursts = decoder.field("nBurst", bursts, 12)
    burst = _burst(decoder, unit, length, left, right)
    src_pitch = burst.length + decoder.field("srcGap", src_gap, 32)
    dst_pitch = burst.width + BLOCK_BYTES * decoder.field("dstGap", dst_gap, 32)

    def columns(at: Address, pitch: int, start: int, stop: int) -> Strided:
        shape = (bursts, (stop - start) // unit.itemsize)
        return Strided(at, shape, (pitch, unit.itemsize), unit, start)

    def padding(start: int, stop: int) -> Step:
        region = columns(dst, dst_pitch, start, stop)
        return undefine(region) if pad_value is None else fill(region, pad_value % (1 << bits))

    if burst.length in (0, burst.width):
        steps = [move_bursts(dst, src, bursts, burst.length, (dst_pitch, src_pitch))]
    elif burst.left or burst.right:
        data = Address(UB, dst.address + burst.left, dst.dtype, dst.buffer)
        steps = [
            padding(0, burst.left),
            move_bursts(data, src, bursts, burst.length, (dst_pitch, src_pitch)),
            padding(burst.left + burst.length, burst.width),
        ]
    else:
        target = columns(dst, dst_pitch, 0, burst.width)
        source = columns(src, src_pitch, 0, burst.length)
        steps = [move(target, source, partial(_extend_with_first, target.shape))]
    work = TransferWork("pad", GM, UB, bursts * burst.length, bursts)
    return decoder.finish(MTE2, steps, work, overrun_help=burst.overrun_help(bursts))


def _extend_with_first(shape: tuple[int, ...], rows: Array) -> Array:
    """Without padding, the rest of a burst's last block repeats the burst's first element."""
    extended = np.empty(shape, rows.dtype)
    extended[:, : rows.shape[1]] = rows
    extended[:, rows.shape[1] :] = rows[:, :1]
    return extended


def exact_store(
    bits: int,
    atomic: AtomicMode | None,
    dst: Address,
    src: Address,
    sid: Any,
    bursts: Any,
    length: Any,
    left: Any,
    right: Any,
    src_gap: Any,
    dst_gap: Any,
) -> Instruction:
    decoder = Decoder(f"copy_ubuf_to_gm_align_b{bits}")
    dst, src = decoder.pointer("dst", dst, GM), decoder.pointer("src", src, UB)
    decoder.field("sid", sid, 4)
    bursts = decoder.field("nBurst", bursts, 12)
    burst = _burst(decoder, _UNITS[bits], length, left, right)
    if burst.left or burst.right:
        reason = "the effect of padding on a store is not documented"
        raise decoder.illegal(reason, "pass 0 for `leftPadding` and `rightPadding`")
    src_pitch = burst.width + BLOCK_BYTES * decoder.field("srcGap", src_gap, 32)
    dst_pitch = burst.length + decoder.field("dstGap", dst_gap, 32)
    step = move_bursts(dst, src, bursts, burst.length, (dst_pitch, src_pitch), atomic)
    work = TransferWork("pad", UB, GM, bursts * burst.length, bursts)
    help = burst.overrun_help(bursts)
    return decoder.finish(MTE3, [step], work, atomic=operation_of(atomic), overrun_help=help)
