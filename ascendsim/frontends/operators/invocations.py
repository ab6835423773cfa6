"""A program's calls of operators: the services behind `aclnn/acl_meta.h` and `acl/acl_op.h`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from attrs import define, field

from ascendsim.chips import Chip
from ascendsim.frontends.cpp.acl.launches import Launches
from ascendsim.frontends.cpp.acl.memory import DeviceMemory, state
from ascendsim.frontends.cpp.acl.status import Status, may_refuse
from ascendsim.frontends.operators.definition import Port
from ascendsim.frontends.operators.operator import Operator, Prepared
from ascendsim.frontends.operators.packages import Package, parameters_of
from ascendsim.frontends.operators.type_codes import DTYPES, type_label
from ascendsim.memory.dtypes import Array
from ascendsim.report.result import Result

_NO_TYPE = -1


@define
class _Tensor:
    """An `aclTensor`. Its strides and offset count elements, and no strides mean packed ones."""

    address: int
    type_code: int
    shape: list[int]
    strides: list[int] = field(factory=list)
    offset: int = 0

    def extent(self, memory: DeviceMemory) -> Array:
        """The bytes from its first element to its last."""
        if self.type_code not in DTYPES:
            raise ValueError(f"the type {type_label(self.type_code)} is not offered")
        if min([*self.shape, *self.strides, self.offset]) < 0:
            raise ValueError("its sizes, strides and offset may not be negative")
        itemsize, count = DTYPES[self.type_code].itemsize, int(np.prod(self.shape, dtype=object))
        if not count:
            return np.zeros(0, np.uint8)
        if self.strides:
            count = 1 + sum(
                (n - 1) * step for n, step in zip(self.shape, self.strides, strict=True)
            )
        return memory.view(self.address + self.offset * itemsize, count * itemsize)

    def array(self, memory: DeviceMemory) -> Array:
        extent, dtype = self.extent(memory), DTYPES[self.type_code]
        strides = [step * dtype.itemsize for step in self.strides] if extent.size else []
        return np.ndarray(self.shape, dtype, extent, strides=strides or None)


@define
class _Executor:
    operator: Operator = field(init=False)
    prepared: Prepared = field(init=False)
    inputs: list[Any] = field(init=False)
    outputs: list[Any] = field(init=False)
    is_repeatable: bool = False
    has_run: bool = False


class Invocations:
    def __init__(
        self, package: Package, status: Status, memory: DeviceMemory, launches: Launches
    ) -> None:
        self.status, self._package, self._memory = status, package, memory
        self._launches = launches

    def keep(self, value: Any) -> Any:
        return value

    def type_size(self, type_code: int) -> int:
        return DTYPES[type_code].itemsize if type_code in DTYPES else 0

    def create_scalar(self, raw: memoryview, type_code: int) -> Any:
        return np.frombuffer(raw, DTYPES[type_code]).item()

    def create_tensor(self, *fields: Any) -> _Tensor:
        return _Tensor(*fields)

    def append_tensor(self, tensors: list[Any], address: int, code: int, shape: list[int]) -> None:
        tensors.append(None if code == _NO_TYPE else _Tensor(address, code, shape))

    def view_shape(self, tensor: _Tensor) -> tuple[int, list[int]]:
        return len(tensor.shape), tensor.shape

    def create_attributes(self) -> dict[str, Any]:
        return {}

    def set_attribute(self, attributes: dict[str, Any], name: str, value: Any) -> None:
        attributes[name] = value

    def create_executor(self) -> _Executor:
        return _Executor()

    def make_repeatable(self, executor: _Executor) -> None:
        executor.is_repeatable = True

    def workspace_size(self, executor: _Executor) -> int:
        return executor.prepared.tiling.workspace_bytes

    @may_refuse
    def prepare(self, executor: _Executor, name: str, *operands: Any) -> None:
        operator = self._package[name]
        given: dict[str, dict[str, Any]] = defaultdict(dict)
        for parameter, value in zip(parameters_of(operator._definition), operands, strict=True):
            given[parameter.role][parameter.name] = value
        # A null string or array stands for the attribute's default.
        attributes = {k: v for k, v in given["attribute"].items() if v not in (None, "")}
        tensors = given["input"] | given["output"]
        outputs = [tensors[port.name] for port in operator._definition.outputs]
        self._prepare(executor, operator, list(given["input"].values()), outputs, attributes)

    @may_refuse
    def execute(self, executor: _Executor, workspace: int, size: int) -> None:
        if executor.has_run and not executor.is_repeatable:
            raise ValueError(
                "this executor has been used, which frees it; get another, or call "
                "aclSetAclOpExecutorRepeatable first"
            )
        if size < (needed := self.workspace_size(executor)):
            raise ValueError(f"the workspace has {size} bytes, but the tiling asked for {needed}")
        if needed:
            with _blaming("workspace"):
                self._memory.view(workspace, needed)
        self._submit(executor)

    @may_refuse
    def execute_named(
        self, name: str, inputs: list[Any], outputs: list[Any], attributes: Mapping[str, Any] | None
    ) -> None:
        executor = _Executor()
        self._prepare(executor, self._package[name], inputs, outputs, attributes or {})
        self._submit(executor)

    def _prepare(
        self,
        executor: _Executor,
        operator: Operator,
        inputs: list[Any],
        outputs: list[Any],
        attributes: Mapping[str, Any],
    ) -> None:
        definition = operator._definition
        for port, value in zip(definition.outputs, outputs, strict=False):
            if value is None:
                raise ValueError(f"the output `{port.name}` is null")
        executor.operator, executor.inputs, executor.outputs = operator, inputs, outputs
        executor.prepared = operator._prepare(*self._arrays(executor), attributes, Chip.load(None))

    def _arrays(self, executor: _Executor) -> tuple[list[Any], list[Any]]:
        """Its inputs and outputs, with an array over device memory for each tensor."""

        def resolved(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(resolved, value))
            return value.array(self._memory) if isinstance(value, _Tensor) else value

        def side(ports: Sequence[Port], values: list[Any]) -> list[Any]:
            arrays = list(values)
            for i, port in enumerate(ports[: len(values)]):
                with _blaming(port.name):
                    arrays[i] = resolved(values[i])
            return arrays

        definition = executor.operator._definition
        return side(definition.inputs, executor.inputs), side(definition.outputs, executor.outputs)

    def _submit(self, executor: _Executor) -> None:
        self._arrays(executor)  # refuses a tensor that has been freed since
        executor.has_run = True
        self._launches.submit(partial(self._launch, executor))

    def _launch(self, executor: _Executor, **options: Any) -> Result:
        operator = executor.operator
        for port, given in zip(operator._definition.outputs, executor.outputs, strict=True):
            for tensor in _members(given):
                extent = tensor.extent(self._memory)
                is_packed = tensor.array(self._memory).flags.c_contiguous
                # The host fills these, and zeros from the host look like fresh memory.
                if extent.size and (port.initial is not None or not is_packed):
                    state(extent).mark_written(extent)
        made, result = operator._launch(executor.prepared, options)
        for given, arrays in zip(executor.outputs, made, strict=True):
            for tensor, array in zip(_members(given), arrays, strict=True):
                if tensor.shape != list(array.shape):  # as the kernel has computed it
                    tensor.shape, tensor.strides = list(array.shape), []
        return result


def _members(given: Any) -> list[_Tensor]:
    return given if isinstance(given, list) else [given]


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"`{name}`: {error}") from None
