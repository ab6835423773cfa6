"""What a launch returns. Its views are imported and worked out only when they are asked for."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from ascendsim.chips import Chip
from ascendsim.diagnostics import Finding, listing
from ascendsim.diagnostics.wording import counted, printable
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.recording import Recording, record
from ascendsim.report.capture import capture
from ascendsim.report.run import Insertion, Run, Tiling
from ascendsim.report.timeline import Timeline

if TYPE_CHECKING:
    from ascendsim.report.analysis import Analysis
    from ascendsim.report.conclusions import Conclusions
    from ascendsim.report.retiming.needless import NeedlessSync
    from ascendsim.report.retiming.what_if import Lines, WhatIf
    from ascendsim.report.verdict import Verdict


@frozen
class CoreResult:
    """One block on one core. `busy` gives each pipe's cycles with an instruction in flight."""

    name: str
    kind: str
    block: int
    cycles: int
    busy: dict[str, int]

    @property
    def utilisation(self) -> dict[str, float]:
        return {pipe: busy / (self.cycles or 1) for pipe, busy in self.busy.items()}


class Result:
    """The timing and the findings of one launch. `print` it for a summary."""

    def __init__(self, run: Run, recording: Recording | None = None) -> None:
        self._run, self._recording = run, recording

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_conclusions": self._conclusions, "_recording": None}

    @property
    def kernel(self) -> str:
        """The kernel's name."""
        return self._run.kernel

    @property
    def block_dim(self) -> int:
        return self._run.block_dim

    @property
    def tiling(self) -> Tiling | None:
        """The tiling `key` and `fields` of a C++ kernel that reads tiling data."""
        return self._run.tiling

    @property
    def chip(self) -> Chip:
        return self._run.chip

    @property
    def cycles(self) -> int:
        """From the first instruction to the last, over all cores, without launch overhead."""
        return self._run.cycles

    @property
    def duration_us(self) -> float:
        """The profiler's Task Duration, which includes launch overhead."""
        return self._run.duration_us

    @cached_property
    def cores(self) -> list[CoreResult]:
        """One record for each block on each core, cube cores first."""
        return [
            CoreResult(each.name, each.kind, each.block, each.end - each.start, dict(each.busy))
            for each in self._run.blocks
        ]

    @cached_property
    def timeline(self) -> Timeline:
        """Every instruction: block after block, each in program order. Empty if `trace=False`."""
        return Timeline(self._run)

    @property
    def findings(self) -> list[Finding]:
        return self._run.findings

    @property
    def errors(self) -> list[Finding]:
        return self._run.findings_of("error")

    @property
    def warnings(self) -> list[Finding]:
        return self._run.findings_of("warning")

    @property
    def ok(self) -> bool:
        """Whether there are no errors."""
        return not self.errors

    @property
    def insertions(self) -> list[Insertion]:
        """The flags and barriers that auto-sync added."""
        return self._run.insertions

    @property
    def bottleneck(self) -> str:
        """The name of the pipe that is busy for longest on any one core."""
        return self._run.busiest()[1]

    @property
    def analysis(self) -> "Analysis":
        """Stalls by cause, cycles by line, the critical path, and rates against their peaks."""
        return self._conclusions.analysis

    @property
    def verdict(self) -> "Verdict":
        """What bounds the kernel, and what to change."""
        return self._conclusions.verdict

    def measure_advice(self) -> "Verdict":
        """Try every piece of advice, however long that takes; `verdict` then has the savings."""
        return self._conclusions.measure()

    def what_if(
        self,
        *,
        remove: "Lines" = (),
        free: "Lines" = (),
        second_buffer: "Lines" = (),
        bank_conflicts: bool = True,
        block_dim: int | None = None,
    ) -> "WhatIf":
        """Time the run again with changes. A line is a `Location`, "add.cpp:39" or a number.

        remove: the lines of flags and barriers to leave out. A flag goes with both its ends.
        free: lines whose instructions take no time.
        second_buffer: the lines that wait for a buffer, such as its `AllocTensor`.
        bank_conflicts: False takes them all away.
        block_dim: share the same work among fewer blocks.
        """
        from ascendsim.report.retiming.what_if import what_if

        retimer = self._conclusions.retimer
        return what_if(retimer, remove, free, second_buffer, bank_conflicts, block_dim)

    def needless_sync(self) -> "list[NeedlessSync]":
        """The barriers and flags that can go or be narrowed with no race, for this run's shapes."""
        from ascendsim.report.retiming.needless import needless_sync

        if (changes := needless_sync(self._conclusions.retimer)) is None:
            raise ValueError(
                "needless synchronisation cannot be told in a run that has races, or whose cores "
                "synchronise in software"
            )
        return changes

    @cached_property
    def _conclusions(self) -> "Conclusions":
        from ascendsim.report.conclusions import Conclusions

        return Conclusions(self._run, self._recording)

    @cached_property
    def _chip_constants(self) -> dict[str, Any]:
        from ascendsim.report.plain import plain

        return dict(plain(self.chip))

    def to_dict(self, *, timeline: bool = True) -> dict[str, Any]:
        """The whole result, ready for JSON. `timeline=False` leaves out the largest part."""
        from ascendsim.report.stored import Stored, dump

        verdict = self.verdict  # which gives the analysis too
        return dump(Stored(self._run, self.analysis, verdict, self._chip_constants), timeline)

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> "Result":
        """The result that `to_dict` gave `document` for, in this version or an earlier one."""
        from ascendsim.report.stored import load

        stored = load(document)
        result = cls(stored.run)
        result._conclusions.analysis, result._conclusions.verdict = stored.analysis, stored.verdict
        result._chip_constants = stored.chip_constants
        return result

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """Write the report as one page that works offline."""
        from ascendsim.report.page import write_page

        write_page(self._conclusions, path)

    def write_trace(self, path: str | os.PathLike[str]) -> None:
        """Write the timeline as Trace Event JSON, for Perfetto and MindStudio Insight."""
        from ascendsim.report.trace_events import write_trace

        write_trace(self._run, path)

    def write_profile(self, directory: str | os.PathLike[str]) -> None:
        """Write the CSV files that msprof would."""
        from ascendsim.report.profile import write_profile

        write_profile(self._run, directory)

    def __str__(self) -> str:
        from ascendsim.report.summary import as_text

        return as_text(self._conclusions)

    def _repr_html_(self) -> str:
        from ascendsim.report.notebook import result_html

        return result_html(self._conclusions)

    def __repr__(self) -> str:
        return (
            f"<Result of {self.kernel!r} on {self.chip.name}: {self.cycles} cycles, "
            f"{len(self.errors)} errors, {len(self.warnings)} warnings>"
        )


class KernelError(Exception):
    """A launch found errors. `result` holds them, and the timeline so far."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        """A line that stands alone, the errors, and the warnings, which often explain them."""
        errors, kernel = self.result.errors, self.result.kernel
        if not errors:
            return f"kernel `{kernel}` has no errors"
        first, others = errors[0], len(errors) - 1
        where = f" at {first.locations[0]}" if first.locations else ""
        more = f" (and {counted(others, 'more error')})" if others else ""
        headline = printable(f"{first.code} in `{kernel}`{where}: {first.message}{more}")
        return "\n\n".join([headline, *listing([*errors, *self.result.warnings])])


def result_of(machine: Machine, findings: list[Finding], tiling: Tiling | None = None) -> Result:
    return Result(evolve(capture(machine, findings), tiling=tiling), record(machine))


def run_of(result: Result) -> Run:
    return result._run


def conclusions_of(result: Result) -> "Conclusions":
    return result._conclusions
