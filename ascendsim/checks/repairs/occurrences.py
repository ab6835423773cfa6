"""Where in the journals a race occurs.

The checks meet only some of its occurrences, and which ones depends on the schedule, since of an
instruction that repeats they keep the latest. A rehearsal brings out the earlier and nearer ones.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import TypeAlias

from ascendsim.checks.accesses import Access
from ascendsim.checks.repairs.passages import Place, passage
from ascendsim.checks.repairs.rehearsal import Rehearsal
from ascendsim.memory.spaces import GM
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.entries import EXECUTE
from ascendsim.pipes.journal import Step

Pair: TypeAlias = tuple[Place, Place]

_MOST = 32


class Occurrences:
    def __init__(self) -> None:
        self._of_core = cache(_Repeats)

    def of(self, samples: Sequence[tuple[Access, Access]]) -> list[Pair]:
        """The first few, in program order. None if the journals do not reach that far."""
        here, there = (access.execution.core for access in samples[0])
        latest: dict[Hashable, tuple[int, int, bool]] = {}
        for first, second in samples:
            a, b = here.journal.position(first.execution), there.journal.position(second.execution)
            if a is not None and b is not None and (a < b or here is not there):
                in_gm = first.region.space is GM
                steps = here.journal.steps[a], there.journal.steps[b]
                kind = tuple(_repeat(step, in_gm) for step in steps) if here is there else (a, b)
                latest[kind] = a, b, in_gm
        if here is there and latest:
            repeats = self._of_core(here)
            found = {pair for sample in latest.values() for pair in repeats.unordered(*sample)}
        else:
            found = {(a, b) for a, b, _ in latest.values()}
        first_few = sorted(found, key=lambda pair: (pair[1], -pair[0]))[:_MOST]
        return [((here, a), (there, b)) for a, b in first_few]


class _Repeats:
    def __init__(self, core: CoreState) -> None:
        self._core, self._steps = core, core.journal.steps
        self._rehearsal = Rehearsal(passage({core: range(len(self._steps))}))
        self._positions: defaultdict[Hashable, list[int]] = defaultdict(list)
        for position, step in enumerate(self._steps):
            if step.kind == EXECUTE:
                for repeat in {_repeat(step, True), _repeat(step, False)}:
                    self._positions[repeat].append(position)

    def unordered(self, first: int, second: int, in_gm: bool) -> Iterator[tuple[int, int]]:
        """Up to two that race, each repeat of the one with the next repeat of the other."""
        firsts, seconds = (
            self._positions[_repeat(self._steps[at], in_gm)] for at in (first, second)
        )
        nearest = seconds[bisect_right(seconds, first)]
        yield firsts[bisect_left(firsts, nearest) - 1], nearest
        stop = bisect_right(seconds, second)
        for index in range(max(0, stop - 2 * _MOST), stop):
            b = seconds[index]
            if count := bisect_left(firsts, b):
                a = firsts[count - 1]
                is_next = not index or seconds[index - 1] <= a
                if is_next and not self._rehearsal.orders((self._core, a), (self._core, b)):
                    yield a, b


def _repeat(step: Step, in_gm: bool) -> Hashable:
    """The same for the steps of one line that touch the same bytes, of GM or else locally."""
    return step.subject, step.site, step.gm if in_gm else None
