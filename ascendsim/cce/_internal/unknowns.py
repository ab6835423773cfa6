"""Scalars that a launch with `data=False` cannot know."""

from typing import Any

from ascendsim.memory.address import Address
from ascendsim.memory.placeholder import Placeholder
from ascendsim.pipes.scalar import running_core


def is_unknown(value: object) -> bool:
    """Whether `value` stands for a scalar that `data=False` left unknown."""
    return isinstance(value, Placeholder)


def as_the_host_left(start: Address, size: int) -> bytes:
    """Bytes of GM that no kernel writes, even with `data=False`. This takes no time."""
    allocation = running_core().launch.gm.find(start)
    if allocation is None:
        return bytes(size)
    return allocation.data[start.address - allocation.start :][:size].tobytes().ljust(size, b"\0")


def known_or_zero(loaded: Any) -> int:
    """A loaded integer, or 0 if it is unknown: for uses in which any value takes the same time."""
    return 0 if is_unknown(loaded) else int(loaded)
