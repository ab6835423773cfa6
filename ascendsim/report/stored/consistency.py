"""What every view takes for granted of a result, checked for one that comes from a file."""

import numpy as np

from ascendsim.pipes.options import KERNEL_TYPES
from ascendsim.report.analysis import Analysis
from ascendsim.report.critical_path import critical_path
from ascendsim.report.rows import Rows
from ascendsim.report.run import PIPE_NAMES, PIPES_OF, Role, Run

# A page's script counts in doubles, and the cores' numbers index arrays.
_MOST_CYCLES, _MOST_CORES = 2**53, 1 << 20


def check_consistency(run: Run, analysis: Analysis) -> None:
    """Raise a `ValueError` that names the first thing amiss."""
    _require(run.kernel_type in KERNEL_TYPES, f"kernel_type is {run.kernel_type!r}")
    _require(run.start in ("first", "repeat"), f"start is {run.start!r}")
    _require(run.block_dim > 0, f"block_dim is {run.block_dim}")
    _require(run.duration_us >= 0, f"duration_us is {run.duration_us}")
    _check_cores(run)
    _check_analysis(analysis)
    if run.traced:
        _check_timeline(run)


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def _check_cores(run: Run) -> None:
    indices = [block.index for block in run.blocks]
    _require(
        indices == sorted(set(indices)) and 0 <= indices[0] <= indices[-1] < _MOST_CORES,
        "its cores are not in the order of their indices",
    )
    kinds = {block.name: block.kind for block in run.blocks}
    for block in run.blocks:
        _require(
            0 <= block.start <= block.end <= run.cycles < _MOST_CYCLES,
            f"core {block.name!r} runs from cycle {block.start} to {block.end} of {run.cycles}",
        )
        _require(block.kind == kinds[block.name], f"core {block.name!r} is of two kinds")
        _require(block.name.isalnum(), f"a core is named {block.name!r}")


def _check_analysis(analysis: Analysis) -> None:
    levels = [each.level for each in analysis.bandwidth]
    _require(levels == ["L2", "HBM"], "analysis.bandwidth must list L2 and HBM")
    _require(analysis.balance, "analysis.balance is empty")
    peaks = [each.peak_gb_per_s for each in analysis.bandwidth]
    peaks += [each.peak_gflop_per_s for each in analysis.compute]
    _require(min(peaks) > 0, "a peak rate is not above 0")
    for use in analysis.pipes:
        _require(use.pipe in PIPES_OF.get(use.kind, ()), f"{use.kind!r} has no pipe {use.pipe!r}")
    pipes = {pipe for line in analysis.lines for pipe in line.pipes}
    for pipe in pipes | {unit.pipe for unit in analysis.compute}:
        _require(pipe in PIPE_NAMES, f"there is no pipe {pipe!r}")


def _check_timeline(run: Run) -> None:
    for op in run.ops:
        _require(op.role in list(Role), f"the instruction {op.name!r} has the role {op.role}")
    rows = Rows(run)
    times = np.array([rows.issued, rows.start, rows.end])
    _require(
        ((times >= 0) & (times < _MOST_CYCLES)).all() and (rows.start <= rows.end).all(),
        "an instruction of the timeline has an impossible start or end",
    )
    senders = rows.detail[np.isin(rows.role, (Role.RECEIVE, Role.MEET))]
    _require(
        ((senders >= 0) & (senders <= run.blocks[-1].index)).all(),
        "a wait of the timeline is ended by a core that it does not list",
    )
    pipes = {(block.index, pipe) for block in run.blocks for pipe in PIPES_OF[block.kind]}
    for wait in run.stuck:
        _require(
            (wait.core, wait.pipe) in pipes
            and (wait.awaited_core is None or (wait.awaited_core, wait.awaited_pipe) in pipes)
            and 0 <= wait.since <= run.cycles,
            "a stuck wait is on a pipe or at a cycle that the run does not have",
        )
    critical_path(rows)
