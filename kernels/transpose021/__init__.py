"""Swaps the last two axes of a batch of small matrices, with TransDataTo5HD (from ops-math)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import ascendsim
from ascendsim.ascendc import bfloat16_t, float32, half

from .._host import (
    Array,
    Sizes,
    as_array,
    axes,
    chip_of,
    core_limit,
    launch,
    random_array,
    same_bits,
)
from ._kernel import transpose021
from ._tiling import plan

__all__ = ["example", "matches", "reference", "run"]

_MAX_SIDE = 128


def run(x: ArrayLike, **launch_options: Any) -> tuple[Array, ascendsim.Result]:
    """Turn x [C, H, W] into [C, W, H]: half, bfloat16 or float32, with H and W up to 128."""
    x = as_array(x)
    _check(x)
    matrices, height, width = x.shape
    chip = chip_of(launch_options)
    tiling = plan(matrices, height, width, x.itemsize, chip.ub_bytes)
    y = ascendsim.empty((matrices, width, height), x.dtype)
    launch_options["block_dim"] = min(matrices, core_limit(launch_options, chip.aiv_count))
    moved_as = float32 if x.dtype == float32 else half  # TransDataTo5HD has no bfloat16 form
    result = launch(transpose021, x.view(moved_as), y.view(moved_as), tiling, **launch_options)
    return y, result


def reference(x: ArrayLike) -> Array:
    """The same in NumPy."""
    return as_array(x).transpose(0, 2, 1).copy()


def example(
    shape: Sizes = (768, 49, 32), dtype: DTypeLike = "float16", seed: int = 0
) -> tuple[Array]:
    """The keys of Swin-T's first stage for four images: 768 heads. The shape is C,H,W."""
    return (random_array(np.random.default_rng(seed), axes(shape, "C,H,W"), dtype),)


def matches(output: Array, expected: Array) -> bool:
    """Every bit is equal."""
    return same_bits(output, expected)


def _check(x: Array) -> None:
    if x.dtype not in (half, bfloat16_t, float32):
        raise ValueError(f"`x` must be float16, bfloat16 or float32, got {x.dtype}")
    if x.ndim != 3 or x.size == 0:
        raise ValueError(f"`x` must be [C, H, W] and not empty, got shape {x.shape}")
    if max(x.shape[1:]) > _MAX_SIDE:
        raise ValueError(
            f"H and W must be at most {_MAX_SIDE}, so that a whole matrix fits in a buffer, "
            f"got shape {x.shape}"
        )
