"""The constants of a stage, computed on the host in double precision and rounded once."""

import numpy as np

from .._host import Array, round_up
from .stages import Stage
from .tiles import FRACTAL_ROWS


def _roots(rows: int, columns: int, order: int, inverse: bool) -> Array:
    """Entry (k, j) is the `order`-th root of unity to the power k * j."""
    turns = np.outer(np.arange(rows), np.arange(columns)) % order / order
    roots: Array = np.exp((2j if inverse else -2j) * np.pi * turns)
    return roots


def dft_matrix(stage: Stage, inverse: bool) -> Array:
    """The real matrix that takes a plane of real and one of imaginary parts to interleaved rows.

    Zeros pad its rows to a multiple of 16 floats.
    """
    radix, imaginary = stage.radix, stage.depth // 2
    roots = _roots(radix, radix, radix, inverse)
    matrix = np.zeros((stage.rows, round_up(stage.depth, FRACTAL_ROWS)), np.float32)
    matrix[0::2, :radix] = matrix[1::2, imaginary : imaginary + radix] = roots.real
    matrix[1::2, :radix] = roots.imag
    matrix[0::2, imaginary : imaginary + radix] = -roots.imag
    return matrix


def twiddles(stage: Stage, inverse: bool) -> Array:
    """Shape [column tile, radix, real or imaginary, tile width], so that every row is aligned."""
    width = stage.tile.columns
    roots = _roots(stage.radix, round_up(stage.rest, width), stage.radix * stage.rest, inverse)
    tiled = roots.reshape(stage.radix, -1, width).swapaxes(0, 1)
    return np.stack([tiled.real, tiled.imag], axis=2, dtype=np.float32)
