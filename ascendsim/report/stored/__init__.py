"""Results as JSON-ready dictionaries, and back. `result.schema.json` defines the format."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ascendsim.chips import Chip
from ascendsim.chips.files import from_table
from ascendsim.chips.migrations import migrated
from ascendsim.pipes.totals import CoreTotals, Stall
from ascendsim.pipes.trace import ROW
from ascendsim.report.analysis import Analysis
from ascendsim.report.plain import plain
from ascendsim.report.run import PIPE_NAMES, PIPES_OF, Run
from ascendsim.report.stored.consistency import check_consistency
from ascendsim.report.stored.schema import COLUMNS, SCHEMA, read, written
from ascendsim.report.verdict import Verdict

SCHEMA_VERSION = 1


class Stored(NamedTuple):
    """A result's conclusions are stored too, so that it reads the same in any later version."""

    run: Run
    analysis: Analysis
    verdict: Verdict
    chip_constants: dict[str, Any]


def dump(stored: Stored, with_timeline: bool) -> dict[str, Any]:
    run = stored.run
    parts = {
        "schema_version": SCHEMA_VERSION,
        "chip": run.chip.name,
        "ok": not run.findings_of("error"),
        "bottleneck": run.busiest()[1],
        "kernel": run.kernel,
        "kernel_type": run.kernel_type,
        "block_dim": run.block_dim,
        "cycles": run.cycles,
        "duration_us": run.duration_us,
        "insertions": run.insertions,
        "arithmetic": run.arithmetic,
        "traffic": run.traffic,
        "high_water": run.high_water,
        "buffers": run.buffers,
        "sources": run.sources,
        "start": run.start,
        "tiling": run.tiling,
        "verdict": stored.verdict,
        "findings": run.findings,
        "analysis": stored.analysis,
        "cores": [_dump_core(core) for core in run.blocks],
        "chip_constants": stored.chip_constants,
        "timeline": _dump_timeline(run) if run.traced and with_timeline else None,
    }
    return dict(written(SCHEMA, parts))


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
        return _load(read(SCHEMA, document))
    except KeyError as error:
        raise ValueError(f"the stored result is damaged: {error} is missing") from None
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(f"the stored result is damaged: {error}") from None


def _dump_core(core: CoreTotals) -> dict[str, Any]:
    cycles = core.end - core.start
    return {
        "name": core.name,
        "kind": core.kind,
        "block": core.block,
        "sub_block": core.sub_block,
        "index": core.index,
        "start": core.start,
        "cycles": cycles,
        "busy": core.busy,
        "utilisation": {pipe: busy / (cycles or 1) for pipe, busy in core.busy.items()},
        "stalls": [
            {"pipe": stall.pipe, "cause": stall.cause, "detail": stall.detail, "cycles": lost}
            for stall, lost in core.stalls.items()
        ],
    }


def _dump_timeline(run: Run) -> dict[str, Any]:
    def columns(packed: bytearray) -> dict[str, list[int]]:
        rows = np.frombuffer(packed, ROW)
        return {key: rows[name].tolist() for key, name in COLUMNS.items()}

    cores = [{pipe: columns(rows) for pipe, rows in core.traces.items()} for core in run.blocks]
    return {"ops": run.ops, "sites": run.sites, "cores": cores, "stuck": run.stuck}


def _load(parts: Mapping[str, Any]) -> Stored:
    cores, timeline = parts["cores"], parts["timeline"]
    if not cores:
        raise ValueError("it has no cores")
    tables = timeline or {"ops": (), "sites": (), "cores": [{}] * len(cores)}
    ops, sites, constants = list(tables["ops"]), list(tables["sites"]), parts["chip_constants"]
    blocks = [
        _load_core(core, {pipe: _pack(rows, len(ops), len(sites)) for pipe, rows in pipes.items()})
        for core, pipes in zip(cores, tables["cores"], strict=True)
    ]
    run = Run(
        kernel=parts["kernel"],
        kernel_type=parts["kernel_type"],
        block_dim=parts["block_dim"],
        start=parts["start"],
        chip=from_table(Chip, _overlaid(plain(Chip.load("910B2")), migrated(constants))),
        cycles=parts["cycles"],
        duration_us=parts["duration_us"],
        findings=parts["findings"],
        traced=timeline is not None,
        blocks=blocks,
        ops=ops,
        sites=sites,
        sources={
            file: {int(number): text for number, text in lines.items()}
            for file, lines in parts["sources"].items()
        },
        insertions=list(parts["insertions"]),
        arithmetic=list(parts["arithmetic"]),
        traffic=parts["traffic"],
        high_water=parts["high_water"],
        buffers=list(parts["buffers"]),
        tiling=parts["tiling"],
        stuck=tables.get("stuck", ()),
    )
    check_consistency(run, parts["analysis"])
    return Stored(run, parts["analysis"], parts["verdict"], constants)


def _pack(columns: Mapping[str, list[int]], ops: int, sites: int) -> bytearray:
    rows = np.zeros(len(columns["op"]), ROW)
    for key, name in COLUMNS.items():
        if len(columns[key]) != len(rows):
            raise ValueError(f"column {key!r} of the timeline has the wrong length")
        rows[name] = columns[key]
    if not len(rows) or rows["op"].max() >= ops or rows["site"].max() >= sites:
        raise ValueError("the timeline refers to instructions or lines that it does not list")
    return bytearray(rows.tobytes())


def _load_core(core: Mapping[str, Any], traces: dict[str, bytearray]) -> CoreTotals:
    if not set(traces) <= set(PIPES_OF[core["kind"]]):
        raise ValueError(f"core {core['name']!r} has an unknown pipe")
    return CoreTotals(
        index=core["index"],
        name=core["name"],
        kind=core["kind"],
        block=core["block"],
        sub_block=core["sub_block"],
        start=core["start"],
        end=core["start"] + core["cycles"],
        busy={pipe: core["busy"][pipe] for pipe in PIPE_NAMES},
        stalls={
            Stall(stall["pipe"], stall["cause"], stall["detail"]): stall["cycles"]
            for stall in core["stalls"]
        },
        traces=traces,
    )


def _overlaid(usual: Any, stored: Any) -> Any:
    """The `usual` constants with the `stored` values. Those newer than the file keep theirs."""
    if isinstance(usual, Mapping) and isinstance(stored, Mapping):
        return {k: _overlaid(v, stored[k]) if k in stored else v for k, v in usual.items()}
    return stored
