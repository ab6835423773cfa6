"""UB-to-UB conversions between more pairs of types than `Cast` has, for use in any kernel."""

from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from ascendsim.ascendc import (
    PIPE_V,
    Cast,
    LocalTensor,
    Or,
    PipeBarrier,
    SetDeqScale,
    SetMaskNorm,
    SetVectorMask,
    UnaryRepeatParams,
    half,
    int16_t,
)

from .._host import BLOCK_BYTES, ceil_div, round_up
from ._routes import (
    F16,
    S4,
    S32,
    U8,
    DType,
    byte_count,
    is_copy,
    middle_types,
    per_block,
    round_mode,
)

REPEAT_BYTES = 256
MAX_REPEATS = 255
MAX_REPEAT_STRIDE = 255  # blocks


def cast_extend(dst: LocalTensor, src: LocalTensor, count: int, tmp: LocalTensor) -> None:
    """Convert `count` elements. Routes of several steps go through `tmp`, a chunk at a time.

    No barrier follows the last step. An odd count of int8 to uint8 also copies the next byte.
    """
    middles = middle_types(src.dtype, dst.dtype)
    _check_whole_bytes(dst, src, "count", count)
    if is_copy(src.dtype, dst.dtype):
        words = src.ReinterpretCast(int16_t)
        Or(dst.ReinterpretCast(int16_t), words, words, ceil_div(count * src.dtype.itemsize, 2))
    elif middles:
        _cast_in_chunks(_as_convertible(dst), src, count, tmp, middles)
    else:
        _prepare(dst, src)
        Cast(dst, src, round_mode(src.dtype, dst.dtype), count)


def cast_extend_2d(
    dst: LocalTensor,
    src: LocalTensor,
    rows: int,
    columns: int,
    src_pitch: int,
    dst_pitch: int,
    tmp: LocalTensor,
) -> None:
    """Convert `rows` rows of `columns` elements. Pitches count elements and are whole blocks.

    `tmp` needs `tmp_bytes_2d` bytes. The padding of dst's rows, the last one's too, may be
    overwritten. No barrier follows the last step, and the vector mask may be left narrowed.
    """
    middles = middle_types(src.dtype, dst.dtype)
    _check_whole_bytes(dst, src, "columns", columns)
    check_pitch("src_pitch", src_pitch, columns, src.dtype)
    check_pitch("dst_pitch", dst_pitch, columns, dst.dtype)
    _check_tmp(tmp, tmp_bytes_2d(dst.dtype, src.dtype, rows, columns))
    if is_copy(src.dtype, dst.dtype) or len(middles) > 1:
        for row in range(rows):
            if row and middles:
                PipeBarrier(PIPE_V)  # the rows share tmp
            cast_extend(dst[row * dst_pitch], src[row * src_pitch], columns, tmp)
    elif middles:
        middle = tmp.ReinterpretCast(middles[0])
        middle_pitch = round_up(columns, per_block(middle.dtype))
        _cast_rows(middle, src, rows, columns, src_pitch, middle_pitch)
        PipeBarrier(PIPE_V)
        _cast_rows(_as_convertible(dst), middle, rows, columns, middle_pitch, dst_pitch)
    else:
        _prepare(dst, src)
        _cast_rows(dst, src, rows, columns, src_pitch, dst_pitch)


def tmp_bytes_2d(dst_type: DTypeLike, src_type: DTypeLike, rows: int, columns: int) -> int:
    """The least `tmp` with which `cast_extend_2d` converts this shape."""
    middles = middle_types(np.dtype(src_type), np.dtype(dst_type))
    if not middles:
        return 0
    row_bytes = round_up(columns * max(each.itemsize for each in middles), BLOCK_BYTES)
    return row_bytes * (rows if len(middles) == 1 else len(middles))


def check_pitch(name: str, pitch: int, columns: int, dtype: DType) -> None:
    if pitch < columns or pitch % per_block(dtype):
        raise ValueError(
            f"`{name}` must be at least the {columns} columns and a multiple of "
            f"{per_block(dtype)} (one block of {dtype}), got {pitch}"
        )


