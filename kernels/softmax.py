"""Softmax over the last axis, computed in float32 on every vector core.

Rows that fit a tile go several at a time. A longer row is read twice: first for its maximum and
its sum, which is rescaled whenever the maximum grows, and then for the result.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.cce import Pointer

from ._host import Array, Sizes, launch
from ._row_tiles import (
    Tiling,
    Window,
    close_in_its_type,
    float_rows,
    open_streams,
    own_tiles,
    plan,
)
from ._rows import LOWEST, MOST_ROWS, RowMath, new_floats

__all__ = ["example", "matches", "reference", "run"]


class _Core:
    def __init__(self, x: Pointer, y: Pointer, tiling: Tiling) -> None:
        pipe = ac.TPipe()
        self._x, self._y = open_streams(pipe, x, y, tiling)
        self._math = RowMath(pipe, tiling.tile.rows, tiling.tile.size)
        statistics = new_floats(pipe, 4 * MOST_ROWS)
        self._max, self._sum, self._part, self._shrink = (
            statistics[i * MOST_ROWS] for i in range(4)
        )

    def whole_rows(self, window: Window) -> None:
        math, shape = self._math, window.shape
        with self._x.read(window) as x, self._y.write(window) as y:
            math.reduce(ac.BlockReduceMax, self._max, x, shape)
            math.by_row(ac.Sub, y, x, self._max, shape)
            ac.Exp(x, y, shape.size)
            math.reduce(ac.BlockReduceSum, self._sum, x, shape)
            math.invert(self._sum, shape.rows)
            math.by_row(ac.Mul, y, x, self._sum, shape)

    def long_row(self, windows: list[Window]) -> None:
        ac.Duplicate(self._max, LOWEST, 1)
        ac.Duplicate(self._sum, 0, 1)
        for window in windows:
            self._accumulate(window)
        self._math.invert(self._sum, 1)
        for window in windows:
            with self._x.read(window) as x, self._y.write(window) as y:
                self._math.by_row(ac.Sub, y, x, self._max, window.shape)
                ac.Exp(x, y, window.shape.size)
                self._math.by_row(ac.Mul, y, x, self._sum, window.shape)

    def _accumulate(self, window: Window) -> None:
        math, shape, part, shrink = self._math, window.shape, self._part, self._shrink
        with self._x.read(window) as x:
            math.reduce(ac.BlockReduceMax, part, x, shape)
            ac.Max(part, part, self._max, 1)
            ac.Sub(shrink, self._max, part, 1)
            self._max, self._part = part, self._max
            math.by_row(ac.Sub, x, x, self._max, shape)
            ac.Exp(shrink, shrink, 1)
            ac.Exp(x, x, shape.size)
            math.reduce(ac.BlockReduceSum, self._part, x, shape)
        ac.FusedMulAdd(self._sum, shrink, self._part, 1)


@ascendsim.kernel
def softmax(x: Pointer, y: Pointer, tiling: Tiling) -> None:
    core = _Core(x, y, tiling)
    for windows in own_tiles(tiling):
        if tiling.splits_rows:
            core.long_row(windows)
        else:
            core.whole_rows(*windows)


def run(x: Any, **launch_options: Any) -> tuple[Array, ascendsim.Result]:
    """Softmax over the last axis of `x`, which is float16, bfloat16 or float32."""
    x = float_rows("x", x)
    tiling, launch_options["block_dim"] = plan(x, launch_options)
    y = ascendsim.empty(x.shape, x.dtype)
    return y, launch(softmax, x, y, tiling, **launch_options)


def reference(x: Any) -> Array:
    """The same in double precision. A row that is all -inf, or holds +inf or NaN, gives NaNs."""
    x = float_rows("x", x)
    with np.errstate(invalid="ignore"):
        wide = x.astype(np.float64)
        weights = np.exp(wide - wide.max(axis=-1, keepdims=True))
        y: Array = weights / weights.sum(axis=-1, keepdims=True)
    return y.astype(x.dtype)


def example(
    shape: Sizes = (8, 1024, 1024), dtype: DTypeLike = "float16", seed: int = 0
) -> tuple[Array]:
    """The attention scores of 8 heads over 1024 tokens, in half. The shape is that of `x`."""
    scores = 3 * np.random.default_rng(seed).standard_normal(shape, np.float32)
    return (scores.astype(dtype),)


def matches(output: Array, expected: Array) -> bool:
    """Every element to one step of a 16-bit type, or to 1e-5 of itself in float32."""
    return close_in_its_type(output, expected)
