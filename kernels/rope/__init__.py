"""Rotary position embedding of bfloat16 q and k, on raw intrinsics (from MindSpore)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import ascendsim
from ascendsim.cce import bfloat16_t

from .._host import (
    Array,
    Sizes,
    as_array,
    axes,
    ceil_div,
    chip_of,
    core_limit,
    integer,
    launch,
    positive,
    random_array,
    rotary_tables,
    same_values,
    scaled_to_ub,
)
from ._kernel import rope
from ._tiling import MAX_SLICE, Tiling

__all__ = ["example", "matches", "reference", "run"]


def run(
    q: ArrayLike,
    k: ArrayLike,
    cos: ArrayLike,
    sin: ArrayLike,
    rotary_coeff: int = 2,
    seq_lens: ArrayLike | None = None,
    *,
    head_dim: int | None = None,
    **launch_options: Any,
) -> tuple[tuple[Array, Array], ascendsim.Result]:
    """Rotate q [T, Hq] and k [T, Hk] by cos and sin [T, D]; returns `(q_out, k_out), result`.

    `rotary_coeff` is 2 (rotate half), 4 or D (interleaved). With `seq_lens`, the tokens are
    sequences laid end to end and the tables have a row for each position. Tables that are
    already repeated for every head are [T, Hq / D, D], or [T, Hq] together with `head_dim`.
    """
    q, k, cos, sin = (as_array(each) for each in (q, k, cos, sin))
    head_dim = _check_shapes(q, k, cos, sin, rotary_coeff, head_dim)
    lengths = _sequence_lengths(seq_lens, len(q), len(cos))
    chip = chip_of(launch_options)
    tiling = Tiling(
        tokens=len(q),
        q_width=q.shape[1],
        k_width=k.shape[1],
        head_dim=head_dim,
        rotary_coeff=integer("rotary_coeff", rotary_coeff),
        per_head_tables=cos.shape[1:] != (head_dim,),
        sequences=0 if seq_lens is None else len(lengths),
        tokens_per_core=ceil_div(len(q), core_limit(launch_options, chip.aiv_count)),
        ub_bytes=chip.ub_bytes,
        max_slice=scaled_to_ub(MAX_SLICE, chip),
    )
    q_out, k_out = ascendsim.empty(q.shape, bfloat16_t), ascendsim.empty(k.shape, bfloat16_t)
    workspace = ascendsim.empty(tiling.workspace_size, bfloat16_t, scratch=True)
    launch_options["block_dim"] = tiling.cores
    result = launch(
        rope, q, k, cos, sin, lengths, q_out, k_out, workspace, tiling, **launch_options
    )
    return (q_out, k_out), result


def reference(
    q: ArrayLike,
    k: ArrayLike,
    cos: ArrayLike,
    sin: ArrayLike,
    rotary_coeff: int = 2,
    seq_lens: ArrayLike | None = None,
    *,
    head_dim: int | None = None,
) -> tuple[Array, Array]:
    """The same in NumPy: two float32 products and their sum, rounded once to bfloat16."""
    q, k, cos, sin = (as_array(each) for each in (q, k, cos, sin))
    head_dim = _check_shapes(q, k, cos, sin, rotary_coeff, head_dim)
    tokens = len(q)
    positions = np.concatenate(
        [np.arange(n) for n in _sequence_lengths(seq_lens, tokens, len(cos))]
    )
    cos_rows, sin_rows = (
        table.reshape(len(table), -1, head_dim)[positions, :1].astype(np.float32)
        for table in (cos, sin)
    )

    def rotate(x: Array) -> Array:
        heads = x.astype(np.float32).reshape(tokens, -1, head_dim)
        groups = heads.reshape(-1, 2, head_dim // rotary_coeff)
        rotated = np.stack([-groups[:, 1], groups[:, 0]], axis=1).reshape(heads.shape)
        with np.errstate(all="ignore"):
            out: Array = (heads * cos_rows + rotated * sin_rows).astype(bfloat16_t)
        return out.reshape(x.shape)

    return rotate(q), rotate(k)


def example(
    shape: Sizes = (128, 32, 128), dtype: DTypeLike = "bfloat16", seed: int = 0, key_heads: int = 8
) -> tuple[Array, Array, Array, Array]:
    """128 tokens of Llama-3-8B: 32 query heads and 8 key heads of 128. The shape is T,heads,D."""
    (tokens, heads, head_dim), rng = axes(shape, "T,heads,D"), np.random.default_rng(seed)
    q = random_array(rng, (tokens, heads * head_dim), dtype)
    k = random_array(rng, (tokens, positive("key_heads", key_heads) * head_dim), dtype)
    return q, k, *rotary_tables(tokens, head_dim, dtype)


def matches(output: tuple[Array, Array], expected: tuple[Array, Array]) -> bool:
    """Every element is exactly equal."""
    return all(same_values(*pair) for pair in zip(output, expected, strict=True))


def _check_shapes(
    q: Array, k: Array, cos: Array, sin: Array, rotary_coeff: int, head_dim: int | None
) -> int:
    """The head size D, if the arguments fit together."""
    for name, array in {"q": q, "k": k, "cos": cos, "sin": sin}.items():
        if array.dtype != bfloat16_t:
            raise ValueError(f"`{name}` must be bfloat16, got {array.dtype}")
        if array.size == 0:
            raise ValueError(f"`{name}` must not be empty, got shape {array.shape}")
    if q.ndim != 2 or k.ndim != 2 or len(q) != len(k):
        raise ValueError(f"`q` and `k` must be [T, Hq] and [T, Hk], got {q.shape} and {k.shape}")
    if cos.shape != sin.shape or cos.ndim not in (2, 3):
        raise ValueError(
            f"`cos` and `sin` must have one 2-D or 3-D shape, got {cos.shape} and {sin.shape}"
        )

    size: int = cos.shape[-1] if head_dim is None else integer("head_dim", head_dim)
    if size % 2 or not 2 <= size <= MAX_SLICE:
        raise ValueError(
            f"the head size (`head_dim`, or else the last axis of `cos`) must be even and from 2 "
            f"to {MAX_SLICE}, got {size}"
        )
    if integer("rotary_coeff", rotary_coeff) not in (2, 4, size) or size % rotary_coeff:
        raise ValueError(
            f"`rotary_coeff` must be 2, 4 or the head size {size}, and divide the head size, "
            f"got {rotary_coeff}"
        )
    q_width, k_width = q.shape[1], k.shape[1]
    if q_width % size or k_width % size:
        raise ValueError(
            f"the rows of `q` and `k` must be whole heads of {size}, got {q_width} and {k_width}; "
            "if the tables are repeated for every head, pass `head_dim`"
        )
    if cos.shape[1:] not in ((size,), (q_width,), (q_width // size, size)):
        raise ValueError(
            f"a row of `cos` and `sin` must be one head of {size} or all {q_width // size} heads "
            f"of `q`, got shape {cos.shape}"
        )
    for name, table in {"cos": cos, "sin": sin}.items():
        heads = table.view(np.uint16).reshape(len(table), -1, size)
        if (heads != heads[:, :1]).any():
            raise ValueError(f"`{name}` must be the same for every head, as `q` and `k` share it")
    return size


def _sequence_lengths(seq_lens: ArrayLike | None, tokens: int, table_rows: int) -> Array:
    """`seq_lens` as int32; without it, all tokens are one sequence."""
    if seq_lens is None:
        if table_rows != tokens:
            raise ValueError(
                f"without `seq_lens`, `cos` and `sin` need a row for each of the {tokens} tokens, "
                f"got {table_rows}"
            )
        return np.array([tokens], np.int32)
    lengths = as_array(seq_lens)
    if lengths.ndim != 1 or lengths.dtype.kind not in "iu" or (lengths < 0).any():
        raise ValueError(f"`seq_lens` must be a list of integers, none negative, got {lengths}")
    total = sum(lengths.tolist())
    if total != tokens:
        raise ValueError(f"`seq_lens` must add up to the {tokens} tokens, got {total}")
    if lengths.max() > table_rows:
        raise ValueError(
            f"`cos` and `sin` need a row for each of {lengths.max()} positions, got {table_rows}"
        )
    return lengths.astype(np.int32)
