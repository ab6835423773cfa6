"""Hazards of the scalar data cache, by happens-before.

A cached store reaches GM when its line is written back, and a cached load sees GM as it was when
its line was filled. Two accesses that are ordered can still miss each other if those are not.
"""

from collections import defaultdict

from ascendsim.diagnostics import FindingLog, Problem
from ascendsim.pipes.data_cache import LINE_BYTES
from ascendsim.pipes.executions import Execution, Line


class CacheHazards:
    def __init__(self, log: FindingLog) -> None:
        self._log = log
        self.write_backs: dict[Line, Execution] = {}
        self._stored: defaultdict[Line, int] = defaultdict(int)  # one bit a byte

    def note_store(self, store: Execution) -> None:
        assert store.line
        self._stored[store.line] |= _bytes_in_line(store)

    def ordered(self, write: Execution, later: Execution) -> None:
        """Judge an access that follows a write to the same bytes, but not in the same line."""
        in_gm = write if write.line is None else self.write_backs.get(write.line)
        line, reads = later.line, not later.plan.stores
        if reads and line and not _bytes_in_line(later) & ~self._stored.get(line, 0):
            return  # it reads what its own core has stored since
        if in_gm is None or not later.follows(in_gm):
            (self._unflushed if reads else self._undone)(write, later)
        elif reads and line and not line.filled.follows(in_gm):
            self._stale_copy(write, later, line.filled)

    def shared_line(self, write_back: Execution, other: Execution) -> None:
        """Report a write that may fall between the fill of a line and its write-back."""
        assert write_back.allocation
        offset = write_back.address - write_back.allocation.start
        problem = Problem(
            "false-sharing",
            f"writing back the cache line at bytes {offset}..{offset + LINE_BYTES} of "
            f"`{write_back.allocation.name}` can undo another write to that line",
            f"keep scalar stores out of the {LINE_BYTES}-byte lines that other cores and copies "
            "write, or store through UB with DataCopyPad",
        )
        labels = write_back.label("dirties the line"), other.label("writes other bytes of it")
        self._log.add(problem, *labels, key=_sharing_key(write_back, other))

    def _stale_copy(self, write: Execution, load: Execution, fill: Execution) -> None:
        problem = Problem(
            "stale-cache",
            f"this load of {_where(load)} can hit a line that was cached before GM changed",
            f"add `{clean_call(load)}` on that address before {load.site.location}",
            notes=(f"the line was cached at {fill.site.location}",),
        )
        self._log.add(problem, load.label("reads the old copy"), write.label("changes GM"))

    def _unflushed(self, store: Execution, load: Execution) -> None:
        problem = Problem(
            "stale-cache",
            f"this read of {_where(store)} can miss a scalar store that is still in the "
            f"data cache of {store.core.title}",
            f"add `{clean_call(store)}` on that address after {store.site.location}",
        )
        labels = load.label("reads the old value"), store.label("stores only to the cache")
        self._log.add(problem, *labels)

    def _undone(self, store: Execution, write: Execution) -> None:
        problem = Problem(
            "false-sharing",
            f"a scalar store to {_where(store)} is still in the data cache, and its write-back "
            "can undo a later write",
            f"add `{clean_call(store)}` on that address after {store.site.location}",
        )
        labels = store.label("dirties the line"), write.label("writes the same bytes")
        self._log.add(problem, *labels, key=_sharing_key(store, write))


def clean_call(access: Execution) -> str:
    """`dcci` on one line, in the interface that `access` was written in."""
    if access.site.ascendc:
        return "DataCacheCleanAndInvalid(CacheLine.SINGLE_CACHE_LINE, tensor)"
    return "dcci(pointer, SINGLE_CACHE_LINE)"


def _sharing_key(a: Execution, b: Execution) -> tuple[object, ...]:
    return "false-sharing", frozenset((a.site.location, b.site.location))


def _bytes_in_line(access: Execution) -> int:
    return ((1 << access.plan.gm_stop) - 1) << (access.address % LINE_BYTES)


def _where(execution: Execution) -> str:
    assert execution.allocation
    return f"byte {execution.address - execution.allocation.start} of `{execution.allocation.name}`"
