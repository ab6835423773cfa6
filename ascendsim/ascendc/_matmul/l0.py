"""The way of a tile from L1 into L0A, as zZ, or into L0B, as nZ. `outer` is A's m, or B's n."""

from typing import NamedTuple

from ascendsim import cce
from ascendsim.cce import Pointer
from ascendsim.memory.dtypes import S4, U8, bit_width
from ascendsim.memory.spaces import L0A
from ascendsim.memory.units import (
    FRACTAL_BYTES,
    FRACTAL_SIDE,
    MAX_REPEATS,
    block_elements,
    ceil_div,
    round_up,
)

# No stride, a 1 x 1 filter, no dilation: a 3-D load then reads a plain zN matrix.
_NO_FILTER = (1, 1, 1, 1, 1, 1, False, False)
SPARSE_K = 64  # the terms that a fractal of a sparse B stands for
INDEX_ROW_BYTES = 8  # of the indices of one of its rows


class Window(NamedTuple):
    """A tile that starts at `row` of a zN image `height` rows high. `at` is atop its columns."""

    at: Pointer
    height: int
    row: int = 0


def load_tile(dst: Pointer, src: Window, outer: int, k: int, k_down: bool) -> None:
    c0, outer16 = block_elements(dst.dtype), round_up(outer, FRACTAL_SIDE)
    lines = ceil_div(k, c0)
    if k_down and bit_width(dst.dtype) <= 8:
        _transpose_squares(dst, src, outer, lines)
    elif k_down:
        _load_3d(dst, src, round_up(k, FRACTAL_SIDE), outer16, transpose=True)
    elif dst.space is L0A:
        _load_3d(dst, src, outer16, lines * c0, transpose=False)
    elif src.height == outer16:
        _load_fractals(dst, src.at, lines * outer16 // FRACTAL_SIDE)
    else:
        for line in range(lines):
            start = src.at + (line * src.height + src.row) * c0
            _load_fractals(dst + line * outer16 * c0, start, outer16 // FRACTAL_SIDE)


def load_row(dst: Pointer, src: Pointer, k: int) -> None:
    """An A of one row, which the cube reads as a vector."""
    cce.load_cbuf_to_ca(dst, src, 0, _row_fractals(dst, k), 1, 0, 0, False, cce.inc)


def fill_row(dst: Pointer, value: float, k: int) -> None:
    cce.create_ca_matrix(dst, 1 | _row_fractals(dst, k) << 16, value)


def load_sparse(dst: Pointer, src: Pointer, n: int, k: int) -> None:
    """A sparse tile of B, which its indices follow."""
    fractals = ceil_div(n, FRACTAL_SIDE) * ceil_div(k, SPARSE_K)
    indices = (src + fractals * FRACTAL_BYTES).cast(U8)
    cce.load_cbuf_to_cb_sp(dst, src, 0, fractals, indices)


def _row_fractals(like: Pointer, k: int) -> int:
    return ceil_div(k, FRACTAL_SIDE * block_elements(like.dtype))


def _load_fractals(dst: Pointer, src: Pointer, fractals: int) -> None:
    load = cce.load_cbuf_to_cb_s4 if dst.dtype is S4 else cce.load_cbuf_to_cb
    for first in range(0, fractals, MAX_REPEATS):
        to = dst + first * FRACTAL_SIDE * block_elements(dst.dtype)
        load(to, src, first, min(MAX_REPEATS, fractals - first), 1, 0, 0, False, cce.inc)


def _transpose_squares(dst: Pointer, src: Window, outer: int, deep: int) -> None:
    """int8 and int4, which no 3-D load transposes. The tile is `deep` squares along k."""
    side = block_elements(dst.dtype)
    wide, start = ceil_div(outer, side), src.at + src.row * side
    if dst.space is L0A:
        for w in range(wide):
            to, source = dst + w * deep * side * side, start + w * src.height * side
            cce.load_cbuf_to_ca_transpose(to, source, 0, deep, 1, 0, cce.inc, deep - 1)
        return
    load = cce.load_cbuf_to_cb_transpose_s4 if dst.dtype is S4 else cce.load_cbuf_to_cb_transpose
    outer16 = round_up(outer, FRACTAL_SIDE)
    for u in range(deep):
        if u and outer16 % side:
            # The last square of a row spills into the next row, which must land after it.
            cce.pipe_barrier(cce.PIPE_MTE1)
        to, source = dst + u * side * outer16, start + u * side * side
        load(to, source, 0, wide, src.height // side, side // FRACTAL_SIDE - 1, cce.inc, 0)


def _load_3d(dst: Pointer, src: Window, rows: int, columns: int, transpose: bool) -> None:
    """The image is taken for one row of pixels. B has an image register of its own."""
    is_b = dst.space is not L0A
    (cce.set_fmatrix_b if is_b else cce.set_fmatrix)(src.height | 1 << 16)
    load = cce.img2colv2_cbuf_to_cb if is_b else cce.img2colv2_cbuf_to_ca
    load(dst, src.at, columns, rows, 0, src.row, *_NO_FILTER, transpose, is_b, columns)
