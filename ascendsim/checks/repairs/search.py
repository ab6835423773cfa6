"""Tries the candidates for one finding, and keeps the best that is seen to mend it."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

from ascendsim.checks.repairs.candidates import Synchronisation
from ascendsim.checks.repairs.dependences import dependences
from ascendsim.checks.repairs.edits import (
    Change,
    Edit,
    Insertion,
    Move,
    edited,
    flag_call,
    pipes_of,
)
from ascendsim.checks.repairs.passages import Call, Place, Program, around, passage, step_at
from ascendsim.checks.repairs.rehearsal import Rehearsal
from ascendsim.pipes.journal import RECEIVE
from ascendsim.pipes.lane import BARRIER, SET, SIGNAL, WAIT
from ascendsim.pipes.scalar import Core

Pair: TypeAlias = tuple[Place, Place]
Races: TypeAlias = Mapping[Hashable, Sequence[Pair]]  # some occurrences of each

# On each side of a finding, the most flag calls and steps: to compare edits, and to prove one.
_NEAR, _FAR = (48, 1_500), (2_000, 6_000)
_BUDGET = 600_000  # calls rehearsed in one launch, so that a kernel full of bugs is still quick
_MOST_PROOFS = 4


class Repair(NamedTuple):
    edit: Edit
    races: set[Hashable]  # that it removes
    events: set[str]  # that are no longer set twice, or left set


class _Trial:
    """A passage as it ran, against which edited ones are judged."""

    def __init__(self, ranges: Mapping[Core, range], races: Races) -> None:
        self.ranges, self.program = ranges, passage(ranges)
        self.size = sum(map(len, self.program.values()))
        self.before = Rehearsal(self.program)
        known = self.before.clocks
        inside = {
            race: [(a, b) for a, b in pairs if a in known and b in known]
            for race, pairs in races.items()
        }
        self._races = {race: pairs for race, pairs in inside.items() if pairs}

    def removed(self, after: Rehearsal) -> set[Hashable]:
        races = self._races.items()
        return {race for race, pairs in races if all(after.orders(*pair) for pair in pairs)}

    def unmet(self, rehearsal: Rehearsal) -> Iterator[int]:
        """For each instruction, a bit for each pipe that it should wait for and does not."""
        clocks = rehearsal.clocks
        return (rehearsal.missing(clocks[place], need) for place, need in self._needs.items())

    def loses_order(self, after: Rehearsal) -> bool:
        pairs = zip(self._unmet_before, self.unmet(after), strict=True)
        return any(now & ~before for before, now in pairs)

    def is_safe(self, edit: Edit, after: Rehearsal) -> bool:
        if not (after.stuck <= self.before.stuck and after.doubled <= self.before.doubled):
            return False
        return isinstance(edit, Insertion) or not self.loses_order(after)

    @cached_property
    def _needs(self) -> dict[Place, int]:
        return dependences(list(self.program), self.before)

    @cached_property
    def _unmet_before(self) -> list[int]:
        return list(self.unmet(self.before))


class Search:
    def __init__(self) -> None:
        self._budget = _BUDGET
        self._lines = cache(Synchronisation)

    @property
    def is_spent(self) -> bool:
        return self._budget <= 0

    def for_race(self, race: Hashable, races: Races, insertion: Insertion | None) -> Repair | None:
        """`insertion` is the new synchronisation that would do if none that is there can."""
        pair = races[race][0]
        near = self._trial(pair, _NEAR, races)
        needed = tuple(step_at(place).pipe for place in pair)
        ranked = []
        edits = [*self._for_pair(near.program, *pair), *filter(None, [insertion])]
        for edit, after in self._rehearsed(near, edits):
            removed = near.removed(after)
            if race in removed and near.is_safe(edit, after):
                rank = (
                    -len(removed),
                    len(after.stuck) + len(after.doubled),
                    not _is_meant_for(edit, needed),
                    _strangeness(edit),
                    after.ordered_pairs(),
                )
                ranked.append((rank, edit))
        ranked.sort(key=lambda each: each[0])
        far = self._trial(pair, _FAR, races, near) if ranked else near
        best = [edit for _, edit in ranked]
        for edit in dict.fromkeys([*best[:_MOST_PROOFS], *(e for e in best if e is insertion)]):
            after = self._rehearse(far, edit)
            if race in (removed := far.removed(after)) and far.is_safe(edit, after):
                return Repair(edit, removed, _mended_events(far.before, after))
        return None

    def for_hang(self, waits: Sequence[Place]) -> Repair | None:
        """An edit that frees `waits`, unless it would do better to add the sets that they lack."""
        trial = self._trial(waits, _NEAR, {})

        def rank(after: Rehearsal) -> tuple[int, ...]:
            unmet = sum(bits.bit_count() for bits in trial.unmet(after))
            return len(after.stuck), unmet, len(after.doubled), after.left_raised

        ranked = [
            ((rank(after), _strangeness(edit), after.ordered_pairs()), edit)
            for edit, after in self._rehearsed(trial, self._for_waits(trial.program, waits))
            if after.stuck.isdisjoint(waits) and not trial.before.stuck.isdisjoint(waits)
        ]
        if not ranked:
            return None
        (best, _, _), edit = min(ranked, key=lambda each: each[0])
        additions = (each for wait in waits for each in _with_new_sets(trial.program, wait))
        if any(rank(Rehearsal(program)) < best for program in additions):
            return None
        flags = (flag for core in trial.program for flag in core.flags.values())
        return Repair(edit, set(), {flag.event for flag in flags if flag.balance})

    def _trial(
        self,
        places: Sequence[Place],
        reach: tuple[int, int],
        races: Races,
        known: _Trial | None = None,
    ) -> _Trial:
        ranges = {}
        for core in dict.fromkeys(core for core, _ in places):
            positions = [position for each, position in places if each is core]
            ranges[core] = around(core, min(positions), max(positions), *reach)
        if known and known.ranges == ranges:
            return known
        trial = _Trial(ranges, races)
        self._budget -= 8 * trial.size + sum(map(len, races.values()))
        self._budget -= sum(span.start for span in ranges.values())
        return trial

    def _rehearsed(self, trial: _Trial, edits: Iterable[Edit]) -> Iterator[tuple[Edit, Rehearsal]]:
        last = trial.program
        for edit in dict.fromkeys(edits):
            if self.is_spent and not isinstance(edit, Insertion):
                continue
            self._budget -= trial.size
            program = edited(trial.program, edit)
            # A statement that issues nothing is not worth passing.
            if program not in (last, trial.program):
                yield edit, Rehearsal(last := program)

    def _rehearse(self, trial: _Trial, edit: Edit) -> Rehearsal:
        self._budget -= trial.size
        return Rehearsal(edited(trial.program, edit))

    def _for_pair(self, program: Program, first: Place, second: Place) -> Iterator[Edit]:
        """Sets before the first instruction and waits after the second may be misplaced, and so
        may the links of a chain between the two."""
        (before, a, after_a), (before_b, b, after) = (_split(program, at) for at in (first, second))
        here, there = self._lines(first[0]), self._lines(second[0])
        if here is there:
            after_a = [call for call in after_a if call.place[1] < second[1]]
            before_b = after_a[::-1]
        for calls in before, after_a:
            for use in here.near(calls, (SET, SIGNAL)):
                yield from here.moves(use, True, a.path)
                yield from here.changes(use[1], a.pipe, b.pipe)
        for calls in after, before_b:
            for use in there.near(calls, (WAIT, RECEIVE)):
                yield from there.moves(use, False, b.path)
                yield from there.changes(use[1], a.pipe, b.pipe)
        # Barriers are not moved: one more costs little, and other shapes may need this one.
        for _, barrier in here.near(after_a if here is there else (), (BARRIER,)):
            yield from here.changes(barrier, a.pipe, b.pipe)

    def _for_waits(self, program: Program, waits: Sequence[Place]) -> Iterator[Edit]:
        for place in waits:
            before, wait, after = _split(program, place)
            lines = self._lines(place[0])
            yield from lines.corrections([wait, *_alternately(before, after)])
            for use in lines.near(after, (SET, SIGNAL)):
                yield from lines.moves(use, False, wait.path)
            for use in lines.near([wait], (WAIT, RECEIVE)):
                yield from lines.moves(use, True, ())


def _split(program: Program, place: Place) -> tuple[list[Call], Call, list[Call]]:
    """The calls before one, nearest first; that call; and those after it."""
    calls = program[place[0]]
    index = next(number for number, call in enumerate(calls) if call.place == place)
    return calls[:index][::-1], calls[index], calls[index + 1 :]


def _with_new_sets(program: Program, place: Place) -> Iterator[Program]:
    """With the flags of a wait's line set once at the start; and with one set before each wait."""
    core, wait = place[0], _split(program, place)[1]
    if wait.kind == WAIT:
        calls = program[core]
        sets = {
            call: flag_call(core, SET, call.key)
            for call in calls
            if call.kind == WAIT and call.path == wait.path
        }
        yield {**program, core: [*dict.fromkeys(sets.values()), *calls]}
        answered = (each for call in calls for each in (sets.get(call), call) if each)
        yield {**program, core: list(answered)}


