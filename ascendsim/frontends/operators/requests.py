"""One call of an operator, in the bytes that `native/main.cpp` reads."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from ascendsim.frontends.operators.attributes import Attribute


class Tensor(NamedTuple):
    """What host code is shown of an array."""

    name: str
    type: int
    format: int
    shape: tuple[int, ...]
    values: bytes | None = None


class Request(NamedTuple):
    """Each input and output has a list of tensors: one, unless it is absent or dynamic."""

    operator: str
    inputs: Sequence[Sequence[Tensor]]
    outputs: Sequence[Sequence[Tensor]]
    attributes: Sequence[tuple[Attribute, Any]]

    def encoded(self) -> bytes:
        sides = (
            _listed([_listed([*map(_tensor, tensors)]) for tensors in side])
            for side in (self.inputs, self.outputs)
        )
        attributes = [
            _numbers(each.depth) + _value(value, each.depth) for each, value in self.attributes
        ]
        return b"".join([_counted(self.operator.encode()), *sides, _listed(attributes)])


def _numbers(*numbers: int) -> bytes:
    return struct.pack(f"={len(numbers)}q", *numbers)


def _counted(content: bytes) -> bytes:
    return _numbers(len(content)) + content


def _listed(items: Sequence[bytes]) -> bytes:
    return _numbers(len(items)) + b"".join(items)


def _tensor(tensor: Tensor) -> bytes:
    on_host = tensor.values is not None
    layout = _numbers(tensor.type, tensor.format, len(tensor.shape), *tensor.shape, on_host)
    return _counted(tensor.name.encode()) + layout + _counted(tensor.values or b"")


def _value(value: Any, depth: int) -> bytes:
    if depth == 2:
        return _listed([_value(row, 1) for row in value])
    if depth == 1:
        return _numbers(len(value)) + _counted(b"".join(item.tobytes() for item in value))
    return _counted(value.encode() if isinstance(value, str) else value.tobytes())
