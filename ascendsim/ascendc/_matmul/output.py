"""The part of a Matmul object that stores a tile of C."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ascendsim.ascendc._copies.atomics import (
    SetAtomicAdd,
    SetAtomicMax,
    SetAtomicMin,
    SetAtomicNone,
)
from ascendsim.ascendc._cube.fixpipe import (
    CFG_NZ,
    CFG_ROW_MAJOR,
    Fixpipe,
    FixpipeConfig,
    FixpipeParamsV220,
)
from ascendsim.ascendc._matmul.cube import Cube
from ascendsim.ascendc._matmul.l1 import Spare
from ascendsim.ascendc._matmul.operands import copy_as_nz
from ascendsim.ascendc._matmul.template import DataCopyOutParams, Hooks, Template
from ascendsim.ascendc._matmul.tiling import TCubeTiling, Tile
from ascendsim.ascendc._matmul.types import CubeFormat, accumulator_of
from ascendsim.ascendc._resources.pipe import TBufPool
from ascendsim.ascendc._resources.queues import TBuf
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, tensor_over
from ascendsim.cce import Pointer
from ascendsim.cce import QuantMode_t as Mode
from ascendsim.memory.dtypes import BF16, F16, F32, S8, S32, U8, U64, DType, type_name
from ascendsim.memory.spaces import GM, L1
from ascendsim.memory.units import BLOCK_BYTES, FRACTAL_SIDE, block_elements, ceil_div, round_up

ATOMIC_ADD = 1
_ATOMICS = {ATOMIC_ADD: SetAtomicAdd, 2: SetAtomicMax, 3: SetAtomicMin}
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


class _Store(NamedTuple):
    """One fixpipe: some columns of a tile, their offset in C, and its `dstStride`."""

    columns: range
    offset: int
    stride: int
    config: FixpipeConfig


class Output:
    def __init__(self, pool: TBufPool, template: Template, t: TCubeTiling, hooks: Hooks) -> None:
        self._kind, self._config, self._hooks = template.c, template.config, hooks
        self._types = (accumulator_of(template.a.dtype), template.c.dtype)
        self._tile_size = t.baseM * t.baseN
        self.whole_m = self.pitch = 0  # of the matrix in GM
        self._quantisation: int | Pointer | None = None
        self._splits = self._config.isEnableChannelSplit and self._kind.dtype == F32
        if self._types in _QUANTISING_MODES:
            self._words = Spare(pool, TBuf(TPosition.C1), U64.itemsize * t.baseN)

    def quantise(self, word_or_words: int | Pointer) -> None:
        self._quantisation = word_or_words

    def store(self, cube: Cube, dst: Pointer, tile: Tile, atomic: int, sequential: bool) -> None:
        if atomic and atomic not in _ATOMICS:
            raise ValueError(f"`enAtomic` must be 0, 1 (add), 2 (max) or 3 (min), got {atomic!r}")
        mode, word, words = self._conversion(tile)
        result, m16 = cube.hand_over_result(), round_up(tile.m, FRACTAL_SIDE)
        if self._kind.format is CubeFormat.NZ:
            stores = list(self._place_nz(tile, sequential, pads=dst.space is L1))
        else:
            stores = [self._place_nd(tile._replace(n=cube.columns_of(tile.n)), sequential)]
        if atomic:
            _ATOMICS[atomic](dst.dtype)
        if (callback := self._hooks.functions.DataCopyOut) and dst.space is GM:
            params = DataCopyOutParams(int(mode), enUnitFlag=cube.unit_flags)
            params.quantScalar = word or 0
            params.cbufWorkspaceAddr = int(words.GetPhyAddr()) if words else 0
            self._call_back(callback, dst, result, tile, sequential, params)
            stores = []
        for columns, offset, stride, config in stores:
            fields = FixpipeParamsV220(len(columns), tile.m, m16, stride, False, mode, word)
            fields.unitFlag = 3 if cube.unit_flags else 0
            fields.isChannelSplit = self._splits and config is CFG_NZ
            fields.reluEn = self._config.enableRelu
            src = tensor_over(LocalTensor, result + columns.start * m16, 0, TPosition.CO1)
            if words is None:
                Fixpipe(_tensor(dst + offset), src, fields, config=config)
            else:
                Fixpipe(_tensor(dst + offset), src, words[columns.start], fields, config=config)
        if atomic:
            SetAtomicNone()

    def _call_back(
        self,
        callback: Callable[..., object],
        dst: Pointer,
        result: Pointer,
        tile: Tile,
        sequential: bool,
        params: DataCopyOutParams,
    ) -> None:
        if self._kind.format is CubeFormat.NZ:
            store = next(self._place_nz(tile, sequential, pads=True))
        else:
            store, params.oriNSize = self._place_nd(tile, sequential), tile.n
        params.cBurstNum, params.dstStride = ceil_div(tile.n, FRACTAL_SIDE), store.stride
        params.burstLen = tile.m * FRACTAL_SIDE * result.dtype.itemsize // BLOCK_BYTES
        params.curM, params.curN = tile.i, tile.j
        nbytes = self._tile_size * result.dtype.itemsize
        sums = tensor_over(LocalTensor, result.cast(S8), nbytes, TPosition.CO1)
        self._hooks.call(callback, dst + store.offset, sums, params)

    def _place_nd(self, tile: Tile, sequential: bool) -> _Store:
        pitch = tile.n if sequential else self.pitch
        if self._kind.format is CubeFormat.ND_ALIGN:
            pitch = round_up(pitch, block_elements(self._kind.dtype))
        offset = 0 if sequential else tile.row * pitch + tile.column
        return _Store(range(tile.n), offset, pitch, CFG_ROW_MAJOR)

    def _place_nz(self, tile: Tile, sequential: bool, pads: bool) -> Iterator[_Store]:
        dtype, height = self._kind.dtype, tile.m if sequential else self.whole_m
        if sequential or self._splits or pads:
            height = round_up(height, FRACTAL_SIDE)
        c0 = block_elements(dtype) if self._splits or dtype.itemsize == 1 else FRACTAL_SIDE
        offset = 0 if sequential else tile.column * height + tile.row * c0
        stride = height * c0 * dtype.itemsize // BLOCK_BYTES
        if whole := round_up(tile.n, c0) if pads or self._splits else tile.n - tile.n % c0:
            yield _Store(range(whole), offset, stride, CFG_NZ)
        if whole < tile.n:
            # The padding of the last block is undefined, so it is kept out of the caller's array.
            yield _Store(range(whole, tile.n), offset + whole * height, c0, CFG_ROW_MAJOR)

    def _conversion(self, tile: Tile) -> tuple[Mode, int | None, LocalTensor | None]:
        """The mode, with its one word or the words of the tile's columns."""
        if self._types in _PLAIN_MODES:
            return _PLAIN_MODES[self._types], None, None
        if self._quantisation is None:
            source, result = map(type_name, self._types)
            raise ValueError(
                f"Matmul: sums in {source} become a C of {result} only by quantisation; "
                "call SetQuantScalar or SetQuantVector first"
            )
        scalar_mode, vector_mode = _QUANTISING_MODES[self._types]
        if not isinstance(self._quantisation, Pointer):
            return scalar_mode, self._quantisation, None
        own = self._quantisation + tile.column
        if own.space is L1:
            return vector_mode, None, tensor_over(LocalTensor, own, tile.n, TPosition.TSCM)
        words, halves = self._words.get().Get(U64), 2 * tile.n
        exchange(HardEvent.FIX_MTE2)
        copy_as_nz(words.GetPhyAddr(), own.cast(S32), 1, halves, halves, 1)
        exchange(HardEvent.MTE2_FIX)
        return vector_mode, None, words


def _tensor(at: Pointer) -> GlobalTensor | LocalTensor:
    if at.space is GM:
        return tensor_over(GlobalTensor, at, 0, TPosition.GM)
    return tensor_over(LocalTensor, at, 0, TPosition.TSCM)
