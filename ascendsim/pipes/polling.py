"""Hand-written signalling through GM: one core stores a flag, and another polls it.

A poll that sees a store follows all that the store followed, and no more. So a signal that does
not wait for its data orders nothing that matters, and the data races. Any other load that sees a
store saw it by luck. A load is a poll if it sits in a retry loop, or has been seen to spin.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from ascendsim.diagnostics import Problem, Site
from ascendsim.isa.pipe import MTE2, S
from ascendsim.memory.spaces import UB
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import merge
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.executions import Execution, Line
from ascendsim.pipes.observers import Observer
from ascendsim.pipes.retry_loops import Loop, retry_loop
from ascendsim.pipes.scalar import Core
from ascendsim.pipes.store_history import NUMBER, Store, StoreHistory


class _Look(NamedTuple):
    """Bytes of GM as a copy or a scalar load found them, after `stores` stores."""

    fetch: Execution
    stores: int
    start: int
    stop: int


class _Copy(NamedTuple):
    execution: Execution
    stores: int
    stores_before: int | None  # at the copy before, if this one repeats it with no work between


class Sighting(NamedTuple):
    """A poll of some bytes has seen `signal`, as of `moment`."""

    signal: Execution
    moment: Execution
    start: int
    stop: int


class Histories(dict[Allocation, StoreHistory]):
    def __missing__(self, allocation: Allocation) -> StoreHistory:
        return self.setdefault(allocation, StoreHistory(allocation))


class Polling(Observer):
    """The one observer that adds order. It is listed only if several cores are checked."""

    gm_only = True

    def __init__(self, running: Mapping[int, Core]) -> None:
        self._running = running
        self.histories = Histories()
        self._polls: dict[Site, Loop | None] = {}  # each with its loop, if the source shows it
        self._own_clears: set[Execution] = set()
        # By the store, or by its line if it went through the data cache.
        self.sightings: defaultdict[Execution | Line, list[Sighting]] = defaultdict(list)
        self.sightings_of: defaultdict[CoreState, list[Sighting]] = defaultdict(list)  # by issue
        self._loops: dict[Site, Loop | None] = {}
        self._repeated: dict[tuple[Site, Site], bool] = {}
        self._filled_after: dict[Line, int] = {}
        self._copies: defaultdict[CoreState, dict[Site, _Copy]] = defaultdict(dict)
        self._last_copy: dict[CoreState, _Copy] = {}
        # For each line: the core's work so far, and what the line has loaded since the last of it.
        self._tries: defaultdict[CoreState, dict[Site, tuple[int, dict[int, _Look]]]] = defaultdict(
            dict
        )
        self._learnt: dict[tuple[CoreState, int, int], int] = {}

    def landing(self, execution: Execution) -> None:
        allocation, plan, core = (
            execution.allocation,
            execution.plan,
            self._running[execution.core.index],
        )
        assert allocation
        history = self.histories[allocation]
        if execution.line:
            if execution.line.filled is execution:
                self._filled_after[execution.line] = history.count
        elif plan.stores:
            clock = core.scalar_memory.visible_clock() if plan.pipe is S else execution.clock
            history.add(
                execution,
                clock,
                execution.address + plan.gm_start,
                execution.address + plan.gm_stop,
            )
        elif plan.pipe is MTE2 and core.kind == "aiv" and plan.steps:
            before, last = None, self._copies[core].get(execution.site)
            if last and (last.execution.work, last.execution.address) == (
                execution.work,
                execution.address,
            ):
                before = last.stores
            copy = _Copy(execution, history.count, before)
            self._copies[core][execution.site] = self._last_copy[core] = copy

    def written_back(self, line: Line) -> None:
        core = self._running[line.filled.core.index]
        self._filled_after.pop(line, None)
        if (store := line.last_store) and store.allocation:
            start = line.address + (line.dirty & -line.dirty).bit_length() - 1
            stop, clock = line.address + line.dirty.bit_length(), core.scalar_memory.visible_clock()
            self.histories[store.allocation].add(store, clock, start, stop)

    def finished(self, core: Core) -> None:
        for table in (self._copies, self._last_copy, self._tries):
            table.pop(core, None)

    def loaded(self, load: Execution) -> None:
        """The scalar unit has loaded a value, from GM or from what a copy brought to UB."""
        site = load.site
        if site not in self._loops:
            self._loops[site] = None if site.trusted else retry_loop(site.location)
        loop = self._loops[site]
        for look in (self._from_gm if load.allocation else self._from_copies)(load, loop):
            self._polls[site] = self._polls[look.fetch.site] = loop
            self._learn(load, look)

    def awaits(self, load: Execution, store: Execution) -> bool:
        """Whether `load` is a poll, and so is meant to race with `store`.

        It is not with what its own loop stores, as in an iteration that runs until it converges,
        nor with its own core's clearing of the flag.
        """
        if load.site not in self._polls or (store in self._own_clears and store.core is load.core):
            return False
        loop = self._polls[load.site]
        return not (loop and loop.makes(store.site.location))

    def _from_gm(self, load: Execution, loop: Loop | None) -> list[_Look]:
        assert load.allocation
        line, is_poll = load.line, load.site in self._polls
        # A loop that calls nothing else cannot be refreshing the cache.
        is_poll = is_poll or bool(loop and (not line or loop.calls - {"GetValue"}))
        fetch = line.filled if line else load
        if load.site.trusted or not (is_poll or fetch is load):
            return []
        stores = self._filled_after.get(line, 0) if line else self.histories[load.allocation].count
        look = _Look(fetch, stores, load.address, load.address + load.plan.gm_stop)
        return [look] if is_poll else self._if_spinning(load, look, stores)

    def _from_copies(self, load: Execution, loop: Loop | None) -> list[_Look]:
        vector_issues = load.core.vector_issues
        if loop:
            copies = self._copies[load.core].items()
            repeated = (copy for site, copy in copies if self._repeats(loop, load.site, site))
            earlier = (copy for copy in repeated if load.follows(copy.execution))
            looks = (_look_through(copy, load, vector_issues) for copy in earlier)
            return [look for look in looks if look]
        copy = self._last_copy.get(load.core)
        if copy is None or (copy.stores_before is None and load.site not in self._polls):
            return []
        is_plain = copy.execution.vector_issues == vector_issues and not load.site.trusted
        if not (is_plain and (look := _look_through(copy, load, vector_issues))):
            return []
        if load.site in self._polls and copy.execution.site in self._polls:
            return [look]
        return (
            [] if copy.stores_before is None else self._if_spinning(load, look, copy.stores_before)
        )

    def _repeats(self, loop: Loop, load: Site, copy: Site) -> bool:
        if (load, copy) not in self._repeated:
            self._repeated[load, copy] = loop.repeats(copy.location)
        return self._repeated[load, copy]

    def _if_spinning(self, load: Execution, look: _Look, stores_before: int) -> list[_Look]:
        """A line spins if it finds a change at an address, with only reads since its last try."""
        core, work = load.core, load.core.work
        since, tries = self._tries[core].get(load.site, (-1, {}))
        if since != work:
            _, tries = self._tries[core][load.site] = (work, {})
        if look.start in tries:
            stores_before = tries[look.start].stores
        tries[look.start] = look
        is_news = stores_before < look.stores and self._signals(look, stores_before)
        return list(tries.values()) if is_news else []

    def _signals(self, look: _Look, since: int) -> list[Store]:
        """The stores from number `since` on that changed what `look` found."""
        assert look.fetch.allocation
        changes = self.histories[look.fetch.allocation].to(look.start, look.stop).changes
        first, last = (bisect_left(changes, n, key=NUMBER) for n in (since, look.stores))
        return changes[first:last]

    def _learn(self, load: Execution, look: _Look) -> None:
        core, (fetch, stores, start, stop) = self._running[load.core.index], look
        assert fetch.allocation
        learnt = self._learnt.get((core, start, stop), 0)
        if stores <= learnt:
            return
        self._learnt[core, start, stop] = stores
        if not learnt and (earlier := self.histories[fetch.allocation].to(start, stop).stores):
            _require_zeroed(fetch, earlier[0])
        signals = self._signals(look, learnt)
        if not signals:
            return
        core.learn(reduce(merge, (each.execution.core.knowledge(each.clock) for each in signals)))
        moment = core.moment(load.plan, load.site)
        if load.line:
            load.clock = fetch.clock = core.clock  # the line was filled after all that
        is_zero = not any(fetch.allocation.view[start - fetch.allocation.start :][: stop - start])
        for signal in (each.execution for each in signals):
            if signal.core is core and is_zero:
                self._own_clears.add(signal)
            sighting = Sighting(signal, moment, start, stop)
            self.sightings[signal.line or signal].append(sighting)
            insort(self.sightings_of[signal.core], sighting, key=lambda each: each.signal.issued)


def _look_through(copy: _Copy, load: Execution, vector_issues: int) -> _Look | None:
    """The bytes of GM that a load from UB owes to `copy`: all, if V may have combined them."""
    execution, plan = copy.execution, copy.execution.plan
    whole = _Look(
        execution, copy.stores, execution.address + plan.gm_start, execution.address + plan.gm_stop
    )
    if copy.execution.vector_issues != vector_issues:
        return whole
    ((loaded, _),), target = load.plan.instruction.accesses, plan.steps[0].dst
    if loaded.space is not UB or not target.start <= loaded.start < target.stop:
        return None
    if not target.dense or target.nbytes != whole.stop - whole.start:
        return whole
    start = whole.start + loaded.start - target.start
    return _Look(execution, copy.stores, start, start + loaded.nbytes)


def _require_zeroed(fetch: Execution, first: Store) -> None:
    """A poll that had come earlier would have read what the memory happened to hold."""
    store = first.execution
    if first.was_first and store.core is not fetch.core and not fetch.follows(store):
        assert fetch.allocation
        problem = Problem(
            "unzeroed-workspace",
            f"this poll can read `{fetch.allocation.name}` before anything has written it",
            "zero the flags from the host, or in the kernel and then call `SyncAll()`",
            explains=("uninitialised",),
        )
        labels = fetch.label("polls"), store.label("is the first to write there")
        fetch.core.launch.log.add(problem, *labels)
