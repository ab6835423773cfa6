"""Row-wise arithmetic on float32 tiles in UB, with many rows to an instruction."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from ascendsim import ascendc as ac
from ascendsim.ascendc import LocalTensor

from ._host import ceil_div, round_up

VectorCall: TypeAlias = Callable[..., None]

BLOCK, LANES = 8, 64  # floats in a block, and in a repeat
MOST_ROWS = 248  # whole blocks of results, within an 8-bit repeat count
# Where a running maximum starts: from -inf, a first part that is all -inf would make it NaN.
LOWEST = float(np.finfo(np.float32).min)
_FIELD_LIMIT = 255  # of repeat counts and repeat strides
_EVERY_BLOCK = 0x0101010101010101


class Shape(NamedTuple):
    """`rows` of `width` floats, `pitch` apart. The pitch is a whole number of blocks."""

    rows: int
    width: int
    pitch: int

    @property
    def size(self) -> int:
        return self.rows * self.pitch

    @property
    def by_blocks(self) -> "Shape":
        """What is left when each block has been reduced to one value."""
        width = ceil_div(self.width, BLOCK)
        return Shape(self.rows, width, round_up(width, BLOCK))


class _Piece(NamedTuple):
    """What one instruction covers: `repeats` runs of `lanes`, going down the rows or along one."""

    row: int
    column: int
    lanes: int
    repeats: int
    down: bool

    def start(self, pitch: int) -> int:
        return self.row * pitch + self.column

    def stride(self, pitch: int) -> int:
        return (pitch if self.down else LANES) // BLOCK


@lru_cache(maxsize=256)
def _pieces(shape: Shape) -> tuple[_Piece, ...]:
    """Strips of 64 columns or single rows, whichever takes fewer instructions."""
    rows, width, pitch = shape
    along = tuple(_along_rows(rows, width))
    if pitch // BLOCK > _FIELD_LIMIT or len(along) <= ceil_div(width, LANES):
        return along
    return tuple(_Piece(0, at, min(LANES, width - at), rows, True) for at in range(0, width, LANES))


def _along_rows(rows: int, width: int) -> Iterator[_Piece]:
    repeats, tail = divmod(width, LANES)
    for row in range(rows):
        if repeats:
            yield _Piece(row, 0, LANES, repeats, False)
        if tail:
            yield _Piece(row, width - tail, tail, 1, False)


def new_floats(pipe: ac.TPipe, count: int) -> LocalTensor:
    buffer = ac.TBuf()
    pipe.InitBuffer(buffer, 4 * count)
    return buffer.Get(ac.float32)


def fill(dst: LocalTensor, value: float, shape: Shape) -> None:
    for piece in _pieces(shape):
        start, stride = piece.start(shape.pitch), piece.stride(shape.pitch)
        ac.Duplicate(dst[start], value, piece.lanes, piece.repeats, 1, stride)


def by_column(
    call: VectorCall, dst: LocalTensor, src: LocalTensor, values: LocalTensor, shape: Shape
) -> None:
    """`dst[r, c] = call(src[r, c], values[c])`"""
    for piece in _pieces(shape):
        start, stride = piece.start(shape.pitch), piece.stride(shape.pitch)
        strides = 1, 1, 1, stride, stride, piece.stride(0)
        call(dst[start], src[start], values[piece.column], piece.lanes, piece.repeats, strides)


class RowMath:
    """The operations that need scratch, for tiles of up to `rows` rows and `size` floats."""

    def __init__(self, pipe: ac.TPipe, rows: int, size: int) -> None:
        blocks = round_up(rows, BLOCK) * BLOCK
        self._spread = new_floats(pipe, blocks)
        self._partials = [new_floats(pipe, blocks + size // share) for share in (BLOCK, LANES)]
        self._ones = new_floats(pipe, rows)
        ac.Duplicate(self._ones, 1, rows)

    def invert(self, values: LocalTensor, count: int) -> None:
        """By division, since `Reciprocal` gives only nine bits."""
        ac.Div(values, self._ones, values, count)

    def reduce(self, call: VectorCall, dst: LocalTensor, src: LocalTensor, shape: Shape) -> None:
        """`dst[r]` = the `BlockReduceMax` or `BlockReduceSum` of row r; `dst` has whole blocks.

        Reducing by blocks again and again is quicker than one reduction of whole repeats.
        """
        target, spare = self._partials
        while shape.width > BLOCK:
            _reduce_blocks(call, target, src, shape)
            src, shape, target, spare = target, shape.by_blocks, spare, target
        # A row is now within one block, so a repeat takes eight of them.
        mask, stride = [((1 << shape.width) - 1) * _EVERY_BLOCK, 0], shape.pitch // BLOCK
        call(dst, src, ceil_div(shape.rows, BLOCK), mask, 1, stride, BLOCK * stride)

    def by_row(
        self,
        call: VectorCall,
        dst: LocalTensor,
        src: LocalTensor,
        values: LocalTensor,
        shape: Shape,
    ) -> None:
        """`dst[r, c] = call(src[r, c], values[r])`"""
        ac.Brcb(self._spread, values, ceil_div(shape.rows, BLOCK), (1, BLOCK))
        for piece in _pieces(shape):
            start, stride = piece.start(shape.pitch), piece.stride(shape.pitch)
            block, strides = self._spread[piece.row * BLOCK], (1, 1, 0, stride, stride, +piece.down)
            call(dst[start], src[start], block, piece.lanes, piece.repeats, strides)


def _reduce_blocks(call: VectorCall, dst: LocalTensor, src: LocalTensor, shape: Shape) -> None:
    if shape.width == shape.pitch and shape.width % LANES == 0:
        call(dst, src, shape.size // LANES, LANES, 1, 1, BLOCK)
        return
    pitch = shape.by_blocks.pitch
    for piece in _pieces(shape):
        target = dst[piece.row * pitch + piece.column // BLOCK]
        strides = pitch // BLOCK if piece.down else 1, 1, piece.stride(shape.pitch)
        call(target, src[piece.start(shape.pitch)], piece.repeats, piece.lanes, *strides)
