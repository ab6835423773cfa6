"""One call of an operator: its arrays, checked against the definition and made ready for GM."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascendsim.chips import Chip
from ascendsim.frontends.operators.attributes import attribute_values
from ascendsim.frontends.operators.definition import Column, Definition, Port
from ascendsim.frontends.operators.hosts import Host
from ascendsim.frontends.operators.requests import Request, Tensor
from ascendsim.frontends.operators.type_codes import DTYPES, ND, UNDEFINED, code_of, type_label
from ascendsim.host.empties import allow_unwritten, empty
from ascendsim.host.tensors import from_torch, is_torch_tensor
from ascendsim.memory.dtypes import FLOATS, Array

_MOST_LISTED = 12


class OutputNeededError(ValueError):
    """An output cannot be made, so the caller must supply it."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(reason, remedy)
        self.reason = reason

    def __str__(self) -> str:
        return "; ".join(self.args)


class Call:
    """`inputs` and `outputs` have a list for each port: one array, unless absent or dynamic."""

    def __init__(
        self,
        definition: Definition,
        host: Host,
        chip: Chip,
        inputs: Sequence[Any],
        outputs: Any,
        attributes: Mapping[str, Any],
    ) -> None:
        self._definition, self._host, self._chip = definition, host, chip
        self._attributes = attribute_values(definition.name, definition.attributes, attributes)
        self.inputs = self._given_inputs(inputs)
        self.outputs = self._given_outputs(outputs)
        self._type_plain_inputs(self._matching_columns()[0])
        self.column = self._chosen_column()
        self.inferred_shapes: dict[int, tuple[int, ...]] = {}  # by number among all ports
        self._allocate_outputs()

    def request(self, column: Column | None = None) -> Request:
        """An output that has no array yet is shown as a scalar."""
        definition, column = self._definition, column or self.column
        tensors = [
            [
                Tensor(port.name, kind, form, each.shape, each.tobytes() if port.on_host else None)
                for each in arrays
            ]
            if arrays is not None
            else [Tensor(port.name, kind, form, ())]
            for (port, arrays), kind, form in zip(self._ports(), *column[:2], strict=True)
        ]
        split = len(definition.inputs)
        return Request(definition.name, tensors[:split], tensors[split:], self._attributes)

    def _ports(self) -> list[tuple[Port, Any]]:
        ports = self._definition.inputs + self._definition.outputs
        return list(zip(ports, [*self.inputs, *self.outputs], strict=True))

    def _given_inputs(self, values: Sequence[Any]) -> list[Any]:
        name, ports = self._definition.name, self._definition.inputs
        missing = [port for port in ports[len(values) :] if not port.optional]
        if missing or len(values) > len(ports):
            listed = ", ".join(port.name for port in ports) or "none"
            raise ValueError(f"{name} has {len(ports)} inputs ({listed}), but got {len(values)}")
        padded = [*values, *[None] * (len(ports) - len(values))]
        return [_arrays(port, value) for port, value in zip(ports, padded, strict=True)]

    def _given_outputs(self, values: Any) -> list[Any]:
        """None for those that are still to be made."""
        name, ports = self._definition.name, self._definition.outputs
        if values is None:
            values = [None] * len(ports)
        elif not isinstance(values, list | tuple) or (
            len(ports) == 1 and ports[0].dynamic and not isinstance(values[0], list | tuple | None)
        ):
            values = [values]
        if len(values) != len(ports):
            listed = ", ".join(port.name for port in ports)
            raise ValueError(f"{name} has {len(ports)} outputs ({listed}), but got {len(values)}")
        # An output that shares an input's name is that input, changed in place.
        inputs = dict(
            zip((port.name for port in self._definition.inputs), self.inputs, strict=True)
        )
        arrays = [
            inputs.get(port.name) if value is None else _arrays(port, value, plain=False)
            for port, value in zip(ports, values, strict=True)
        ]
        for port, given in zip(ports, arrays, strict=True):
            if port.dynamic and given is None:
                raise OutputNeededError(
                    f"`{port.name}` of {name} is dynamic", "pass a list in `outputs=`"
                )
        return arrays

    def _matching_columns(self) -> list[Column]:
        """Those that the given arrays fit, with plain ND formats first."""
        given = {i: arrays[0] for i, (_, arrays) in enumerate(self._ports()) if arrays}
        columns = [
            column
            for column in self._definition.columns
            if all(_fits(value, column.types[i]) for i, value in given.items())
        ]
        if columns:
            return sorted(columns, key=lambda column: sum(form != ND for form in column.formats))
        names = ", ".join(self._ports()[i][0].name for i in given)
        found = ", ".join(map(_type_of, given.values()))
        listed = dict.fromkeys(
            f"({', '.join(type_label(column.types[i]) for i in given)})"
            for column in self._definition.columns
        )
        more = f" and {len(listed) - _MOST_LISTED} more" * (len(listed) > _MOST_LISTED)
        raise ValueError(
            f"{self._definition.name} does not take ({found}) for ({names}); "
            f"its definition lists {', '.join(list(listed)[:_MOST_LISTED])}{more}"
        )

    def _type_plain_inputs(self, column: Column) -> None:
        for arrays, kind in zip(self.inputs, column.types, strict=False):
            if arrays and not isinstance(arrays[0], np.ndarray):
                arrays[0] = np.array(arrays[0], DTYPES[kind])

    def _chosen_column(self) -> Column:
        """If there is a choice: as the project infers, or else like the first input."""
        columns, split = self._matching_columns(), len(self.inputs)
        if len({each.types[split:] for each in columns}) == 1:
            return columns[0]
        wishes = [[columns[0].types[0]] * len(self.outputs)]
        if "infer_types" in self._definition.questions:
            unknown = (*columns[0].types[:split], *[UNDEFINED] * len(self.outputs))
            request = self.request(columns[0]._replace(types=unknown))
            inferred = self._host.ask("infer_types", request, self._chip)
            wishes.insert(
                0, [each[0] if each else UNDEFINED for each in _by_port(inferred, request)]
            )
        for wish in wishes:
            for i, kind in enumerate(wish, split):
                columns = [each for each in columns if each.types[i] == kind] or columns
        for i, port in enumerate(self._definition.outputs, split):
            if len(kinds := dict.fromkeys(type_label(each.types[i]) for each in columns)) > 1:
                raise OutputNeededError(
                    f"`{port.name}` of {self._definition.name} may be {' or '.join(kinds)} for "
                    "these inputs",
                    "choose by passing an array in `outputs=`",
                )
        return columns[0]

    def _allocate_outputs(self) -> None:
        definition, missing = self._definition, [each is None for each in self.outputs]
        inferred: list[Any] = [None] * len(missing)
        if any(missing) and "infer_shapes" in definition.questions:
            request = self.request()
            inferred = _by_port(self._host.ask("infer_shapes", request, self._chip), request)
        inputs = {port.name: arrays for port, arrays in self._ports()[: len(self.inputs)]}
        for i, port in enumerate(definition.outputs):
            if not missing[i]:
                continue
            like = inputs.get(port.shaped_like or "")
            shape = like[0].shape if like else inferred[i] and inferred[i][0]
            if shape is None or min(shape, default=0) < 0:
                reason = "has no InferShape" if shape is None else f"infers {list(shape)}"
                raise OutputNeededError(
                    f"the shape of `{port.name}` is unknown, since {definition.name} {reason}",
                    "pass an array for it in `outputs=`",
                )
            self.inferred_shapes[len(self.inputs) + i] = tuple(shape)
            self.outputs[i] = [empty(shape, DTYPES[self.column.types[len(self.inputs) + i]])]

    def fill_outputs(self) -> None:
        """With their `InitValue`s, just before a launch."""
        for port, arrays in zip(self._definition.outputs, self.outputs, strict=True):
            for array in arrays if port.optional or port.computed_shape else ():
                allow_unwritten(array)
            value = port.initial
            for array in arrays if value is not None else ():
                array[...] = value[self.column.number] if isinstance(value, list) else value


