"""The compiler's debugging information: source lines, parameters and the layout of types."""

import os
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ascendsim.memory.dtypes import BF16, DType

_NODE = re.compile(r"(?m)^!(\d+) = (.*)")
_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]+)')
_NUMBERS = {
    "DW_ATE_boolean": "b",
    "DW_ATE_float": "f",
    "DW_ATE_signed": "i",
    "DW_ATE_signed_char": "i",
}


class Line(NamedTuple):
    file: str
    line: int
    function: str


class BitField(NamedTuple):
    start: int
    width: int
    dtype: DType


def decoded(text: str) -> str:
    """A string as LLVM escapes it."""
    raw = re.sub(
        r"\\(\\|[0-9A-F]{2})", lambda m: "\\" if m[1] == "\\" else chr(int(m[1], 16)), text
    )
    return os.fsdecode(raw.encode("latin-1"))


def pointer_to(pointee: DType | None) -> DType:
    """An address, which remembers the type that it points at."""
    return np.dtype("u8", metadata={"pointee": pointee})


def pointee_of(dtype: DType) -> DType | None:
    metadata: Any = dtype.metadata
    pointee: DType | None = metadata["pointee"]
    return pointee


def is_pointer(dtype: DType) -> bool:
    return "pointee" in (dtype.metadata or ())


def bit_fields(struct: DType) -> dict[str, BitField]:
    """NumPy has no such fields, so a struct's layout only remembers them."""
    return dict(struct.metadata.get("bit_fields", {})) if struct.metadata else {}


class DebugInfo:
    """Nodes are named as in the text, such as "!12"."""

    def __init__(self, metadata: str) -> None:
        self._nodes = dict(_NODE.findall(metadata))
        self.fields = cache(self._fields)
        self.line = cache(self._line)

    def _fields(self, node: str) -> dict[str, str]:
        found = _FIELD.findall(self._nodes.get(node[1:], ""))
        return {key: decoded(value[1:-1]) if value[0] == '"' else value for key, value in found}

    def _items(self, node: str) -> list[str]:
        return re.findall(r"!\d+", self._nodes.get(node[1:], ""))

    def _line(self, node: str) -> Line:
        """Of a location or a function."""
        fields = scope = self.fields(node)
        file = None
        while "spFlags" not in scope:
            scope = self.fields(scope["scope"])
            file = file or scope.get("file")
        where = self.fields(file or scope.get("file", ""))
        path = os.path.join(where.get("directory", ""), where.get("filename", "<generated>"))
        return Line(os.path.normpath(path), int(fields.get("line", 0)), scope.get("name", ""))

    def template_arguments(self, function: str) -> list[DType]:
        """The layout of each type that a function template was given."""
        arguments = map(self.fields, self._items(self.fields(function).get("templateParams", "")))
        return [self.layout(each["type"]) for each in arguments if "value" not in each]

    def layout(self, node: str, follows_pointers: bool = True) -> DType:
        """A type as NumPy would hold it. What NumPy cannot express is plain bytes."""
        fields = self.fields(node)
        tag, size = fields.get("tag", ""), int(fields.get("size", 0)) // 8
        base = fields.get("baseType", "null")
        if tag == "DW_TAG_pointer_type":
            return pointer_to(
                self.layout(base, False) if follows_pointers and base != "null" else None
            )
        if tag == "DW_TAG_array_type":
            counts = [
                self.fields(each).get("count", "0") for each in self._items(fields["elements"])
            ]
            shape = tuple(int(count) if count.isdigit() else 0 for count in counts)
            return np.dtype((self.layout(base, False), shape))
        if "encoding" in fields and size <= 8:
            kind = _NUMBERS.get(fields["encoding"], "u")
            return BF16 if fields["name"] == "__bf16" else np.dtype(f"{kind}{size}")
        if base != "null":  # a typedef, a qualified type or an enum
            return self.layout(base, follows_pointers)
        members, bits = {}, {}
        for member, start in self._members(node, 0):
            dtype = self.layout(member["baseType"], False)
            if "BitField" in member.get("flags", ""):
                bits[member["name"]] = BitField(start, int(member["size"]), dtype)
            else:
                members[member["name"]] = dtype, start // 8
        formats, offsets = zip(*members.values(), strict=True) if members else ((), ())
        spec: Any = {
            "names": list(members),
            "formats": formats,
            "offsets": offsets,
            "itemsize": size,
        }
        struct: DType = np.dtype(spec, metadata={"bit_fields": bits}) if bits else np.dtype(spec)
        return struct

    def _members(self, node: str, start: int) -> Iterator[tuple[dict[str, str], int]]:
        """Each with its first bit. Those of base classes and of anonymous members count too."""
        while "baseType" in self.fields(node):
            node = self.fields(node)["baseType"]
        for member in map(self.fields, self._items(self.fields(node).get("elements", ""))):
            is_field = member.get("tag") in ("DW_TAG_member", "DW_TAG_inheritance")
            if is_field and "StaticMember" not in member.get("flags", ""):
                offset = start + int(member.get("offset", 0))
                if "name" in member:
                    yield member, offset
                else:
                    yield from self._members(member["baseType"], offset)
