"""Writes and reads values as `result.schema.json` says.

The schema alone decides the keys and their types. A key that equals its `default` is left out,
and one that is `readOnly` follows from the others, so it is not read.
"""

import json
import os
from collections.abc import Callable, Mapping
from importlib.resources import files
from types import NoneType
from typing import Any, NamedTuple, TypeAlias

from ascendsim.diagnostics import Finding, Label, Location
from ascendsim.pipes.totals import StuckWait
from ascendsim.report import measures, run
from ascendsim.report.advice import Advice
from ascendsim.report.analysis import Analysis
from ascendsim.report.plain import plain
from ascendsim.report.verdict import Verdict

Schema: TypeAlias = dict[str, Any]

SCHEMA: Schema = json.loads(files(__package__).joinpath("result.schema.json").read_bytes())


class Record(NamedTuple):
    """What an object is in memory. `renamed` gives the field for each key that differs from it."""

    make: Callable[..., Any]
    renamed: Mapping[str, str] = {}


def _location(file: str, line: int, function: str = "", caller: Location | None = None) -> Location:
    if b"\0" in os.fsencode(file):
        raise ValueError(f"{file!r} is not the name of a file")
    return Location(file, line, function, caller)


def _label(
    file: str, line: int, function: str = "", caller: Location | None = None, **others: Any
) -> Label:
    return Label(_location(file, line, function, caller), **others)


# By their names in the schema's `$defs`. Any other object is a dictionary.
RECORDS = {
    "advice": Record(Advice),
    "analysis": Record(Analysis),
    "arithmetic": Record(run.Arithmetic),
    "balance": Record(measures.Balance),
    "bandwidth": Record(measures.Bandwidth),
    "buffer": Record(run.Extent),
    "compute": Record(measures.Compute),
    "finding": Record(Finding, {"locations": "labels"}),
    "insertion": Record(run.Insertion),
    "label": Record(_label),
    "line_cost": Record(measures.LineCost),
    "location": Record(_location),
    "memory_use": Record(measures.MemoryUse),
    "op": Record(run.Op),
    "path_share": Record(measures.PathShare),
    "pipe_use": Record(measures.PipeUse),
    "stall": Record(measures.Stall),
    "stuck_wait": Record(StuckWait),
    "tiling": Record(run.Tiling),
    "traffic": Record(run.Traffic),
    "verdict": Record(Verdict),
}
# The field of the packed rows for each column of the timeline.
COLUMNS = {key: key for key in SCHEMA["$defs"]["rows"]["properties"]}

_DICTIONARY = Record(dict)
_LARGEST = 2**63 - 1
# For each of the schema's types: what a message calls it, and the Python types that it admits.
_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "array": ("a list", (list, tuple)),
    "boolean": ("bool", (bool,)),
    "integer": ("int", (int,)),
    "null": ("null", (NoneType,)),
    "number": ("float", (int, float)),
    "object": ("a dictionary", (Mapping,)),
    "string": ("str", (str,)),
}


def written(schema: Schema, value: Any) -> Any:
    name, schema = _resolved(schema)
    if value is None or name == "column":
        return value
    if name == "finding":
        return value.to_dict()
    if "items" in schema:
        return [written(schema["items"], each) for each in value]
    if "additionalProperties" in schema:
        return {str(k): written(schema["additionalProperties"], v) for k, v in value.items()}
    if "properties" not in schema:
        return plain(value) if schema["type"] == "object" else value
    document, record = {}, RECORDS.get(name)
    for key, part in schema["properties"].items():
        field = getattr(value, record.renamed.get(key, key)) if record else value[key]
        document[key] = written(part, field)
        if "default" in part and document[key] == part["default"]:
            del document[key]
    return document


def read(schema: Schema, value: Any) -> Any:
    """The reverse of `written`, with tuples for lists. A `KeyError` names a missing key."""
    if value is None and "anyOf" in schema:
        return None
    name, schema = _resolved(schema)
    value = _checked(schema, value)
    if name == "column":  # NumPy checks these as it packs them
        return value
    if "items" in schema:
        return tuple(read(schema["items"], each) for each in value)
    if "additionalProperties" in schema:
        return {key: _read_key(schema["additionalProperties"], value, key) for key in value}
    if "properties" not in schema:
        return plain(value) if schema["type"] == "object" else value
    fields, record = {}, RECORDS.get(name, _DICTIONARY)
    for key, part in schema["properties"].items():
        is_wanted = key in value or key in schema["required"] or "default" in part
        if is_wanted and not part.get("readOnly"):
            fields[record.renamed.get(key, key)] = _read_key(part, value, key)
    return record.make(**fields)


def _resolved(schema: Schema) -> tuple[str, Schema]:
    """Its name in `$defs` if it has one, and its definition. `anyOf` only ever adds null."""
    schema = schema["anyOf"][0] if "anyOf" in schema else schema
    name = schema.get("$ref", "").removeprefix("#/$defs/")
    return name, SCHEMA["$defs"][name] if name else schema


def _read_key(schema: Schema, table: Mapping[str, Any], key: str) -> Any:
    try:
        return read(
            schema, table.get(key, schema["default"]) if "default" in schema else table[key]
        )
    except TypeError as error:
        raise TypeError(f"{error}, in {key!r}") from None


def _checked(schema: Schema, value: Any) -> Any:
    kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if "integer" in kinds and isinstance(value, float) and value.is_integer():
        value = int(value)  # JSON has one kind of number, and some tools write 3.0
    fits = any(isinstance(value, _TYPES[kind][1]) for kind in kinds)
    if not fits or (isinstance(value, bool) and "boolean" not in kinds):
        raise TypeError(f"expected {_TYPES[kinds[0]][0]}, found {value!r:.40}")
    if isinstance(value, int | float) and not abs(value) <= schema.get("maximum", _LARGEST):
        raise TypeError(f"expected a number of ordinary size, found {value!r:.40}")
    if value not in schema.get("enum", [value]):
        raise TypeError(f"expected {' or '.join(schema['enum'])}, found {value!r:.40}")
    return value
