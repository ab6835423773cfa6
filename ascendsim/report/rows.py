"""The whole timeline as columns, with the links between its rows."""

from functools import cached_property

import numpy as np

from ascendsim.memory.dtypes import Array
from ascendsim.pipes.trace import ROW
from ascendsim.report.run import PIPE_NAMES, Role, Run

NONE = -1
SCALAR = PIPE_NAMES.index("S")


class Rows:
    """Rows are grouped into tracks, one for each pipe of each block, and in program order there.

    `block` indexes `run.blocks` and `pipe` indexes `PIPE_NAMES`.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        tracks = [
            (position, PIPE_NAMES.index(pipe), packed)
            for position, block in enumerate(run.blocks)
            for pipe, packed in block.traces.items()
        ]
        table = np.frombuffer(b"".join(packed for *_, packed in tracks), ROW)
        self.count = len(table)
        self.op, self.site, self.issued, self.start, self.end = (
            table[name].copy() for name in ("op", "site", "issued", "start", "end")
        )
        self.occupancy, self.delay, self.detail = (
            table[name].copy() for name in ("occupancy", "delay", "detail")
        )
        sizes = [len(packed) // ROW.itemsize for *_, packed in tracks]
        bounds = np.cumsum([0, *sizes]).tolist()
        self.tracks = {track[:2]: range(bounds[i], bounds[i + 1]) for i, track in enumerate(tracks)}
        self.track_start = np.repeat(np.array(bounds[:-1], np.int32), sizes)
        self.block = np.repeat(np.array([track[0] for track in tracks], np.int32), sizes)
        self.pipe = np.repeat(np.array([track[1] for track in tracks], np.uint8), sizes)
        self.role = np.array([op.role for op in run.ops], np.uint8)[self.op]
        self.works = self.role == Role.WORK

    @cached_property
    def nbytes(self) -> Array:
        return np.take(np.array([op.nbytes for op in self.run.ops], np.int64), self.op)

    @cached_property
    def previous_work(self) -> Array:
        """The latest earlier row of the same track that does work."""
        places = np.where(self.works, np.arange(self.count, dtype=np.int32), NONE)
        previous = np.maximum.accumulate(np.append(np.int32(NONE), places))[:-1]
        return np.where(previous >= self.track_start, previous, NONE)

    @cached_property
    def next_work(self) -> Array:
        """The first row of the same track, from this one on, that does work."""
        works = np.append(np.flatnonzero(self.works), NONE)
        following = works[np.searchsorted(works[:-1], np.arange(self.count))]
        return np.where(self.track_start[following] == self.track_start, following, NONE)

    @cached_property
    def busy(self) -> Array:
        """What each row adds to its pipe's busy time. An overlap belongs to the earlier row."""
        return np.where(self.works, self._after_earlier_work(), 0)

    @cached_property
    def waited(self) -> Array:
        """The cycles for which each row holds up its pipe. For a flag, only idle ones count."""
        waits = np.isin(self.role, (Role.WAIT, Role.BARRIER, Role.RECEIVE, Role.MEET))
        blocked = np.where(
            self.role == Role.WAIT, self._after_earlier_work(), self.end - self.start
        )
        return np.where(waits, blocked, 0)

    def _after_earlier_work(self) -> Array:
        previous = self.previous_work
        begin = np.maximum(self.start, np.where(previous == NONE, 0, self.end[previous]))
        return np.asarray(np.maximum(self.end - begin, 0))

    @cached_property
    def program_order(self) -> Array:
        """The rows, block after block, in the order of issue."""
        return np.lexsort((self.pipe == SCALAR, self.issued, self.block)).astype(np.int32)

    @cached_property
    def waker(self) -> Array:
        """For each wait, the row that ended it: a set on this core, or on another."""
        waker = np.full(self.count, NONE, np.int32)
        waits = np.flatnonzero(self.role == Role.WAIT)
        waker[waits] = self._same_turn(waits, self.block[waits], Role.SET)

        positions = np.zeros(self.run.blocks[-1].index + 1, np.int32)
        positions[[block.index for block in self.run.blocks]] = np.arange(len(self.run.blocks))
        receives = np.flatnonzero(self.role == Role.RECEIVE)
        waker[receives] = self._signals_for(receives, positions[self.detail[receives]])
        meets = np.flatnonzero((self.role == Role.MEET) & (self.end > self.start))
        waker[meets] = self._latest(
            np.flatnonzero(self.pipe == SCALAR), positions[self.detail[meets]], self.end[meets] - 1
        )
        return waker

    def _signals_for(self, receives: Array, senders: Array) -> Array:
        """The k-th signal, unless one id serves several modes: then the latest in good time."""
        deadline = self.end[receives] - self.run.chip.sync.cross_core_latency
        kth = self._same_turn(receives, senders, Role.SIGNAL)
        blocked = self.end[receives] > self.start[receives]
        fired = self.start[kth]
        fits = (kth != NONE) & np.where(blocked, fired == deadline, fired <= deadline)
        latest = self._latest(np.flatnonzero(self.role == Role.SIGNAL), senders, deadline + 1)
        return np.where(fits, kth, latest)

    def _same_turn(self, waits: Array, setters: Array, role: Role) -> Array:
        """For the k-th of `waits` on a flag, the k-th row of `role` on it in block `setters`."""
        channels: dict[str, int] = {}
        of_op = [channels.setdefault(op.operands if op.role else "", len(channels))
                 for op in self.run.ops]  # fmt: skip
        channel = np.array(of_op, np.int64)
        sets = np.flatnonzero(self.role == role)
        sets = sets[np.argsort(self.issued[sets], kind="stable")]

        def flag(rows: Array, blocks: Array) -> Array:
            return np.asarray(blocks.astype(np.int64) * len(channels) + channel[self.op[rows]])

        set_flags = flag(sets, self.block[sets])
        by_flag = np.argsort(set_flags, kind="stable")
        set_flags, wanted = set_flags[by_flag], flag(waits, setters)
        place = np.searchsorted(set_flags, wanted) + _turns(flag(waits, self.block[waits]))
        found = place < np.searchsorted(set_flags, wanted, "right")
        return np.append(sets[by_flag], NONE)[np.where(found, place, NONE)]

    def _latest(self, candidates: Array, blocks: Array, times: Array) -> Array:
        """In each of `blocks`, the last of `candidates` to end by the matching time."""
        span = int(self.end.max(initial=0)) + 1
        keys = self.block[candidates].astype(np.int64) * span + self.end[candidates]
        order = np.argsort(keys, kind="stable")
        place = np.searchsorted(keys[order], blocks.astype(np.int64) * span + times, "right")
        latest = np.append(NONE, candidates[order])[place]
        return np.where((latest != NONE) & (self.block[latest] == blocks), latest, NONE)


def _turns(keys: Array) -> Array:
    """For each key, how often it has occurred before."""
    order = np.argsort(keys, kind="stable")
    turns = np.empty(len(keys), np.int64)
    turns[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return turns


def sum_by(groups: Array, values: Array, count: int) -> Array:
    """The sum of `values` in each of `count` groups."""
    return np.bincount(groups, values, count).astype(np.int64)
