"""C = A x B on every cube core, pipelined by hand with the basic calls.

Each core takes tiles of C in turn. For a tile, K is cut into chunks that alternate between two
slots of L1, and a chunk into steps that alternate between the halves of L0A and L0B. Unit flags
let the fixpipe drain L0C while the cube is already refilling it.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.ascendc import GlobalTensor, LoadData, LocalTensor, Mmad, TPosition
from ascendsim.cce import PIPE_M, PIPE_MTE1, PIPE_MTE2, Pointer, set_flag, wait_flag

from ._device import SELF_ORDERING_FRACTALS, global_tensor
from ._host import (
    Array,
    Sizes,
    as_array,
    axes,
    ceil_div,
    chip_of,
    core_limit,
    launch,
    random_array,
    require_bytes,
    round_up,
)

__all__ = ["example", "matches", "reference", "run"]

_HALF, _BFLOAT, _FLOAT = map(np.dtype, (ac.half, ac.bfloat16_t, ac.float32))
_INT8, _INT32 = np.dtype(np.int8), np.dtype(np.int32)
_FROM_FLOATS = {_FLOAT: ac.NoQuant, _HALF: ac.F322F16, _BFLOAT: ac.F322BF16}
# By the type of the inputs: the fixpipe's mode for each type of output, the default first.
_OUTPUTS = {_HALF: _FROM_FLOATS, _BFLOAT: _FROM_FLOATS, _FLOAT: _FROM_FLOATS}
_OUTPUTS[_INT8] = {_INT32: ac.NoQuant}
_SPACING = {_FLOAT: 2.0**-23, _HALF: 2.0**-10, _BFLOAT: 2.0**-7}

_SIDE = 16
_INT8_SIDE = 32
_FRACTAL_BYTES = 512
_HALF_L0_BYTES = 32 * 1024
_LARGEST_TILE, _SMALLEST_SHARED_SIDE = (128, 256), 64
_STEPS_PER_CHUNK = 4
_BAND_ROWS = 4
_LARGEST_PITCH = 65535


class _Tiling(NamedTuple):
    """The whole product, a tile of C, and the depth of a step."""

    m: int
    n: int
    k: int
    tile_m: int
    tile_n: int
    step_k: int

    @property
    def chunk_k(self) -> int:
        return _STEPS_PER_CHUNK * self.step_k

    @property
    def grid(self) -> tuple[int, int]:
        return ceil_div(self.m, self.tile_m), ceil_div(self.n, self.tile_n)


def _choose_tiling(m: int, n: int, k: int, itemsize: int, cores: int) -> _Tiling:
    """The largest tile that L0C holds, halved while that gives idle cores something to do."""
    tile_m, tile_n = _LARGEST_TILE
    while max(tile_m, tile_n) > _SMALLEST_SHARED_SIDE:
        if 2 * ceil_div(m, tile_m) * ceil_div(n, tile_n) > cores:
            break
        tile_m, tile_n = (tile_m, tile_n // 2) if tile_n > tile_m else (tile_m // 2, tile_n)
    return _Tiling(m, n, k, tile_m, tile_n, _HALF_L0_BYTES // (tile_n * itemsize))


def _own_tiles(tiling: _Tiling) -> Iterator[tuple[int, int]]:
    """Tiles go out down bands of a few rows, so that the cores share their inputs in L2."""
    rows, columns = tiling.grid
    for number in range(ac.GetBlockIdx(), rows * columns, ac.GetBlockNum()):
        band, within = divmod(number, _BAND_ROWS * columns)
        column, row = divmod(within, min(_BAND_ROWS, rows - band * _BAND_ROWS))
        yield (band * _BAND_ROWS + row) * tiling.tile_m, column * tiling.tile_n


class _Load(NamedTuple):
    """One load into L0: `call(dst, src, params)`."""

    call: Any
    dst: LocalTensor
    src: LocalTensor
    params: Any


class _Step(NamedTuple):
    half: int
    loads: list[_Load]
    a: LocalTensor
    b: LocalTensor
    mmad: ac.MmadParams


class _Core:
    """The buffers of one cube core, and the work on them."""

    def __init__(self, a: GlobalTensor, b: GlobalTensor, tiling: _Tiling) -> None:
        self._a, self._b, self._tiling = a, b, tiling
        dtype, chunk_k = a.dtype, tiling.chunk_k
        self._c0, self._is_int8 = 32 // dtype.itemsize, dtype == _INT8

        def pair(position: TPosition, start: int, count: int) -> list[LocalTensor]:
            nbytes = count * dtype.itemsize
            return [LocalTensor(dtype, position, start + i * nbytes, count) for i in (0, 1)]

        a_count, half_l0 = tiling.tile_m * chunk_k, _HALF_L0_BYTES // dtype.itemsize
        self._a1 = pair(TPosition.A1, 0, a_count)
        self._b1 = pair(TPosition.B1, 2 * a_count * dtype.itemsize, chunk_k * tiling.tile_n)
        self._a2, self._b2 = pair(TPosition.A2, 0, half_l0), pair(TPosition.B2, 0, half_l0)
        sums = _INT32 if self._is_int8 else _FLOAT
        self.result = LocalTensor(sums, TPosition.CO1, 0, tiling.tile_m * tiling.tile_n)
        self._slot = self._half = 0
        # A chunk's calls depend on little, so their operands are worked out once.
        self._known_steps: dict[tuple[int, ...], list[_Step]] = {}

        # Every slot has the same height, so the 3-D loads need their images described only once.
        ac.SetFmatrix(1, tiling.tile_m, (0, 0, 0, 0), ac.FmatrixMode.FMATRIX_LEFT)
        ac.SetFmatrix(1, chunk_k, (0, 0, 0, 0), ac.FmatrixMode.FMATRIX_RIGHT)

    def multiply(self, row: int, column: int, m: int, n: int) -> None:
        """Compute the m x n tile at `row`, `column` into `result`."""
        all_k, chunk_k, result = self._tiling.k, self._tiling.chunk_k, self.result
        needs_barrier = (m // _SIDE) * (n // _SIDE) < SELF_ORDERING_FRACTALS
        for start in range(0, all_k, chunk_k):
            k, slot = min(chunk_k, all_k - start), self._slot
            wait_flag(PIPE_MTE1, PIPE_MTE2, slot)
            self._copy_in(row, column, start, m, n, k)
            set_flag(PIPE_MTE2, PIPE_MTE1, slot)
            wait_flag(PIPE_MTE2, PIPE_MTE1, slot)

            steps = self._steps(m, n, k, first=start == 0, last=start + k == all_k)
            for half, loads, a, b, params in steps:
                wait_flag(PIPE_M, PIPE_MTE1, half)
                for load, dst, src, load_params in loads:
                    load(dst, src, load_params)
                set_flag(PIPE_MTE1, PIPE_M, half)
                wait_flag(PIPE_MTE1, PIPE_M, half)
                Mmad(result, a, b, params)
                if needs_barrier:
                    ac.PipeBarrier(PIPE_M)
                set_flag(PIPE_M, PIPE_MTE1, half)

            set_flag(PIPE_MTE1, PIPE_MTE2, slot)
            self._slot, self._half = 1 - slot, (self._half + len(steps)) % 2

    def _copy_in(self, row: int, column: int, start: int, m: int, n: int, k: int) -> None:
        t, a1, b1 = self._tiling, self._a1[self._slot], self._b1[self._slot]
        # The cube reads a single row of A as a plain vector.
        self._copy_as_nz(a1, self._a[row * t.k + start], m, k, t.k, 1 if m == 1 else t.tile_m)
        self._copy_as_nz(b1, self._b[start * t.n + column], k, n, t.n, t.chunk_k)
        if self._is_int8 and (missing := -k % _INT8_SIDE):
            # The cube is reported to take int8's K in whole fractals.
            padding = b1[k * _INT8_SIDE].ReinterpretCast(np.uint16)
            ac.InitConstValue(padding, (ceil_div(n, _INT8_SIDE), missing, t.chunk_k - missing, 0))

    def _copy_as_nz(
        self, dst: LocalTensor, src: GlobalTensor, rows: int, columns: int, pitch: int, height: int
    ) -> None:
        if pitch <= _LARGEST_PITCH:
            ac.DataCopy(dst, src, ac.Nd2NzParams(1, rows, columns, 0, pitch, height, 1, 0))
            return
        one_row = ac.Nd2NzParams(1, 1, columns, 0, columns, height, 1, 0)
        for row in range(rows):
            ac.DataCopy(dst[row * self._c0], src[row * pitch], one_row)

    def _steps(self, m: int, n: int, k: int, first: bool, last: bool) -> list[_Step]:
        key = (self._slot, self._half, m, n, k, first, last)
        if key not in self._known_steps:
            self._known_steps[key] = list(self._plan_steps(m, n, k, first, last))
        return self._known_steps[key]

    def _plan_steps(self, m: int, n: int, k: int, first: bool, last: bool) -> Iterator[_Step]:
        step_k = self._tiling.step_k
        for index, start in enumerate(range(0, k, step_k)):
            half, depth = (self._half + index) % 2, min(step_k, k - start)
            a2, b2 = self._a2[half], self._b2[half]
            loads = [self._load_of_a(a2, start, m, depth), *self._loads_of_b(b2, start, n, depth)]
            unit_flag = 3 if last and start + depth == k else 2
            params = ac.MmadParams(m, n, depth, unit_flag, False, first and start == 0)
            yield _Step(half, loads, a2, b2, params)

    def _load_of_a(self, a2: LocalTensor, start: int, m: int, k: int) -> _Load:
        a1 = self._a1[self._slot]
        if m == 1:
            fractals = ceil_div(k * a1.dtype.itemsize, _FRACTAL_BYTES)
            return _Load(LoadData, a2, a1[start], ac.LoadData2DParams(0, fractals, 1))
        window = round_up(k, self._c0) | round_up(m, _SIDE) << 16 | start << 32
        params = ac.LoadData3DParamsV2Pro(self._tiling.chunk_k, extConfig=window)
        return _Load(LoadData, a2, a1, params)

    def _loads_of_b(self, b2: LocalTensor, start: int, n: int, k: int) -> Iterator[_Load]:
        t, b1, n16 = self._tiling, self._b1[self._slot], round_up(n, _SIDE)
        if not self._is_int8:
            window = n16 | round_up(k, _SIDE) << 16 | start << 48
            params = ac.LoadData3DParamsV2Pro(t.tile_n, fMatrixCtrl=True, extConfig=window)
            yield _Load(LoadData, b2, b1, params)
            return
        # No 3-D load transposes int8, so it goes as one row of 32 x 32 squares at a time.
        load = _load_after_barrier if n16 % _INT8_SIDE else ac.LoadDataWithTranspose
        squares = (0, ceil_div(n, _INT8_SIDE), t.chunk_k // _INT8_SIDE, 1, 0)
        for row in range(0, k, _INT8_SIDE):
            yield _Load(load, b2[row * n16], b1[(start + row) * _INT8_SIDE], squares)


def _load_after_barrier(dst: LocalTensor, src: LocalTensor, squares: tuple[int, ...]) -> None:
    """Where n ends in mid-square, the row before has spilt a fractal into this one's place."""
    ac.PipeBarrier(PIPE_MTE1)
    ac.LoadDataWithTranspose(dst, src, squares)


