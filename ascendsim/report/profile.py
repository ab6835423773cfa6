"""The CSV files of the vendor's profiler, msprof, under its column names."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from ascendsim.pipes.totals import CoreTotals
from ascendsim.report.files import Cell, Destination, as_path, write_csv
from ascendsim.report.rows import Rows, sum_by
from ascendsim.report.run import PIPE_NAMES, PIPES_OF, Run
from ascendsim.report.vendor_names import TRACKS, call_address, seats

BASIC_INFO, UTILIZATION = "OpBasicInfo.csv", "PipeUtilization.csv"
_CORE_FOLDER = re.compile(r"core\d+\.(cube|vec)core\d")
_PIPES = {"M": "cube", "V": "vec", "MTE1": "mte1", "MTE2": "mte2", "MTE3": "mte3", "FIX": "fixpipe"}
_MOVERS = ("MTE1", "MTE2", "MTE3", "FIX")
_LAST_COLUMNS = ("aic_mte1_active_bw(GB/s)", "aic_mte2_active_bw(GB/s)")
_QUEUES = {"MTE1": "mte1", "MTE2": "mte2", "MTE3": "mte3", "M": "cube", "V": "vector"}
_PROFILER_GB = 1 << 30
_CORE_TABLES = {
    "instr": ("instr", "addr", "pipe", "call_count", "cycles", "running_time(us)", "detail"),
    "code": ("code", "call_count", "cycles", "running_time(us)"),
}


def write_profile(run: Run, directory: Destination) -> None:
    """The tables by line and by instruction need a timeline, and are left out without one."""
    folder, rows = as_path(directory), Rows(run)
    basics = _basic_info(run)
    write_csv(folder / BASIC_INFO, list(basics), [basics.values()])
    write_csv(folder / UTILIZATION, *_pipe_utilization(rows))
    if run.traced:
        _write_core_tables(rows, folder)
    written = {seat.name for seat in seats(run).values() if run.traced}
    for older in folder.iterdir():
        if _CORE_FOLDER.fullmatch(older.name) and older.name not in written and older.is_dir():
            _remove_core_tables(older)


def is_in_profile(path: Path) -> bool:
    """Whether a path, relative to a profile's folder, is one that the profile may take."""
    top = path.parts[0]
    return top in (BASIC_INFO, UTILIZATION) or bool(_CORE_FOLDER.fullmatch(top))


def _core_table(folder: Path, table: str) -> Path:
    return folder / f"{folder.name}_{table}_exe.csv"


def _remove_core_tables(folder: Path) -> None:
    for table in _CORE_TABLES:
        _core_table(folder, table).unlink(missing_ok=True)
    with suppress(OSError):  # the user keeps something else there
        folder.rmdir()


def _is_mixed(run: Run) -> bool:
    return run.blocks[0].kind != run.blocks[-1].kind


def _basic_info(run: Run) -> dict[str, Cell]:
    alone = "cube" if run.blocks[0].kind == "aic" else "vector"
    vectors_per_block = 1 if run.kernel_type == "MIX_AIC_1_1" else 2
    return {
        "Op Name": run.kernel,
        "Op Type": "mix" if _is_mixed(run) else alone,
        "Task Duration(us)": run.duration_us,
        "Block Dim": run.block_dim,
        "Mix Block Dim": run.block_dim * vectors_per_block if _is_mixed(run) else "NA",
        "Device Id": 0,
        "Pid": os.getpid(),
        "Current Freq": f"{run.chip.clock_mhz:g}",
        "Rated Freq": f"{run.chip.clock_mhz:g}",
    }


def _pipe_utilization(rows: Rows) -> tuple[list[str], list[list[Cell]]]:
    run = rows.run
    flags = {
        int(stall.detail)
        for block in run.blocks
        for stall in block.stalls
        if stall.cause == "cross-core" and stall.detail.isdigit()
    }
    track = rows.block.astype(np.int64) * len(PIPE_NAMES) + rows.pipe
    moved = sum_by(track, rows.nbytes, len(run.blocks) * len(PIPE_NAMES)).reshape(
        len(run.blocks), -1
    )

    def cells(position: int, kind: str) -> dict[str, Cell]:
        nbytes = dict(zip(PIPE_NAMES, moved[position].tolist(), strict=True))
        found = _measures(run, run.blocks[position], kind, nbytes, sorted(flags))
        return {f"{kind}_{name}": value for name, value in found}

    # The columns that msprof writes only sometimes follow those that it always writes.
    columns = [*cells(0, "aic"), *cells(0, "aiv")]
    columns.sort(key=lambda name: (name in _LAST_COLUMNS, "_wait_id" in name))
    lines: list[list[Cell]] = []
    for position, block in sorted(enumerate(run.blocks), key=lambda entry: entry[1].block):
        own = cells(position, block.kind)
        side = "cube0" if block.kind == "aic" else f"vector{block.sub_block}"
        lines.append([block.block, side, *(own.get(column, "NA") for column in columns)])
    return ["block_id", "sub_block_id", *columns], lines


