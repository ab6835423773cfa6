"""Batched mixed-radix complex64 FFT: DFT products on the cube, twiddles on the vector cores."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import ascendsim

from .._host import (
    Array,
    Sizes,
    ai_cores,
    as_array,
    ceil_div,
    chip_of,
    launch,
    random_array,
    require_bytes,
    round_up,
)
from . import tables
from .cube import NEEDED_BYTES
from .kernel import SLOT_FLOATS, Tiling, fft
from .stages import stages_of

__all__ = ["example", "matches", "reference", "run"]

_TOLERANCE = 2e-6
_MAX_BLOCKS = 20
_PASS_ELEMENTS = 2**21
_LINE_FLOATS = 128  # GM is fastest in aligned runs of 512 B


def run(x: Any, inverse: bool = False, **launch_options: Any) -> tuple[Array, ascendsim.Result]:
    """Transform each row of `x`, of shape [batch, N] or [N]. The inverse is not divided by N.

    N is any product of radices up to 128.
    """
    x, chip = _checked(x), chip_of(launch_options)
    require_bytes(chip, **NEEDED_BYTES)
    length = x.shape[-1]
    batch, stages = x.size // length, stages_of(length)
    matrices, matrix_offsets = _joined([tables.dft_matrix(stage, inverse) for stage in stages])
    twiddles, twiddle_offsets = _joined([tables.twiddles(stage, inverse) for stage in stages])
    pass_size = min(batch, ceil_div(_PASS_ELEMENTS, length))
    buffer_size = round_up(pass_size * stages[-1].signal_floats, _LINE_FLOATS)
    tiling = Tiling(batch, length, pass_size, stages, matrix_offsets, twiddle_offsets, buffer_size)

    most_units = max(stage.unit_count(pass_size) for stage in stages)
    blocks = min(ai_cores(chip), _MAX_BLOCKS, most_units)
    options = {"block_dim": blocks, **launch_options}
    # A block_dim that the chip cannot hold is left for the launch to refuse.
    slots = chip.aic_count if "block_dim" in launch_options else blocks
    workspace = ascendsim.empty(2 * buffer_size + slots * SLOT_FLOATS, np.float32, scratch=True)
    y = ascendsim.empty((*x.shape[:-1], 2 * length), np.float32)
    floats = x.view(np.float32)
    result = launch(fft, floats, matrices, twiddles, y, workspace, tiling, **options)
    return y.view(np.complex64), result


def reference(x: Any, inverse: bool = False) -> Array:
    """NumPy's transform, computed in double precision."""
    precise = as_array(x).astype(np.complex128)
    transform = np.fft.ifft(precise, norm="forward") if inverse else np.fft.fft(precise)
    return transform.astype(np.complex64)


def example(
    shape: Sizes = (8, 46200), dtype: DTypeLike = "complex64", seed: int = 0
) -> tuple[Array]:
    """Eight signals of 46200 points, which take the radices 5, 77 and 120. The shape is batch,N."""
    return (random_array(np.random.default_rng(seed), shape, dtype),)


def matches(output: Array, expected: Array) -> bool:
    """Whether every signal has a relative L2 error of at most 2e-6."""
    if output.shape != expected.shape:
        return False
    precise = expected.astype(np.complex128)
    error = np.linalg.norm(output - precise, axis=-1)
    return bool((error <= _TOLERANCE * np.linalg.norm(precise, axis=-1)).all())


def _checked(x: Any) -> Array:
    array = as_array(x)
    if array.dtype != np.complex64:
        raise ValueError(f"`x` must be complex64, got {array.dtype}; use x.astype(np.complex64)")
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(f"`x` must have shape [batch, N] or [N], neither 0; got {array.shape}")
    return array


def _joined(parts: list[Array]) -> tuple[Array, tuple[int, ...]]:
    """The tables of all stages in one array, and where each starts."""
    offsets = accumulate((part.size for part in parts[:-1]), initial=0)
    return np.concatenate(parts, axis=None), tuple(offsets)