def _check_whole_bytes(dst: LocalTensor, src: LocalTensor, name: str, count: int) -> None:
    if count % 2 and S4 in (src.dtype, dst.dtype):
        raise ValueError(f"`{name}` must be even for int4, got {count}")


def _check_tmp(tmp: LocalTensor, needed: int) -> None:
    if needed and _size_in_bytes(tmp) < needed:
        raise ValueError(f"`tmp` must hold at least {needed} bytes, got {_size_in_bytes(tmp)}")


def _size_in_bytes(tensor: LocalTensor) -> int:
    return byte_count(tensor.GetSize(), tensor.dtype)


def _as_convertible(dst: LocalTensor) -> LocalTensor:
    """`Cast` writes no unsigned type above uint8. Only uint8 gets there, which fits the signed."""
    if dst.dtype.kind == "u" and dst.dtype != U8:
        return dst.ReinterpretCast(f"i{dst.dtype.itemsize}")
    return dst


def _prepare(dst: LocalTensor, src: LocalTensor) -> None:
    if (src.dtype, dst.dtype) == (S32, F16):
        SetDeqScale(half(1))  # this conversion multiplies by the register


def _cast_in_chunks(
    dst: LocalTensor, src: LocalTensor, count: int, tmp: LocalTensor, middles: tuple[DType, ...]
) -> None:
    widest = max(each.itemsize for each in middles)
    # A chunk that more data follows must be whole blocks of both src and dst.
    granule = max(per_block(src.dtype), per_block(dst.dtype))
    _check_tmp(tmp, len(middles) * round_up(min(count, granule) * widest, BLOCK_BYTES))
    stage_bytes = _size_in_bytes(tmp) // len(middles) // BLOCK_BYTES * BLOCK_BYTES
    chunk = stage_bytes // widest
    if count > chunk:
        chunk -= chunk % granule
    stages = [
        tmp.ReinterpretCast(U8)[index * stage_bytes].ReinterpretCast(dtype)
        for index, dtype in enumerate(middles)
    ]
    for start in range(0, count, chunk or 1):
        size = min(chunk, count - start)
        for step, (before, after) in enumerate(pairwise([src[start], *stages, dst[start]])):
            Cast(after, before, round_mode(before.dtype, after.dtype), size)
            if step < len(stages) or size == chunk:
                PipeBarrier(PIPE_V)


def _cast_rows(
    dst: LocalTensor, src: LocalTensor, rows: int, columns: int, src_pitch: int, dst_pitch: int
) -> None:
    """One step of a route, in whichever form takes the fewest instructions."""
    mode = round_mode(src.dtype, dst.dtype)
    if src_pitch == dst_pitch:
        Cast(dst, src, mode, rows * dst_pitch)
        return
    lanes = REPEAT_BYTES // max(src.dtype.itemsize, dst.dtype.itemsize)
    longest_stride = max(src_pitch // per_block(src.dtype), dst_pitch // per_block(dst.dtype))
    if columns // lanes <= rows and longest_stride <= MAX_REPEAT_STRIDE:
        for left in range(0, columns, lanes):
            width = min(lanes, columns - left)
            _cast_strip(dst[left], src[left], rows, width, src_pitch, dst_pitch)
    else:
        for row in range(rows):
            Cast(dst[row * dst_pitch], src[row * src_pitch], mode, columns)


def _cast_strip(
    dst: LocalTensor, src: LocalTensor, rows: int, width: int, src_pitch: int, dst_pitch: int
) -> None:
    """Rows no wider than a repeat: one masked repeat each."""
    mode = round_mode(src.dtype, dst.dtype)
    strides = UnaryRepeatParams(
        1, 1, dst_pitch // per_block(dst.dtype), src_pitch // per_block(src.dtype)
    )
    SetMaskNorm()
    SetVectorMask(src.dtype if src.dtype.itemsize > dst.dtype.itemsize else dst.dtype, width)
    for row in range(0, rows, MAX_REPEATS):
        repeats = min(MAX_REPEATS, rows - row)
        dst_rows, src_rows = dst[row * dst_pitch], src[row * src_pitch]
        Cast(dst_rows, src_rows, mode, width, repeats, strides, isSetMask=False)
