"""Choosing by a mask: the `Select` with an element of mask for each element, and `DropOut`."""

from collections.abc import Sequence
from enum import IntEnum
from math import prod

import numpy as np
from attrs import astuple, define

from ascendsim.ascendc._library._blocks import barrier, pack_rows, size_functions
from ascendsim.ascendc._library._rows import require_whole_blocks
from ascendsim.ascendc._library._scratch import Scratch, common_type, spans
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector import selection as basic
from ascendsim.ascendc._vector.comparisons import CMPMODE, Compares
from ascendsim.ascendc._vector.conversions import Cast, RoundMode
from ascendsim.ascendc._vector.elementwise import Mul, Muls
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, S8, S16, S32, U8, U16, U32, Scalar
from ascendsim.memory.units import BLOCK_BYTES, ceil_div, repeat_elements, round_up
from ascendsim.prototypes import c, cpp_struct, overloads

__all__ = [
    "DropOut",
    "DropOutShapeInfo",
    "GetDropOutMaxMinTmpSize",
    "GetDropOutMaxTmpSize",
    "GetDropOutMinTmpSize",
    "GetSelectMaxMinTmpSize",
    "GetSelectMaxTmpSize",
    "GetSelectMinTmpSize",
    "GetSelectWithBytesMaskMaxMinTmpSize",
    "GetSelectWithBytesMaskMaxTmpSize",
    "GetSelectWithBytesMaskMinTmpSize",
    "Select",
    "SelectWithBytesMask",
    "SelectWithBytesMaskShapeInfo",
]

_TYPES = (F16, F32)
_BY_BITS = basic.SELMODE.VSEL_TENSOR_SCALAR_MODE
# By the size of a mask's elements: the integers to read them as, and floats that keep them nonzero.
_MASK_CASTS = {
    1: (U8, F16, RoundMode.CAST_NONE),
    2: (S16, F16, RoundMode.CAST_NONE),
    4: (S32, F32, RoundMode.CAST_NONE),
}
_SELECTS = [
    f"<T, U, bool isReuseMask = true>(LocalTensor<T> dst, {sources}, LocalTensor<U> mask,"
    " LocalTensor<uint8_t> sharedTmpBuffer, SelectWithBytesMaskShapeInfo info)"
    for sources in ("LocalTensor<T> src0, PrimT<T> src1", "PrimT<T> src0, LocalTensor<T> src1")
]
_SELECT_SHAPES = (
    "ge::Shape src0Shape, ge::Shape src1Shape, uint32_t srcTypeSize, ge::Shape maskShape,"
    " uint32_t maskTypeSize, bool isReuseMask"
)
_DROPOUT_SHAPE = "ge::Shape srcShape, uint32_t typeSize, bool isReuseSource"


@cpp_struct()
@define
class SelectWithBytesMaskShapeInfo:
    """The number of rows, and the elements in a row of the source and of the mask."""

    firstAxis: c.uint32 = 0
    srcLastAxis: c.uint32 = 0
    maskLastAxis: c.uint32 = 0


@cpp_struct()
@define
class DropOutShapeInfo:
    """The number of rows, the elements in a row of the source, and the bytes in one of the mask."""

    firstAxis: c.uint32 = 0
    srcLastAxis: c.uint32 = 0
    maskLastAxis: c.uint32 = 0


class _DropOutMode(IntEnum):
    PADDED_BYTES = 1
    BYTES = 2
    BITS = 3
    PADDED_BITS = 4


def _shape(call: str, info: SelectWithBytesMaskShapeInfo | DropOutShapeInfo) -> list[int]:
    return [internal.integer(call, "info", length) for length in astuple(info)]


