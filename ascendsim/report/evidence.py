"""The questions that the rules of advice ask about a run and its critical path."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ascendsim.diagnostics import Location
from ascendsim.memory.dtypes import Array
from ascendsim.memory.spaces import Space
from ascendsim.report.analysis import Analysis
from ascendsim.report.blame import Blame
from ascendsim.report.critical_path import Cause, Path
from ascendsim.report.rows import NONE, SCALAR, Rows, sum_by
from ascendsim.report.run import PIPE_NAMES, Role

SIGNIFICANT = 0.1  # of the run's cycles
REPEATED = 3  # what happens less often than this is not a loop's habit
SATURATED = 0.75  # of a peak bandwidth
EFFICIENT_COPY = 16384  # bytes: the vendor's advice for nearly full bandwidth
# The pipe that empties a buffer, and the one that then refills it.
REFILLS = [
    (PIPE_NAMES.index(user), PIPE_NAMES.index(filler))
    for user, fillers in {
        "V": ["MTE2"], "MTE3": ["MTE2", "V"], "MTE1": ["MTE2"], "M": ["MTE1", "MTE2"], "FIX": ["M"]
    }.items()
    for filler in fillers
]  # fmt: skip


class Evidence:
    def __init__(self, rows: Rows, path: Path, analysis: Analysis) -> None:
        self.rows, self.path, self.analysis, self.run = rows, path, analysis, rows.run
        self._blame = Blame(self.run)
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
        return int(rows[0]), self.line(rows[0])

    def line(self, row: int) -> Location:
        return self._blame.line(self.rows.site[row])

    @property
    def room(self) -> float:
        """By what factor the buffers could grow, and still fit their memories."""
        used, chip = self.run.high_water.items(), self.run.chip
        return min((chip.capacity(Space[name]) / top for name, top in used if top), default=1)

    def costliest_small_copies(self) -> list[Array]:
        """The last block's copies of the one or two sizes that, by their number, waste the most.

        Of copies that run together only the last is seen to start up, but each shares the blame.
        """
        rows = self.rows
        is_copy = rows.works & (rows.detail != 0) & (rows.pipe != SCALAR)
        copies = np.flatnonzero(is_copy & (rows.block == rows.block[self.path.row[-1]]))
        sizes, counts = np.unique(rows.nbytes[copies], return_counts=True)
        waste = np.where(counts >= REPEATED, counts * (EFFICIENT_COPY - sizes), 0)
        costliest = [sizes[i] for i in np.argsort(-waste)[:2] if 4 * waste[i] >= waste.max() > 0]
        return [copies[rows.nbytes[copies] == each] for each in costliest]

    def waits_for_last_turn(self, pairs: Sequence[tuple[int, int]]) -> Array:
        """For each line that waits, between these pipes, for the turn just before: a row."""
        rows, found = self.rows, []
        is_wait = (rows.role == Role.WAIT) & (rows.waker != NONE)
        waits = np.flatnonzero(is_wait & (rows.block == rows.block[self.work[-1]]))
        for user, filler in pairs:
            chosen = waits[(rows.pipe[waits] == filler) & (rows.pipe[rows.waker[waits]] == user)]
            for site in np.unique(rows.site[chosen]):
                turns = chosen[rows.site[chosen] == site]
                is_last = rows.issued[rows.waker[turns[1:]]] > rows.issued[turns[:-1]]
                if len(turns) >= REPEATED - 1 and is_last.mean() > 0.5:
                    found.append(turns[-1])
        return np.array(found, np.int64)

    def single_buffers(self, fills: Iterable[int]) -> list[str]:
        """The named buffers that these rows write, and those that follow with no flag between."""
        rows, names = self.rows, []
        for first in fills:
            row = first
            while row < rows.count and rows.works[row] and rows.pipe[row] == rows.pipe[first]:
                names.append(self.run.ops[rows.op[row]].target)
                row = row + 1 if rows.pipe[row] == PIPE_NAMES.index("MTE2") else rows.count
        return [f"`{name}`" for name in dict.fromkeys(names) if name and not name.endswith("]")]

    def answers_awaited(self) -> set[int]:
        """The sites that wait across cores for an answer, rather than for their work."""
        rows = self.rows
        signals = np.flatnonzero((rows.role == Role.SIGNAL) & (rows.previous_work != NONE))
        if not len(signals):
            return set()
        kinds = np.array([block.kind for block in self.run.blocks])[rows.block]
        leader = kinds[signals[rows.start[signals].argmin()]]
        receives = np.flatnonzero((rows.role == Role.RECEIVE) & (kinds == leader))
        return set(rows.site[receives[kinds[rows.waker[receives]] != leader]].tolist())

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
