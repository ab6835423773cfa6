"""Edits are tried on a passage, and judged against the passage as it ran."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

from ascendsim.checks.repairs.candidates import Synchronisation
from ascendsim.checks.repairs.dependences import dependences
from ascendsim.checks.repairs.edits import Edit, Insertion, Move, NewWait, edited
from ascendsim.checks.repairs.occurrences import Pair
from ascendsim.checks.repairs.passages import Call, Place, around, passage, step_at
from ascendsim.checks.repairs.rehearsal import Rehearsal
from ascendsim.diagnostics import Label
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.entries import SET, SIGNAL, WAIT
from ascendsim.pipes.journal import RECEIVE

Races: TypeAlias = Mapping[Hashable, Sequence[Pair]]  # some occurrences of each

# On each side of a finding, the most flag calls and steps: to compare edits, and to prove one.
NEAR, FAR = (48, 1_500), (2_000, 6_000)
_FLAGS_A_SIGNAL = 4  # between cores, it is the cross-core calls that count
_BUDGET = 600_000  # calls rehearsed for one launch, so that a kernel full of bugs is still quick


class Repair(NamedTuple):
    help: str
    labels: list[Label]  # the lines that it changes
    races: set[Hashable]  # that it removes
    subjects: set[Hashable]  # of the other findings that it removes, such as events set twice


class Trial:
    """A passage as it ran, against which edited ones are judged."""

    def __init__(self, ranges: Mapping[CoreState, range], races: Races) -> None:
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

    def split(self, place: Place) -> tuple[list[Call], Call, list[Call]]:
        """The calls before one, nearest first; that call; and those after it."""
        calls = self.program[place[0]]
        index = next(number for number, call in enumerate(calls) if call.place == place)
        return calls[:index][::-1], calls[index], calls[index + 1 :]

    def as_reported(self, after: Rehearsal) -> int:
        """Two cores may be put in either order. How often it is the one that the race names."""
        return sum(after.precedes(*pair) for pairs in self._races.values() for pair in pairs)

    def unmet(self, rehearsal: Rehearsal) -> Iterator[int]:
        """For each instruction, a bit for each pipe that it should wait for and does not."""
        clocks = rehearsal.clocks
        return (rehearsal.missing(clocks[place], need) for place, need in self._needs.items())

    def loses_order(self, after: Rehearsal) -> bool:
        pairs = zip(self._unmet_before, self.unmet(after), strict=True)
        return any(now & ~before for before, now in pairs)

    def now_ordered(self, after: Rehearsal) -> Iterator[Place]:
        """The instructions that did not wait for all they should, and after an edit do."""
        changes = zip(self._needs, self._unmet_before, self.unmet(after), strict=True)
        return (place for place, before, now in changes if before & ~now)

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


class Bench:
    """Makes trials and rehearses edits, for as long as its budget lasts."""

    def __init__(self) -> None:
        self._budget = _BUDGET
        self.lines_of = cache(Synchronisation)

    @property
    def is_spent(self) -> bool:
        return self._budget <= 0

    def trial(
        self,
        places: Sequence[Place],
        reach: tuple[int, int],
        races: Races,
        known: Trial | None = None,
    ) -> Trial:
        ranges, cores = {}, dict.fromkeys(core for core, _ in places)
        (flags, steps), kinds = reach, (SET, WAIT)
        if len(cores) > 1:
            flags, kinds = flags // _FLAGS_A_SIGNAL, (SIGNAL, RECEIVE)
        for core in cores:
            positions = [position for each, position in places if each is core]
            ranges[core] = around(core, min(positions), max(positions), kinds, flags, steps)
        if known and known.ranges == ranges:
            return known
        trial = Trial(ranges, races)
        self._budget -= 8 * trial.size + sum(map(len, races.values()))
        self._budget -= sum(span.start for span in ranges.values())
        return trial

    def rehearsed(self, trial: Trial, edits: Iterable[Edit]) -> Iterator[tuple[Edit, Rehearsal]]:
        last = trial.program
        for edit in dict.fromkeys(edits):
            if self.is_spent and not isinstance(edit, Insertion):
                continue
            self._budget -= trial.size
            program = edited(trial.program, edit)
            # A statement that issues nothing is not worth passing.
            if program not in (last, trial.program):
                yield edit, Rehearsal(last := program)

    def rehearse(self, trial: Trial, edit: Edit) -> Rehearsal:
        self._budget -= trial.size
        return Rehearsal(edited(trial.program, edit))


def strangeness(edit: Edit) -> int:
    """Authors seldom mean a call for another block, or part a set from the wait right after it."""
    if not isinstance(edit, Move):
        return 0
    (core, position), count = edit.calls[0][1].place, len(edit.calls)
    parts_pair = count == 1 and _is_exchange((core, position - (not edit.is_later)))
    return 2 * (edit.leaves_function + parts_pair) + edit.leaves_branch


def mended_events(edit: Edit, before: Rehearsal, after: Rehearsal) -> set[Hashable]:
    """Those that are no longer set twice. To use an id that is taken is a mistake of its own."""
    mended = before.doubled - after.doubled
    is_move = isinstance(edit, Move)
    if isinstance(edit, NewWait):
        mended.add(edit.unanswered[1].place)
    return {step_at(at).subject.event for at in mended if not (is_move and _is_exchange(at))}


def _is_exchange(place: Place) -> bool:
    """Whether it is a set that is awaited at once."""
    steps = place[0].journal.steps[place[1] : place[1] + 2]
    return [step.kind for step in steps] == [SET, WAIT] and steps[0].subject is steps[1].subject
