"""The questions that the rules of advice ask about a run and its critical path."""

from functools import cached_property

import numpy as np

from ascendsim.diagnostics import Location
from ascendsim.memory.dtypes import Array
from ascendsim.report.analysis import Analysis
from ascendsim.report.critical_path import Cause, Path
from ascendsim.report.rows import NONE, SCALAR, Rows, sum_by

SIGNIFICANT = 0.1  # of the run's cycles
REPEATED = 3  # what happens less often than this is not a loop's habit
SATURATED = 0.75  # of a peak bandwidth


class Evidence:
    def __init__(self, rows: Rows, path: Path, analysis: Analysis) -> None:
        self.rows, self.path, self.analysis, self.run = rows, path, analysis, rows.run
        self.steps = np.flatnonzero(path.cause == Cause.WORK)
        # The instructions on the critical path, and their cycles there.
        self.work, self.cycles = path.row[self.steps], path.cycles[self.steps]
        self.pipe = rows.pipe[self.work]
        self.saturated = max(each.share for each in analysis.bandwidth) >= SATURATED

    @cached_property
    def in_gm(self) -> Array:
        return np.asarray((self.rows.detail[self.work] != 0) & (self.pipe != SCALAR))

    def between_work(self, marked: Array) -> Array:
        """For each instruction on the path but the first: is a `marked` step just before it?"""
        return np.diff(np.cumsum(marked)[self.steps]) > 0

    def worst(self, rows: Array, cycles: Array) -> tuple[int, Location]:
        """The site that has the most of `cycles`: a row of its costliest op, and its line."""
        for column in (self.rows.site, self.rows.op):
            chosen = column[rows] == sum_by(column[rows], cycles + 1, 0).argmax()
            rows, cycles = rows[chosen], cycles[chosen]
        at = self.run.sites[self.rows.site[rows[0]]]
        return int(rows[0]), Location(at.file, at.line)

    def recurs(self, row: int, among: Array) -> bool:
        return bool(np.count_nonzero(self.rows.site[among] == self.rows.site[row]) >= REPEATED)

    def matters(self, cycles: Array) -> bool:
        return len(cycles) >= REPEATED and int(cycles.sum()) >= SIGNIFICANT * self.run.cycles

    def share(self, cycles: Array) -> str:
        return f"{cycles.sum() / self.run.cycles:.0%}"

    def name(self, row: int) -> str:
        return self.run.ops[int(self.rows.op[row])].name

    def turns(self, handovers: Array) -> tuple[Array, Array]:
        """Where one pipe idles all through another's instruction, and only then starts its own.

        Gives the instructions that start so, and the cycles that an overlap could hide.
        """
        rows, before, after = self.rows, self.work[:-1], self.work[1:]
        own_last = rows.previous_work[after]
        idle = (own_last != NONE) & (rows.end[own_last] <= rows.start[before])
        found = handovers & idle & (rows.block[before] == rows.block[after])
        # An unbroken stretch of one pipe's instructions is one turn.
        turn = np.cumsum(np.diff(self.pipe, prepend=NONE) != 0)
        length = sum_by(turn, self.cycles, 0)[turn]
        return after[found], np.minimum(length[:-1], length[1:])[found]
