"""Scalars that a launch with `data=False` cannot know."""

from typing import Any

from ascendsim.memory.placeholder import Placeholder


def is_unknown(value: object) -> bool:
    """Whether `value` stands for a scalar that `data=False` left unknown."""
    return isinstance(value, Placeholder)


def known_or_zero(loaded: Any) -> int:
    """A loaded integer, or 0 if it is unknown: for uses in which any value takes the same time."""
    return 0 if is_unknown(loaded) else int(loaded)
