"""The way of A and B into L1. `outer` is A's m, or B's n; a `tile` is counted along it."""

from ascendsim import cce
from ascendsim.ascendc._copies.layouts import ND_TO_NZ
from ascendsim.ascendc._matmul import l0
from ascendsim.ascendc._matmul.l0 import INDEX_ROW_BYTES, SPARSE_K, Window
from ascendsim.ascendc._matmul.l1 import Blocks, Slots
from ascendsim.ascendc._matmul.template import Hooks, Template
from ascendsim.ascendc._matmul.tiling import ORDER_M, TCubeTiling, square_side, tile_bytes
from ascendsim.ascendc._matmul.types import L1_POSITIONS, CubeFormat
from ascendsim.ascendc._resources.pipe import TBufPool
from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.ascendc._tensors.tensors import LocalTensor, tensor_over
from ascendsim.cce import Pointer
from ascendsim.memory.dtypes import S4, S8, U8
from ascendsim.memory.units import BLOCK_BYTES, FRACTAL_SIDE, block_elements, ceil_div, round_up

_LARGEST_FIELD = 0xFFFF  # of a pitch or a gap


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
    """A or B, wholly in L1. It is stored as [k, outer] if `k_down`, and otherwise as [outer, k]."""

    def __init__(self, name: str, template: Template, t: TCubeTiling, hooks: Hooks) -> None:
        self.name, self.kind = name, template.a if name == "A" else template.b
        self.source: Pointer | float | None = None
        self.k_down = False
        self.whole_outer = self.whole_k = 0  # of the matrix in GM
        self.outer = self.k = 0  # of this core's part
        self._base_outer, self._base_k = t.baseM if name == "A" else t.baseN, t.baseK
        self._hooks = hooks
        self._c0, self._square = block_elements(self.kind.dtype), square_side(self.kind.dtype)

    def fetch(self, tile: int, step: int) -> Window:
        """Have a tile in L1, for MTE1 to read."""
        assert isinstance(self.source, Pointer)
        at = (tile * self._base_outer, step * self._base_k)
        return self._window(self.source, (self.outer, self.k), at)

    def load(self, dst: Pointer, src: Window, outer: int, k: int) -> None:
        if self.kind.format is CubeFormat.VECTOR:
            l0.load_row(dst, src.at, k)
        else:
            l0.load_tile(dst, src, outer, k, self.k_down)

    def release(self) -> None:
        """The tile last fetched has been read."""

    def forget(self) -> None:
        """What L1 holds of the operand is out of date."""

    def close(self) -> None:
        """Give back every buffer and event id."""

    def _height(self, outer: int, k: int) -> int:
        if self.kind.format is CubeFormat.VECTOR:
            return 1
        return round_up(k, self._square) if self.k_down else round_up(outer, FRACTAL_SIDE)

    def _window(self, image: Pointer, size: tuple[int, int], at: tuple[int, int]) -> Window:
        """The tile at (outer, k) of an image of that size."""
        height, (row, column) = self._height(*size), at[::-1] if self.k_down else at
        return Window(image.cast(self.kind.dtype) + column * height, height, row)


class _Scalar(Operand):
    """An A that is one row of one value."""

    def fetch(self, tile: int, step: int) -> Window:
        return Window(cce.cbuf(0, U8), 0)

    def load(self, dst: Pointer, src: Window, outer: int, k: int) -> None:
        assert isinstance(self.source, float)
        l0.fill_row(dst, self.source, k)


class _InGm(Operand):
    """It passes through `_buffers`, which hold tiles of one `_group` along `outer` at a time."""

    _buffers: Slots | Blocks
    _group = 0

    def release(self) -> None:
        self._buffers.release()

    def forget(self) -> None:
        self._buffers.drop_cache()

    def close(self) -> None:
        self._buffers.close()

    def _enter_group(self, group: int) -> None:
        if group != self._group:
            self._group = group
            self.forget()

    def _extent(self, tile: int, step: int, tiles: int = 1, steps: int = 1) -> tuple[int, int]:
        """The (outer, k) of a block, which the end of the core's part may cut short."""
        outer = min(tiles * self._base_outer, self.outer - tile * self._base_outer)
        return outer, min(steps * self._base_k, self.k - step * self._base_k)

    def _copy(self, dst: Pointer, tile: int, step: int, outer: int, k: int) -> None:
        assert isinstance(self.source, Pointer)
        hooks, is_a = self._hooks, self.name == "A"
        if callback := hooks.functions.CopyA1 if is_a else hooks.functions.CopyB1:
            room = tile_bytes(self.kind.dtype, outer, k, self.k_down)
            local = tensor_over(LocalTensor, dst.cast(S8), room, TPosition[f"{self.name}1"])
            block = (tile, step, outer, k) if is_a else (step, tile, k, outer)
            hooks.call(callback, local, self.source, *block)
            return
        along_k = (step * self._base_k, k, self.whole_k)
        along_outer = (tile * self._base_outer, outer, self.whole_outer)
        down, across = (along_k, along_outer) if self.k_down else (along_outer, along_k)
        (row, rows, all_rows), (column, columns, pitch) = down, across
        height = self._height(outer, k)
        if self.kind.format is CubeFormat.VECTOR:
            copy_as_nz(dst, self.source + column, 1, columns, round_up(columns, 2), 1)
        elif self.kind.format is CubeFormat.ND:
            copy_as_nz(dst, self.source + (row * pitch + column), rows, columns, pitch, height)
        else:
            gm_height, c0 = round_up(all_rows, FRACTAL_SIDE), self._c0
            src = self.source + (column * gm_height + row * c0)
            _copy_lines(dst, src, ceil_div(columns, c0), rows, gm_height, height)


