"""Results as JSON-ready dictionaries, and back."""

import inspect
import operator
import os
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import attrs
import numpy as np

from ascendsim.chips import Chip
from ascendsim.chips.files import from_table
from ascendsim.chips.migrations import migrated
from ascendsim.diagnostics import Finding, Label, Location
from ascendsim.diagnostics.findings import Severity
from ascendsim.pipes.totals import CoreTotals, Stall, StuckWait
from ascendsim.pipes.trace import ROW
from ascendsim.report.analysis import Analysis
from ascendsim.report.consistency import check_consistency
from ascendsim.report.run import PIPE_NAMES, PIPES_OF, Op, Run, Tiling
from ascendsim.report.verdict import Verdict

SCHEMA_VERSION = 1

# The fields of a run that are stored under their own names, as they are.
_DIRECT = (
    "kernel", "kernel_type", "block_dim", "cycles", "duration_us",
    "insertions", "arithmetic", "traffic", "high_water", "buffers", "sources",
)  # fmt: skip
_COLUMNS = tuple(ROW.fields or ())
_LARGEST = 2**63


class Stored(NamedTuple):
    """A result's conclusions are stored too, so that it reads the same in any later version."""

    run: Run
    analysis: Analysis
    verdict: Verdict
    chip_constants: dict[str, Any]


def dump(stored: Stored, with_timeline: bool) -> dict[str, Any]:
    run = stored.run
    return {
        "schema_version": SCHEMA_VERSION,
        "chip": run.chip.name,
        "ok": all(finding.severity != "error" for finding in run.findings),
        "bottleneck": run.busiest()[1],
        **{name: plain(getattr(run, name)) for name in _DIRECT},
        **({} if run.start == "first" else {"start": run.start}),
        **({"tiling": plain(run.tiling)} if run.tiling else {}),
        "verdict": plain(stored.verdict),
        "findings": [finding.to_dict() for finding in run.findings],
        "analysis": {k: v for k, v in plain(stored.analysis).items() if v or k != "calls"},
        "cores": [_dump_block(block) for block in run.blocks],
        "chip_constants": plain(stored.chip_constants),
        "timeline": _dump_timeline(run) if run.traced and with_timeline else None,
    }


def load(document: Any) -> Stored:
    if not isinstance(document, Mapping):
        kind = type(document).__name__
        raise TypeError(f"from_dict needs the dictionary that to_dict gave, got a {kind}")
    version: Any = document.get("schema_version")
    if type(version) not in (int, float) or version % 1 or version < 1:
        found = "missing" if version is None else repr(version)
        raise ValueError(f"this is not a stored result: its schema_version is {found}")
    if version > SCHEMA_VERSION:
        raise ValueError(
            f"the stored result has schema_version {version}, but this ascendsim reads up to "
            f"{SCHEMA_VERSION}: upgrade ascendsim"
        )
    try:
        return _load(document)
    except KeyError as error:
        raise ValueError(f"the stored result is damaged: {error} is missing") from None
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(f"the stored result is damaged: {error}") from None


