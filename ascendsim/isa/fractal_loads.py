"""2-D loads, which move whole fractals into L1, L0A or L0B and may transpose them."""

from typing import Any

import numpy as np

from ascendsim.isa import nibbles
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.fractals import require_same_type
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import MTE1, MTE2
from ascendsim.isa.steps import Step, move
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import (
    BF16,
    F16,
    F32,
    S4,
    S8,
    S16,
    S32,
    U8,
    U16,
    U32,
    Array,
    DType,
    bit_width,
    raw_type,
    type_name,
)
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import GM, L0A, L0B, L1, Space
from ascendsim.memory.units import BLOCK_BYTES, FRACTAL_BYTES, FRACTAL_SIDE

LOAD_TYPES = frozenset({S4, S8, U8, F16, BF16, S16, U16, F32, S32, U32})

# name: (source, destination)
_PATHS = {
    "load_cbuf_to_ca": (L1, L0A),
    "load_cbuf_to_cb": (L1, L0B),
    "load_gm_to_ca": (GM, L0A),
    "load_gm_to_cb": (GM, L0B),
    "load_gm_to_cbuf": (GM, L1),
}

# How many fractals hold one square of a transposing load, by the bits of an element.
_SQUARE_FRACTALS = {4: 4, 8: 2, 16: 1, 32: 2}
_INT4_SIDE = 64


def load_operands(decoder: Decoder, dst: Any, src: Any, path: tuple[Space, Space]) -> DType:
    """Check a load's two pointers, and give their type. The `_s4` forms take any pointer."""
    src_space, dst_space = path
    align = BLOCK_BYTES if dst_space is L1 else FRACTAL_BYTES
    dst = decoder.pointer("dst", dst, dst_space, align, LOAD_TYPES)
    src = decoder.pointer("src", src, src_space, BLOCK_BYTES, LOAD_TYPES)
    if decoder.name.endswith("_s4"):
        return S4
    require_same_type(decoder, dst=dst, src=src)
    dtype: DType = dst.dtype
    return dtype


def load_2d(
    name: str,
    dst: Address,
    src: Address,
    first: Any,
    repeat: Any,
    src_stride: Any,
    dst_gap: Any,
    sid: Any,
    transpose: Any,
    backwards: Any,
) -> Instruction:
    decoder = Decoder(name)
    dtype = load_operands(decoder, dst, src, _PATHS[name.removesuffix("_s4")])
    offset = FRACTAL_BYTES * decoder.field("baseIdx", first, 16)
    repeat = decoder.field("repeat", repeat, 8)
    src_pitch = FRACTAL_BYTES * decoder.field("srcStride", src_stride, 16)
    dst_pitch = FRACTAL_BYTES * (decoder.field("dstGap", dst_gap, 16) + 1)
    decoder.field("sid", sid, 4)
    if decoder.field("addrMode", backwards, 1):
        src_pitch = -src_pitch

    if src.space is L1 and decoder.switch("transpose", transpose):
        if bit_width(dtype) != 16:
            raise decoder.illegal(
                f"`transpose` works only on 2-byte types, not on {type_name(dtype)}",
                "use LoadDataWithTranspose (load_cbuf_to_ca_transpose), or a 3-D load",
            )
        shape = (repeat, FRACTAL_SIDE, FRACTAL_SIDE)
        source = Strided(src, shape, (src_pitch, 2, BLOCK_BYTES), U16, offset)
        target = Strided(dst, shape, (dst_pitch, BLOCK_BYTES, 2), U16)
    else:
        source = Strided(src, (repeat, FRACTAL_BYTES), (src_pitch, 1), U8, offset)
        target = Strided(dst, (repeat, FRACTAL_BYTES), (dst_pitch, 1), U8)
    work = TransferWork("load2d", src.space, dst.space, repeat * FRACTAL_BYTES, repeat)
    return decoder.finish(MTE1 if src.space is L1 else MTE2, [move(target, source)], work)


def load_transposed(
    name: str,
    dst: Address,
    src: Address,
    first: Any,
    repeat: Any,
    src_stride: Any,
    dst_gap: Any,
    backwards: Any,
    fractal_gap: Any,
) -> Instruction:
    """Each repeat transposes a square that lies in consecutive fractals."""
    decoder = Decoder(name)
    path = _PATHS[name.removesuffix("_s4").removesuffix("_transpose")]
    dtype = load_operands(decoder, dst, src, path)
    if dtype == S4 and dst.space is L0A:
        raise decoder.illegal("int4b_t can be transposed only into L0B", "store A as [M, K]")
    fractals = _SQUARE_FRACTALS[bit_width(dtype)]
    square_bytes = fractals * FRACTAL_BYTES
    offset = square_bytes * decoder.field("baseIdx", first, 16)
    repeat = decoder.field("repeat", repeat, 8)
    src_pitch = square_bytes * decoder.field("srcStride", src_stride, 16)
    dst_pitch = FRACTAL_BYTES * (decoder.field("dstGap", dst_gap, 16) + 1)
    if decoder.field("addrMode", backwards, 1):
        src_pitch = -src_pitch
    fractal_pitch = FRACTAL_BYTES * (decoder.field("dstFracGap", fractal_gap, 16) + 1)

    # The axes are the repeat, the result's fractal, its upper or lower half, the line, the element.
    size, raw = dtype.itemsize, raw_type(dtype)
    shape = (repeat, fractals, 2, FRACTAL_SIDE // 2, BLOCK_BYTES // size)
    strides = (dst_pitch, fractal_pitch, FRACTAL_BYTES // 2, BLOCK_BYTES, size)
    target = Strided(dst, shape, strides, raw)
    if dtype == S4:
        squares = (repeat, _INT4_SIDE, BLOCK_BYTES)
        source = Strided(src, squares, (src_pitch, BLOCK_BYTES, 1), U8, offset)
        step = Step(target, (source,), _transpose_int4, _transpose_int4_marks)
    else:
        # A square of words has its fractals side by side; one of bytes has them stacked.
        fractal, half = (
            (FRACTAL_BYTES // 2, FRACTAL_BYTES) if size == 4 else (FRACTAL_SIDE, 8 * size)
        )
        strides = (src_pitch, fractal, half, size, BLOCK_BYTES)
        step = move(target, Strided(src, shape, strides, raw, offset))
    work = TransferWork("load2d", L1, dst.space, repeat * square_bytes, repeat * fractals)
    return decoder.finish(MTE1, [step], work)


def _transpose_int4(squares: Array) -> Array:
    return nibbles.pack(nibbles.unpack(squares).swapaxes(1, 2))


def _transpose_int4_marks(marks: Array) -> Array:
    columns = marks.repeat(2, axis=2).swapaxes(1, 2)
    pairs: Array = np.maximum(columns[..., 0::2], columns[..., 1::2])
    return pairs
