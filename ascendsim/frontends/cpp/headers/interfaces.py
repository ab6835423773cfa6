"""Which declarations go in which header, and in which namespace."""

import importlib
import inspect
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from typing import Any

import attrs

from ascendsim.frontends.cpp.headers import functions, types
from ascendsim.prototypes.declarations import (
    DECLARED_TYPES,
    EnumDeclaration,
    StructDeclaration,
)

# Each Python interface, and its namespace in C++.
_INTERFACES = {"ascendc": "AscendC", "cce": "", "_capi": ""}


class _Headers:
    def __init__(self) -> None:
        self._parts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for name in ("enums", "structs", "host_structs", "ascendc", "cce", "c_api", "host"):
            self._parts[f"{name}.h"] = [("", "#pragma once")]

    def add(self, header: str, namespace: str, text: str) -> None:
        self._parts[f"{header}.h"].append((namespace, text))

    def texts(self) -> dict[str, str]:
        return {name: "\n".join(_enclosed(parts)) + "\n" for name, parts in self._parts.items()}


def _enclosed(parts: list[tuple[str, str]]) -> Iterator[str]:
    for namespace, group in groupby(parts, key=lambda part: part[0]):
        text = "\n".join(text for _, text in group)
        yield f"namespace {namespace} {{\n{text}\n}}" if namespace else text


def header_texts() -> dict[str, str]:
    """By path below `generated/`."""
    modules = {name: importlib.import_module(f"ascendsim.{name}") for name in _INTERFACES}
    exported = [
        (interface, name, getattr(module, name))
        for interface, module in modules.items()
        for name in module.__all__
    ]
    headers = _Headers()
    names = _name_types(exported)
    for kind, name in names.items():
        _add_type(headers, kind, name, names)
    for interface, name, value in exported:
        namespace = _INTERFACES[interface]
        if isinstance(value, type):
            _add_class(headers, interface, name, value, names)
        elif type(value) in names and attrs.has(type(value)):
            declared = names[type(value)]
            header = "host_structs" if type(value).__cpp__.host else "structs"
            headers.add(header, declared.namespace, types.constant(name, value, names))
        if interface == "cce" and name in modules["ascendc"].__all__:
            continue  # a second one would be ambiguous after `using namespace AscendC`
        for declaration, text in functions.definitions(f"{interface}.{name}", name, value):
            header = "host" if declaration.host else interface.replace("_capi", "c_api")
            own = declaration.namespace
            headers.add(header, namespace if own is None else own, text)
    return headers.texts()


def _name_types(exported: list[tuple[str, str, Any]]) -> dict[type, types.Name]:
    """Enums first, then structs in the order defined, so that each follows those that it holds."""
    homes = {
        value: _INTERFACES[interface]
        for interface, _, value in exported
        if isinstance(value, type) and issubclass(value, IntEnum)
    }
    names = {}
    for kind in sorted({**homes, **dict.fromkeys(DECLARED_TYPES.values())}, key=attrs.has):
        declaration = getattr(kind, "__cpp__", EnumDeclaration())
        namespace = declaration.namespace
        if namespace is None:
            namespace = homes.get(kind, "" if ".cce." in kind.__module__ else "AscendC")
        names[kind] = types.Name(namespace, getattr(declaration, "name", None) or kind.__name__)
    return names


def _add_type(headers: _Headers, kind: type, name: types.Name, names: types.Names) -> None:
    declaration = getattr(kind, "__cpp__", EnumDeclaration())
    if isinstance(declaration, EnumDeclaration):
        assert issubclass(kind, IntEnum)
        headers.add("enums", name.namespace, types.enum(kind, name.name, declaration))
        headers.add("enums", "ascendsim", types.enum_name(kind, name))
        return
    assert isinstance(declaration, StructDeclaration)
    header = "host_structs" if declaration.host else "structs"
    headers.add(header, name.namespace, types.struct(kind, declaration, names))
    if declaration.tiling:
        for namespace in sorted({"", "optiling", "AscendC", "AscendC::tiling"} - {name.namespace}):
            headers.add(header, namespace, f"using {name};")


def _add_class(
    headers: _Headers, interface: str, name: str, kind: type, names: types.Names
) -> None:
    if kind in names:
        declared = names[kind]
        if name != kind.__name__ and not getattr(getattr(kind, "__cpp__", None), "template", ""):
            header = "structs" if attrs.has(kind) else "enums"
            headers.add(header, declared.namespace, f"using {name} = {declared};")
        return
    for method, function in inspect.getmembers(kind):
        target = f"{interface}.{name}.{method}"
        for _, text in functions.definitions(target, method, function, owner=name):
            headers.add(f"methods/{name}", "", text)