def _arrays(port: Port, value: Any, plain: bool = True) -> list[Any]:
    """`plain` lets a number or a list of numbers through, to get its type from the definition."""
    if value is None:
        if not port.optional:
            raise ValueError(f"`{port.name}` is required, but got None")
        return []
    if port.dynamic:
        if not isinstance(value, list | tuple):
            raise ValueError(f"`{port.name}` is dynamic: pass a list of arrays")
        return [_array(port, each) for each in value]
    if plain and not isinstance(value, np.generic) and _is_plain(value):
        return [value]
    return [_array(port, value)]


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return isinstance(value, numbers.Number)


def _array(port: Port, value: Any) -> Array:
    if is_torch_tensor(value):
        return from_torch(value)
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"`{port.name}` must be an array or a tensor, got {type(value).__name__}")
    return np.asarray(value)


def _fits(value: Any, kind: int) -> bool:
    if isinstance(value, np.ndarray):
        return code_of(value.dtype) == kind != UNDEFINED
    return kind in DTYPES and (
        DTYPES[kind] in FLOATS or np.asarray(value).dtype.kind != "f" or not np.size(value)
    )


def _type_of(value: Any) -> str:
    return str(value.dtype) if isinstance(value, np.ndarray) else type(value).__name__


def _by_port(answers: list[Any], request: Request) -> list[list[Any]]:
    rest = iter(answers)
    return [[next(rest) for _ in tensors] for tensors in request.outputs]
