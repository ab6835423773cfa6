"""The operators that a program may call, and the `aclnn_*.h` that their build would generate."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ascendsim.diagnostics.wording import nearest
from ascendsim.frontends.cpp import cache
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.operators.definition import Definition, Port
from ascendsim.frontends.operators.operator import Operator, defined_by, host_of
from ascendsim.frontends.operators.project import Project, snake_case
from ascendsim.frontends.operators.type_codes import DTYPES

_ATTRIBUTE_TYPES = {"Bool": "bool", "Int": "int64_t", "Float": "double", "String": "const char*"}
_ARRAY_ITEMS = {"f": "Float", "b": "Bool"}

_FIRST_CALL = """
inline aclnnStatus {function}({parameters}uint64_t* workspaceSize, aclOpExecutor** executor) {{
    return ascendsim::prepare("{function}", "{name}", workspaceSize, executor{operands});
}}
"""
_SECOND_CALL = """
inline aclnnStatus aclnn{name}(void* workspace, uint64_t size, aclOpExecutor* executor,
                               aclrtStream) {{
    return ascendsim::execute("aclnn{name}", workspace, size, executor);
}}
"""


class Parameter(NamedTuple):
    """Of `aclnnXxxGetWorkspaceSize`."""

    role: str  # input, attribute or output
    name: str
    spelling: str  # of its type


class Package:
    """Every operator of some projects. One that cannot run fails only if it is used."""

    def __init__(self, folders: Iterable[Path], options: Options, auto_sync: bool | None) -> None:
        self._operators: dict[str, Operator] = {}
        self._obstacles: dict[str, str] = {}
        for project in map(Project, folders):
            host = host_of(project, options)
            for name in defined_by(project, host.describe()["operators"]):
                if name in self._operators:
                    raise ValueError(f"{project.folder} defines {name}, as an earlier folder does")
                try:
                    self._operators[name] = Operator(project, host, options, name, auto_sync)
                except ValueError as error:
                    self._obstacles[name] = str(error)

    def __getitem__(self, name: str) -> Operator:
        if name in self._operators:
            return self._operators[name]
        if name in self._obstacles:
            raise ValueError(self._obstacles[name])
        instead = "name its project's folder after the program's sources"
        raise ValueError(
            f"there is no operator {name!r}; "
            f"{nearest(name, self._operators) if self._operators else instead}"
        )

    def include_folders(self) -> list[Path]:
        texts = {name: f"#error {reason}\n" for name, reason in self._obstacles.items()}
        texts |= {name: _header(each._definition) for name, each in self._operators.items()}

        def fill(folder: Path) -> None:
            for name, text in texts.items():
                (folder / f"aclnn_{snake_case(name)}.h").write_text(text, encoding="utf-8")

        return [cache.folder("ascendsim-generated", cache.digest(texts), fill)] if texts else []


def parameters_of(definition: Definition, with_arrays: bool = True) -> Iterator[Parameter]:
    """`with_arrays` takes the inputs whose values the host code reads as host arrays."""
    for number, port in enumerate(definition.inputs):
        kind = _tensor_kind(port)
        if port.passed_as == "Array" and with_arrays:
            dtype = DTYPES[definition.columns[0].types[number]]
            kind = f"{_ARRAY_ITEMS.get(dtype.kind, 'Int')}Array"
        elif port.passed_as.startswith("Scalar"):
            kind = port.passed_as
        yield Parameter("input", port.name, f"const acl{kind}*")
    for each in definition.attributes:
        if each.depth < 2:  # aclnn has no type for a list of lists
            spelling = f"const acl{each.item}Array*" if each.depth else _ATTRIBUTE_TYPES[each.item]
            yield Parameter("attribute", each.name, spelling)
    for port in definition.outputs:
        if all(port.name != each.name for each in definition.inputs):
            yield Parameter("output", port.name, f"const acl{_tensor_kind(port)}*")


def _tensor_kind(port: Port) -> str:
    return "TensorList" if port.dynamic else "Tensor"


def _header(definition: Definition) -> str:
    name = definition.name
    text = '#pragma once\n#include "aclnn/acl_meta.h"\n'
    text += _first_call(name, "", list(parameters_of(definition)))
    if any(port.passed_as == "Array" for port in definition.inputs):
        text += _first_call(name, "Tensor", list(parameters_of(definition, with_arrays=False)))
    return text + _SECOND_CALL.format(name=name)


def _first_call(name: str, variant: str, parameters: Sequence[Parameter]) -> str:
    declared, operands = "", ""
    for role, own_name, spelling in parameters:
        variable = f"{role}_{own_name}"
        declared += f"{spelling} {variable}, "
        operands += f", ascendsim::handle_of({variable})" if "acl" in spelling else f", {variable}"
    function = f"aclnn{name}{variant}GetWorkspaceSize"
    return _FIRST_CALL.format(function=function, name=name, parameters=declared, operands=operands)
