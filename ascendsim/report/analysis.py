"""Where the cycles went."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from attrs import frozen

from ascendsim.diagnostics import Location
from ascendsim.diagnostics.locations import Chain, Wrappers
from ascendsim.memory.spaces import Space
from ascendsim.report.critical_path import Cause, Path
from ascendsim.report.line_table import line_table
from ascendsim.report.measures import (
    Balance,
    Bandwidth,
    Compute,
    LineCost,
    MemoryUse,
    PathShare,
    PipeUse,
    Stall,
)
from ascendsim.report.rows import SCALAR, Rows, sum_by
from ascendsim.report.run import KIND_NAMES, PIPE_NAMES, PIPES_OF, Run


@frozen
class Analysis:
    """`lines`, `calls` and `critical_path` need a timeline, and list the costliest first."""

    pipes: tuple[PipeUse, ...]
    lines: tuple[LineCost, ...]
    critical_path: tuple[PathShare, ...]
    bandwidth: tuple[Bandwidth, ...]
    compute: tuple[Compute, ...]
    l2_hit_rate: float | None  # of the bytes read; None if there were none
    memories: tuple[MemoryUse, ...]
    balance: tuple[Balance, ...]
    calls: tuple[LineCost, ...] = ()  # `lines`, split by their chains of callers

    def __str__(self) -> str:
        return line_table(self.lines)

    def _repr_html_(self) -> str:
        from ascendsim.report.measures_html import measures_html

        return measures_html(self.pipes, self.bandwidth, self.compute, self.memories, self.lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def analyse(rows: Rows, path: Path) -> Analysis:
    run, sites = rows.run, outside_wrappers(rows)
    return Analysis(
        pipes=tuple(_pipes(run)),
        lines=_costs(rows, path, [Location(site.file, site.line) for site in sites]),
        calls=_costs(rows, path, sites),
        critical_path=_path_shares(rows, path),
        bandwidth=tuple(_bandwidth(run)),
        compute=tuple(_compute(run)),
        l2_hit_rate=run.traffic.l2_hit / run.traffic.read if run.traffic.read else None,
        memories=tuple(_memories(run)),
        balance=tuple(_balance(run)),
    )


def _pipes(run: Run) -> Iterator[PipeUse]:
    for kind in KIND_NAMES:
        blocks = [block for block in run.blocks if block.kind == kind]
        stalled: Counter[tuple[str, str, str]] = Counter()
        for block in blocks:
            stalled.update(block.stalls)
        cores = len(run.cores_of(kind))
        whole = cores * run.cycles or 1
        for pipe in PIPES_OF[kind] if blocks else ():
            busy = sum(block.busy[pipe] for block in blocks)
            stalls = tuple(
                Stall(cause, detail, cycles, cycles / whole)
                for (on, cause, detail), cycles in stalled.most_common()
                if on == pipe
            )
            yield PipeUse(kind, pipe, cores, busy, busy / whole, stalls)


def outside_wrappers(rows: Rows) -> list[Location]:
    """The line of each site. A flag in a wrapper function counts at the wrapper's caller."""
    sites = rows.run.sites
    wrappers = Wrappers(sites[number] for number in np.unique(rows.site[rows.works]))
    return [wrappers.outside(site) for site in sites]


def _costs(rows: Rows, path: Path, places: Sequence[Location]) -> tuple[LineCost, ...]:
    """`places` says where each site counts. Those with the same line and callers are one."""
    numbers: dict[Chain, int] = {}
    of_site = np.array([numbers.setdefault(at.path(), len(numbers)) for at in places])
    distinct = {at.path(): at for at in places}.values()
    line, count = of_site[rows.site], len(numbers)
    by_pipe = np.bincount(line * len(PIPE_NAMES) + rows.pipe, minlength=count * len(PIPE_NAMES))
    by_pipe = by_pipe.reshape(count, -1)
    busy, waiting = sum_by(line, rows.busy, count), sum_by(line, rows.waited, count)
    own = path.cause != Cause.SETUP
    critical = sum_by(line[path.row[own]], path.cycles[own], count)
    costs = (
        LineCost(
            location,
            tuple(PIPE_NAMES[pipe] for pipe in np.flatnonzero(by_pipe[i])),
            *map(int, (by_pipe[i].sum(), busy[i], waiting[i], critical[i])),
        )
        for i, location in enumerate(distinct)
        if by_pipe[i].any()
    )
    return tuple(sorted(costs, key=lambda cost: (-cost.critical, -cost.busy)))


def _path_shares(rows: Rows, path: Path) -> tuple[PathShare, ...]:
    run, lines = rows.run, outside_wrappers(rows)
    own = path.cause != Cause.SETUP
    row, cause = path.row[own], path.cause[own]
    pipe = np.where(np.isin(cause, (Cause.ISSUE, Cause.FULL_QUEUE)), SCALAR, rows.pipe[row])
    shape = (len(run.sites), max(len(run.ops), 1), len(PIPE_NAMES), len(Cause))
    flat = np.ravel_multi_index((rows.site[row], rows.op[row], pipe, cause), shape)
    keys, groups = np.unique(flat, return_inverse=True)
    totals = sum_by(groups, path.cycles[own], len(keys)).tolist()
    shares: Counter[tuple[Location, str, str, str]] = Counter()
    for site, op, on, why, cycles in zip(*np.unravel_index(keys, shape), totals, strict=True):
        at, reason = lines[site], Cause(why).name.lower().replace("_", " ")
        shares[Location(at.file, at.line), PIPE_NAMES[on], run.ops[op].name, reason] += cycles
    entry = Location(run.sites[0].file, run.sites[0].line)
    shares[entry, "S", run.kernel, "setup"] = int(path.cycles[~own].sum())
    return tuple(PathShare(*key, cycles) for key, cycles in (+shares).most_common())


def _bandwidth(run: Run) -> Iterator[Bandwidth]:
    chip, traffic = run.chip, run.traffic
    gigahertz = chip.clock_mhz / 1000
    for level, nbytes, peak in (
        ("L2", traffic.read + traffic.written, chip.peak_l2_bytes_per_cycle),
        ("HBM", traffic.hbm, chip.peak_gm_bytes_per_cycle),
    ):
        yield Bandwidth(level, nbytes, nbytes / (run.cycles or 1) * gigahertz, peak * gigahertz)


def _compute(run: Run) -> Iterator[Compute]:
    gigahertz = run.chip.clock_mhz / 1000
    for pipe, kind in (("M", "aic"), ("V", "aiv")):
        if parts := [part for part in run.arithmetic if part.pipe == pipe]:
            operations = sum(part.operations for part in parts)
            peak = operations / sum(part.operations / part.peak_per_cycle for part in parts)
            rate = operations / (run.cycles or 1)
            yield Compute(
                pipe, operations, rate * gigahertz, peak * len(run.cores_of(kind)) * gigahertz
            )


def _memories(run: Run) -> Iterator[MemoryUse]:
    for space in Space:
        stops = [buffer.stop for buffer in run.buffers if buffer.space == space.name]
        if peak := max([run.high_water.get(space.name, 0), *stops]):
            yield MemoryUse(space.name, peak, run.chip.capacity(space))


def _balance(run: Run) -> Iterator[Balance]:
    for kind in KIND_NAMES:
        if ends := {block.name: block.end for block in run.blocks if block.kind == kind}:
            slowest = max(ends, key=ends.__getitem__)
            yield Balance(kind, len(ends), slowest, ends[slowest], sum(ends.values()) / len(ends))