def plain(value: Any) -> Any:
    """Records as dictionaries, and sequences as lists."""
    if isinstance(value, Location):
        context = {"function": value.function, "caller": plain(value.caller)}
        return {"file": value.file, "line": value.line} | {k: v for k, v in context.items() if v}
    if attrs.has(type(value)):
        return {f.alias: plain(getattr(value, f.name)) for f in attrs.fields(type(value))}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def _typed(kind: Any, value: Any) -> Any:
    """The reverse of `plain`, guided by annotations."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value is None and NoneType in arguments else _typed(arguments[0], value)
    if origin is dict:
        return {arguments[0](key): _typed(arguments[1], each) for key, each in value.items()}
    if origin in (list, tuple):
        if not isinstance(value, list | tuple):
            raise TypeError(f"expected a list, found {value!r:.40}")
        return origin(_typed(arguments[0], each) for each in value)
    if kind is int and type(value) is float and value.is_integer():
        value = int(value)  # JSON has one kind of number, and some tools write 3.0
    if kind in (int, float, str, bool):
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise TypeError(f"expected {kind.__name__}, found {value!r:.40}")
        if kind in (int, float) and not abs(value) < _LARGEST:
            raise TypeError(f"expected a number of ordinary size, found {value!r:.40}")
        return value
    if kind is Location:
        context = _typed(str, value.get("function", "")), _typed(kind | None, value.get("caller"))
        if b"\0" in os.fsencode(file := _field(str, value, "file")):
            raise ValueError(f"{file!r} is not the name of a file")
        return Location(file, _field(int, value, "line"), *context)
    fields = kind.__annotations__
    names = [name for name in fields if name in value or name not in _optional_fields(kind)]
    return kind(**{name: _field(fields[name], value, name) for name in names})


def _field(kind: Any, table: Mapping[str, Any], name: str) -> Any:
    try:
        return _typed(kind, table[name])
    except TypeError as error:
        raise TypeError(f"{error}, in {name!r}") from None


@cache
def _optional_fields(record: type) -> set[str]:
    """Those with defaults, as a field that is newer than a stored file must have."""
    parameters = inspect.signature(record).parameters
    return {name for name, each in parameters.items() if each.default is not each.empty}


def _dump_block(block: CoreTotals) -> dict[str, Any]:
    cycles = block.end - block.start
    return {
        "name": block.name,
        "kind": block.kind,
        "block": block.block,
        "sub_block": block.sub_block,
        "index": block.index,
        "start": block.start,
        "cycles": cycles,
        "busy": dict(block.busy),
        "utilisation": {pipe: busy / (cycles or 1) for pipe, busy in block.busy.items()},
        "stalls": [{**stall._asdict(), "cycles": lost} for stall, lost in block.stalls.items()],
    }


def _dump_timeline(run: Run) -> dict[str, Any]:
    def columns(packed: bytearray) -> dict[str, list[int]]:
        rows = np.frombuffer(packed, ROW)
        return {name: rows[name].tolist() for name in _COLUMNS}

    return {
        "ops": [op._asdict() for op in run.ops],
        "sites": plain(run.sites),
        "cores": [{p: columns(rows) for p, rows in block.traces.items()} for block in run.blocks],
        **({"stuck": plain(run.stuck)} if run.stuck else {}),
    }


def _load(document: Mapping[str, Any]) -> Stored:
    kinds, cores, timeline = get_type_hints(Run), document["cores"], document["timeline"]
    if not cores:
        raise ValueError("it has no cores")
    tables = timeline or {"ops": [], "sites": [], "cores": [{}] * len(cores)}
    ops, sites = _typed(list[Op], tables["ops"]), _typed(list[Location], tables["sites"])
    blocks = [
        _load_block(core, {pipe: _pack(rows, len(ops), len(sites)) for pipe, rows in lanes.items()})
        for core, lanes in zip(cores, tables["cores"], strict=True)
    ]
    constants = plain(document["chip_constants"])
    tiling = document.get("tiling") or None
    run = Run(
        **{name: _field(kinds[name], document, name) for name in _DIRECT},
        start=_typed(str, document.get("start", "first")),
        tiling=tiling and Tiling(operator.index(tiling["key"]), {**tiling["fields"]}),
        chip=from_table(Chip, _overlaid(plain(Chip.load("910B2")), migrated(constants))),
        findings=[_load_finding(finding) for finding in document["findings"]],
        traced=timeline is not None,
        blocks=blocks,
        ops=ops,
        sites=sites,
        stuck=_typed(tuple[StuckWait, ...], tables.get("stuck", [])),
    )
    analysis, verdict = _field(Analysis, document, "analysis"), _field(Verdict, document, "verdict")
    check_consistency(run, analysis)
    return Stored(run, analysis, verdict, constants)


def _pack(columns: Mapping[str, list[int]], ops: int, sites: int) -> bytearray:
    rows = np.zeros(len(columns["op"]), ROW)
    for name in _COLUMNS:
        if len(columns[name]) != len(rows):
            raise ValueError(f"column {name!r} of the timeline has the wrong length")
        rows[name] = columns[name]
    if not len(rows) or rows["op"].max() >= ops or rows["site"].max() >= sites:
        raise ValueError("the timeline refers to instructions or lines that it does not list")
    return bytearray(rows.tobytes())


def _load_block(core: Mapping[str, Any], traces: dict[str, bytearray]) -> CoreTotals:
    if core["kind"] not in PIPES_OF or not set(traces) <= set(PIPES_OF[core["kind"]]):
        raise ValueError(f"core {core['name']!r} is of an unknown kind, or has an unknown pipe")
    numbers = {name: _field(int, core, name) for name in ("index", "block", "sub_block", "start")}
    return CoreTotals(
        name=_typed(str, core["name"]),
        kind=core["kind"],
        **numbers,
        end=numbers["start"] + _field(int, core, "cycles"),
        busy={pipe: _field(int, core["busy"], pipe) for pipe in PIPE_NAMES},
        stalls={_typed(Stall, stall): _typed(int, stall["cycles"]) for stall in core["stalls"]},
        traces=traces,
    )


def _load_finding(finding: Mapping[str, Any]) -> Finding:
    if finding["severity"] not in get_args(Severity):
        raise ValueError(f"a finding's severity is {finding['severity']!r}")
    finding = {"related": [], "folded": [], "unlisted": 0, **finding}
    return Finding(
        **{name: _field(str, finding, name) for name in ("code", "severity", "message", "help")},
        labels=tuple(map(_load_label, finding["locations"])),
        notes=_field(tuple[str, ...], finding, "notes"),
        count=_field(int, finding, "count"),
        fatal=_field(bool, finding, "fatal"),
        related=tuple(map(_load_label, finding["related"])),
        folded=tuple(map(_load_finding, finding["folded"])),
        unlisted=_field(int, finding, "unlisted"),
    )


def _load_label(at: Mapping[str, Any]) -> Label:
    return Label(
        _typed(Location, at),
        **{name: _field(str, at, name) for name in ("text", "core", "pipe")},
        time=_field(int | None, at, "time"),
        iteration=_typed(int | None, at.get("iteration")),
    )


def _overlaid(usual: Any, stored: Any) -> Any:
    """The `usual` constants with the `stored` values. Those newer than the file keep theirs."""
    if isinstance(usual, Mapping) and isinstance(stored, Mapping):
        return {k: _overlaid(v, stored[k]) if k in stored else v for k, v in usual.items()}
    return stored
