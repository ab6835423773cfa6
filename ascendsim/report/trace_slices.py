"""Where a trace viewer should draw each row.

Viewers count in whole nanoseconds, drop slices that cross, and reorder the events of one instant.
So an instruction is drawn from where the one before it ends, and each set or wait gets at
least a nanosecond of its own, wholly inside an instruction or wholly outside. A cross-core one
gets two, so that its arrow comes after its beginning whatever the order within an instant.
"""

from collections import defaultdict

import numpy as np
from attrs import define

from ascendsim.memory.dtypes import Array
from ascendsim.report.rows import NONE, SCALAR, Rows
from ascendsim.report.run import Role


@define
class _Track:
    """How far one track of one physical core has been drawn."""

    work_begin: int = -1
    work_end: int = 0
    flag_end: int = 0

    def add_work(self, begin: int, end: int) -> tuple[int, int]:
        self.work_begin = max(begin, self.work_end, self.flag_end)
        self.work_end = max(end, self.work_begin)
        return self.work_begin, self.work_end

    def add_flag(self, begin: int, end: int, least: int) -> tuple[int, int]:
        begin = max(min(begin, end - least), self.flag_end, self.work_begin + 1)
        if max(begin + least, end) >= self.work_end:
            begin = max(begin, self.work_end)
        self.flag_end = max(begin + least, end)
        return begin, self.flag_end


def is_local_flag(rows: Rows) -> Array:
    return np.isin(rows.role, (Role.SET, Role.WAIT))


def slices(rows: Rows) -> tuple[Array, Array]:
    """The nanosecond at which each row begins, and that at which it ends."""
    flags = ~np.isin(rows.role, (Role.WORK, Role.BARRIER))
    shortest = np.where(is_local_flag(rows), 1, 2 * flags)
    waits = np.isin(rows.role, (Role.WAIT, Role.RECEIVE, Role.MEET))
    start = np.where(rows.works, rows.end - rows.busy, rows.start)
    # A queued barrier only waits for the instruction that is drawn before it.
    start = np.where((rows.role == Role.BARRIER) & (rows.pipe != SCALAR), rows.end, start)
    begin, end = (
        np.rint(cycles * (1000 / rows.run.chip.clock_mhz)).astype(np.int64)
        for cycles in (start, rows.end)
    )
    begins, ends, wakers, blocks, pipes, least = (
        column.data for column in (begin, end, rows.waker, rows.block, rows.pipe, shortest)
    )
    cores = [block.name for block in rows.run.blocks]
    tracks: defaultdict[tuple[str, int], _Track] = defaultdict(_Track)
    for row in np.lexsort((~flags, np.where(waits, rows.end, start))).data:
        track = tracks[cores[blocks[row]], pipes[row]]
        if not least[row]:
            begins[row], ends[row] = track.add_work(begins[row], ends[row])
        else:
            set_at = 0 if wakers[row] == NONE else ends[wakers[row]]
            begins[row], ends[row] = track.add_flag(begins[row], max(ends[row], set_at), least[row])
    return begin, end