class _ByTiles(_InGm):
    """The Norm template."""

    _buffers: Slots

    def allocate(self, pool: TBufPool, t: TCubeTiling, nbytes: int, depth: int, step: int) -> None:
        k_steps, position = ceil_div(t.singleCoreK, t.baseK), TPosition[f"{self.name}1"]
        self._buffers = Slots(pool, position, nbytes, depth, k_steps * step, k_steps)
        is_swept = (t.iterateOrder == ORDER_M) == (self.name == "A")
        self._tiles = 1 if is_swept else step

    def fetch(self, tile: int, step: int) -> Window:
        group, member = divmod(tile, self._tiles)
        self._enter_group(group)
        size, number = self._extent(tile, step), member * ceil_div(self.k, self._base_k) + step
        image = self._buffers.fetch(number, lambda dst: self._copy(dst, tile, step, *size))
        return Window(image.cast(self.kind.dtype), self._height(*size))


class _ByBlocks(_InGm):
    """The MDL template."""

    _buffers: Blocks

    def allocate(self, pool: TBufPool, t: TCubeTiling, nbytes: int, depth: int, step: int) -> None:
        # A tile can be picked out of a block only at a whole square.
        steps = t.stepKa if self.name == "A" else t.stepKb
        self._steps = 1 if self._base_k % self._square else min(steps, depth)
        stays = ceil_div(t.singleCoreK, t.baseK) * step <= depth
        self._tiles = step if stays and not self._base_outer % self._square else 1
        self._tiles = min(self._tiles, depth // self._steps)
        tiles = self._tiles * self._steps
        position = TPosition[f"{self.name}1"]
        self._buffers = Blocks(pool, position, tiles * nbytes, min(depth // tiles, 2))

    def fetch(self, tile: int, step: int) -> Window:
        (group, member), (number, within) = divmod(tile, self._tiles), divmod(step, self._steps)
        self._enter_group(group)
        first = (tile - member, step - within)
        size = self._extent(*first, self._tiles, self._steps)
        blocks = ceil_div(self.k, self._steps * self._base_k)
        image = self._buffers.fetch(number, blocks, lambda dst: self._copy(dst, *first, *size))
        return self._window(image, size, (member * self._base_outer, within * self._base_k))


class Sparse(_ByTiles):
    """A B of [n, k / 2]. In L1, each tile's indices follow it."""

    indices: Pointer | None = None

    def load(self, dst: Pointer, src: Window, outer: int, k: int) -> None:
        l0.load_sparse(dst, src.at, outer, k)

    def _copy(self, dst: Pointer, tile: int, step: int, outer: int, k: int) -> None:
        assert isinstance(self.source, Pointer)
        if self.indices is None:
            raise ValueError("Matmul: call SetSparseIndex before Iterate")
        row, column = tile * self._base_outer, step * self._base_k
        height, pitch, lines = self._height(outer, k), self.whole_k // 2, ceil_div(k, SPARSE_K)
        copy_as_nz(dst, self.source + (row * pitch + column // 2), outer, k // 2, pitch, height)
        gm_height = round_up(self.whole_outer, FRACTAL_SIDE)
        src = self.indices + (column // SPARSE_K * gm_height + row) * INDEX_ROW_BYTES
        blocks, gm_blocks = (rows * INDEX_ROW_BYTES // BLOCK_BYTES for rows in (height, gm_height))
        _copy_lines(dst + lines * height * BLOCK_BYTES, src, lines, blocks, gm_blocks, blocks)


def operand_for(
    name: str, template: Template, t: TCubeTiling, hooks: Hooks, pool: TBufPool
) -> Operand:
    """A or B, with the buffers that it needs in L1."""
    is_a, arguments = name == "A", (name, template, t, hooks)
    kind = template.a if is_a else template.b
    if kind.format is CubeFormat.SCALAR:
        return _Scalar(*arguments)
    if kind.pos in L1_POSITIONS:
        return Operand(*arguments)
    made: _ByTiles | _ByBlocks
    if kind.indexPosition is not None:
        made = Sparse(*arguments)
    else:
        made = _ByBlocks(*arguments) if template.copies_blocks else _ByTiles(*arguments)
    outer, depth, step = (t.baseM, t.depthA1, t.stepM) if is_a else (t.baseN, t.depthB1, t.stepN)
    made.allocate(
        pool, t, tile_bytes(kind.dtype, outer, t.baseK, kind.isTrans == is_a), depth, step
    )
    return made


def _copy_lines(dst: Pointer, src: Pointer, lines: int, rows: int, pitch: int, height: int) -> None:
    """Runs of `rows` blocks, which are `pitch` blocks apart in GM and `height` in L1."""
    dst, c0 = dst.cast(src.dtype), block_elements(src.dtype)
    if pitch - rows <= _LARGEST_FIELD:
        cce.copy_gm_to_cbuf(dst, src, 0, lines, rows, pitch - rows, height - rows, 0)
        return
    for at in range(0, lines * c0, c0):
        cce.copy_gm_to_cbuf(dst + at * height, src + at * pitch, 0, 1, rows, 0, 0, 0)
