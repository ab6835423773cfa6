"""Hand-written signalling through GM: one core stores a flag, and another polls it.

A poll that sees a store follows all that the store followed, and no more. So a signal that does
not wait for its data orders nothing that matters, and the data races. Any other load that sees a
store saw it by luck. A load is a poll if it sits in a retry loop, or has been seen to spin.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from functools import reduce
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from ascendsim.diagnostics import Problem, Site
from ascendsim.isa.pipe import MTE2, S, V
from ascendsim.memory.spaces import UB
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import merge
from ascendsim.pipes.data_cache import Line
from ascendsim.pipes.flights import Flight, Observer
from ascendsim.pipes.retry_loops import Loop, retry_loop
from ascendsim.pipes.store_history import Store, StoreHistory

if TYPE_CHECKING:
    from ascendsim.pipes.scalar import Core

_NUMBER = attrgetter("number")


class _Look(NamedTuple):
    """Bytes of GM as a copy or a scalar load found them, after `stores` stores."""

    fetch: Flight
    stores: int
    start: int
    stop: int


class _Copy(NamedTuple):
    flight: Flight
    stores: int
    vector_work: int  # how many instructions V had run by then


class Sighting(NamedTuple):
    """A poll of some bytes has seen `signal`, as of `moment`."""

    signal: Flight
    moment: Flight
    start: int
    stop: int


class Histories(dict[Allocation, StoreHistory]):
    def __missing__(self, allocation: Allocation) -> StoreHistory:
        return self.setdefault(allocation, StoreHistory(allocation))


class Polling(Observer):
    """The one observer that adds order. It is listed only if several cores are checked."""

    gm_only = True

    def __init__(self) -> None:
        self.is_watching = False
        self.histories = Histories()
        self.polls: set[Site] = set()
        # By the store, or by its line if it went through the data cache.
        self.sightings: defaultdict[Flight | Line, list[Sighting]] = defaultdict(list)
        self.sightings_of: defaultdict[Core, list[Sighting]] = defaultdict(list)  # by issue
        self._loops: dict[Site, Loop | None] = {}
        self._repeated: dict[tuple[Site, Site], bool] = {}
        self._filled_after: dict[Line, int] = {}
        self._copies: defaultdict[Core, dict[Site, _Copy]] = defaultdict(dict)
        self._last_copy: dict[Core, _Copy] = {}
        # For each line: the core's work so far, and what the line has loaded since the last of it.
        self._tries: defaultdict[Core, dict[Site, tuple[int, dict[int, tuple[bytes, _Look]]]]]
        self._tries = defaultdict(dict)
        self._learnt: dict[tuple[Core, int, int], int] = {}

    def landing(self, flight: Flight) -> None:
        allocation, plan, core = flight.allocation, flight.plan, flight.core
        assert allocation
        history = self.histories[allocation]
        if flight.line:
            self._filled_after.setdefault(
                flight.line, history.count * (flight.line.filled is flight)
            )
        elif plan.stores:
            clock = core.scalar_memory.visible_clock() if plan.pipe is S else flight.clock
            history.add(
                flight, clock, flight.address + plan.gm_start, flight.address + plan.gm_stop
            )
        elif plan.pipe is MTE2 and core.kind == "aiv" and plan.steps:
            copy = _Copy(flight, history.count, core.lanes[V].count)
            self._copies[core][flight.site] = self._last_copy[core] = copy

    def written_back(self, core: "Core", line: Line) -> None:
        self._filled_after.pop(line, None)
        if (store := line.last_store) and store.allocation:
            start = line.address + (line.dirty & -line.dirty).bit_length() - 1
            stop, clock = line.address + line.dirty.bit_length(), core.scalar_memory.visible_clock()
            self.histories[store.allocation].add(store, clock, start, stop)

    def finished(self, core: "Core") -> None:
        for table in (self._copies, self._last_copy, self._tries):
            table.pop(core, None)

    def loaded(self, load: Flight, value: bytes) -> None:
        """The scalar unit has loaded `value`, from GM or from what a copy brought to UB."""
        site = load.site
        if site.vouched or not (load.allocation or load.core in self._last_copy):
            return
        if site not in self._loops:
            self._loops[site] = retry_loop(site.location)
        if load.allocation:
            looks = self._from_gm(load, value, self._loops[site])
        else:
            looks = self._from_copies(load, value, self._loops[site])
        for look in looks:
            self.polls.update((site, look.fetch.site))
            self._learn(load, look)

    def _from_gm(self, load: Flight, value: bytes, loop: Loop | None) -> list[_Look]:
        assert load.allocation
        line = load.line
        stores = self._filled_after[line] if line else self.histories[load.allocation].count
        look = _Look(line.filled if line else load, stores, load.address, load.address + len(value))
        # A loop that calls nothing else cannot be refreshing the cache.
        if load.site in self.polls or (loop and (not line or loop.calls - {"GetValue"})):
            return [look]
        return self._if_spinning(load, value, look) if look.fetch is load else []

    def _from_copies(self, load: Flight, value: bytes, loop: Loop | None) -> list[_Look]:
        if loop:
            copies = self._copies[load.core].items()
            repeated = (copy for site, copy in copies if self._repeats(loop, load.site, site))
            looks = (_look_through(copy, load) for copy in repeated if load.follows(copy.flight))
            return [look for look in looks if look]
        copy = self._last_copy[load.core]
        is_plain = copy.vector_work == load.core.lanes[V].count
        if not (is_plain and (look := _look_through(copy, load))):
            return []
        is_known = load.site in self.polls and copy.flight.site in self.polls
        return [look] if is_known else self._if_spinning(load, value, look)

    def _repeats(self, loop: Loop, load: Site, copy: Site) -> bool:
        if (load, copy) not in self._repeated:
            self._repeated[load, copy] = loop.repeats(copy.location)
        return self._repeated[load, copy]

    def _if_spinning(self, load: Flight, value: bytes, look: _Look) -> list[_Look]:
        """A line spins if it finds a new value at an address, with only reads in between."""
        core = load.core
        work = core.issued - core.lanes[MTE2].count + core.scalar_memory.gm_stores
        since, tries = self._tries[core].get(load.site, (-1, {}))
        if since != work:
            _, tries = self._tries[core][load.site] = (work, {})
        old_value, _ = tries.get(look.start, (value, look))
        tries[look.start] = (value, look)
        return [each for _, each in tries.values()] if value != old_value else []

    def _learn(self, load: Flight, look: _Look) -> None:
        core, (fetch, stores, start, stop) = load.core, look
        assert fetch.allocation
        learnt = self._learnt.get((core, start, stop), 0)
        if stores <= learnt:
            return
        self._learnt[core, start, stop] = stores
        watched = self.histories[fetch.allocation].to(start, stop)
        if not learnt and watched.stores:
            _require_zeroed(fetch, watched.stores[0])
        first, last = (bisect_left(watched.changes, n, key=_NUMBER) for n in (learnt, stores))
        signals = watched.changes[first:last]
        if not signals:
            return
        core.learn(reduce(merge, (each.flight.core.knowledge(each.clock) for each in signals)))
        moment = core.scalar_memory.moment(load.plan, load.site)
        if load.line:
            load.clock = fetch.clock = core.clock  # the line was filled after all that
        for signal in (each.flight for each in signals):
            sighting = Sighting(signal, moment, start, stop)
            self.sightings[signal.line or signal].append(sighting)
            insort(self.sightings_of[signal.core], sighting, key=lambda each: each.signal.issued)


def _look_through(copy: _Copy, load: Flight) -> _Look | None:
    """The bytes of GM that a load from UB owes to `copy`: all, if V may have combined them."""
    flight, plan = copy.flight, copy.flight.plan
    whole = _Look(
        flight, copy.stores, flight.address + plan.gm_start, flight.address + plan.gm_stop
    )
    if copy.vector_work != load.core.lanes[V].count:
        return whole
    ((loaded, _),), target = load.plan.instruction.accesses, plan.steps[0].dst
    if loaded.space is not UB or not target.start <= loaded.start < target.stop:
        return None
    if not target.dense or target.nbytes != whole.stop - whole.start:
        return whole
    start = whole.start + loaded.start - target.start
    return _Look(flight, copy.stores, start, start + loaded.nbytes)


def _require_zeroed(fetch: Flight, first: Store) -> None:
    """A poll that had come earlier would have read what the memory happened to hold."""
    store = first.flight
    if first.was_first and store.core is not fetch.core and not fetch.follows(store):
        assert fetch.allocation
        problem = Problem(
            "unzeroed-workspace",
            f"this poll can read `{fetch.allocation.name}` before anything has written it",
            "zero the flags from the host, or in the kernel and then call `SyncAll()`",
            explains=("uninitialised",),
        )
        labels = fetch.label("polls"), store.label("is the first to write there")
        fetch.core.machine.log.add(problem, *labels)