@ascendsim.kernel(type="AIC_ONLY")
def matmul(a: Pointer, b: Pointer, c: Pointer, tiling: _Tiling) -> None:
    core, out = _Core(global_tensor(a), global_tensor(b), tiling), global_tensor(c)
    conversion = _OUTPUTS[a.dtype][c.dtype]
    for buffer in (0, 1):
        set_flag(PIPE_MTE1, PIPE_MTE2, buffer)
        set_flag(PIPE_M, PIPE_MTE1, buffer)
    for row, column in _own_tiles(tiling):
        m, n = min(tiling.tile_m, tiling.m - row), min(tiling.tile_n, tiling.n - column)
        core.multiply(row, column, m, n)
        params = ac.FixpipeParamsV220(n, m, round_up(m, _SIDE), tiling.n)
        params.quantPre, params.unitFlag = conversion, 3
        ac.Fixpipe(out[row * tiling.n + column], core.result, params)
    for buffer in (0, 1):
        wait_flag(PIPE_MTE1, PIPE_MTE2, buffer)
        wait_flag(PIPE_M, PIPE_MTE1, buffer)


def _checked(a: Any, b: Any, out_dtype: DTypeLike | None) -> tuple[Array, Array, np.dtype[Any]]:
    a, b = as_array(a), as_array(b)
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[0]:
        raise ValueError(f"matmul needs shapes [M, K] and [K, N], got {a.shape} and {b.shape}")
    if not (a.size and b.size):
        raise ValueError(f"M, N and K must be at least 1, got shapes {a.shape} and {b.shape}")
    if a.dtype != b.dtype or a.dtype not in _OUTPUTS:
        known = ", ".join(map(str, _OUTPUTS))
        raise ValueError(f"`a` and `b` must share one of {known}; got {a.dtype} and {b.dtype}")
    outputs = _OUTPUTS[a.dtype]
    dtype = next(iter(outputs)) if out_dtype is None else np.dtype(out_dtype)
    if dtype not in outputs:
        known = ", ".join(map(str, outputs))
        raise ValueError(f"`out_dtype` for {a.dtype} inputs must be one of {known}; got {dtype}")
    return a, b, dtype


