"""What a launch returns. Its views are imported and worked out only when they are asked for."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from ascendsim.chips import Chip
from ascendsim.diagnostics import Finding, listing
from ascendsim.diagnostics.wording import printable
from ascendsim.pipes.machine import Machine
from ascendsim.report.capture import capture
from ascendsim.report.run import Insertion, Run, Tiling
from ascendsim.report.timeline import Timeline

if TYPE_CHECKING:
    from ascendsim.report.analysis import Analysis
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

    def __init__(self, run: Run) -> None:
        self._run = run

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
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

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
        return self._conclusions[0]

    @property
    def verdict(self) -> "Verdict":
        """What bounds the kernel, and what to change."""
        return self._conclusions[1]

    @cached_property
    def _conclusions(self) -> "tuple[Analysis, Verdict]":
        from ascendsim.report.verdict import conclude

        return conclude(self._run)

    @cached_property
    def _chip_constants(self) -> dict[str, Any]:
        from ascendsim.report.stored import plain

        return dict(plain(self.chip))

    def to_dict(self, *, timeline: bool = True) -> dict[str, Any]:
        """The whole result, ready for JSON. `timeline=False` leaves out the largest part."""
        from ascendsim.report.stored import Stored, dump

        return dump(Stored(self._run, *self._conclusions, self._chip_constants), timeline)

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> "Result":
        """The result that `to_dict` gave `document` for, in this version or an earlier one."""
        from ascendsim.report.stored import load

        stored = load(document)
        result = cls(stored.run)
        result._conclusions = (stored.analysis, stored.verdict)
        result._chip_constants = stored.chip_constants
        return result

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """Write the report as one page that works offline."""
        from ascendsim.report.page import write_page

        write_page(self, self._run, path)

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

        return as_text(self, self._run)

    def _repr_html_(self) -> str:
        from ascendsim.report.notebook import as_html

        return as_html(self, self._run)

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
        more = f" (and {others} more error{'s' * (others > 1)})" if others else ""
        headline = printable(f"{first.code} in `{kernel}`{where}: {first.message}{more}")
        return "\n\n".join([headline, *listing([*errors, *self.result.warnings])])


def result_of(machine: Machine, findings: list[Finding], tiling: Tiling | None = None) -> Result:
    return Result(evolve(capture(machine, findings), tiling=tiling))


def run_of(result: Result) -> Run:
    return result._run
