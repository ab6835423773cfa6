"""Rotary embedding with the rotation as a matrix, on cube and vector cores (ops-transformer)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import ascendsim
from ascendsim.ascendc import bfloat16_t, float32, half

from .._host import (
    Array,
    Sizes,
    ai_cores,
    as_array,
    axes,
    chip_of,
    core_limit,
    launch,
    random_array,
    rotary_tables,
)
from ._kernel import rotate_matrix
from ._tiling import plan

__all__ = ["example", "matches", "reference", "run"]

_MAX_DIM = 896


def run(
    x: ArrayLike, cos: ArrayLike, sin: ArrayLike, rotate: ArrayLike, **launch_options: Any
) -> tuple[Array, ascendsim.Result]:
    """Compute x * cos + (x @ rotate) * sin for a 4-D x whose last axis is D.

    `rotate` is [D, D]; each leading axis of `cos` and `sin` is that of x, or 1. All four have one
    type: half, bfloat16 or float32.
    """
    x, cos, sin, rotate = (as_array(each) for each in (x, cos, sin, rotate))
    _check(x, cos, sin, rotate)
    cores = core_limit(launch_options, ai_cores(chip_of(launch_options)))
    tiling = plan(x.shape, cos.shape, x.itemsize, cores)
    y = ascendsim.empty(x.shape, x.dtype)
    workspace = ascendsim.empty(tiling.workspace_size, float32, scratch=True)
    launch_options["block_dim"] = cores
    result = launch(rotate_matrix, x, cos, sin, rotate, y, workspace, tiling, **launch_options)
    return y, result


def reference(x: ArrayLike, cos: ArrayLike, sin: ArrayLike, rotate: ArrayLike) -> Array:
    """The same in NumPy: float32 throughout, rounded once at the end."""
    x, cos, sin, rotate = (as_array(each) for each in (x, cos, sin, rotate))
    _check(x, cos, sin, rotate)
    dtype = x.dtype
    x, cos, sin, rotate = (each.astype(np.float32) for each in (x, cos, sin, rotate))
    with np.errstate(all="ignore"):
        product = (x.reshape(-1, x.shape[-1]) @ rotate).reshape(x.shape)
        y: Array = (x * cos + product * sin).astype(dtype)
    return y


def example(
    shape: Sizes = (1, 512, 32, 128), dtype: DTypeLike = "bfloat16", seed: int = 0
) -> tuple[Array, Array, Array, Array]:
    """The queries of 512 Llama-3-8B tokens, with the rotate-half matrix. The shape is B,S,N,D."""
    _, tokens, _, dim = axes(shape, "B,S,N,D")
    x = random_array(np.random.default_rng(seed), shape, dtype)
    cos, sin = (table.reshape(1, tokens, 1, dim) for table in rotary_tables(tokens, dim, dtype))
    rotate = np.eye(dim, k=dim // 2) - np.eye(dim, k=-dim // 2)
    return x, cos, sin, rotate.astype(dtype)


def matches(output: Array, expected: Array) -> bool:
    """Equal but for the order of the matrix product's float32 sums, and one last rounding."""
    if output.dtype != expected.dtype or output.shape != expected.shape:
        return False
    last_place = float(np.spacing(expected.dtype.type(1)))
    output, expected = output.astype(np.float64), expected.astype(np.float64)
    largest = np.abs(expected).max(where=np.isfinite(expected), initial=0)
    return np.allclose(output, expected, rtol=last_place, atol=1e-5 * largest, equal_nan=True)


def _check(x: Array, cos: Array, sin: Array, rotate: Array) -> None:
    if x.dtype not in (half, bfloat16_t, float32):
        raise ValueError(f"`x` must be float16, bfloat16 or float32, got {x.dtype}")
    for name, array in {"cos": cos, "sin": sin, "rotate": rotate}.items():
        if array.dtype != x.dtype:
            raise ValueError(f"`{name}` must have the type of `x`, {x.dtype}, got {array.dtype}")
    if x.ndim != 4 or x.size == 0:
        raise ValueError(f"`x` must have four axes and not be empty, got shape {x.shape}")
    dim = x.shape[3]
    if dim % 2 or dim > _MAX_DIM:
        raise ValueError(f"the last axis of `x` must be even and at most {_MAX_DIM}, got {dim}")
    if cos.shape != sin.shape or cos.shape[3:] != (dim,):
        raise ValueError(
            f"`cos` and `sin` must have one shape of four axes that ends in {dim}, "
            f"got {cos.shape} and {sin.shape}"
        )
    if rotate.shape != (dim, dim):
        raise ValueError(f"`rotate` must have shape {(dim, dim)}, got {rotate.shape}")
