"""An operator's definition for this chip, read from the notes that its `OpDef` took."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import product
from typing import Any, NamedTuple

from attrs import frozen

from ascendsim.frontends.operators.attributes import Attribute
from ascendsim.frontends.operators.type_codes import ND

Notes = Mapping[str, Any]

# The definition's names for Atlas A2 and A3, which have the same core.
CHIPS = ("ascend910b", "ascend910_93")


class _Option(IntEnum):
    OPTIONAL = 1
    REQUIRED = 2
    DYNAMIC = 3


class _Follow(IntEnum):
    ALL = 0
    DTYPE = 1
    FORMAT = 2
    SHAPE = 3


@frozen
class Port:
    """An input or an output."""

    name: str
    optional: bool
    dynamic: bool
    on_host: bool  # host code may read its values
    passed_as: str  # to aclnn: a Tensor, an Array, a Scalar or a ScalarList
    computed_shape: bool  # the kernel reports its final shape
    shaped_like: str | None
    initial: Any  # what fills it before the launch: None, a number, or one for each column


class Column(NamedTuple):
    """One allowed combination: a type and a format for each input, and then each output."""

    types: tuple[int, ...]
    formats: tuple[int, ...]
    number: int


@frozen
class Definition:
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    attributes: tuple[Attribute, ...]
    columns: tuple[Column, ...]
    settings: Mapping[str, str]
    questions: frozenset[str]  # those that its host code can answer


def read_definition(notes: Notes, functions: Notes) -> Definition:
    chip = next((notes["chips"][name] for name in CHIPS if name in notes["chips"]), None)
    if chip is None:
        raise ValueError(
            f"{notes['name']} is defined for {', '.join(notes['chips']) or 'no chip'}, not for "
            f'Atlas A2; its definition needs AICore().AddConfig("{CHIPS[0]}")'
        )
    inputs, outputs = (_merged([*notes[side], *chip[side]]) for side in ("inputs", "outputs"))
    for index in functions.get("value_inputs", ()):
        if index < len(inputs):
            inputs[index]["on_host"] = True
    for index in functions.get("computed_outputs", ()):
        outputs[index]["computed_shape"] = True
    return Definition(
        name=notes["name"],
        inputs=tuple(map(_port, inputs)),
        outputs=tuple(map(_port, outputs)),
        attributes=tuple(
            Attribute.from_notes(each, each.get("option", _Option.REQUIRED) == _Option.REQUIRED)
            for each in _merged(notes["attributes"])
        ),
        columns=tuple(_columns(notes["name"], [*inputs, *outputs])),
        settings=chip["settings"],
        questions=frozenset(name for name, value in functions.items() if value is True),
    )


def _merged(listed: Sequence[Notes]) -> list[dict[str, Any]]:
    """Later notes under a name, such as a chip's, change the earlier ones."""
    merged: dict[str, dict[str, Any]] = {}
    for notes in listed:
        merged.setdefault(notes["name"], {}).update(notes)
    return list(merged.values())


def _followed(notes: Notes, aspect: _Follow) -> str | None:
    return notes["follows"] if notes.get("follows_in") in (_Follow.ALL, aspect) else None


def _port(notes: Notes) -> Port:
    return Port(
        name=notes["name"],
        optional=notes.get("option") == _Option.OPTIONAL,
        dynamic=notes.get("option") == _Option.DYNAMIC,
        on_host=notes.get("on_host", False),
        passed_as=notes.get("passed_as", "Tensor"),
        computed_shape=notes.get("computed_shape", False),
        shaped_like=_followed(notes, _Follow.SHAPE),
        initial=notes.get("initial"),
    )


def _columns(operator: str, ports: Sequence[Notes]) -> Iterator[Column]:
    """`DataType` and `Format` give one entry a column; their `List` forms go with any column."""
    for port in ports:
        if not port.get("types") and not _followed(port, _Follow.DTYPE):
            raise ValueError(f"the definition of {operator} gives `{port['name']}` no DataType")
    lengths = (len(port.get("types", ())) for port in ports if not port.get("any_type"))
    names = [port["name"] for port in ports]
    for number in range(max([1, *lengths])):
        formats = tuple(_format(port, number) for port in ports)
        for types in product(*(_types(port, number) for port in ports)):
            sources = (_followed(port, _Follow.DTYPE) for port in ports)
            resolved = (
                types[names.index(source)] if source else own
                for own, source in zip(types, sources, strict=True)
            )
            yield Column(tuple(resolved), formats, number)


def _types(port: Notes, number: int) -> list[int]:
    types: list[int] = port.get("types") or [0]
    return types if port.get("any_type") else [types[min(number, len(types) - 1)]]


def _format(port: Notes, number: int) -> int:
    formats: list[int] = port.get("formats") or [ND]
    if port.get("any_format"):
        return ND if ND in formats else formats[0]
    return formats[min(number, len(formats) - 1)]