@overloads(*_SELECTS)
@internal.api("aiv")
def SelectWithBytesMask(
    dst: LocalTensor,
    src0: LocalTensor | Scalar,
    src1: LocalTensor | Scalar,
    mask: LocalTensor,
    sharedTmpBuffer: LocalTensor,
    info: SelectWithBytesMaskShapeInfo,
    *,
    isReuseMask: bool = True,
) -> None:
    """Take `src0` where `mask` is zero, and `src1` elsewhere. One of the two is a scalar.

    Rows are whole blocks, and those of the mask may be longer. It is then packed: in place, unless
    `isReuseMask` is false. The call passes through the reserved last 8 KiB of UB.

    Pipe: V. Types: half, float32; a mask of 8, 16 or 32-bit integers.
    """
    call = "Select"
    src, scalar, takes_src = src0, src1, CMPMODE.EQ
    if not isinstance(src, LocalTensor):
        src, scalar, takes_src = src1, src0, CMPMODE.NE
    assert isinstance(src, LocalTensor)
    dtype = common_type(call, _TYPES, dst=dst, src=src)
    mask_type = common_type(call, (S8, U8, S16, U16, S32, U32), mask=mask)
    rows, columns, mask_columns = _shape(call, info)
    if mask_columns < columns:
        raise ValueError(f"`maskLastAxis` of Select is {mask_columns}, less than `srcLastAxis`")
    total = rows * columns
    scratch = Scratch(
        call, sharedTmpBuffer, dst=(dst, total), src=(src, total), mask=(mask, rows * mask_columns)
    )
    barrier()
    if mask_columns != columns:
        require_whole_blocks(call, "srcLastAxis", columns, dtype)
        blocks = require_whole_blocks(call, "maskLastAxis", mask_columns, mask_type)
        padded, mask = mask, mask if isReuseMask else scratch.take(mask_type, total)
        pack_rows(mask, padded, rows, blocks, columns * mask_type.itemsize)
        barrier()

    integers, floats, rounding = _MASK_CASTS[mask_type.itemsize]
    # `Compares` takes whole repeats, and gives a bit for each element.
    width = repeat_elements(floats)
    repeat_bytes = width * floats.itemsize + width // 8
    scratch.require(repeat_bytes + BLOCK_BYTES)
    step = width * min((scratch.free - BLOCK_BYTES) // repeat_bytes, ceil_div(total or 1, width))
    values, bits = scratch.take(floats, step), scratch.take(U8, step // 8)
    for at, count in spans(total, step):
        Cast(values, mask.ReinterpretCast(integers)[at], rounding, count)
        barrier()
        Compares(bits, values, 0, takes_src, round_up(count, width))
        barrier()
        basic.Select(dst[at], bits, src[at], scalar, _BY_BITS, count)
        barrier()


Select = overloads(*_SELECTS, extends=basic.Select)(vars(SelectWithBytesMask)["__wrapped__"])


@overloads(
    "<T, bool isInitBitMode = false, uint32_t dropOutMode = 0>(LocalTensor<T> dstLocal,"
    " LocalTensor<T> srcLocal, LocalTensor<uint8_t> maskLocal,"
    " [LocalTensor<uint8_t> sharedTmpBuffer], float keepProb, DropOutShapeInfo info)"
)
@internal.api("aiv")
def DropOut(
    dstLocal: LocalTensor,
    srcLocal: LocalTensor,
    maskLocal: LocalTensor,
    keepProb: float,
    info: DropOutShapeInfo,
    sharedTmpBuffer: LocalTensor | None = None,
    *,
    isInitBitMode: bool = False,
    dropOutMode: int = 0,
) -> None:
    """Divide by `keepProb` the elements that the mask keeps, and make the others zero.

    The mask has a byte for each element, which multiplies it (`dropOutMode` 2, or 1 with padded
    rows), or a bit (3, or 4 with padded rows). Mode 0 goes by the lengths of the rows. A padded
    mask is packed in place.

    Pipe: V. Types: half, float32.
    """
    call = "DropOut"
    dtype = common_type(call, _TYPES, dstLocal=dstLocal, srcLocal=srcLocal)
    common_type(call, (U8,), maskLocal=maskLocal)
    rows, columns, mask_bytes = _shape(call, info)
    total, mode = rows * columns, _dropout_mode(dropOutMode, columns, mask_bytes)
    by_bits = mode in (_DropOutMode.BITS, _DropOutMode.PADDED_BITS)
    if mode in (_DropOutMode.PADDED_BYTES, _DropOutMode.PADDED_BITS):
        if columns % (multiple := 16 if by_bits else 2):
            raise ValueError(
                f"with a padded mask, `srcLastAxis` of DropOut must be a multiple of {multiple}; "
                f"got {columns}"
            )
        blocks = require_whole_blocks(call, "maskLastAxis", mask_bytes, U8)
        pack_rows(maskLocal, maskLocal, rows, blocks, columns // 8 if by_bits else columns)
        barrier()
    if by_bits:
        basic.Select(dstLocal, maskLocal, srcLocal, 0, _BY_BITS, total)
        barrier()
    else:
        scratch = Scratch(
            call, sharedTmpBuffer, dstLocal=(dstLocal, total), srcLocal=(srcLocal, total)
        )
        step = scratch.chunk(total, 2 if dtype == F16 else 6, BLOCK_BYTES)
        halves = scratch.take(F16, step)
        factors = halves if dtype == F16 else scratch.take(F32, step)
        for at, count in spans(total, step):
            Cast(halves, maskLocal[at], RoundMode.CAST_NONE, count)
            barrier()
            if dtype == F32:
                Cast(factors, halves, RoundMode.CAST_NONE, count)
                barrier()
            Mul(dstLocal[at], factors, srcLocal[at], count)
            barrier()
    with np.errstate(divide="ignore"):
        gain = 1 if internal.is_unknown(keepProb) else float(1 / np.float32(keepProb))
    Muls(dstLocal, dstLocal, gain, total)
    barrier()


def _dropout_mode(given: int, columns: int, mask_bytes: int) -> _DropOutMode:
    if not 0 <= given <= len(_DropOutMode):
        raise ValueError(f"`dropOutMode` of DropOut must be from 0 to 4; got {given}")
    if given:
        return _DropOutMode(given)
    if mask_bytes >= columns:
        return _DropOutMode.BYTES if mask_bytes == columns else _DropOutMode.PADDED_BYTES
    return _DropOutMode.BITS if 8 * mask_bytes == columns else _DropOutMode.PADDED_BITS


def _select_sizes(
    src0Shape: Sequence[int],
    src1Shape: Sequence[int],
    srcTypeSize: int,
    maskShape: Sequence[int],
    maskTypeSize: int,
    isReuseMask: bool,
) -> tuple[int, int]:
    """The most and the least bytes of scratch for `Select`. A scalar has the shape `[1]`."""
    shape = src1Shape if prod(src0Shape) == 1 else src0Shape
    total, packed = prod(shape), 0
    if not isReuseMask and maskShape[-1] not in (1, shape[-1]):
        packed = round_up(total * maskTypeSize, BLOCK_BYTES)
    most, least = (max(1024, 2 * round_up(n, 32) + 512) for n in (total, min(total, 4096)))
    return most + packed, least + packed


def _dropout_sizes(srcShape: Sequence[int], typeSize: int, isReuseSource: bool) -> tuple[int, int]:
    """The most and the least bytes of scratch for `DropOut`."""
    return max(512, 8 * prod(srcShape)), 512


GetSelectMaxMinTmpSize, GetSelectMaxTmpSize, GetSelectMinTmpSize = size_functions(
    "Select", _SELECT_SHAPES, _select_sizes
)
GetSelectWithBytesMaskMaxMinTmpSize = GetSelectMaxMinTmpSize
GetSelectWithBytesMaskMaxTmpSize = GetSelectMaxTmpSize
GetSelectWithBytesMaskMinTmpSize = GetSelectMinTmpSize
GetDropOutMaxMinTmpSize, GetDropOutMaxTmpSize, GetDropOutMinTmpSize = size_functions(
    "DropOut", _DROPOUT_SHAPE, _dropout_sizes
)
