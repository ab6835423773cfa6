"""Hand-written signalling through GM: one core stores a flag, and another's scalar unit polls it.

A load that sees such a store follows what the storing core had finished, but only if the load is
known to be a poll. Otherwise it saw the value by luck, which is a race. It is known in two ways:
its line has been seen to spin, or the store came right after a `dsb` and bypassed the cache.
"""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from ascendsim.diagnostics import Location
from ascendsim.pipes.clocks import Knowledge
from ascendsim.pipes.flights import Flight

if TYPE_CHECKING:
    from ascendsim.pipes.scalar import Core


class _Signal(NamedTuple):
    store: Flight
    knowledge: Knowledge
    is_announced: bool  # by a `dsb`


class Polling:
    def __init__(self) -> None:
        self.spinning: set[Location] = set()
        self._signals: dict[int, _Signal] = {}  # the last at each address
        # By core and line: the addresses read since the core last issued an instruction, and
        # the signals seen that the core has not learnt from yet.
        self._read: dict[tuple[Core, Location], tuple[int, set[int]]] = {}
        self._seen: defaultdict[tuple[Core, Location], list[_Signal]] = defaultdict(list)
        self._last_seen: dict[tuple[Core, int], _Signal] = {}

    def published(self, store: Flight, is_announced: bool = False) -> None:
        """A scalar store has reached GM."""
        core = store.core
        self._signals[store.address] = _Signal(store, core.knowledge(core.clock), is_announced)

    def fetched(self, load: Flight, bits: int) -> None:
        """A scalar load has gone to GM itself, and got `bits`."""
        core, line = place = load.core, load.site.location
        issued, addresses = self._read.get(place, (-1, set()))
        if issued != core.issued:
            self._read[place] = core.issued, {load.address}
        elif load.address in addresses:
            self.spinning.add(line)
        else:
            addresses.add(load.address)

        signal = self._signals.get(load.address)
        is_new = signal is not self._last_seen.get((core, load.address))
        if signal and is_new and signal.store.stored_bits == bits and signal.store.core is not core:
            self._last_seen[core, load.address] = signal
            if signal.is_announced:
                core.learn(signal.knowledge)
            else:
                self._seen[place].append(signal)
        if line in self.spinning:
            for each in self._seen.pop(place, ()):
                core.learn(each.knowledge)
