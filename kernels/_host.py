"""What the host side of every kernel needs."""

import operator
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import ascendsim

Array: TypeAlias = NDArray[Any]

BLOCK_BYTES = 32


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


def integer(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, got {value!r}") from None


def chip_of(launch_options: Mapping[str, Any]) -> ascendsim.Chip:
    """The chip that a launch with these options will run on."""
    return ascendsim.Chip.load(launch_options.get("chip"))


def core_limit(launch_options: Mapping[str, Any], on_chip: int) -> int:
    """How many cores a tiling may use: all on the chip, or fewer if `block_dim` says so."""
    block_dim = integer("block_dim", launch_options.get("block_dim", on_chip))
    if block_dim < 1:
        raise ValueError(f"`block_dim` must be at least 1, got {block_dim}")
    return min(block_dim, on_chip)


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


def same_values(output: Array, expected: Array) -> bool:
    """Like `same_bits`, but all NaNs are alike, and so are both zeros."""
    if output.dtype != expected.dtype or output.shape != expected.shape:
        return False
    with np.errstate(invalid="ignore"):
        return bool(np.all((output == expected) | ((output != output) & (expected != expected))))
