"""Arithmetic sequences. The scalar unit writes the first terms, and `vadds` extends them."""

from typing import Any

from ascendsim import cce
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._tensors.typed import typed_pointer
from ascendsim.ascendc._vector.forms import Mask, is_count_form, mask_length, mask_words, set_mask
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import scalar_bits
from ascendsim.diagnostics import Problem
from ascendsim.memory.dtypes import F16, F32, S16, S32, Int, Scalar, from_bits
from ascendsim.memory.units import BLOCK_BYTES, REPEAT_BYTES, round_up
from ascendsim.prototypes import cpp

_TYPES = (S16, S32, F16, F32)


@cpp(
    "<T>(LocalTensor<T> dst, PrimT<T> firstValue, uint32_t count)",
    "<T>(LocalTensor<T> dst, PrimT<T> firstValue, Mask mask, uint8_t repeatTime,"
    " uint16_t dstBlkStride, uint8_t dstRepStride)",
)
@internal.api("aiv")
def CreateVecIndex(
    dst: LocalTensor,
    firstValue: Scalar,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    dstBlkStride: Int | None = None,
    dstRepStride: Int | None = None,
    *,
    mask: Mask | None = None,
) -> None:
    """Count up from `firstValue`: `count` elements, or `(mask, repeatTime, strides...)`.

    Each block or repeat is the one before plus a constant, so floats round at every step. The
    call expects normal mode, and leaves the mask of its last step.

    Pipe: S, V. Types: int16_t, int32_t, half, float32.
    """
    call = "CreateVecIndex"
    target = typed_pointer(call, "dst", dst, _TYPES)
    first = _rounded(call, "firstValue", firstValue, target)
    if is_count_form(call, count, mask, repeatTime, dstRepStride):
        _dense(call, target, first, 1, internal.field(call, "count", count, 32), ends_open=True)
        return
    repeats = internal.field(call, "repeatTime", repeatTime, 8)
    block_stride = internal.field(call, "dstBlkStride", dstBlkStride, 16)
    repeat_stride = internal.field(call, "dstRepStride", dstRepStride, 8)
    per_block = BLOCK_BYTES // target.dtype.itemsize
    lanes: Any = count if mask is None else mask
    if not repeats:
        return
    if isinstance(lanes, tuple | list) or getattr(lanes, "ndim", 0) > 0:
        low, high = (int(word) % (1 << 64) for word in mask_words(call, lanes))
        _enabled_lanes(target, first, high << 64 | low, block_stride)
    else:
        length = mask_length(call, target.dtype, lanes)
        if 0 < length < per_block:
            internal.report(_short_mask(length, per_block))
        lanes = min(length, 8 * per_block)
        _first_repeat(call, target, first, 1, lanes, block_stride)
    if repeats > 1:
        set_mask(call, target.dtype, lanes)
    pitch = repeat_stride * per_block
    for repeat in range(1, repeats):
        _extend(target + repeat * pitch, pitch, 8 * per_block, block_stride)


@cpp("<T>(LocalTensor<T> dst, PrimT<T> firstValue, PrimT<T> diffValue, int32_t count)")
@internal.api("aiv")
def ArithProgression(dst: LocalTensor, firstValue: Scalar, diffValue: Scalar, count: Int) -> None:
    """Write `count` terms that start at `firstValue` and are `diffValue` apart.

    More than one block of terms is rounded up to whole blocks. Each block or repeat is the one
    before plus a constant, so floats round at every step. The call expects normal mode, and leaves
    the mask of its last step.

    Pipe: S, V. Types: int16_t, int32_t, half, float32.
    """
    call = "ArithProgression"
    target = typed_pointer(call, "dst", dst, _TYPES)
    first = _rounded(call, "firstValue", firstValue, target)
    step = _rounded(call, "diffValue", diffValue, target)
    terms, per_block = (
        internal.field(call, "count", count, 32),
        BLOCK_BYTES // target.dtype.itemsize,
    )
    if terms > per_block:
        terms = round_up(terms, per_block)
    else:
        exchange(HardEvent.V_S)
    _dense(call, target, first, step, terms, ends_open=False)


def _short_mask(length: int, per_block: int) -> Problem:
    return Problem(
        "tensor-overrun",
        f"with a `mask` of {length}, which is less than 32 B, the vendor's CreateVecIndex "
        "computes its terms from the block before `dst`; they are right here, but not on a device",
        f"use the count form, a bit mask, or a `mask` of at least {per_block}",
        "warning",
    )


def _dense(call: str, dst: Pointer, first: float, step: float, count: int, ends_open: bool) -> None:
    """With `ends_open`, no barrier follows a last repeat that is partial."""
    width = REPEAT_BYTES // dst.dtype.itemsize
    _first_repeat(call, dst, first, step, min(count, width), 1)
    for start in range(width, count, width):
        set_mask(call, dst.dtype, min(count - start, width))
        _extend(dst + start, width, step * width, 1, count - start >= width or not ends_open)


def _first_repeat(
    call: str, dst: Pointer, first: float, step: float, count: int, block_stride: int
) -> None:
    per_block = BLOCK_BYTES // dst.dtype.itemsize
    for lane in range(min(count, per_block)):
        dst[lane] = first + step * lane
    exchange(HardEvent.S_V)
    for start in range(per_block, count, per_block):
        set_mask(call, dst.dtype, min(count - start, per_block))
        _extend(dst + start * block_stride, per_block * block_stride, step * per_block, 1)


def _enabled_lanes(dst: Pointer, first: float, mask: int, block_stride: int) -> None:
    """Under a bit mask no block need resemble the one before, so the scalar unit writes all."""
    per_block = BLOCK_BYTES // dst.dtype.itemsize
    for lane in range(8 * per_block):
        if mask >> lane & 1:
            block, place = divmod(lane, per_block)
            dst[block * block_stride * per_block + place] = first + lane
    exchange(HardEvent.S_V)


def _extend(
    dst: Pointer, distance: int, increase: float, block_stride: int, barrier: bool = True
) -> None:
    """Write the terms that lie `distance` elements before `dst`, each raised by `increase`."""
    cce.vadds(dst, dst - distance, increase, 1, block_stride, block_stride, 8, 8)
    if barrier:
        cce.pipe_barrier(cce.PIPE_V)


def _rounded(call: str, name: str, value: Scalar, like: Pointer) -> float:
    """`value` as a C++ parameter of the tensor's type receives it."""
    number: float = from_bits(scalar_bits(call, name, value, like), like.dtype).item()
    return number