def _alternately(a: list[Call], b: list[Call]) -> list[Call]:
    return [call for _, call in sorted([*enumerate(a), *enumerate(b)], key=lambda each: each[0])]


def _is_meant_for(edit: Edit, pipes: tuple[object, ...]) -> bool:
    """Whether it edits a flag or barrier that is, or becomes, the very one that the race lacks."""
    if isinstance(edit, Change):
        return edit.pipes in (pipes, pipes[:1])
    if isinstance(edit, Move):
        calls = [call for _, call in edit.calls]
        return any(call.kind in (SIGNAL, RECEIVE) or pipes_of(call) == pipes for call in calls)
    return False


def _strangeness(edit: Edit) -> int:
    """Authors seldom mean a call for another block, or part a set from the wait right after it."""
    if not isinstance(edit, Move):
        return 0
    (core, position), count = edit.calls[0][1].place, len(edit.calls)
    parts_pair = count == 1 and _is_exchange((core, position - (not edit.is_later)))
    return 2 * (edit.leaves_function + parts_pair) + edit.leaves_branch


def _mended_events(before: Rehearsal, after: Rehearsal) -> set[str]:
    def events(rehearsal: Rehearsal) -> set[str]:
        return {step_at(at).subject.event for at in rehearsal.doubled if not _is_exchange(at)}

    return events(before) - events(after)


def _is_exchange(place: Place) -> bool:
    """A set that is awaited at once. If its id is taken, that is a mistake in its own right."""
    steps = place[0].journal.steps[place[1] : place[1] + 2]
    return [step.kind for step in steps] == [SET, WAIT] and steps[0].subject is steps[1].subject
