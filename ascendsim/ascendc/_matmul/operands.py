"""The way of A and B from GM through L1 into L0. `outer` is A's m, or B's n."""

from ascendsim import cce
from ascendsim.ascendc._layout_copies import ND_TO_NZ
from ascendsim.ascendc._matmul.l1 import Slots
from ascendsim.ascendc._matmul.tiling import square_side
from ascendsim.ascendc._matmul.types import CubeFormat, MatmulType
from ascendsim.cce import Pointer
from ascendsim.memory.dtypes import S4, S8, bit_width
from ascendsim.memory.spaces import L0A
from ascendsim.memory.units import FRACTAL_SIDE, MAX_REPEATS, block_elements, ceil_div, round_up

_LARGEST_FIELD = 0xFFFF  # of a pitch or a gap
# No stride, a 1 x 1 filter, no dilation: a 3-D load then reads a plain zN matrix.
_NO_FILTER = (1, 1, 1, 1, 1, 1, False, False)


def copy_as_nz(
    dst: Pointer, src: Pointer, rows: int, columns: int, pitch: int, height: int
) -> None:
    """A row-major block of GM into L1, as a zN image `height` rows high."""
    if src.dtype is S4:
        if pitch % 2:
            raise ValueError(f"Matmul: rows of int4b_t need an even pitch, got {pitch}")
        src, columns, pitch = src.cast(S8), ceil_div(columns, 2), pitch // 2
    dst, copy = dst.cast(src.dtype), ND_TO_NZ[src.dtype.itemsize]
    if pitch <= _LARGEST_FIELD:
        copy(dst, src, 0, 1, rows, columns, 0, pitch, height, 1, 0)
        return
    c0 = block_elements(src.dtype)
    for row in range(rows):
        copy(dst + row * c0, src + row * pitch, 0, 1, 1, columns, 0, columns, height, 1, 0)


class Operand:
    """A or B. It is stored as [k, outer] if `k_down`, and otherwise as [outer, k]."""

    def __init__(
        self, kind: MatmulType, slots: Slots, base_outer: int, base_k: int, group: int
    ) -> None:
        self.kind, self.slots = kind, slots
        self.gm: Pointer | None = None
        self.k_down = False
        self.whole_outer = self.whole_k = 0  # of the matrix in GM
        self._base_outer, self._base_k, self._group = base_outer, base_k, group
        self._c0, self._square = block_elements(kind.dtype), square_side(kind.dtype)
        self._cached_group = 0

    def fetch(self, tile: int, outer: int, step: int, k: int, k_steps: int) -> Pointer:
        """Have the tile in L1. The cache holds one group of tile rows of A, or columns of B."""
        group, member = divmod(tile, self._group)
        if group != self._cached_group:
            self._cached_group = group
            self.slots.drop_cache()

        def copy(dst: Pointer) -> None:
            self._copy(dst, tile * self._base_outer, outer, step * self._base_k, k)

        return self.slots.fetch(member * k_steps + step, copy).cast(self.kind.dtype)

    def _copy(self, dst: Pointer, outer_at: int, outer: int, k_at: int, k: int) -> None:
        assert self.gm is not None
        along_k, along_outer = (k_at, k, self.whole_k), (outer_at, outer, self.whole_outer)
        down, across = (along_k, along_outer) if self.k_down else (along_outer, along_k)
        (row, rows, all_rows), (column, columns, pitch) = down, across
        height = round_up(rows, self._square if self.k_down else FRACTAL_SIDE)
        if self.kind.format is CubeFormat.VECTOR:
            copy_as_nz(dst, self.gm + column, 1, columns, round_up(columns, 2), 1)
        elif self.kind.format is CubeFormat.ND:
            copy_as_nz(dst, self.gm + (row * pitch + column), rows, columns, pitch, height)
        else:
            gm_height, c0 = round_up(all_rows, FRACTAL_SIDE), self._c0
            src, dst = self.gm + (column * gm_height + row * c0), dst.cast(self.kind.dtype)
            blocks, gap = ceil_div(columns, c0), gm_height - rows
            if gap <= _LARGEST_FIELD:
                cce.copy_gm_to_cbuf(dst, src, 0, blocks, rows, gap, height - rows, 0)
                return
            for at in range(0, columns, c0):
                cce.copy_gm_to_cbuf(dst + at * height, src + at * gm_height, 0, 1, rows, 0, 0, 0)

    def load(self, dst: Pointer, src: Pointer, outer: int, k: int) -> None:
        """From L1 into L0A as zZ, or into L0B as nZ."""
        outer16, lines = round_up(outer, FRACTAL_SIDE), ceil_div(k, self._c0)
        if self.kind.format is CubeFormat.VECTOR:
            cce.load_cbuf_to_ca(dst, src, 0, ceil_div(lines, FRACTAL_SIDE), 1, 0, 0, False, cce.inc)
        elif self.k_down and bit_width(dst.dtype) <= 8:
            self._transpose_squares(dst, src, outer, lines)
        elif self.k_down:
            _load_3d(dst, src, round_up(k, FRACTAL_SIDE), outer16, transpose=True)
        elif dst.space is L0A:
            _load_3d(dst, src, outer16, lines * self._c0, transpose=False)
        else:
            load = cce.load_cbuf_to_cb_s4 if dst.dtype is S4 else cce.load_cbuf_to_cb
            fractals = lines * outer16 // FRACTAL_SIDE
            for first in range(0, fractals, MAX_REPEATS):
                count = min(MAX_REPEATS, fractals - first)
                load(
                    dst + first * FRACTAL_SIDE * self._c0,
                    src,
                    first,
                    count,
                    1,
                    0,
                    0,
                    False,
                    cce.inc,
                )

    def _transpose_squares(self, dst: Pointer, src: Pointer, outer: int, deep: int) -> None:
        """int8 and int4, which no 3-D load transposes. The tile is `deep` squares along k."""
        side = self._c0
        wide = ceil_div(outer, side)
        if dst.space is L0A:
            for at in range(0, wide * deep * side * side, deep * side * side):
                cce.load_cbuf_to_ca_transpose(dst + at, src + at, 0, deep, 1, 0, cce.inc, deep - 1)
            return
        load = (
            cce.load_cbuf_to_cb_transpose_s4 if dst.dtype is S4 else cce.load_cbuf_to_cb_transpose
        )
        outer16 = round_up(outer, FRACTAL_SIDE)
        for u in range(deep):
            if u and outer16 % side:
                # The last square of a row spills into the next row, which must land after it.
                cce.pipe_barrier(cce.PIPE_MTE1)
            to, source = dst + u * side * outer16, src + u * side * side
            load(to, source, 0, wide, deep, side // FRACTAL_SIDE - 1, cce.inc, 0)


def _load_3d(dst: Pointer, src: Pointer, rows: int, columns: int, transpose: bool) -> None:
    """A whole zN image, as one row of pixels. B has an image register of its own."""
    is_b = dst.space is not L0A
    (cce.set_fmatrix_b if is_b else cce.set_fmatrix)(rows | 1 << 16)
    load = cce.img2colv2_cbuf_to_cb if is_b else cce.img2colv2_cbuf_to_ca
    load(dst, src, columns, rows, 0, 0, *_NO_FILTER, transpose, is_b, columns)
