"""RMSNorm over the last axis, computed in float32 on every vector core.

Rows that fit a tile go several at a time, and gamma stays in UB. A longer row is read twice:
first for its sum of squares, and then, along with gamma, for the result.
"""

import math
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.ascendc import LocalTensor
from ascendsim.cce import Pointer

from ._host import Array, Sizes, launch, random_array, round_up
from ._row_tiles import (
    Reader,
    Tiling,
    Window,
    close_in_its_type,
    float_rows,
    open_streams,
    own_tiles,
    plan,
)
from ._rows import BLOCK, MOST_ROWS, RowMath, Shape, by_column, new_floats

__all__ = ["example", "matches", "reference", "run"]


class _Core:
    def __init__(self, x: Pointer, gamma: Pointer, y: Pointer, tiling: Tiling, eps: float) -> None:
        pipe, tile = ac.TPipe(), tiling.tile
        self._x, self._y = open_streams(pipe, x, y, tiling)
        self._gamma = Reader(pipe, gamma, tiling._replace(tile=_one_row(tile.width)), buffers=1)
        self._gamma.allocate_floats()
        self._math = RowMath(pipe, tile.rows, tile.size)
        self._factors, self._part = new_floats(pipe, MOST_ROWS), new_floats(pipe, BLOCK)
        self._width, self._eps = tiling.width, eps

    def whole_rows(self, windows: Iterable[Window]) -> None:
        with self._gamma.read(Window(0, 0, _one_row(self._width))) as gamma:
            for window in windows:
                with self._x.read(window) as x, self._y.write(window) as y:
                    ac.Mul(y, x, x, window.shape.size)
                    self._math.reduce(ac.BlockReduceSum, self._factors, y, window.shape)
                    self._turn_sums_into_factors(window.shape.rows)
                    self._scale(y, x, gamma, window.shape)

    def long_row(self, windows: list[Window]) -> None:
        ac.Duplicate(self._factors, 0, 1)
        for window in windows:
            with self._x.read(window) as x:
                ac.Mul(x, x, x, window.shape.size)
                self._math.reduce(ac.BlockReduceSum, self._part, x, window.shape)
            ac.Add(self._factors, self._factors, self._part, 1)
        self._turn_sums_into_factors(1)
        for window in windows:
            with (
                self._gamma.read(window._replace(row=0)) as gamma,
                self._x.read(window) as x,
                self._y.write(window) as y,
            ):
                self._scale(y, x, gamma, window.shape)

    def _turn_sums_into_factors(self, rows: int) -> None:
        factors = self._factors
        ac.Muls(factors, factors, 1 / self._width, rows)
        ac.Adds(factors, factors, self._eps, rows)
        ac.Sqrt(factors, factors, rows)
        self._math.invert(factors, rows)

    def _scale(self, y: LocalTensor, x: LocalTensor, gamma: LocalTensor, shape: Shape) -> None:
        self._math.by_row(ac.Mul, x, x, self._factors, shape)
        by_column(ac.Mul, y, x, gamma, shape)


def _one_row(width: int) -> Shape:
    return Shape(1, width, round_up(width, BLOCK))


@ascendsim.kernel
def rms_norm(x: Pointer, gamma: Pointer, y: Pointer, tiling: Tiling, eps: float) -> None:
    core = _Core(x, gamma, y, tiling, eps)
    if tiling.splits_rows:
        for windows in own_tiles(tiling):
            core.long_row(windows)
    else:
        core.whole_rows(window for (window,) in own_tiles(tiling))


def _checked(x: Any, gamma: Any, eps: Any) -> tuple[Array, Array, float]:
    x, gamma = float_rows("x", x), float_rows("gamma", gamma)
    if gamma.shape != x.shape[-1:]:
        raise ValueError(f"`gamma` must have shape {x.shape[-1:]} to fit `x`, got {gamma.shape}")
    if not (isinstance(eps, numbers.Real) and 0 <= float(eps) < math.inf):
        raise ValueError(f"`eps` must be a finite number of at least 0, got {eps!r}")
    return x, gamma, float(eps)


def run(
    x: Any, gamma: Any, eps: float = 1e-6, **launch_options: Any
) -> tuple[Array, ascendsim.Result]:
    """`x / sqrt(mean(x * x) + eps) * gamma` over the last axis, in the type of `x`.

    Each array is float16, bfloat16 or float32.
    """
    x, gamma, eps = _checked(x, gamma, eps)
    tiling, launch_options["block_dim"] = plan(x, launch_options)
    y = ascendsim.empty(x.shape, x.dtype)
    return y, launch(rms_norm, x, gamma, y, tiling, eps, **launch_options)


def reference(x: Any, gamma: Any, eps: float = 1e-6) -> Array:
    """The same in double precision."""
    x, gamma, eps = _checked(x, gamma, eps)
    with np.errstate(all="ignore"):
        wide = x.astype(np.float64)
        root = np.sqrt(np.mean(wide * wide, axis=-1, keepdims=True) + eps)
        y: Array = wide / root * gamma.astype(np.float64)
        return y.astype(x.dtype)


def example(
    shape: Sizes = (2048, 4096), dtype: DTypeLike = "bfloat16", seed: int = 0
) -> tuple[Array, Array]:
    """2048 tokens of a model 4096 wide, in bfloat16. The shape is that of `x`."""
    rng = np.random.default_rng(seed)
    return random_array(rng, shape, dtype), rng.uniform(0.5, 1.5, shape[-1:]).astype(dtype)


def matches(output: Array, expected: Array) -> bool:
    """Every element to one step of a 16-bit type, or to 1e-5 of itself in float32."""
    return close_in_its_type(output, expected)
