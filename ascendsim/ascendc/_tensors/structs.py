"""Parameter structs given as braced lists."""

from typing import Any, TypeVar

T = TypeVar("T")


def as_struct(kind: type[T], value: Any, call: str) -> T:
    """`value` as a `kind`: the struct itself, or a tuple or list in constructor order."""
    if isinstance(value, kind):
        return value
    if isinstance(value, tuple | list):
        return kind(*value)
    raise TypeError(f"{call} expects {kind.__name__}, or a tuple of its fields; got {value!r}")
