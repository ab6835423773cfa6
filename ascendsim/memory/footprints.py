"""Which instructions touch the same bytes of local memory."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import product, takewhile
from typing import Generic, NamedTuple, TypeVar

from ascendsim.memory.regions import Region
from ascendsim.memory.spaces import BT, FB, L0A, L0B, L0C, L1, UB
from ascendsim.memory.units import BLOCK_BYTES

T = TypeVar("T")

# Where each space lies in a footprint's bits. They only filter, so spaces may run into each other.
_BASE_KIB = {UB: 0, L0A: 0, L0B: 64, BT: 128, FB: 130, L0C: 136, L1: 264}
_FIRST_BIT = {space: kib * 1024 // BLOCK_BYTES for space, kib in _BASE_KIB.items()}


class Clash(NamedTuple):
    """Two regions that share bytes, and whether each is written."""

    earlier: Region
    earlier_writes: bool
    later: Region
    later_writes: bool


class Footprint:
    """An instruction's accesses to local memory, with a bit per block for a quick first test."""

    __slots__ = ("_clashes", "accesses", "read", "touched", "written")

    def __init__(self, accesses: Iterable[tuple[Region, bool]]) -> None:
        self.accesses = [access for access in accesses if access[0].space in _FIRST_BIT]
        self.read = self.written = 0
        for region, writes in self.accesses:
            bits = region.blocks << _FIRST_BIT[region.space]
            if writes:
                self.written |= bits
            else:
                self.read |= bits
        self.touched = self.read | self.written
        self._clashes: dict[Footprint, list[Clash]] = {}

    def clashes(self, earlier: "Footprint") -> list[Clash]:
        """Each pair of accesses that share a byte, where at least one writes."""
        if earlier not in self._clashes:
            self._clashes[earlier] = [
                Clash(theirs, they_write, ours, we_write)
                for theirs, they_write in earlier.accesses
                for ours, we_write in self.accesses
                if (they_write or we_write) and theirs.overlaps(ours)
            ]
        return self._clashes[earlier]

    def forget_clashes(self) -> None:
        self._clashes.clear()


class History(Generic[T]):
    """The accesses of one pipe, oldest first.

    A repeat replaces the access that it repeats, since whatever races with the old one races
    with the new one too. A loop therefore leaves one iteration's worth, however long it runs.
    """

    LIMIT = 1 << 15
    _SHORT, _LONG = 16, 64

    __slots__ = ("_by_page", "_entries", "_paged", "_summaries", "latest")

    def __init__(self) -> None:
        self.latest = 0
        self._entries: dict[Hashable, tuple[int, Footprint, T]] = {}
        # For each reader: the stamps (from, to] that it has seen, and the union of their bits.
        self._summaries: dict[int, tuple[int, int, int, int]] = {}
        # For each KiB, read or written: the latest entry on each region, oldest first, up to
        # stamp `_paged`. Only racy kernels need it.
        self._by_page: dict[Hashable, dict[Hashable, tuple[Region, tuple[int, Footprint, T]]]] = {}
        self._paged = 0

    def add(self, key: Hashable, stamp: int, footprint: Footprint, record: T) -> None:
        entries = self._entries
        if entries.pop(key, None) is None and len(entries) >= self.LIMIT:
            self._entries = entries = dict(list(entries.items())[self.LIMIT // 4 :])
            self._by_page, self._paged = {}, 0
        entries[key] = (stamp, footprint, record)
        self.latest = stamp

    def clashing(
        self, footprint: Footprint, after: int, reader: int, most: int = LIMIT
    ) -> list[tuple[T, list[Clash]]]:
        """The records stamped later than `after` that clash with `footprint`, newest first.

        Whatever waits for one waits for the older ones too, so `most` of each kind may be enough.
        """
        touched, written = footprint.touched, footprint.written
        newest_first: Iterable[tuple[int, Footprint, T]] = reversed(self._entries.values())
        if self.latest - after > self._SHORT and len(self._entries) > self._SHORT:
            all_touched, all_written = self._summary(after, reader)
            if not (all_written & touched or all_touched & written):
                return []
            if min(self.latest - after, len(self._entries)) > self._LONG:
                newest_first = self._near(footprint, after, most)
        found = []
        kinds: dict[Hashable, int] = {}
        for stamp, other, record in newest_first:
            if stamp <= after:
                break
            if other.written & touched or other.touched & written:
                kind = not other.written & footprint.read, not other.read & written
                if (count := kinds.get(kind, 0)) < most and (clashes := footprint.clashes(other)):
                    kinds[kind] = count + 1
                    found.append((record, clashes))
        return found

    def _near(self, footprint: Footprint, after: int, most: int) -> list[tuple[int, Footprint, T]]:
        """On each page of `footprint`, the latest few entries to read or write its bytes."""
        self._index_pages()
        near = {}
        for ours, we_write in footprint.accesses:
            for page, they_write in product(_pages(ours), (True, False)[: 1 + we_write]):
                uses = reversed(self._by_page.get((page, they_write), {}).values())
                count = 0
                for theirs, entry in uses:
                    if entry[0] <= after or count == most:
                        break
                    if theirs.overlaps(ours):
                        near[entry[0]] = entry
                        count += 1
        return [near[stamp] for stamp in sorted(near, reverse=True)]

    def _index_pages(self) -> None:
        paged, self._paged = self._paged, self.latest
        fresh = takewhile(lambda entry: entry[0] > paged, reversed(self._entries.values()))
        for entry in [*fresh][::-1]:
            for region, writes in entry[1].accesses:
                gaps = b"" if region.dense else b"".join(each.tobytes() for each in region.runs)
                key = region.space, region.start, region.stop, gaps
                for page in _pages(region):
                    uses = self._by_page.setdefault((page, writes), {})
                    uses.pop(key, None)
                    uses[key] = region, entry

    def _summary(self, after: int, reader: int) -> tuple[int, int]:
        """The union of a long unordered stretch, kept up so that it is walked only once."""
        since, seen, touched, written = self._summaries.get(reader, (-1, 0, 0, 0))
        if since != after:
            seen, touched, written = after, 0, 0
        for footprint in self._newer_than(seen):
            touched |= footprint.touched
            written |= footprint.written
        self._summaries[reader] = (after, self.latest, touched, written)
        return touched, written

    def _newer_than(self, after: int) -> Iterator[Footprint]:
        for stamp, footprint, _ in reversed(self._entries.values()):
            if stamp <= after:
                return
            yield footprint


def _pages(region: Region) -> range:
    base = _BASE_KIB[region.space]
    return range(base + region.start // 1024, base + (region.stop - 1) // 1024 + 1)
