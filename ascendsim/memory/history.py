"""What one pipe has done to local memory, and which of it clashes with an instruction."""

from collections.abc import Hashable
from itertools import product
from typing import Any, Final

from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.memory.footprints import Clash, Footprint, pages_of
from ascendsim.memory.regions import Region

LIMIT: Final = 1 << 15
# A stretch that is longer than the first is summarised, and than the second, indexed.
_SHORT: Final = 16
_LONG: Final = 64


class _Visit:
    def __init__(self, key: int, stamp: int, footprint: Footprint, record: Any) -> None:
        self.key, self.stamp, self.footprint, self.record = key, stamp, footprint, record
        self.is_repeated = False


class _Summary:
    """The union of the footprints with stamps in (`after`, `latest`]."""

    def __init__(self, after: int) -> None:
        self.after = self.latest = after
        self.touched = self.written = 0


class History:
    """The accesses of one pipe.

    A repeat replaces the access that it repeats, since whatever races with the old one races
    with the new one too. A loop therefore leaves one iteration's worth, however long it runs.
    """

    def __init__(self) -> None:
        self.latest = 0
        self._visits: list[_Visit] = []  # oldest first, with some that have been repeated
        self._by_key: dict[int, _Visit] = {}
        self._summaries: dict[int, _Summary] = {}  # by reader
        # For each KiB, read or written: the latest visit to each region, oldest first, up to
        # stamp `_paged`. Only racy kernels need it.
        self._by_page: dict[Hashable, dict[Hashable, tuple[Region, _Visit]]] = {}
        self._paged = 0

    def add(self, key: int, stamp: int, footprint: Footprint, record: Any) -> None:
        if (earlier := self._by_key.get(key)) is not None:
            earlier.is_repeated = True
        elif len(self._by_key) >= LIMIT:
            self._keep(LIMIT * 3 // 4)
            self._by_key = {visit.key: visit for visit in self._visits}
            self._by_page, self._paged = {}, 0
        visit = self._by_key[key] = _Visit(key, stamp, footprint, record)
        self._visits.append(visit)
        self.latest = stamp
        if len(self._visits) > 2 * len(self._by_key):
            self._keep(LIMIT)

    def _keep(self, count: int) -> None:
        self._visits = [visit for visit in self._visits if not visit.is_repeated][-count:]

    def clashing(
        self, footprint: Footprint, after: int, reader: int, most: int
    ) -> list[tuple[Any, list[Clash]]]:
        """The records stamped later than `after` that clash with `footprint`, newest first.

        Whatever waits for one waits for the older ones too, so `most` of each kind may be enough.
        """
        visits, stretch = self._visits, min(self.latest - after, len(self._by_key))
        if stretch > _SHORT and SHORTCUTS.summaries:
            summary = self._summary(after, reader)
            if not (summary.written & footprint.touched or summary.touched & footprint.written):
                return []
        if stretch > _LONG and SHORTCUTS.indexed_histories:
            visits = self._near(footprint, after, most)
        found: list[tuple[Any, list[Clash]]] = []
        kinds: list[int] = []  # of those
        for visit in reversed(visits):
            if visit.stamp <= after:
                break
            other = visit.footprint
            if not visit.is_repeated and footprint.may_clash(other):
                kind = 2 * bool(other.written & footprint.read) + bool(
                    other.read & footprint.written
                )
                is_wanted = len(kinds) < most or kinds.count(kind) < most
                if is_wanted and (clashes := footprint.clashes(other)):
                    kinds.append(kind)
                    found.append((visit.record, clashes))
        return found

    def _newer_than(self, stamp: int) -> list[_Visit]:
        first = len(self._visits)
        while first and self._visits[first - 1].stamp > stamp:
            first -= 1
        return [visit for visit in self._visits[first:] if not visit.is_repeated]

    def _summary(self, after: int, reader: int) -> _Summary:
        """Of a long unordered stretch, kept up so that it is walked only once."""
        summary = self._summaries.get(reader)
        if summary is None or summary.after != after:
            summary = self._summaries[reader] = _Summary(after)
        for visit in self._newer_than(summary.latest):
            summary.touched |= visit.footprint.touched
            summary.written |= visit.footprint.written
        summary.latest = self.latest
        return summary

    def _near(self, footprint: Footprint, after: int, most: int) -> list[_Visit]:
        """On each page of `footprint`, the latest few visits to read or write its bytes."""
        self._index_pages()
        near = {}
        for ours, we_write in footprint.accesses:
            for page, they_write in product(pages_of(ours), (True, False)[: 1 + we_write]):
                count = 0
                for theirs, visit in reversed(self._by_page.get((page, they_write), {}).values()):
                    if visit.stamp <= after or count == most:
                        break
                    if theirs.overlaps(ours) and not visit.is_repeated:
                        near[visit.stamp] = visit
                        count += 1
        return [near[stamp] for stamp in sorted(near)]

    def _index_pages(self) -> None:
        for visit in self._newer_than(self._paged):
            for region, writes in visit.footprint.accesses:
                gaps = b"" if region.dense else b"".join(each.tobytes() for each in region.runs)
                key = region.space, region.start, region.stop, gaps
                for page in pages_of(region):
                    uses = self._by_page.setdefault((page, writes), {})
                    uses.pop(key, None)
                    uses[key] = region, visit
        self._paged = self.latest
