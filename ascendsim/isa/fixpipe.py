"""The fixpipe: a block of L0C, converted and stored row-major (ND) or in column blocks (NZ)."""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ascendsim.isa.atomics import AtomicMode, gm_store, operation_of
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.fixpipe_conversions import SIGNATURES, Conversion, QuantMode_t
from ascendsim.isa.fractals import (
    RESULT_FRACTAL_BYTES,
    RESULT_ROW_BYTES,
    Axis,
    Layout,
    boxes,
    require_bounded,
    require_multiple,
    unit_flag_mode,
    units_of,
)
from ascendsim.isa.instruction import Instruction, UnitFlag
from ascendsim.isa.pipe import FIX
from ascendsim.isa.steps import Step, move
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import F32, S32, U64, Array, type_name
from ascendsim.memory.spaces import FB, GM, L0C, L1
from ascendsim.memory.units import BLOCK_BYTES, FIXPIPE_BUFFER_UNIT_BYTES, FRACTAL_SIDE, ceil_div

_DESTINATIONS = {"copy_matrix_cc_to_gm": GM, "copy_matrix_cc_to_cbuf": L1}
_MOST_ND_ROWS = 8192
_LARGEST_BATCH_PITCH = 512


class _Registers(NamedTuple):
    """None stands for a register that was never written."""

    nd_para: int | None
    quant_pre: int | None
    fpc: int | None
    saturating: bool
    atomic: AtomicMode | None


def fixpipe(
    name: str,
    dst: Address,
    src: Address,
    register_values: tuple[Any, ...],
    sid: Any,
    n: Any,
    m: Any,
    dst_stride: Any,
    src_stride: Any,
    unit_flag: Any,
    quant_mode: Any,
    relu: Any,
    split: Any,
    row_major: Any,
) -> Instruction:
    decoder, registers = Decoder(name), _Registers(*register_values)
    dst = decoder.pointer("dst", dst, _DESTINATIONS[name])
    src = decoder.pointer("src", src, L0C, RESULT_ROW_BYTES, (F32, S32))
    decoder.field("sid", sid, 4)
    n = decoder.field("nSize", n, 12)
    m = decoder.field("mSize", m, 16, _MOST_ND_ROWS if row_major else None)
    dst_stride = decoder.field("dstStride", dst_stride, 32)
    src_stride = decoder.field("srcStride", src_stride, 16)
    flag_mode = unit_flag_mode(decoder, unit_flag)
    conversion, words = _conversion(decoder, dst, src, registers, quant_mode, relu)
    split, row_major = decoder.switch("channelSplit", split), decoder.switch("nz2ndEn", row_major)
    count, src_pitch, dst_pitch = _batch(decoder, registers.nd_para) if row_major else (1, 0, 0)
    form, elements = "fixpipe_nz2nd" if row_major else "fixpipe", count * m * n
    if not elements:
        return decoder.finish(FIX, (), TransferWork(form, L0C, dst.space, 0))

    if not dst_stride:
        raise decoder.illegal("`dstStride` is 0", "give the pitch of the destination")
    if split and (row_major or flag_mode or dst.dtype != F32):
        raise decoder.illegal("`channelSplit` needs float32 output as NZ, and `unitFlag` 0")
    if n > FRACTAL_SIDE:
        help = "pass the m of the mad, rounded up to 16"
        require_multiple(decoder, "srcStride", src_stride, FRACTAL_SIDE, help)

    size = dst.dtype.itemsize
    blocks = Axis(src_stride * RESULT_ROW_BYTES, FRACTAL_SIDE, 4)
    source = Layout(src, (Axis(src_pitch), Axis(RESULT_ROW_BYTES), blocks), src.dtype)
    require_bounded(decoder, src, 4 * elements + (count - 1) * src_pitch + blocks.offset(n - 1))
    if row_major:
        axes = (Axis(dst_pitch * size), Axis(dst_stride * size), Axis(size))
        parts = [(range(n), Layout(dst, axes, dst.dtype))]
    else:
        width = FRACTAL_SIDE // 2 if split else 2 * FRACTAL_SIDE if size == 1 else FRACTAL_SIDE
        require_multiple(
            decoder, "nSize", n, min(width, FRACTAL_SIDE), "NZ output has whole blocks"
        )
        parts = list(_column_blocks(dst, n, width, dst_stride * BLOCK_BYTES))

    steps = []
    for columns, target in parts:
        for box in boxes((range(count), range(m), columns), target, source):
            to, values = target.view(box), source.view(box)
            if words:
                steps.append(Step(to, (values, words.view(box[2:])), conversion, _either))
            elif dst.dtype == src.dtype and not conversion.relu:
                steps.append(move(to, values))
            else:
                steps.append(Step(to, (values,), conversion, _either))
    bursts = count * m if row_major else ceil_div(n, FRACTAL_SIDE)
    work = TransferWork(form, L0C, dst.space, elements * size, bursts, elements)
    flag = UnitFlag(flag_mode, _units(source, count, m, n)) if flag_mode else None
    stores = [gm_store(step, registers.atomic) for step in steps]
    return decoder.finish(FIX, stores, work, atomic=operation_of(registers.atomic), unit_flag=flag)


