"""The 9-bit estimates of vrec and vrsqrt, on float64 values.

The vendor gives no rule. These are Arm's FRECPE and FRSQRTE, which reproduce every sample value
in the Ascend C and TIK manuals.
"""

from math import isqrt

import numpy as np

from ascendsim.memory.dtypes import Array


def _reciprocal_digits(k: int) -> int:
    return (2**19 // (2 * k + 1) + 1) // 2


def _reciprocal_root_digits(k: int) -> int:
    midpoint = 2 * k + 1 if k < 256 else 4 * (k // 2) + 2
    return (isqrt((2**28 - 1) // midpoint) + 1) // 2


# Both are indexed by the first nine bits of a fraction below 1.
_RECIPROCALS = np.array([_reciprocal_digits(k) for k in range(512)], float)
_RECIPROCAL_ROOTS = np.array([_reciprocal_root_digits(k) for k in range(512)], float)


def reciprocal(x: Array) -> Array:
    fraction, exponent = np.frexp(np.abs(x))
    estimate = np.ldexp(_look_up(_RECIPROCALS, fraction), -8 - exponent)
    return np.where(np.isfinite(x) & (x != 0), np.copysign(estimate, x), 1 / x)


def reciprocal_root(x: Array) -> Array:
    fraction, exponent = np.frexp(x)
    odd = exponent & 1
    digits = _look_up(_RECIPROCAL_ROOTS, np.ldexp(fraction, -odd))
    estimate = np.ldexp(digits, -8 - (exponent + odd) // 2)
    return np.where(np.isfinite(x) & (x > 0), estimate, 1 / np.sqrt(x))


def _look_up(table: Array, fraction: Array) -> Array:
    """Special values pick some entry, which the callers discard."""
    return table.take((512 * fraction).astype(int), mode="clip")
