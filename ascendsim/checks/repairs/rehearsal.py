"""Works out the order that a program's flags and barriers give, with no time and no data."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator

from ascendsim.checks.repairs.passages import FIELD_BITS, Call, Place, Program
from ascendsim.isa.pipe import ALL, PIPES, S
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.entries import BARRIER, EXECUTE, SET, SIGNAL, WAIT
from ascendsim.pipes.journal import RECEIVE

_GUARD_BIT = FIELD_BITS - 1


class Rehearsal:
    """A wait whose set has not been issued is noted as `stuck`, and the core goes on."""

    def __init__(self, program: Program) -> None:
        self.clocks: dict[Place, int] = {}  # what has finished when each instruction starts
        self.stamps: dict[Place, int] = {}
        self.stuck: set[Place] = set()
        self.doubled: set[Place] = set()  # sets of a flag that is up already
        self._fields = len(program) * len(PIPES)
        self._guards = sum(1 << FIELD_BITS * n + _GUARD_BIT for n in range(self._fields))
        self._raised: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        self._owed: Counter[Hashable] = Counter()  # sets that stuck waits will take
        self._senders: defaultdict[tuple[int, int], set[CoreState]] = defaultdict(set)
        for core, calls in program.items():
            for flag_id, receivers in {call.key for call in calls if call.kind == SIGNAL}:
                for other in program:
                    if other.index in receivers:
                        self._senders[other.index, flag_id].add(core)
        self._run([self._play(core, calls) for core, calls in program.items()])

    @property
    def left_raised(self) -> int:
        return sum(map(len, self._raised.values()))

    def missing(self, clock: int, needed: int) -> int:
        """A bit for each pipe of which `clock` has seen less than is `needed`."""
        return ~((clock | self._guards) - needed) & self._guards

    def orders(self, a: Place, b: Place) -> bool:
        """Whether one of two instructions waits for the other."""
        return self.precedes(a, b) or self.precedes(b, a)

    def precedes(self, a: Place, b: Place) -> bool:
        return not self.missing(self.clocks[b], self.stamps[a])

    def ordered_pairs(self) -> int:
        """The fewer they are, the more of the work can overlap."""
        total = sum(self.clocks.values())
        return sum(total >> FIELD_BITS * n & (1 << FIELD_BITS) - 1 for n in range(self._fields))

    def _run(self, cores: list[Iterator[Hashable]]) -> None:
        """Each core yields the cross-core flag that it needs next."""
        awaited: dict[Iterator[Hashable], Hashable] = dict.fromkeys(cores)
        while awaited:
            ready = (core for core, flag in awaited.items() if flag is None or self._raised[flag])
            core = next(ready, next(iter(awaited)))
            del awaited[core]
            if (flag := next(core, None)) is not None:
                awaited[core] = flag

    def _play(self, core: CoreState, calls: list[Call]) -> Iterator[Hashable]:
        join, clocks, stamps = self._join, self.clocks, self.stamps
        known, issued = dict.fromkeys(PIPES, 0), dict.fromkeys(PIPES, 0)
        for kind, pipe, key, _, place in calls:
            if kind == EXECUTE:
                clocks[place] = join(known[S], issued[S]) if pipe is S else known[pipe]
                stamps[place] = issued[pipe] = key
                continue
            learnt = 0
            if kind == SET:
                if self._raised[core, key]:
                    self.doubled.add(place)
                self._raise((core, key), join(known[pipe], issued[pipe]))
            elif kind == SIGNAL:
                for receiver, flag_id in self._senders:
                    if flag_id == key[0] and receiver in key[1]:
                        self._raise((core, receiver, flag_id), join(known[pipe], issued[pipe]))
            elif kind == WAIT:
                learnt = self._take((core, key), place)
            elif kind == RECEIVE:
                for sender in sorted(self._senders.get((core.index, key), ()), key=_index):
                    yield (flag := (sender, core.index, key))
                    learnt = join(learnt, self._take(flag, place))
            elif kind == BARRIER:
                for each in PIPES if pipe is ALL else (pipe,):
                    learnt = join(learnt, join(known[each], issued[each]))
            if learnt:
                for each in PIPES if pipe in (S, ALL) else (pipe,):
                    known[each] = join(known[each], learnt)

    def _raise(self, flag: Hashable, clock: int) -> None:
        if self._owed[flag]:
            self._owed[flag] -= 1
        else:
            self._raised[flag].append(clock)

    def _take(self, flag: Hashable, place: Place) -> int:
        if self._raised[flag]:
            return self._raised[flag].popleft()
        self._owed[flag] += 1
        self.stuck.add(place)
        return 0

    def _join(self, a: int, b: int) -> int:
        a_wins = ((a | self._guards) - b) & self._guards
        return b ^ ((a ^ b) & (a_wins - (a_wins >> _GUARD_BIT)))


def _index(core: CoreState) -> int:
    return core.index
