"""Races on GM, within a core and between cores, and write-backs that undo a neighbour's store.

Transfers are only noted as they land. At the end, those that share bytes with a write are found
in bulk and replayed, so that streaming through GM costs next to nothing.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ascendsim.checks.overlaps import overlapping_pairs
from ascendsim.checks.races import Access, RaceLog
from ascendsim.diagnostics import Location, Problem
from ascendsim.isa.pipe import S
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U8
from ascendsim.memory.regions import Region, Scattered
from ascendsim.memory.spaces import GM
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import SCALAR_GM
from ascendsim.pipes.data_cache import LINE_BYTES, Line
from ascendsim.pipes.effects import map_gm
from ascendsim.pipes.flights import Flight, Observer
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.scalar import Core

READ, WRITE, WRITE_BACK = "read", "write", "write-back"  # or the name of an atomic operation
# Beyond this many cores at one place, some are unordered whatever the kernel does.
_KEPT_CORES = 256
_GRANULE = 512
_OWNERS = [bytes([number]) for number in range(1, 255)]
_SEVERAL_OWNERS = b"\xff"

Span: TypeAlias = tuple[int, int]
_EVERYTHING: Span = (0, 1 << 62)
_EQUAL_BYTES = "the cores write equal bytes from one line, so the order cannot change the result"


class _Use(NamedTuple):
    flight: Flight
    region: Region
    kind: str
    changed: Span = _EVERYTHING  # bounds of the GM bytes whose value a write altered


class GmRaceCheck(Observer):
    gm_only = True

    def __init__(self, machine: Machine, races: RaceLog) -> None:
        self._machine = machine
        self._races = races
        self._flights: defaultdict[Allocation, list[Flight | _Use]] = defaultdict(list)
        # A coarse map of who has stored where, so that a core's own bytes need no comparison.
        self._stored: dict[Allocation, bytearray] = {}
        cores = len(machine.indices("aiv")) + len(machine.indices("aic"))
        self._compares = machine.options.data and cores > 1
        self._changes: dict[Flight, Span] = {}

    def landing(self, flight: Flight) -> None:
        allocation = flight.allocation
        if allocation is None or flight.site.vouched:
            return
        self._flights[allocation].append(flight)
        plan = flight.plan
        if plan.stores and self._compares:
            stored = self._stored.get(allocation)
            if stored is None:
                stored = self._stored[allocation] = bytearray(allocation.data.size // _GRANULE + 1)
            offset = flight.address - allocation.start
            first = (offset + plan.gm_start) // _GRANULE
            last = (offset + plan.gm_stop - 1) // _GRANULE + 1
            before, owner = stored[first:last], _OWNERS[flight.core.index % len(_OWNERS)]
            if before.strip(b"\0" + owner):
                self._changes[flight], owner = self._change_by(flight), _SEVERAL_OWNERS
            stored[first:last] = owner * (last - first)

    def _change_by(self, flight: Flight) -> Span:
        if flight.plan.pipe is S:
            return self._change_by_scalar(flight)
        assert flight.allocation
        planes, spans = flight.core.planes, []
        map_gm(planes, flight.plan, flight.allocation, flight.address)
        for step in flight.steps:
            if step.dst.space is GM:
                values = step.compute(*[src.read(planes) for src in step.srcs])
                if span := step.dst.difference(planes, values):
                    spans.append(span)
        if not spans:
            return (0, 0)
        starts, stops = zip(*spans, strict=True)
        return (flight.address + min(starts), flight.address + max(stops))

    def _change_by_scalar(self, flight: Flight) -> Span:
        """Scalar stores sit in caches, so one is compared with the previous store instead."""
        assert flight.allocation
        for other in self._flights[flight.allocation][-2:-_KEPT_CORES:-1]:
            if isinstance(other, Flight) and other.address == flight.address and other.plan.stores:
                same = other.plan is flight.plan and other.stored_bits == flight.stored_bits
                return (0, 0) if same else _EVERYTHING
        return _EVERYTHING

    def written_back(self, core: Core, line: Line) -> None:
        """A dirty line rewrites its clean bytes with what they held when it was filled."""
        store = line.last_store
        clean = [i for i in range(line.gm.size) if not line.dirty >> i & 1]
        if store is None or store.allocation is None or store.site.vouched or not clean:
            return
        stamp = core.scalar_memory.gm_accesses
        holding = Flight(
            core, store.plan, store.site, store.issued, store.start, store.allocation,
            line.address, SCALAR_GM, stamp, line.filled.clock,
        )  # fmt: skip
        region = Scattered(Address(GM, 0, U8), np.array(clean))
        self._flights[store.allocation].append(_Use(holding, region, WRITE_BACK))

    def conclude(self) -> None:
        for allocation, flights in self._flights.items():
            if allocation.stored_to:
                self._replay(list(self._uses(flights)))
        self._flights.clear()

    def _uses(self, flights: list[Flight | _Use]) -> Iterator[_Use]:
        for flight in flights:
            if isinstance(flight, _Use):
                yield flight
                continue
            plan = flight.plan
            for region, writes in plan.gm_accesses:
                if writes:
                    changed = self._changes.get(flight, _EVERYTHING)
                    yield _Use(flight, region, plan.instruction.atomic or WRITE, changed)
                elif not plan.stores:
                    yield _Use(flight, region, READ)

    def _replay(self, uses: list[_Use]) -> None:
        numbers: dict[tuple[Region, int, bool], int] = {}
        places = [
            numbers.setdefault((use.region, use.flight.address, use.kind != READ), len(numbers))
            for use in uses
        ]
        neighbours = overlapping_pairs(list(numbers))
        # At each place, the latest use of each kind by each line of each core. As on local
        # memory, whatever races with an older one races with that one too.
        latest: defaultdict[int, dict[tuple[str, Location], dict[object, _Use]]]
        latest = defaultdict(dict)
        verdicts = _Verdicts(self._machine, self._races)
        for use, place in zip(uses, places, strict=True):
            flight, kind = use.flight, use.kind
            rivals: list[_Use] = []
            ordered_writers: set[Location] = set()
            for neighbour in neighbours[place]:
                for (other_kind, location), by_core in latest[neighbour].items():
                    if _conflict(kind, other_kind):
                        racing = [old for old in by_core.values() if _races(old, use)]
                        rivals += racing
                        if len(racing) < len(by_core):
                            ordered_writers.add(location)
            if rivals:
                verdicts.add(use, rivals)
            if kind == READ and ordered_writers:
                verdicts.rereads[flight] = ordered_writers
            by_core = latest[place].setdefault((kind, flight.site.location), {})
            by_core[flight.core, flight.component] = use
            if len(by_core) > _KEPT_CORES:
                del by_core[next(iter(by_core))]
        verdicts.report()


def _conflict(kind: str, other: str) -> bool:
    if WRITE_BACK in (kind, other):
        return kind != other and READ not in (kind, other)
    return kind != other or kind == WRITE


def _races(earlier: _Use, later: _Use) -> bool:
    a, b = earlier.flight, later.flight
    if a is b or (a.core is b.core and a.component == b.component == SCALAR_GM):
        return False
    return not b.follows(a)


class _Verdicts:
    """Sorts unordered pairs into races, harmless equal writes, and false sharing."""

    def __init__(self, machine: Machine, races: RaceLog) -> None:
        self._machine = machine
        self._races = races
        self._equal_writers: dict[Location, bool] = {}
        self._reads: list[tuple[_Use, _Use]] = []
        # For a read, the lines that wrote its bytes before it on every schedule.
        self.rereads: dict[Flight, set[Location]] = {}

    def add(self, later: _Use, rivals: list[_Use]) -> None:
        one_of_each = {
            (old.flight.site.location, old.kind, old.flight.core is later.flight.core): old
            for old in rivals
        }
        for (location, _, same_core), earlier in one_of_each.items():
            kinds = (earlier.kind, later.kind)
            if WRITE_BACK in kinds:
                line, victim = (earlier, later) if kinds[0] == WRITE_BACK else (later, earlier)
                self._false_sharing(line, victim)
            elif same_core:
                self._race(earlier, later)
            elif READ in kinds:
                self._reads.append((earlier, later))
            elif kinds == (WRITE, WRITE) and location == later.flight.site.location:
                equal = all(
                    _left_unchanged(old, later)
                    for old in rivals
                    if old.flight.site.location == location
                )
                self._equal_writers[location] = equal and self._equal_writers.get(location, True)
                self._race(earlier, later, _EQUAL_BYTES if equal else "")
            else:
                self._race(earlier, later)

    def report(self) -> None:
        for earlier, later in self._reads:
            read, write = (earlier, later) if earlier.kind == READ else (later, earlier)
            line = write.flight.site.location
            harmless = self._equal_writers.get(line) and line in self.rereads.get(read.flight, ())
            self._race(earlier, later, _EQUAL_BYTES if harmless else "")

    def _race(self, earlier: _Use, later: _Use, doubt: str = "") -> None:
        accesses = [Access(use.flight, use.region, use.kind != READ) for use in (earlier, later)]
        self._races.add(accesses[0], accesses[1], doubt)

    def _false_sharing(self, line: _Use, victim: _Use) -> None:
        holder, other = line.flight, victim.flight
        assert holder.allocation
        offset = holder.address - holder.allocation.start
        problem = Problem(
            "false-sharing",
            f"writing back the cache line at bytes {offset}..{offset + LINE_BYTES} of "
            f"`{holder.allocation.name}` can undo another write to that line",
            f"keep scalar stores {LINE_BYTES} bytes apart from what other cores and copies "
            "write, or store through UB with DataCopyPad",
        )
        key = ("false-sharing", frozenset((holder.site.location, other.site.location)))
        labels = holder.label("dirties the line"), other.label("writes other bytes of it")
        self._machine.log.add(problem, *labels, key=key)


def _left_unchanged(earlier: _Use, later: _Use) -> bool:
    """Whether `later` wrote, where the two overlap, the bytes that were there already."""
    start, stop = later.changed
    if start == stop:
        return True
    address = earlier.flight.address
    shared = earlier.region.shared(later.region, later.flight.address - address)
    return shared is None or address + shared[1] <= start or stop <= address + shared[0]
