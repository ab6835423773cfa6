"""Judges the uses of one GM allocation against each other, in the order in which they landed."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Sequence

from ascendsim.checks.accesses import Access
from ascendsim.checks.gm_signals import Signals
from ascendsim.checks.gm_uses import READ, WRITE, WRITE_BACK, Use, conflict
from ascendsim.checks.overlaps import overlapping_pairs
from ascendsim.checks.races import RaceLog
from ascendsim.checks.stale_cache import CacheHazards
from ascendsim.diagnostics import Location
from ascendsim.memory.regions import Region
from ascendsim.pipes.executions import Execution

# Beyond this many cores at one place, some are unordered whatever the kernel does.
_KEPT_CORES = 256
_EQUAL_BYTES = "the cores write equal bytes from one line, so the order cannot change the result"


class Replay:
    """Sorts conflicting pairs into races, harmless equal writes, and hazards of the data cache."""

    def __init__(
        self,
        races: RaceLog,
        cache: CacheHazards,
        signals: Signals,
        shared_zeroing: Container[Execution],
    ) -> None:
        self._races, self._cache, self._signals = races, cache, signals
        self._shared_zeroing = shared_zeroing
        # At each place, the latest use of each kind by each line of each core. As on local
        # memory, whatever races with an older one races with that one too.
        self.kept: list[Use] = []
        self._equal_writers: dict[Location, bool] = {}
        # Reads that race with another core's write wait until `_equal_writers` is complete.
        self._reads: dict[Hashable, tuple[Use, Use, bool]] = {}
        self._read_counts: Counter[Hashable] = Counter()

    def extend(self, new: Sequence[Use]) -> None:
        judged, uses = len(self.kept), [*self.kept, *new]
        numbers: dict[tuple[Region, int, bool], int] = {}
        places = [
            numbers.setdefault((use.region, use.execution.address, use.kind != READ), len(numbers))
            for use in uses
        ]
        neighbours = overlapping_pairs(list(numbers))
        latest: defaultdict[int, dict[tuple[str, Location], dict[object, Use]]] = defaultdict(dict)
        for index, (use, place) in enumerate(zip(uses, places, strict=True)):
            execution, kind = use.execution, use.kind
            by_core = latest[place].setdefault((kind, execution.site.location), {})
            if index >= judged:
                if previous := by_core.get((execution.core, execution.component)):
                    use.origin = previous.origin or previous.execution
                    use.repeats = previous.repeats + 1
                    # A Matmul server writes for several cores.
                    if kind == WRITE and execution.core.is_server:
                        self._note_writers(execution.site.location, _left_unchanged(previous, use))
                earlier = [
                    old
                    for neighbour in neighbours[place]
                    for (other_kind, _), others in latest[neighbour].items()
                    if conflict(kind, other_kind)
                    for old in others.values()
                    if old.execution is not execution
                ]
                if earlier:
                    self._judge(use, earlier)
                if execution.line is not None and kind == WRITE:
                    self._cache.note_store(execution)
            by_core[execution.core, execution.component] = use
            if len(by_core) > _KEPT_CORES:
                del by_core[next(iter(by_core))]
        self.kept = [
            use
            for by_line in latest.values()
            for by_core in by_line.values()
            for use in by_core.values()
        ]

    def _judge(self, use: Use, earlier: list[Use]) -> None:
        execution = use.execution
        rivals: defaultdict[tuple[Location, str, bool], list[Use]] = defaultdict(list)
        seen_writes: set[Location] = set()
        for old in earlier:
            other = old.execution
            if old.kind != READ and self._signals.has_seen(use, old):
                continue
            if not execution.follows(other):
                if self._is_by_design(old, use):
                    continue
                rivals[other.site.location, old.kind, other.core is execution.core].append(old)
                if old.origin and execution.follows(old.origin):
                    seen_writes.add(other.site.location)
            elif old.kind != READ and WRITE_BACK not in (old.kind, use.kind):
                seen_writes.add(other.site.location)
                if execution.line is not other.line:
                    self._cache.ordered(other, execution)
        if use.kind == READ:
            use.seen_writes = seen_writes
        for (location, kind, same_core), racing in rivals.items():
            old, kinds = racing[-1], (kind, use.kind)
            if WRITE_BACK in kinds:
                line, victim = (old, use) if kind == WRITE_BACK else (use, old)
                self._cache.shared_line(line.execution, victim.execution)
            elif same_core:
                self._race(old, use)
            elif READ in kinds:
                self._note_read(*((old, use) if kind == READ else (use, old)))
            elif kinds == (WRITE, WRITE) and location == execution.site.location:
                equal = all(_left_unchanged(each, use) for each in racing)
                self._note_writers(location, equal)
                self._race(old, use, _EQUAL_BYTES if equal else "")
            else:
                self._race(old, use)

    def _is_by_design(self, old: Use, use: Use) -> bool:
        both_zero = old.execution in self._shared_zeroing and use.execution in self._shared_zeroing
        return both_zero or self._signals.is_awaited(old, use)

    def _note_writers(self, line: Location, equal: bool) -> None:
        self._equal_writers[line] = equal and self._equal_writers.get(line, True)

    def _note_read(self, read: Use, write: Use) -> None:
        line = write.execution.site.location
        rereads = line in read.seen_writes
        key = (read.execution.site.location, line, rereads, read.repeats == write.repeats)
        self._reads.setdefault(key, (read, write, rereads))
        self._read_counts[key] += 1

    def finish(self) -> None:
        for key, (read, write, rereads) in self._reads.items():
            harmless = rereads and self._equal_writers.get(write.execution.site.location)
            # Which landed first says nothing of what the author meant. A read is taken to want
            # the write, unless it has waited for one from that line and this is of another turn.
            overwritten = rereads and read.repeats != write.repeats
            first, second = (read, write) if overwritten else (write, read)
            self._race(first, second, _EQUAL_BYTES if harmless else "", self._read_counts[key])

    def _race(self, first: Use, second: Use, doubt: str = "", count: int = 1) -> None:
        pairs = () if doubt else ((first, second), (second, first))
        if any(self._signals.report_if_overtaken(*pair, count) for pair in pairs):
            return
        a, b = (Access(use.execution, use.region, use.kind != READ) for use in (first, second))
        self._races.add(a, b, doubt, count)


def _left_unchanged(earlier: Use, later: Use) -> bool:
    """Whether `later` wrote, where the two overlap, the bytes that were there already."""
    start, stop = later.changed
    if start == stop:
        return True
    address = earlier.execution.address
    shared = earlier.region.shared(later.region, later.execution.address - address)
    return shared is None or address + shared[1] <= start or stop <= address + shared[0]
