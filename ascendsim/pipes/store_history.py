"""The stores that have reached one GM allocation, for whoever polls some of its bytes."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from operator import attrgetter

from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import Clock
from ascendsim.pipes.executions import Execution

# What a store replaces is kept if it is small enough to be a signal.
_SMALL_BYTES = 2048
_KEPT_STORES = 1 << 15  # until something polls the allocation
# Stores are indexed by each page that they span, or if those are many, as `_WIDE`.
_PAGE_BYTES, _MOST_PAGES, _WIDE = 1024, 128, -1

NUMBER = attrgetter("number")


class Store:
    """It is made before the bytes move."""

    def __init__(
        self, number: int, execution: Execution, clock: Clock, start: int, stop: int
    ) -> None:
        self.number, self.execution, self.start, self.stop = number, execution, start, stop
        self.clock = clock  # what has finished before its bytes can be seen
        allocation = execution.allocation
        assert allocation
        offset, marks = start - allocation.start, allocation.marks
        self.replaced: bytes | None = None
        if stop - start <= _SMALL_BYTES and stop <= allocation.stop:
            self.replaced = allocation.view[offset : offset + stop - start].tobytes()
        # Nothing had written there, not even the host.
        self.was_first = marks is not None and marks.any(offset, offset + 1)

    def touches(self, start: int, stop: int) -> bool:
        if start >= self.stop or self.start >= stop:
            return False
        if self.execution.line:
            return True
        regions = (region for region, writes in self.execution.plan.gm_accesses if writes)
        low, high = start - self.execution.address, stop - self.execution.address
        return any(((each.runs[0] < high) & (each.runs[1] > low)).any() for each in regions)


@dataclass
class Watched:
    """The stores to one range of bytes, among the first `count` of the allocation's."""

    count: int
    stores: list[Store]
    changes: list[Store]  # those that altered it


class StoreHistory:
    def __init__(self, allocation: Allocation) -> None:
        self._allocation = allocation
        self._unindexed: list[Store] = []
        self._by_page: defaultdict[int, list[Store]] = defaultdict(list)
        self._watched: dict[tuple[int, int], Watched] = {}
        self.count = 0

    def add(self, execution: Execution, clock: Clock, start: int, stop: int) -> None:
        """Call this before the bytes move."""
        if len(self._unindexed) >= 2 * _KEPT_STORES:
            del self._unindexed[:_KEPT_STORES]
        self._unindexed.append(Store(self.count, execution, clock, start, stop))
        self.count += 1

    def to(self, start: int, stop: int) -> Watched:
        watched = self._watched.setdefault((start, stop), Watched(0, [], []))
        if watched.count < self.count:
            nearby = self._near(start, stop, watched.count)
            new = sorted((each for each in nearby if each.touches(start, stop)), key=NUMBER)
            watched.count = self.count
            watched.stores += new
            watched.changes += self._changes_among(new, start, stop)
        return watched

    def _near(self, start: int, stop: int, since: int) -> set[Store]:
        for store in self._unindexed:
            pages = _pages(store.start, store.stop)
            for page in pages if len(pages) <= _MOST_PAGES else [_WIDE]:
                self._by_page[page].append(store)
        self._unindexed.clear()
        lists = [self._by_page[page] for page in (_WIDE, *_pages(start, stop))]
        return {store for each in lists for store in each[bisect_left(each, since, key=NUMBER) :]}

    def _changes_among(self, latest: list[Store], start: int, stop: int) -> list[Store]:
        """Undo the stores on a copy of the range, to see which of them made a difference."""
        offset, changes = start - self._allocation.start, list[Store]()
        image = bytearray(self._allocation.view[offset : offset + stop - start])
        for index, store in reversed(list(enumerate(latest))):
            if store.replaced is None:
                return latest[: index + 1] + changes[::-1]
            low, high = max(start, store.start), min(stop, store.stop)
            replaced = store.replaced[low - store.start : high - store.start]
            if image[low - start : high - start] != replaced:
                image[low - start : high - start] = replaced
                changes.append(store)
        return changes[::-1]


def _pages(start: int, stop: int) -> range:
    return range(start // _PAGE_BYTES, (stop - 1) // _PAGE_BYTES + 1)
