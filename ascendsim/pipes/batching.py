"""Completes instructions in batches, for as long as no core could tell.

While cores only stream through GM, reading what nobody writes and writing what nobody else
touches, the order of completions matters only within a core. Taking one core's completions many
at a time then gives the same bytes and findings as an event for each, and keeps that core's
state in the host's cache. The first sign of sharing ends it for the rest of the launch.
"""

from bisect import bisect_right
from collections import defaultdict
from operator import itemgetter

import simpy

from ascendsim.memory.storage import Allocation
from ascendsim.pipes.actor import COMPLETION
from ascendsim.pipes.flights import Flight

_BATCH = 256
_END = itemgetter(0)


class Batches:
    def __init__(self, env: simpy.Environment) -> None:
        self._env = env
        self._active = _BATCH > 0
        self._pending: defaultdict[int, list[tuple[int, Flight]]] = defaultdict(list)
        self._loaded: set[Allocation] = set()

    def complete_at(self, flight: Flight, end: int, contested: bool) -> None:
        """See to it that `flight` takes effect as of cycle `end`.

        It is `contested` if it stores where another core may have.
        """
        plan, allocation, core = flight.plan, flight.allocation, flight.core.index
        if allocation is None:
            shares = plan.resolves  # it may fault, which must stop the others in time
        elif plan.stores:
            shares = contested or allocation in self._loaded
        else:
            self._loaded.add(allocation)
            shares = allocation.stored_to > 0
        if shares and self._active:
            self.stop()
        if not self._active:
            self._env.schedule(flight, COMPLETION, end - self._env.now)
            return
        pending = self._pending[core]
        pending.append((end, flight))
        if len(pending) % _BATCH == 0:
            # What starts from now on ends later, so these are in their final order.
            pending.sort(key=_END)
            due = bisect_right(pending, self._env.now, key=_END)
            _land(pending[:due])
            del pending[:due]

    def finish(self, core: int) -> None:
        """Complete all that is left of a core that will start nothing more."""
        _land(sorted(self._pending.pop(core, ()), key=_END))

    def stop(self) -> None:
        """From now on each completion is an event; those that are overdue come first."""
        self._active = False
        while self._pending:
            for end, flight in sorted(self._pending.popitem()[1], key=_END):
                self._env.schedule(flight, COMPLETION, max(0, end - self._env.now))


def _land(flights: list[tuple[int, Flight]]) -> None:
    if flights:
        land = flights[0][1].core.completions.land
        for _, flight in flights:
            land(flight)
