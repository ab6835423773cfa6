"""Steps: an instruction's effect, written as `dst = compute(*srcs)` over regions.

Footprints, data movement and the tracking of uninitialised bytes all derive from them.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
from attrs import frozen

from ascendsim.memory.dtypes import Array, from_bits, raw_type
from ascendsim.memory.poison import poisoned
from ascendsim.memory.regions import Region

Compute = Callable[..., Array]


def any_source(*marks: Array) -> Array:
    """Taint rule: every result depends on every input."""
    return np.array(max(mark.max() for mark in marks))


def no_source(*marks: Array) -> Array:
    """Taint rule: the results are the same whatever the inputs hold."""
    return np.zeros((), np.uint8)


def same_lane(*marks: Array) -> Array:
    """Taint rule: result i depends on element i of each input."""
    return reduce(np.maximum, (mark.reshape(-1) for mark in marks))


@frozen(eq=False)
class Step:
    """`compute` takes one array per source, which it must not change, and returns `dst`'s values.

    `taint` does the same on marks: one uint8 per element, 0 if initialised, to be combined by
    taking the maximum. It may return one mark for each group of consecutive results, or several
    for each. `None` says that `compute` only moves bits, and so serves for the marks too.
    """

    dst: Region
    srcs: tuple[Region, ...]
    compute: Compute
    taint: Compute | None = any_source
    undefined: bool = False


def unchanged(values: Array) -> Array:
    return values


def move(dst: Region, src: Region, rearrange: Compute = unchanged) -> Step:
    """Copy bits between regions of one element type, reordered or repeated by `rearrange`."""
    return Step(dst, (src,), rearrange, taint=None)


def fill(dst: Region, bits: int) -> Step:
    """Set every element to one bit pattern."""
    value = np.array(from_bits(bits, dst.dtype))
    return Step(dst, (), lambda: value)


def undefine(dst: Region) -> Step:
    """Write values that the hardware leaves unspecified."""
    value = poisoned(dst.dtype.itemsize).view(raw_type(dst.dtype)).view(dst.dtype)
    return Step(dst, (), lambda: value, undefined=True)
