"""An operator's attributes: their defaults, and the bytes in which host code reads them."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import frozen

from ascendsim.diagnostics.wording import nearest

_ITEMS: dict[str, tuple[type, str]] = {
    "Bool": (np.bool_, "True or False"),
    "Int": (np.int64, "an integer"),
    "Float": (np.float32, "a number"),
    "String": (str, "a string"),
}
_UNSET = {"Bool": False, "Int": 0, "Float": 0.0, "String": ""}


@frozen
class Attribute:
    name: str
    item: str  # Bool, Int, Float or String
    depth: int  # 1 for a list of those, and 2 for a list of lists
    required: bool
    default: Any

    @classmethod
    def from_notes(cls, notes: Mapping[str, Any], required: bool) -> "Attribute":
        kind = notes.get("type", "Int")
        item, depth = kind.replace("List", ""), kind.count("List")
        default = notes.get("default", [] if depth else _UNSET[item])
        return cls(notes["name"], item, depth, required and "default" not in notes, default)

    @property
    def wanted(self) -> str:
        """What its value must be, in words."""
        item = _ITEMS[self.item][1]
        return (item, f"a list, each item {item}", f"a list of lists, each item {item}")[self.depth]

    def checked(self, value: Any) -> Any:
        """`value` as nested lists of NumPy scalars, or as a string."""
        try:
            return self._converted(value, self.depth)
        except (TypeError, OverflowError):
            message = f"attribute `{self.name}` must be {self.wanted}, got {value!r}"
            raise ValueError(message) from None

    def _converted(self, value: Any, depth: int) -> Any:
        if depth:
            if isinstance(value, str) or not isinstance(value, Iterable):
                raise TypeError
            return [self._converted(each, depth - 1) for each in value]
        fits = {
            "Bool": isinstance(value, numbers.Integral | np.bool_) and value in (0, 1),
            "Int": isinstance(value, numbers.Integral),
            "Float": isinstance(value, numbers.Real),
            "String": isinstance(value, str),
        }
        if not fits[self.item]:
            raise TypeError
        return _ITEMS[self.item][0](int(value) if self.item == "Int" else value)


def attribute_values(
    operator: str, attributes: Sequence[Attribute], given: Mapping[str, Any]
) -> list[tuple[Attribute, Any]]:
    """Every attribute in the definition's order, each with its given or default value."""
    if not isinstance(given, Mapping):
        raise TypeError(f"`attributes` must be a dict of names and values, got {given!r}")
    names = [each.name for each in attributes]
    for name in given:
        if name not in names:
            instead = nearest(name, names) if names else "it has none"
            raise ValueError(f"{operator} has no attribute {name!r}; {instead}")
    for each in attributes:
        if each.required and each.name not in given:
            raise ValueError(f"{operator} needs the attribute `{each.name}`: {each.wanted}")
    return [(each, each.checked(given.get(each.name, each.default))) for each in attributes]