def _conversion(
    decoder: Decoder, dst: Address, src: Address, registers: _Registers, number: Any, relu: Any
) -> tuple[Conversion, Layout | None]:
    """The conversion, and for a `V` mode the words of the columns."""
    mode = _quant_mode(decoder, dst, src, number)
    if decoder.field("reluPre", relu, 3) > 1:
        raise decoder.illegal(f"`reluPre` is {relu}, but A2 has only 0 (off) and 1 (ReLU)")
    word, words = None, None
    if SIGNATURES[mode].words == "scalar":
        if (word := registers.quant_pre) is None:
            help = "call set_quant_pre (SetFixpipePreQuantFlag) first"
            raise decoder.illegal(f"{mode.name} needs a quantisation word, but none is set", help)
    elif SIGNATURES[mode].words == "vector":
        if registers.fpc is None:
            help = "call set_fpc (SetFixPipeConfig) first"
            raise decoder.illegal(f"{mode.name} needs words in FB, but no address is set", help)
        table = Address(FB, (registers.fpc >> 8 & 0xFF) * FIXPIPE_BUFFER_UNIT_BYTES, U64)
        words = Layout(table, (Axis(U64.itemsize),), U64)
    return Conversion(dst.dtype, bool(relu), registers.saturating, word), words


def _quant_mode(decoder: Decoder, dst: Address, src: Address, number: Any) -> QuantMode_t:
    number = decoder.field("quantPre", number, 5)
    types = (src.dtype, dst.dtype)
    fitting = [mode for mode, signature in SIGNATURES.items() if types in signature.types]
    change = f"{type_name(src.dtype)} into {type_name(dst.dtype)}"
    if not fitting:
        raise decoder.illegal(f"no mode turns {change}")
    if number not in fitting:
        name = QuantMode_t(number).name if number in SIGNATURES else number
        help = f"use {' or '.join(mode.name for mode in fitting)}"
        raise decoder.illegal(f"`quantPre` is {name}, which does not turn {change}", help)
    if dst.space is L1 and number == QuantMode_t.NoQuant:
        help = "convert it to a narrower type, or store it to GM"
        raise decoder.illegal(f"{type_name(dst.dtype)} cannot be stored to L1", help)
    return QuantMode_t(number)


def _batch(decoder: Decoder, nd_para: int | None) -> tuple[int, int, int]:
    """The number of matrices, and their pitch in bytes of L0C and in elements of GM."""
    if nd_para is None:
        help = "call set_nd_para(1), or SetFixpipeNz2ndFlag(1, 0, 0), first"
        raise decoder.illegal("`nz2ndEn` is set, but the ND_PARA register is not", help)
    count = decoder.field("ndNum", nd_para & 0xFFFF, 16)
    if count <= 1:
        return count, 0, 0
    src_pitch = decoder.field("srcNdStride", nd_para >> 16 & 0xFFFF, 16, _LARGEST_BATCH_PITCH)
    dst_pitch = decoder.field("dstNdStride", nd_para >> 32 & 0xFFFF, 16)
    return count, src_pitch * RESULT_FRACTAL_BYTES, dst_pitch


def _column_blocks(dst: Address, n: int, width: int, pitch: int) -> Iterator[tuple[range, Layout]]:
    """NZ output. The rows of a last, half-filled block of 8-bit values are packed tightly."""
    size = dst.dtype.itemsize
    whole = n - n % width
    for columns, row_width in ((range(whole), width), (range(whole, n), n - whole)):
        axes = (Axis(0), Axis(row_width * size), Axis(pitch, width, size))
        yield columns, Layout(dst, axes, dst.dtype)


def _either(values: Array, words: Array | None = None) -> Array:
    """Taint rule: a result depends on its own value and on the word of its column."""
    return values if words is None else np.maximum(values, words)


def _units(source: Layout, count: int, m: int, n: int) -> int:
    batch, _, blocks = source.axes
    starts = {
        batch.offset(q) + blocks.offset(j) for q in range(count) for j in range(0, n, FRACTAL_SIDE)
    }
    at = source.at.address
    return reduce(or_, (units_of(at + start, m * RESULT_ROW_BYTES) for start in starts))
