"""The critical path: the chain of causes from the run's last cycle back to its first."""

from array import array
from bisect import bisect_left
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ascendsim.isa.pipe import PIPES
from ascendsim.memory.dtypes import Array
from ascendsim.report.rows import NONE, SCALAR, Rows
from ascendsim.report.run import PIPE_NAMES, Role

# The next question, which row or block it is about, and at which cycle.
_Next: TypeAlias = "tuple[Callable[[int, int], _Next], int, int] | None"
_MOST_QUESTIONS_A_ROW = 50  # far more than any run needs; a stored one may have been edited
_UNIT_FLAG_PARTNER = {
    PIPE_NAMES.index(a): PIPE_NAMES.index(b) for a, b in (("M", "FIX"), ("FIX", "M"))
}


class Cause(IntEnum):
    """What the cycles of a step go on."""

    WORK = 0
    ISSUE = 1  # the scalar unit's work up to issuing the row
    SYNC = 2  # a flag on its way
    CROSS_CORE = 3
    FULL_QUEUE = 4  # issuing the row, straight after waiting for room in its queue
    SETUP = 5  # before a block's first instruction, or after its last


class Path(NamedTuple):
    """Steps in order of time. Each starts where the one before ends; together they fill the run."""

    row: Array  # NONE for a block that issued nothing
    start: Array
    end: Array
    cause: Array

    @property
    def cycles(self) -> Array:
        return np.asarray(self.end - self.start)


def critical_path(rows: Rows) -> Path:
    """Empty without a timeline, and for a run that a fault cut short."""
    steps = _Walk(rows).steps if rows.run.traced and not rows.run.stopped else ()
    row, start, end, cause = np.array(steps, np.int64).reshape(-1, 4)[::-1].T
    return Path(row, start, end, cause)


