"""FlashAttention in half: both products on the cube, overlapped with the softmax on the vectors."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.cce import Pointer, get_block_idx

from .._device import global_tensor
from .._host import (
    Array,
    Sizes,
    ai_cores,
    as_array,
    axes,
    chip_of,
    core_limit,
    launch,
    positive,
    random_array,
)
from ._cube import CubeCore
from ._schedule import LARGEST_DEPTH, SLOTS, Memory, Problem, interleave, own_steps
from ._vector import VectorCore

__all__ = ["example", "matches", "reference", "run"]


@ascendsim.kernel(type="MIX_AIC_1_2")
def flash_attention(problem: Problem, *arrays: Pointer) -> None:
    memory = Memory(*map(global_tensor, arrays))
    steps = own_steps(problem, get_block_idx(), ac.GetBlockNum())
    if ac.ASCEND_IS_AIC:
        cube = CubeCore(memory, problem)
        interleave(steps, cube.score, cube.weigh_values)
    else:
        vector = VectorCore(memory, problem)
        interleave(steps, vector.exponentiate, vector.accumulate)


def _checked(q: Any, k: Any, v: Any, causal: bool, scale: Any) -> tuple[Problem, list[Array]]:
    q, k, v = arrays = [as_array(each) for each in (q, k, v)]
    for name, array in zip("qkv", arrays, strict=True):
        if array.dtype != np.float16:
            raise ValueError(f"`{name}` must be float16, got {array.dtype}")
        if array.ndim < 2 or not array.size:
            raise ValueError(f"`{name}` must be [..., S, D] and not empty, got {array.shape}")
    *leading, queries, depth = q.shape
    if not k.shape == v.shape == (*leading, k.shape[-2], depth):
        raise ValueError(
            "`q` must be [..., Sq, D], and `k` and `v` both [..., Skv, D] with the same leading "
            f"axes; got {q.shape}, {k.shape} and {v.shape}"
        )
    if depth > LARGEST_DEPTH:
        raise ValueError(f"D is {depth}, but a tile has room for at most {LARGEST_DEPTH}")
    if scale is None:
        scale = depth**-0.5
    if not (isinstance(scale, numbers.Real) and math.isfinite(scale)):
        raise ValueError(f"`scale` must be a finite number or None, got {scale!r}")
    heads = math.prod(leading)
    return Problem(heads, queries, k.shape[-2], depth, bool(causal), float(scale)), arrays


def run(
    q: Any, k: Any, v: Any, causal: bool = False, scale: float | None = None, **launch_options: Any
) -> tuple[Array, ascendsim.Result]:
    """`softmax(q k^T * scale) v`, for float16 `q` [..., Sq, D] and `k`, `v` [..., Skv, D].

    `scale` defaults to `1 / sqrt(D)`. With `causal`, query i sees keys 0 to `i + Skv - Sq`, and
    one that sees none gives zeros.
    """
    problem, (q, k, v) = _checked(q, k, v, causal, scale)
    cores = min(problem.tiles, core_limit(launch_options, ai_cores(chip_of(launch_options))))
    launch_options["block_dim"] = cores
    out = ascendsim.empty(q.shape, np.float16)
    scores = ascendsim.empty((cores, SLOTS, problem.scores_size), np.float32, scratch=True)
    weights = ascendsim.empty(scores.shape, np.float16, scratch=True)
    products = ascendsim.empty((cores, SLOTS, problem.product_size), np.float32, scratch=True)
    arrays = q, k, v, out, scores, weights, products
    return out, launch(flash_attention, problem, *arrays, **launch_options)


def reference(q: Any, k: Any, v: Any, causal: bool = False, scale: float | None = None) -> Array:
    """The same in double precision, a head at a time."""
    problem, (q, k, v) = _checked(q, k, v, causal, scale)
    queries, keys = problem.queries, problem.keys
    seen = np.tri(queries, keys, keys - queries if causal else keys, dtype=bool)
    sees_any = seen.any(axis=1)
    out = np.zeros(q.shape, np.float16)
    with np.errstate(invalid="ignore"):
        for head in np.ndindex(q.shape[:-2]):
            scores = q[head].astype(np.float64) @ k[head].astype(np.float64).T * problem.scale
            scores = np.where(seen, scores, -np.inf)[sees_any]
            weights = np.exp(scores - scores.max(axis=1, keepdims=True))
            weights /= weights.sum(axis=1, keepdims=True)
            out[head][sees_any] = weights @ v[head].astype(np.float64)
    return out


def example(
    shape: Sizes = (1, 12, 1024, 128),
    dtype: DTypeLike = "float16",
    seed: int = 0,
    keys: int | None = None,
) -> tuple[Array, Array, Array]:
    """12 heads of 128 over 1024 tokens. The shape is that of `q`; `keys` is Skv, if not Sq."""
    *leading, queries, depth = shape if len(shape) > 1 else axes(shape, "Sq,D")
    keys_shape = (*leading, queries if keys is None else positive("keys", keys), depth)
    rng = np.random.default_rng(seed)
    q, k, v = (random_array(rng, each, dtype) for each in (shape, keys_shape, keys_shape))
    return q, k, v


def matches(output: Array, expected: Array) -> bool:
    """To one step of half, plus 1e-3 of the largest result: the weights are rounded to half."""
    if output.shape != expected.shape or output.dtype != expected.dtype:
        return False
    got, wanted = output.astype(np.float64), expected.astype(np.float64)
    largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    return np.allclose(got, wanted, 2.0**-10, 1e-3 * largest + 2.0**-24, equal_nan=True)
