"""The arithmetic of reductions, in the hardware's order. Each row gives one result."""

import numpy as np

from ascendsim.isa.numerics import halves
from ascendsim.isa.numerics.saturation import saturate
from ascendsim.memory.dtypes import F16, Array

NO_TERM = -0.0  # adding +0 would turn a sum of -0 into +0


def comparable(values: Array) -> Array:
    """The same numbers in a type that NumPy compares quickly."""
    return halves.widen(np.ascontiguousarray(values)) if values.dtype == F16 else values


def tree_sums(rows: Array, saturates: bool) -> Array:
    """Add neighbours, then neighbouring sums, and so on; every node is rounded."""
    nodes = rows.reshape(-1)
    while nodes.size > len(rows):
        if rows.dtype == F16:
            wide = comparable(nodes)
            nodes = halves.narrow(wide[0::2] + wide[1::2])
        else:
            nodes = nodes[0::2] + nodes[1::2]
        if saturates:
            nodes = saturate(nodes)
    return nodes


def running_sum(values: Array, saturates: bool) -> Array:
    """Add `values` one after another, rounding each time; an array of one element."""
    total = np.full(1, NO_TERM, values.dtype)
    unclamped: Array = np.add.accumulate(np.concatenate([total, values]))[-1:]
    if not saturates or np.isfinite(unclamped[0]):
        return unclamped
    for value in values:
        total = saturate(total + value)
    return total


def extremes(rows: Array, largest: bool, saturates: bool) -> tuple[Array, Array]:
    """Each row's first NaN, or else the first of its largest or smallest values; and its column."""
    keys = comparable(rows)
    columns = keys.argmax(axis=1) if largest else keys.argmin(axis=1)
    values = rows[np.arange(len(rows)), columns]
    return saturate(values) if saturates else values, columns


def maxima(rows: Array, saturates: bool) -> Array:
    return extremes(rows, True, saturates)[0]


def minima(rows: Array, saturates: bool) -> Array:
    return extremes(rows, False, saturates)[0]