class _Walk:
    """Each method says why something happened at cycle `time`, and gives the next question."""

    def __init__(self, rows: Rows) -> None:
        self._run, self._tracks = rows.run, rows.tracks
        chip, blocks = rows.run.chip, rows.run.blocks
        self._flag_latency = chip.sync.flag_latency
        self._issue_cost = max(chip.scalar[name] for name in ("issue", "flag", "cross_core"))
        self._depths = [0, *(chip.queue_depth(pipe) for pipe in PIPES[1:])]
        # One element of a memoryview is read several times faster than one of an array.
        self._issued, self._start, self._end = map(_view, (rows.issued, rows.start, rows.end))
        self._role, self._pipe, self._block = map(_view, (rows.role, rows.pipe, rows.block))
        self._waker, self._previous_work = _view(rows.waker), _view(rows.previous_work)
        self._track_start, self._free = _view(rows.track_start), _view(_free_after(rows))
        self._previous_issue = _view(_previous_issue(rows))
        self._ending = {(block.name, block.end): at for at, block in enumerate(blocks)
                        if block.end > block.start}  # fmt: skip

        self.steps = array("q")
        last = max(range(len(blocks)), key=lambda position: blocks[position].end)
        question: _Next = (self._block_ended, last, blocks[last].end)
        for _ in range(_MOST_QUESTIONS_A_ROW * (rows.count + len(blocks))):
            if question is None:
                return
            ask, subject, time = question
            question = ask(subject, time)
        raise ValueError("the instructions of the timeline wait for each other in a circle")

    def _step(self, row: int, start: int, end: int, cause: int) -> None:
        if end > start:
            self.steps.extend((row, start, end, cause))

    def _block_ended(self, block: int, time: int) -> _Next:
        work = self._last_to_complete(block, time + 1)
        if work != NONE and self._end[work] == time:
            return self._ran, work, time
        lasts = [
            track[-1] for pipe in range(len(PIPES)) if (track := self._tracks.get((block, pipe)))
        ]
        if not lasts:
            return self._block_started(block, NONE, time)
        for row in lasts:
            if self._pipe[row] != SCALAR and self._free[row] == time > self._issued[row]:
                return self._freed, row, time
        last = max(lasts, key=lambda row: (self._scalar_done(row), self._pipe[row] == SCALAR))
        return self._scalar_worked(last, last, time, Cause.SETUP)

    def _block_started(self, block: int, row: int, time: int) -> _Next:
        totals = self._run.blocks[block]
        self._step(row, totals.start, time, Cause.SETUP)
        before = self._ending.get((totals.name, totals.start))
        return None if before is None else (self._block_ended, before, totals.start)

    def _ran(self, row: int, time: int) -> _Next:
        """A row has got as far as it has by `time`."""
        role, start = self._role[row], self._start[row]
        on_scalar = self._pipe[row] == SCALAR
        begun = self._issued_by_scalar if on_scalar else self._taken
        if role == Role.WORK:
            self._step(row, start, time, Cause.WORK)
            return begun, row, start
        if role == Role.SET or role == Role.SIGNAL:
            fired = start + 1 - self._flag_latency if role == Role.SET and not on_scalar else start
            self._step(row, fired, time, Cause.CROSS_CORE if role == Role.SIGNAL else Cause.SYNC)
            return (begun if on_scalar else self._drained), row, fired
        end = self._end[row]
        self._step(row, end, time, Cause.SYNC)
        if end > start and self._waker[row] != NONE:
            return self._ran, self._waker[row], end
        if role == Role.BARRIER and not on_scalar:
            drained = self._end[self._previous_work[row]] if end > start else end
            drained = max(start, drained) if self._previous_work[row] != NONE else start
            self._step(row, drained, end, Cause.SYNC)
            return self._drained, row, drained
        if role == Role.BARRIER:
            work = self._last_to_complete(self._block[row], start + 1)
            if work != NONE and start < self._end[work] <= end:
                self._step(row, self._end[work], end, Cause.SYNC)
                return self._ran, work, self._end[work]
        self._step(row, start, end, Cause.SYNC)
        return begun, row, start

    def _drained(self, row: int, time: int) -> _Next:
        """All that precedes a set or a barrier in its pipe has completed."""
        work = self._previous_work[row]
        if work != NONE and self._end[work] == time:
            return self._ran, work, time
        return self._taken, row, time

    def _taken(self, row: int, time: int) -> _Next:
        """A pipe takes a row from its queue."""
        if self._issued[row] >= time:
            return self._issued_by_scalar, row, time
        if row > self._track_start[row] and self._free[row - 1] >= time:
            return self._freed, row - 1, time
        # Neither the scalar unit nor the pipe held it back, so a unit flag did.
        track = self._tracks.get((self._block[row], _UNIT_FLAG_PARTNER.get(self._pipe[row], NONE)))
        if track:
            for other in reversed(
                range(track.start, bisect_left(self._start, time, *_ends(track)))
            ):
                if self._role[other] == Role.WORK:
                    return self._ran, other, time
        self._step(row, self._issued[row], time, Cause.SYNC)
        return self._issued_by_scalar, row, self._issued[row]

    def _freed(self, row: int, time: int) -> _Next:
        """A pipe is done with a row, and may take the next."""
        is_set = self._role[row] == Role.SET or self._role[row] == Role.SIGNAL
        return (self._taken if is_set else self._ran), row, time

    def _issued_by_scalar(self, row: int, time: int) -> _Next:
        previous, pipe = self._previous_issue[row], self._pipe[row]
        if previous == NONE:
            return self._block_started(self._block[row], row, time)
        ready = self._scalar_done(previous)
        if time - ready > self._issue_cost:
            ahead = row - self._depths[pipe]
            if pipe != SCALAR and ahead >= self._track_start[row]:
                works = self._role[ahead] == Role.WORK
                vacated = self._start[ahead] if works else self._free[ahead]
                if ready < vacated < time <= vacated + self._issue_cost:
                    self._step(row, vacated, time, Cause.FULL_QUEUE)
                    return (self._taken if works else self._freed), ahead, vacated
            if pipe == SCALAR and self._role[row] == Role.WORK:
                # Reading a register waits for the pipe that writes it.
                work = self._last_to_complete(self._block[row], time)
                if work != NONE and self._end[work] == time:
                    return self._ran, work, time
        return self._scalar_worked(previous, row, time, Cause.ISSUE)

    def _scalar_worked(self, previous: int, row: int, time: int, cause: Cause) -> _Next:
        ready = min(self._scalar_done(previous), time)
        self._step(row, ready, time, cause)
        on_scalar = self._pipe[previous] == SCALAR
        return (self._ran if on_scalar else self._issued_by_scalar), previous, ready

    def _scalar_done(self, row: int) -> int:
        return int((self._end if self._pipe[row] == SCALAR else self._issued)[row])

    def _last_to_complete(self, block: int, before: int) -> int:
        """Of the work that a block has queued before a cycle, the row that ends last."""
        last = NONE
        for pipe in range(1, len(PIPES)):
            track = self._tracks.get((block, pipe))
            if track and (row := bisect_left(self._issued, before, *_ends(track)) - 1) in track:
                work = row if self._role[row] == Role.WORK else self._previous_work[row]
                if work != NONE and (last == NONE or self._end[work] > self._end[last]):
                    last = work
        return last


def _ends(track: range) -> tuple[int, int]:
    return track.start, track.stop


def _view(column: Array) -> Any:
    return np.ascontiguousarray(column).data


def _free_after(rows: Rows) -> Array:
    """When each row lets its pipe take the next. A set holds nothing up."""
    is_set = np.isin(rows.role, (Role.SET, Role.SIGNAL))
    own = np.where(rows.works, rows.start + rows.occupancy, np.where(is_set, rows.issued, rows.end))
    for track in rows.tracks.values():
        np.maximum.accumulate(own[track.start : track.stop], out=own[track.start : track.stop])
    return own


def _previous_issue(rows: Rows) -> Array:
    """The row before each in its block's program."""
    order = rows.program_order
    previous = np.full(rows.count, NONE, np.int32)
    same_block = rows.block[order[1:]] == rows.block[order[:-1]]
    previous[order[1:]] = np.where(same_block, order[:-1], NONE)
    return previous
