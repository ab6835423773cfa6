"""A stretch of one or two cores' journals, cut so that it can be rehearsed by itself."""

from collections import defaultdict, deque
from collections.abc import Container, Hashable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from ascendsim.diagnostics.locations import Chain
from ascendsim.isa.pipe import PIPES, Pipe
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.cross_core import group_of
from ascendsim.pipes.entries import CALL, EXECUTE, SET, SIGNAL, WAIT
from ascendsim.pipes.journal import RECEIVE, Step

Place: TypeAlias = tuple[CoreState, int]  # a position in a core's journal

FIELD_BITS = 32  # of each pipe of each core, in a rehearsal's clocks


class Call(NamedTuple):
    """A step as a rehearsal needs it.

    `key` is (source, destination, id) for a flag, (id, receiving cores) for a cross-core set, the
    id for its wait, and for an instruction the clock that says only that it has finished.
    """

    kind: int
    pipe: Pipe
    key: Any
    path: Chain
    place: Place


Program: TypeAlias = Mapping[CoreState, list[Call]]


def step_at(place: Place) -> Step:
    return place[0].journal.steps[place[1]]


def around(
    core: CoreState, first: int, last: int, kinds: Container[int], calls: int, steps: int
) -> range:
    """Positions `first` to `last`, and on each side so many calls of `kinds`, or `steps` in all."""
    journal = core.journal.steps

    def extent(positions: range) -> int:
        seen = 0
        for count, position in enumerate(positions):
            seen += journal[position].kind in kinds
            if seen > calls:
                return count
        return len(positions)

    before, after = range(first)[::-1][:steps], range(last + 1, len(journal))[:steps]
    return range(first - extent(before), last + 1 + extent(after))


def passage(ranges: Mapping[CoreState, range]) -> Program:
    """The calls in `ranges`, after those earlier ones whose partners are still to come."""
    open_calls = {core: _unanswered_flags(core, span.start) for core, span in ranges.items()}
    for core, position in _unanswered_signals(ranges):
        open_calls[core].append(position)
    return {
        core: list(_calls(core, [*sorted(open_calls[core]), *span], number * len(PIPES)))
        for number, (core, span) in enumerate(ranges.items())
    }


def _calls(core: CoreState, positions: list[int], first_field: int) -> Iterator[Call]:
    steps, paths = core.journal.steps, core.journal.paths
    ticks = {pipe: 1 << FIELD_BITS * field for field, pipe in enumerate(PIPES, first_field)}
    clocks = dict.fromkeys(PIPES, 0)
    for position in positions:
        kind, pipe, key, _, _ = steps[position]
        if kind == EXECUTE:
            key = clocks[pipe] = clocks[pipe] + ticks[pipe]
        elif kind in (SET, WAIT):
            key = key.key
        elif kind == SIGNAL:
            key = key[1], group_of(core, *key).receivers
        if kind != CALL:
            yield Call(kind, pipe, key, paths[position], (core, position))


def _unanswered_flags(core: CoreState, stop: int) -> list[int]:
    steps = core.journal.steps
    pending: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for position in range(stop):
        if (kind := steps[position].kind) in (SET, WAIT):
            queue = pending[steps[position].subject]
            if queue and steps[queue[0]].kind != kind:
                queue.popleft()
            else:
                queue.append(position)
    return [position for queue in pending.values() for position in queue]


def _unanswered_signals(ranges: Mapping[CoreState, range]) -> Iterator[Place]:
    """The cross-core calls before `ranges`, without the rounds that every core has completed."""
    earlier: defaultdict[int, dict[tuple[CoreState, int], list[int]]] = defaultdict(dict)
    for core, span in ranges.items():
        for position, (kind, _, subject, _, _) in enumerate(core.journal.steps[: span.stop]):
            if kind in (SIGNAL, RECEIVE):
                flag_id = subject if kind == RECEIVE else subject[1]
                positions = earlier[flag_id].setdefault((core, kind), [])
                positions += [position] * (position < span.start)
    for parties in earlier.values():
        rounds = min(map(len, parties.values()))
        for (core, _), positions in parties.items():
            yield from ((core, position) for position in positions[rounds:])