def run(
    a: Any, b: Any, *, out_dtype: DTypeLike | None = None, **launch_options: Any
) -> tuple[Array, ascendsim.Result]:
    """`a` [M, K] times `b` [K, N], in float32, or int32 for int8; `out_dtype` narrows a float."""
    a, b, dtype = _checked(a, b, out_dtype)
    (m, k), n = a.shape, b.shape[1]
    chip = chip_of(launch_options)
    cores = core_limit(launch_options, chip.aic_count)
    tiling = _choose_tiling(m, n, k, a.itemsize, cores)
    require_bytes(
        chip,
        l1=2 * (tiling.tile_m + tiling.tile_n) * tiling.chunk_k * a.itemsize,
        l0a=2 * _HALF_L0_BYTES,
        l0b=2 * _HALF_L0_BYTES,
        l0c=tiling.tile_m * tiling.tile_n * _FLOAT.itemsize,
    )
    rows, columns = tiling.grid
    launch_options["block_dim"] = min(cores, rows * columns)
    c = ascendsim.empty((m, n), dtype)
    return c, launch(matmul, a, b, c, tiling, **launch_options)


def reference(a: Any, b: Any, *, out_dtype: DTypeLike | None = None) -> Array:
    """The product in double precision, rounded once."""
    a, b, dtype = _checked(a, b, out_dtype)
    product: Array = a.astype(np.float64) @ b.astype(np.float64)
    if dtype == _INT32:
        product = product.clip(np.iinfo(_INT32).min, np.iinfo(_INT32).max)
    return product.astype(dtype)


def example(
    shape: Sizes = (1024, 2048, 1536), dtype: DTypeLike = "float16", seed: int = 0
) -> tuple[Array, Array]:
    """1024 tokens through a 2048 x 1536 projection, in half. The shape is M,K,N."""
    (m, k, n), rng = axes(shape, "M,K,N"), np.random.default_rng(seed)
    return random_array(rng, (m, k), dtype), random_array(rng, (k, n), dtype)


def matches(output: Array, expected: Array) -> bool:
    """Integers exactly; floats to 1e-5 of the largest result, plus one rounding of their type."""
    if output.shape != expected.shape or output.dtype != expected.dtype:
        return False
    if expected.dtype == _INT32:
        return np.array_equal(output, expected)
    got, wanted = output.astype(np.float64), expected.astype(np.float64)
    largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    return np.allclose(got, wanted, _SPACING[expected.dtype], 1e-5 * largest, equal_nan=True)
