"""What the host side of every kernel needs."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import ascendsim

Array: TypeAlias = NDArray[Any]


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


def chip_of(launch_options: Mapping[str, Any]) -> ascendsim.Chip:
    """The chip that a launch with these options will run on."""
    return ascendsim.Chip.load(launch_options.get("chip", "910B2"))


def as_array(value: Any) -> Array:
    """An array or CPU torch tensor as a C-contiguous array, copied only if it must be."""
    if type(value).__module__.startswith("torch"):
        return ascendsim.from_torch(value.contiguous())
    return np.asarray(value, order="C")


def same_bits(output: Array, expected: Array) -> bool:
    return (
        output.dtype == expected.dtype
        and output.shape == expected.shape
        and output.tobytes() == expected.tobytes()
    )