def _measures(
    run: Run, block: CoreTotals, kind: str, nbytes: Mapping[str, int], flags: list[int]
) -> Iterator[tuple[str, Cell]]:
    us, cycles = run.microseconds, block.end - block.start
    whole_us = run.duration_us if _is_mixed(run) else us(cycles)
    yield "time(us)", us(cycles)
    yield "total_cycles", cycles

    def of_pipe(pipe: str, name: str) -> Iterator[tuple[str, Cell]]:
        busy_us = us(block.busy[pipe])
        yield f"{name}_time(us)", busy_us
        yield f"{name}_ratio", busy_us / whole_us if whole_us else 0.0
        if pipe in _MOVERS:
            speed = nbytes[pipe] / _PROFILER_GB / (busy_us * 1e-6) if busy_us else 0.0
            yield f"{name}_active_bw(GB/s)", speed if run.traced else "NA"

    for pipe, name in _PIPES.items():
        if pipe in PIPES_OF[kind]:
            yield from of_pipe(pipe, name)
    yield "icache_miss_rate", "NA"
    yield from of_pipe("S", "scalar")
    yield "scalar_single_time(us)", "NA"
    yield "scalar_dual_time(us)", "NA"
    stalls = {stall[1:]: lost for stall, lost in block.stalls.items() if stall.pipe == "S"}
    for pipe, name in _QUEUES.items():
        if pipe in PIPES_OF[kind]:
            if pipe == "V":
                yield "scalar_stall_by_ub_time(us)", "NA"
            yield f"scalar_{name}_stall_time(us)", us(stalls.get(("full queue", pipe), 0))
    yield "scalar_wait_ib_time(us)", "NA"
    yield "scalar_wait_time(us)", us(sum(n for (cause, _), n in stalls.items() if cause == "flag"))
    for flag in flags:
        yield f"scalar_wait_id{flag}_time(us)", us(stalls.get(("cross-core", str(flag)), 0))


def _write_core_tables(rows: Rows, folder: Path) -> None:
    """An instruction's cycles are what it adds to its pipe's busy time, or the time it blocks."""
    run = rows.run
    shape = (len(run.blocks), len(run.sites), max(len(run.ops), 1), len(PIPE_NAMES))
    flat = np.ravel_multi_index((rows.block, rows.site, rows.op, rows.pipe), shape)
    keys, groups, counts = np.unique(flat, return_inverse=True, return_counts=True)
    columns = (*np.unravel_index(keys, shape), counts, sum_by(groups, rows.busy + rows.waited, 0))

    # By core and table, then by the cells that name a line of that table.
    calls: defaultdict[tuple[str, str], Counter[tuple[str, ...]]] = defaultdict(Counter)
    spent: defaultdict[tuple[str, str], Counter[tuple[str, ...]]] = defaultdict(Counter)
    details: dict[tuple[str, tuple[str, ...]], str] = {}
    for block, site, op, pipe, count, cycles in zip(*(c.tolist() for c in columns), strict=True):
        core, at = run.blocks[block].name, run.sites[site]
        instruction = (run.ops[op].name, call_address(site), TRACKS[PIPE_NAMES[pipe]].name)
        details.setdefault((core, instruction), run.ops[op].operands)
        for table, subject in (("instr", instruction), ("code", (f"{at.file}:{at.line}",))):
            calls[core, table][subject] += count
            spent[core, table][subject] += cycles

    def lines(core: str, table: str) -> Iterator[tuple[Cell, ...]]:
        for subject, cycles in spent[core, table].most_common():
            detail = [details[core, subject]] if table == "instr" else []
            yield (*subject, calls[core, table][subject], cycles, run.microseconds(cycles), *detail)

    for core, seat in seats(run).items():
        for table, header in _CORE_TABLES.items():
            path = _core_table(folder / seat.name, table)
            write_csv(path, header, lines(core, table))
