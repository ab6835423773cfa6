"""The part of a Matmul object that stores a tile of C."""

from collections.abc import Iterator
from typing import NamedTuple

from ascendsim.ascendc._atomics import SetAtomicAdd, SetAtomicMax, SetAtomicMin, SetAtomicNone
from ascendsim.ascendc._events import HardEvent, exchange
from ascendsim.ascendc._fixpipe import (
    CFG_NZ,
    CFG_ROW_MAJOR,
    Fixpipe,
    FixpipeConfig,
    FixpipeParamsV220,
)
from ascendsim.ascendc._matmul.cube import Cube
from ascendsim.ascendc._matmul.operands import copy_as_nz
from ascendsim.ascendc._matmul.types import CubeFormat, MatmulType
from ascendsim.ascendc._pipe import TPipe
from ascendsim.ascendc._positions import TPosition
from ascendsim.ascendc._queues import TBuf
from ascendsim.ascendc._tensors import GlobalTensor, LocalTensor, tensor_over
from ascendsim.cce import Pointer
from ascendsim.cce import QuantMode_t as Mode
from ascendsim.memory.dtypes import BF16, F16, F32, S8, S32, U8, U64, DType, type_name
from ascendsim.memory.units import BLOCK_BYTES, FRACTAL_SIDE, round_up

_ATOMICS = {1: SetAtomicAdd, 2: SetAtomicMax, 3: SetAtomicMin}
# By (accumulator, C).
_PLAIN_MODES: dict[tuple[DType, DType], Mode] = {
    (F32, F32): Mode.NoQuant,
    (S32, S32): Mode.NoQuant,
    (F32, F16): Mode.F322F16,
    (F32, BF16): Mode.F322BF16,
}
# The modes with one word, and with one for each column.
_QUANTISING_MODES: dict[tuple[DType, DType], tuple[Mode, Mode]] = {
    (S32, F16): (Mode.DEQF16, Mode.VDEQF16),
    **dict.fromkeys(((S32, S8), (S32, U8)), (Mode.REQ8, Mode.VREQ8)),
    **dict.fromkeys(((F32, S8), (F32, U8)), (Mode.QF322B8_PRE, Mode.VQF322B8_PRE)),
}


class Tile(NamedTuple):
    """m x n elements of C, from `row` and `column`."""

    row: int
    column: int
    m: int
    n: int


class _Store(NamedTuple):
    """One fixpipe: some columns of a tile, their offset in C, and its `dstStride`."""

    columns: range
    offset: int
    stride: int
    config: FixpipeConfig


class Output:
    def __init__(self, pipe: TPipe, kind: MatmulType, accumulator: DType, base_n: int) -> None:
        self._kind, self._types = kind, (accumulator, kind.dtype)
        self.whole_m = self.pitch = 0  # of the matrix in GM
        self.quantisation: int | Pointer | None = None
        self._words = TBuf(TPosition.C1)
        if self._types in _QUANTISING_MODES:
            pipe.InitBuffer(self._words, U64.itemsize * base_n)

    def store(self, cube: Cube, gm: Pointer, tile: Tile, atomic: int, sequential: bool) -> None:
        if atomic and atomic not in _ATOMICS:
            raise ValueError(f"`enAtomic` must be 0, 1 (add), 2 (max) or 3 (min), got {atomic!r}")
        mode, word, words = self._conversion(tile)
        result, m16 = cube.hand_over_result(), round_up(tile.m, FRACTAL_SIDE)
        place = self._place_nz if self._kind.format is CubeFormat.NZ else self._place_nd
        if atomic:
            _ATOMICS[atomic](gm.dtype)
        for columns, offset, stride, config in place(tile, sequential):
            params = FixpipeParamsV220(len(columns), tile.m, m16, stride, False, mode, word)
            params.unitFlag = 3 if cube.unit_flags else 0
            dst = tensor_over(GlobalTensor, gm + offset, 0, TPosition.GM)
            src = tensor_over(LocalTensor, result + columns.start * m16, 0, TPosition.CO1)
            if words is None:
                Fixpipe(dst, src, params, config=config)
            else:
                Fixpipe(dst, src, words[columns.start], params, config=config)
        if atomic:
            SetAtomicNone()

    def _place_nd(self, tile: Tile, sequential: bool) -> Iterator[_Store]:
        pitch = tile.n if sequential else self.pitch
        if self._kind.format is CubeFormat.ND_ALIGN:
            pitch = round_up(pitch, BLOCK_BYTES // self._kind.dtype.itemsize)
        offset = 0 if sequential else tile.row * pitch + tile.column
        yield _Store(range(tile.n), offset, pitch, CFG_ROW_MAJOR)

    def _place_nz(self, tile: Tile, sequential: bool) -> Iterator[_Store]:
        height = round_up(tile.m, FRACTAL_SIDE) if sequential else self.whole_m
        offset = 0 if sequential else tile.column * height + tile.row * FRACTAL_SIDE
        stride = height * FRACTAL_SIDE * self._kind.dtype.itemsize // BLOCK_BYTES
        if whole := tile.n - tile.n % FRACTAL_SIDE:
            yield _Store(range(whole), offset, stride, CFG_NZ)
        if whole < tile.n:
            # The padding of the last block is undefined, so it is kept out of the caller's array.
            yield _Store(range(whole, tile.n), offset + whole * height, FRACTAL_SIDE, CFG_ROW_MAJOR)

    def _conversion(self, tile: Tile) -> tuple[Mode, int | None, LocalTensor | None]:
        """The mode, with its one word or the words of the tile's columns."""
        if self._types in _PLAIN_MODES:
            return _PLAIN_MODES[self._types], None, None
        if self.quantisation is None:
            source, result = map(type_name, self._types)
            raise ValueError(
                f"Matmul: sums in {source} become a C of {result} only by quantisation; "
                "call SetQuantScalar or SetQuantVector first"
            )
        scalar_mode, vector_mode = _QUANTISING_MODES[self._types]
        if not isinstance(self.quantisation, Pointer):
            return scalar_mode, self.quantisation, None
        words, halves = self._words.Get(U64), 2 * tile.n
        exchange(HardEvent.FIX_MTE2)
        source_words = (self.quantisation + tile.column).cast(S32)
        copy_as_nz(words.GetPhyAddr(), source_words, 1, halves, halves, 1)
        exchange(HardEvent.MTE2_FIX)
        return vector_mode, None, words
