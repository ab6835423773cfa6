"""Integer operands."""

import operator
from typing import Any

import numpy as np

from ascendsim.diagnostics import Problem


def integer(call: str, name: str, value: Any, *, signed: bool = False) -> int:
    """`value` as an int, or an error that names the parameter."""
    try:
        number: int = value if type(value) is int else operator.index(value)
    except TypeError:
        if isinstance(value, np.bool_):
            return int(value)
        if hasattr(value, "__index__") and not hasattr(value, "shape"):
            raise
        hint = "; divide with //" if isinstance(value, float) else ""
        raise TypeError(f"`{name}` of {call} must be an integer, got {value!r}{hint}") from None
    if number < 0 and not signed:
        raise ValueError(f"`{name}` of {call} must not be negative, got {number}")
    return number


def overflow(call: str, name: str, value: int, bits: int, help: str = "") -> Problem:
    limit = (1 << bits) - 1
    return Problem(
        "field-overflow",
        f"`{name}` of {call} is {value}, which wraps to {value & limit} in its {bits}-bit field",
        help or f"keep `{name}` at or below {limit}, by splitting the work over several calls",
    )
