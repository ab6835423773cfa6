"""From a tiling key back to the template arguments of a kernel, by its `ASCENDC_TPL_*` lists."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from ascendsim.frontends.operators.type_codes import CPP_TYPES, constant

_RANGES, _LIST = 0, 1
_BITS = {"BOOL": 1, "DTYPE": 8, "DATATYPE": 8, "FORMAT": 8, "KERNEL_TYPE": 8}
_KERNEL_TYPES = {
    0: "AIV_ONLY",
    1: "AIC_ONLY",
    4: "MIX_AIV_1_0",
    5: "MIX_AIC_1_0",
    6: "MIX_AIC_1_1",
    7: "MIX_AIC_1_2",
}


class Instance(NamedTuple):
    arguments: tuple[str, ...]
    kernel_type: str | None


class _Field(NamedTuple):
    name: str
    kind: str
    bits: int
    values: list[int]  # of an unsigned field, whose place among them is what the key holds


class TemplateKeys:
    """`text` is the preprocessed kernel, in which the `ASCENDC_TPL_*` macros are left standing."""

    def __init__(self, text: str) -> None:
        declared = next(_calls("ARGS_DECL", text), ("", []))[1]
        self._fields = [_field(*call) for call in _calls(r"(\w+)_DECL", ",".join(declared))]
        self._selections = [
            list(_calls(r"(\w+)_SEL", ",".join(items))) for _, items in _calls("ARGS_SEL", text)
        ]

    def instance(self, key: int) -> Instance:
        """No arguments if the kernel declares none."""
        if not self._fields:
            return Instance((), None)
        values = self._unpacked(key)
        for selection in self._selections or [[]]:
            if all(_allows(kind, items, values) for kind, items in selection):
                arguments = (_spelled(each, values[each.name]) for each in self._fields)
                return Instance(tuple(arguments), _kernel_type(selection, values))
        meaning = ", ".join(f"{name}={value}" for name, value in values.items())
        raise ValueError(
            f"the tiling chose key {key} ({meaning}), but no ASCENDC_TPL_ARGS_SEL lists that, "
            "so the device would have no kernel for it"
        )

    def _unpacked(self, key: int) -> dict[str, int]:
        values, rest = {}, key
        for field in self._fields:
            rest, code = divmod(rest, 1 << field.bits)
            if field.kind != "UINT":
                values[field.name] = code
            elif code < len(field.values):
                values[field.name] = field.values[code]
        if rest or len(values) < len(self._fields):
            raise ValueError(
                f"the tiling chose key {key}, which ASCENDC_TPL_ARGS_DECL cannot give; "
                "make the key with GET_TPL_TILING_KEY, from declared values"
            )
        return values


def _calls(macro: str, text: str) -> Iterator[tuple[str, list[str]]]:
    """The first group of each `ASCENDC_TPL_<macro>(...)`, if it has one, and its arguments."""
    for call in re.finditer(rf"\bASCENDC_TPL_{macro}\s*\(", text):
        arguments, depth, start = [], 0, call.end()
        for mark in re.compile(r"[(),]").finditer(text, start):
            depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
            if depth < 0 or (depth == 0 and mark[0] == ","):
                arguments.append(text[start : mark.start()].strip())
                start = mark.end()
            if depth < 0:
                break
        yield call[call.lastindex or 0], [each for each in arguments if each]


def _number(text: str) -> int:
    plain = re.sub(r"(?<=[0-9])[uUlL]+\b", "", text).title()
    try:
        return known if (known := constant(text)) is not None else int(ast.literal_eval(plain))
    except (ValueError, SyntaxError):
        raise ValueError(f"ASCENDC_TPL_* lists take numbers and macros, but got `{text}`") from None


def _unsigned_values(written: list[str]) -> list[int]:
    notation, *numbers = map(_number, written)
    if notation == _LIST:
        return numbers
    stop = 1 + 2 * numbers[0]
    bounds = zip(numbers[1:stop:2], numbers[2:stop:2], strict=False)
    ranges = [value for first, last in bounds for value in range(first, last + 1)]
    return ranges if notation == _RANGES else ranges + numbers[stop:]


def _field(kind: str, arguments: list[str]) -> _Field:
    if kind == "UINT":
        return _Field(arguments[0], kind, _number(arguments[1]), _unsigned_values(arguments[2:]))
    return _Field(arguments[0], kind, _BITS[kind], [])


def _allows(kind: str, arguments: list[str], values: dict[str, int]) -> bool:
    name, *written = arguments
    if name not in values:
        return True
    return values[name] in (_unsigned_values(written) if kind == "UINT" else map(_number, written))


def _spelled(field: _Field, value: int) -> str:
    return CPP_TYPES.get(value, "void") if field.kind == "DATATYPE" else str(value)


def _kernel_type(selection: list[tuple[str, list[str]]], values: dict[str, int]) -> str | None:
    for kind, (first, *_) in selection:
        if kind.endswith("KERNEL_TYPE"):
            return _KERNEL_TYPES.get(values[first] if first in values else _number(first))
    return None
