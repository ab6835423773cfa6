"""Copies of float32 matrices with any row pitch. Lengths and pitches count floats."""

from collections.abc import Iterator
from typing import NamedTuple

from ascendsim.ascendc import (
    DataCopy,
    DataCopyExtParams,
    DataCopyPad,
    DataCopyPadExtParams,
    GlobalTensor,
    LocalTensor,
    Nd2NzParams,
)

from .._host import round_up
from .tiles import BLOCK_FLOATS, FRACTAL_ROWS

FLOAT_BYTES = 4

_GAP_LIMIT = 2**32 // FLOAT_BYTES  # DataCopyPad holds a GM gap in 32 bits, as bytes
_STRIDE_LIMIT = 2**16  # ND to NZ holds a stride in 16 bits
_MAX_MATRIX_PITCH = 16384  # in L1, between the matrices of one ND to NZ copy


class _Transfer(NamedTuple):
    """One DataCopyPad, from row `row`, in that call's units."""

    row: int
    bursts: int
    nbytes: int
    gm_gap: int = 0
    ub_gap: int = 0


def _transfers(
    rows: int, columns: int, gm_pitch: int, ub_pitch: int, src_pitch: int
) -> Iterator[_Transfer]:
    nbytes, padded = FLOAT_BYTES * columns, round_up(columns, BLOCK_FLOATS)
    if ub_pitch % BLOCK_FLOATS or ub_pitch < columns:
        raise ValueError(
            f"the UB pitch must be a multiple of {BLOCK_FLOATS} floats "
            f"and at least the {columns} columns, got {ub_pitch}"
        )
    if columns == gm_pitch == ub_pitch:
        yield _Transfer(0, 1, rows * nbytes)
        return

    # Taking every second, fourth or eighth row gives a transfer a pitch of whole blocks.
    if gm_pitch % BLOCK_FLOATS == 0:
        step = 1
    else:
        step = 2 if src_pitch % 4 == 0 else 4 if src_pitch % 2 == 0 else 8
    if gm_pitch * step < _GAP_LIMIT:
        gm_gap = FLOAT_BYTES * (gm_pitch * step - columns)
        ub_gap = (ub_pitch * step - padded) // BLOCK_FLOATS
        for row in range(min(step, rows)):
            yield _Transfer(row, len(range(row, rows, step)), nbytes, gm_gap, ub_gap)
    else:
        for row in range(rows):
            yield _Transfer(row, 1, nbytes)


def load_rows(
    dst: LocalTensor, src: GlobalTensor, rows: int, columns: int, src_pitch: int, dst_pitch: int
) -> None:
    """Copy a matrix from GM to UB. The rest of each row's last block is overwritten too."""
    for part in _transfers(rows, columns, src_pitch, dst_pitch, src_pitch):
        params = DataCopyExtParams(part.bursts, part.nbytes, part.gm_gap, part.ub_gap, 0)
        no_padding = DataCopyPadExtParams(False, 0, 0, 0)
        DataCopyPad(dst[part.row * dst_pitch], src[part.row * src_pitch], params, no_padding)


def store_rows(
    dst: GlobalTensor, src: LocalTensor, rows: int, columns: int, src_pitch: int, dst_pitch: int
) -> None:
    """Copy a matrix from UB to GM, and change nothing between its rows."""
    for part in _transfers(rows, columns, dst_pitch, src_pitch, src_pitch):
        params = DataCopyExtParams(part.bursts, part.nbytes, part.ub_gap, part.gm_gap, 0)
        DataCopyPad(dst[part.row * dst_pitch], src[part.row * src_pitch], params)


def load_zn(
    dst: LocalTensor,
    src: GlobalTensor,
    height: int,
    width: int,
    rows: int,
    columns: int,
    pitch: int,
    batch: int = 1,
    matrix_pitch: int = 1,
) -> None:
    """Load `batch` matrices from GM into consecutive `height` by `width` zN tiles of L1.

    Columns are filled with zeros up to a whole block. Other padding is left alone.
    """
    area = height * width
    if batch != 1 and _batch_fits(area, pitch, matrix_pitch):
        DataCopy(dst, src, Nd2NzParams(batch, rows, columns, matrix_pitch, pitch, height, 1, area))
        return
    for matrix in range(batch):
        _load_strip(dst[matrix * area], src[matrix * matrix_pitch], height, rows, columns, pitch)


def load_zz(
    dst: LocalTensor,
    src: GlobalTensor,
    height: int,
    width: int,
    rows: int,
    columns: int,
    pitch: int,
    batch: int = 1,
    matrix_pitch: int = 1,
) -> None:
    """Like `load_zn`, into zZ tiles: each strip of 16 rows is a zN tile of its own."""
    area = height * width
    if batch != 1 and _batch_fits(area, pitch, matrix_pitch):
        for row in range(0, rows, FRACTAL_ROWS):
            strip = min(FRACTAL_ROWS, rows - row)
            params = Nd2NzParams(batch, strip, columns, matrix_pitch, pitch, FRACTAL_ROWS, 1, area)
            DataCopy(dst[row * width], src[row * pitch], params)
        return
    for matrix in range(batch):
        _load_one_zz(dst[matrix * area], src[matrix * matrix_pitch], width, rows, columns, pitch)


def _batch_fits(area: int, pitch: int, matrix_pitch: int) -> bool:
    return area <= _MAX_MATRIX_PITCH and max(pitch, matrix_pitch) < _STRIDE_LIMIT


def _load_one_zz(
    dst: LocalTensor, src: GlobalTensor, width: int, rows: int, columns: int, pitch: int
) -> None:
    side, done = FRACTAL_ROWS, 0
    if rows >= side and side * max(pitch, width) < _STRIDE_LIMIT:
        strips = rows // side
        params = Nd2NzParams(strips, side, columns, side * pitch, pitch, side, 1, side * width)
        DataCopy(dst, src, params)
        done = strips * side
    for row in range(done, rows, side):
        _load_strip(dst[row * width], src[row * pitch], side, min(side, rows - row), columns, pitch)


def _load_strip(
    dst: LocalTensor, src: GlobalTensor, height: int, rows: int, columns: int, pitch: int
) -> None:
    """One matrix into a zN tile."""
    if pitch < _STRIDE_LIMIT:
        DataCopy(dst, src, Nd2NzParams(1, rows, columns, 0, pitch, height, 1, 0))
        return
    one_row = Nd2NzParams(1, 1, columns, 0, columns, height, 1, 0)
    for row in range(rows):
        DataCopy(dst[row * BLOCK_FLOATS], src[row * pitch], one_row)
