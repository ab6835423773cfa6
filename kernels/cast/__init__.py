"""Converts between element types, in several steps where one will not do (from autofuse).

`cast_extend` and `cast_extend_2d` work from UB to UB and can be called from any kernel.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import ascendsim

from .._host import (
    Array,
    Sizes,
    as_array,
    chip_of,
    core_limit,
    integer,
    launch,
    random_array,
    round_up,
    same_values,
)
from ._extend import cast_extend, cast_extend_2d, check_pitch, tmp_bytes_2d
from ._kernel import cast_flat, cast_rows, plan_flat, plan_rows
from ._routes import FLOATS, S4, DType, is_copy, middle_types, per_block

__all__ = [
    "cast_extend",
    "cast_extend_2d",
    "example",
    "matches",
    "reference",
    "run",
    "tmp_bytes_2d",
]


def run(
    x: ArrayLike,
    dtype: DTypeLike,
    *,
    src_pitch: int | None = None,
    dst_pitch: int | None = None,
    **launch_options: Any,
) -> tuple[Array, ascendsim.Result]:
    """Convert x, of any shape, to `dtype`. Integers saturate; floats overflow to infinity.

    With a pitch, x is 2-D and its rows lie that many elements apart in UB. Between integers of
    one width the bits are kept, except that uint8 to int8 saturates.
    """
    x, dtype = as_array(x), np.dtype(dtype)
    middle_types(x.dtype, dtype)
    chip = chip_of(launch_options)
    strided = src_pitch is not None or dst_pitch is not None
    if strided and x.ndim != 2:
        raise ValueError(f"`src_pitch` and `dst_pitch` need a 2-D `x`, got shape {x.shape}")

    rows = x if strided else x.reshape(1, x.size)
    columns = rows.shape[1]
    if columns % 2 and S4 in (x.dtype, dtype):  # int4 is converted in pairs
        rows = np.concatenate([rows, np.zeros((len(rows), 1), x.dtype)], axis=1)
    kernel, tiling = cast_flat, plan_flat(x.dtype, dtype, rows.size, chip)
    if strided:
        src_pitch = _pitch("src_pitch", src_pitch, columns, x.dtype)
        dst_pitch = _pitch("dst_pitch", dst_pitch, columns, dtype)
        if x.size:
            kernel = cast_rows
            tiling = plan_rows(x.dtype, dtype, rows.shape, src_pitch, dst_pitch, chip.ub_bytes)

    source = _pack_int4(rows) if x.dtype == S4 else rows
    if dtype == S4:
        y = ascendsim.empty((len(rows), rows.shape[1] // 2), np.uint8)
    else:
        y = ascendsim.empty(rows.shape, dtype)
    cores = core_limit(launch_options, chip.aiv_count)
    launch_options["block_dim"] = max(1, min(tiling.tiles, cores))
    result = launch(kernel, source, y, tiling, **launch_options)
    output = _unpack_int4(y) if dtype == S4 else y
    return np.ascontiguousarray(output[:, :columns]).reshape(x.shape), result


def reference(
    x: ArrayLike, dtype: DTypeLike, *, src_pitch: int | None = None, dst_pitch: int | None = None
) -> Array:
    """The same in NumPy, step by step along the route. The pitches change nothing."""
    x, dtype = as_array(x), np.dtype(dtype)
    if is_copy(x.dtype, dtype):
        return x.view(dtype).copy()
    values = x.reshape(-1)
    with np.errstate(all="ignore"):
        for step in (*middle_types(x.dtype, dtype), dtype):
            values = values.astype(step) if step in FLOATS else _saturate(values, step)
    return values.reshape(x.shape)


def example(
    shape: Sizes = (512, 4096), dtype: DTypeLike = "float32", seed: int = 0
) -> tuple[Array, str]:
    """The activations of 512 Llama-3-8B tokens, from float32 to bfloat16. Any shape will do."""
    return random_array(np.random.default_rng(seed), shape, dtype), "bfloat16"


def matches(output: Array, expected: Array) -> bool:
    """Every element is exactly equal, or a NaN in both."""
    return same_values(output, expected)


def _pitch(name: str, pitch: int | None, columns: int, dtype: DType) -> int:
    pitch = round_up(columns, per_block(dtype)) if pitch is None else integer(name, pitch)
    check_pitch(name, pitch, columns, dtype)
    return pitch


def _pack_int4(rows: Array) -> Array:
    """The device's layout: two to a byte, the even element in the low half."""
    nibbles = rows.view(np.uint8) & 0xF
    packed: Array = nibbles[:, 0::2] | nibbles[:, 1::2] << 4
    return packed


def _unpack_int4(packed: Array) -> Array:
    nibbles = np.stack([packed & 0xF, packed >> 4], axis=-1)
    return nibbles.reshape(len(packed), 2 * packed.shape[1]).view(S4)


def _saturate(values: Array, dtype: DType) -> Array:
    low, high = (-8, 7) if dtype == S4 else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if values.dtype in FLOATS:
        values = np.nan_to_num(values.astype(np.float64))
        values = np.rint(values) if dtype == S4 else np.trunc(values)
    out = values.astype(dtype)
    out[values <= low], out[values >= high] = low, high
    return out
