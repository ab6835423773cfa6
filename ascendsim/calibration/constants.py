"""A chip's numbers, by their dotted keys in a chip file."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, get_args

import attrs

from ascendsim.chips import Chip, files


class Constant(NamedTuple):
    value: float
    low: float
    high: float
    whole: bool


def constant(chip: Chip, key: str) -> Constant:
    node: Any = chip
    for part in key.split("."):
        if isinstance(node, Mapping):
            node = node[part]
        else:
            field = _field(node, part)
            node = getattr(node, field.name)
    whole = int in (field.type, *get_args(field.type))
    return Constant(node, field.metadata["low"], field.metadata["high"], whole)


def with_constant(chip: Chip, key: str, value: float) -> Chip:
    def changed(node: Any, part: str, *rest: str) -> Any:
        if isinstance(node, Mapping):
            return {**node, part: changed(node[part], *rest) if rest else value}
        inner = getattr(node, _field(node, part).name)
        return attrs.evolve(node, **{part: changed(inner, *rest) if rest else value})

    result: Chip = changed(chip, *key.split("."))
    return result


def _field(record: Any, key: str) -> Any:
    return {field.alias: field for field in attrs.fields(type(record))}[key]


class Override(NamedTuple):
    key: str
    value: float
    basis: str
    source: str


def chip_file(extends: str, overrides: Iterable[Override]) -> str:
    lines = [
        "# Written by `ascendsim calibrate`. Each source is a kernel of its microbenchmarks.",
        f"format = {files.FORMAT}",
        f"extends = {json.dumps(extends, ensure_ascii=False)}",
        "",
    ]
    for key, value, basis, source in overrides:
        lines.append(f'{key} = {{ value = {value:.15g}, basis = "{basis}", source = "{source}" }}')
    return "\n".join(lines) + "\n"
