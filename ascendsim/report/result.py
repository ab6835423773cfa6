"""What a launch returns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from ascendsim.chips import Chip
from ascendsim.diagnostics import Finding, Location, Site
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.totals import CoreTotals
from ascendsim.pipes.trace import ROW, Op


@frozen
class CoreResult:
    """One block on one core."""

    name: str
    kind: str
    block: int
    cycles: int
    busy: dict[str, int]

    @property
    def utilisation(self) -> dict[str, float]:
        return {pipe: busy / (self.cycles or 1) for pipe, busy in self.busy.items()}


class Record(NamedTuple):
    core: str
    pipe: str
    name: str
    start: int
    end: int
    location: Location


@frozen
class Timeline:
    _cores: Sequence[CoreTotals]
    _ops: Sequence[Op]
    _sites: Sequence[Site]

    def __len__(self) -> int:
        return (
            sum(len(rows) for core in self._cores for rows in core.traces.values()) // ROW.itemsize
        )

    def __iter__(self) -> Iterator[Record]:
        for core in self._cores:
            rows = [
                (row[2], pipe, row)
                for pipe, packed in core.traces.items()
                for row in np.frombuffer(packed, ROW).tolist()
            ]
            for _, pipe, (op, site, _, start, end, *_) in sorted(rows):
                location = self._sites[site].location
                yield Record(core.name, pipe, self._ops[op].name, start, end, location)


@frozen
class Result:
    cycles: int
    duration_us: float
    chip: Chip = field(repr=False)
    cores: list[CoreResult] = field(repr=False)
    timeline: Timeline = field(repr=False)
    findings: list[Finding]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    @property
    def ok(self) -> bool:
        return not self.errors


class KernelError(Exception):
    """A launch found errors. `result` holds them, and the timeline so far."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return "\n" + "\n\n".join(map(str, self.result.errors))


def result_of(machine: Machine, findings: list[Finding]) -> Result:
    totals = [machine.totals[index] for index in sorted(machine.totals)]
    cores = [CoreResult(t.name, t.kind, t.block, t.end - t.start, t.busy) for t in totals]
    cycles, chip = max(core.end for core in totals), machine.chip
    overhead = chip.launch_overhead_us(len({core.name for core in totals}))
    timeline = Timeline(totals, machine.ops.ops, machine.sites.sites)
    return Result(cycles, cycles / chip.clock_mhz + overhead, chip, cores, timeline, findings)
