"""What bounds a kernel, in a few sentences."""

import numpy as np
from attrs import frozen

from ascendsim.diagnostics import Location
from ascendsim.diagnostics.wording import printable
from ascendsim.report.advice import Advice, advise
from ascendsim.report.analysis import Analysis, analyse
from ascendsim.report.critical_path import critical_path
from ascendsim.report.rows import NONE, Rows, sum_by
from ascendsim.report.run import PIPE_NAMES, Role, Run

_BOUND_FROM = 0.5  # a pipe that is less busy than this bounds nothing
_WORTH_SAYING = 0.1
_ACTIVITIES = {"MTE1": "the L0 load", "MTE2": "the load", "MTE3": "the store", "FIX": "the fixpipe"}


@frozen
class Verdict:
    """`advice` lists what to change, the most promising first."""

    headline: str
    advice: tuple[Advice, ...] = ()

    def __str__(self) -> str:
        return "\n".join(printable(str(each)) for each in (self.headline, *self.advice))


def conclude(run: Run) -> tuple[Analysis, Verdict]:
    rows = Rows(run)
    path = critical_path(rows)
    analysis = analyse(rows, path)
    if fault := next((finding for finding in run.findings if finding.fatal), None):
        return analysis, Verdict(f"stopped by `{fault.code}`: the figures cover the run so far")
    if not run.cycles:
        return analysis, Verdict("the kernel did nothing")
    clauses = filter(None, (_bound(run, analysis), _longest_wait(rows)))
    return analysis, Verdict("; ".join(clauses), advise(rows, path, analysis))


def _bound(run: Run, analysis: Analysis) -> str:
    core, pipe, busy = run.busiest()
    share = busy / run.cycles
    mean = next(u.utilisation for u in analysis.pipes if (u.kind, u.pipe) == (core[:3], pipe))
    uneven = share - mean >= _WORTH_SAYING
    how = f"{share:.0%} busy on {core} and {mean:.0%} on average" if uneven else f"{mean:.0%} busy"
    if (share if uneven else mean) < _BOUND_FROM:
        return f"bound by waiting: even {pipe}, the busiest pipe, is only {how}"
    return f"{pipe}-bound, {how}"


def _longest_wait(rows: Rows) -> str:
    """The work that V or M waits for most."""
    run = rows.run
    units = np.isin(rows.pipe, (PIPE_NAMES.index("V"), PIPE_NAMES.index("M")))
    waits = np.flatnonzero(units & (rows.role == Role.WAIT) & (rows.waker != NONE))
    awaited = rows.previous_work[rows.waker[waits]]
    waits, awaited = waits[awaited != NONE], awaited[awaited != NONE]
    if not len(waits):
        return ""
    numbers: dict[Location, int] = {}
    line = np.array([numbers.setdefault(site, len(numbers)) for site in run.sites])
    keys = line[rows.site[awaited]] * len(PIPE_NAMES) + rows.pipe[waits]
    waited = sum_by(keys, rows.waited[waits], 0)
    example = int(np.argmax(keys == waited.argmax()))
    wait, work = waits[example], awaited[example]
    cores = len(run.cores_of(run.blocks[rows.block[wait]].kind))
    share = waited.max() / (cores * run.cycles)
    if share < _WORTH_SAYING:
        return ""
    what = _ACTIVITIES.get(PIPE_NAMES[rows.pipe[work]], run.ops[rows.op[work]].name)
    where = run.sites[rows.site[work]]
    return f"{PIPE_NAMES[rows.pipe[wait]]} waits {share:.0%} of the time on {what} at {where}"
