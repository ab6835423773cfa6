"""Shifts of 16- and 32-bit integers, by up to their whole width."""

import numpy as np

from ascendsim.memory.dtypes import Array


def left(x: Array, distance: int) -> Array:
    """A signed value keeps its sign bit, as on the Ascend C page of ShiftLeft.

    The intrinsic manual writes a plain shift instead, but gives no example.
    """
    if x.dtype.kind == "u":
        return x << distance
    sign = np.iinfo(x.dtype).min
    return (x & sign) | ((x << distance) & ~sign)


def right(x: Array, distance: int, rounds: bool) -> Array:
    """Rounding adds the last bit shifted out, and applies only to signed values."""
    if rounds and distance and x.dtype.kind == "i":
        return (x >> distance) + (x >> (distance - 1) & 1)
    return x >> distance
