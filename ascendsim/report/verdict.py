"""What bounds a kernel, in a few sentences."""

from typing import Any

import numpy as np
from attrs import frozen

from ascendsim.diagnostics.wording import printable
from ascendsim.report.advice import Advice, advise
from ascendsim.report.analysis import Analysis
from ascendsim.report.evidence import Evidence
from ascendsim.report.retiming.retimer import Retimer
from ascendsim.report.rows import sum_by
from ascendsim.report.run import PIPE_NAMES, Role, Run

_BOUND_FROM = 0.5  # a pipe that is less busy than this bounds nothing
_LAUNCH_BOUND_FROM = 0.75
_WORTH_SAYING = 0.1
_ACTIVITIES = {"MTE1": "the L0 load", "MTE2": "the load", "MTE3": "the store", "FIX": "the fixpipe"}


@frozen
class Verdict:
    """`advice` lists what to change, the most promising first."""

    headline: str
    advice: tuple[Advice, ...] = ()

    def __str__(self) -> str:
        return "\n".join(printable(str(each)) for each in (self.headline, *self.advice))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def conclude(evidence: Evidence, retimer: Retimer | None) -> Verdict:
    run = evidence.run
    if fault := next((finding for finding in run.findings if finding.fatal), None):
        return Verdict(f"stopped by `{fault.code}`: the figures cover the run so far")
    if not run.cycles:
        return Verdict("the kernel did nothing")
    clauses = _launch(run), _bound(run, evidence.analysis), _longest_wait(evidence)
    return Verdict("; ".join(filter(None, clauses)), advise(evidence, retimer))


def _launch(run: Run) -> str:
    share = 1 - run.microseconds(run.cycles) / run.duration_us
    if share < _LAUNCH_BOUND_FROM:
        return ""
    return f"launch-bound: starting takes {share:.0%} of {run.duration_us:.1f} us"


def _bound(run: Run, analysis: Analysis) -> str:
    core, pipe, busy = run.busiest()
    share = busy / run.cycles
    mean = next(u.utilisation for u in analysis.pipes if (u.kind, u.pipe) == (core[:3], pipe))
    uneven = share - mean >= _WORTH_SAYING
    how = f"{share:.0%} busy on {core} and {mean:.0%} on average" if uneven else f"{mean:.0%} busy"
    if (share if uneven else mean) < _BOUND_FROM:
        return f"bound by waiting: even {pipe}, the busiest pipe, is only {how}"
    return f"{pipe}-bound, {how}"


def _longest_wait(e: Evidence) -> str:
    """How long V or M waits, and the work on the critical path that lies behind most of that."""
    rows, run = e.rows, e.run
    units = PIPE_NAMES.index("V"), PIPE_NAMES.index("M")
    waits = np.isin(rows.pipe, units) & (rows.role == Role.WAIT)
    waited = sum_by(rows.pipe[waits], rows.waited[waits], len(PIPE_NAMES))
    unit = int(waited.argmax())
    others = e.pipe != unit
    if not (waited[unit] and others.any()):
        return ""
    cores = len(run.cores_of(run.blocks[rows.block[np.argmax(rows.pipe == unit)]].kind))
    share = waited[unit] / (cores * run.cycles)
    if share < _WORTH_SAYING:
        return ""
    behind = e.pipe == sum_by(e.pipe[others], e.cycles[others], 0).argmax()
    work, where = e.worst(e.work[behind], e.cycles[behind])
    what = _ACTIVITIES.get(PIPE_NAMES[rows.pipe[work]], e.name(work))
    return f"{PIPE_NAMES[unit]} waits {share:.0%} of the time on {what} at {where}"
