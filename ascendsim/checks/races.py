"""Gathers racing accesses by their lines, and reports one finding for each fix that they need."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain

from attrs import Factory, define, evolve

from ascendsim.checks.accesses import Access
from ascendsim.checks.race_fixes import Fixes, queue_hints
from ascendsim.checks.race_kinds import doubt_of, race_message, shared_bytes
from ascendsim.checks.repairs.for_races import repair_race
from ascendsim.checks.repairs.occurrences import Occurrences, Pair
from ascendsim.checks.repairs.trials import Bench, Repair
from ascendsim.diagnostics import Label, Problem
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.observers import Observer

_SAMPLES = 32
_MANY = 10  # findings of one kind, beyond which they are shown as one


@define(eq=False)
class _Race:
    """Two calls that race, where the second is the one that should wait."""

    doubt: str  # why it may be harmless, if it may
    call: str  # the Ascend C call that issued both, if a single one did
    # Its first occurrences, on the cores of lowest index where it was seen.
    samples: list[tuple[Access, Access]] = Factory(list)
    cores: tuple[int, int] = (0, 0)
    count: int = 0
    # Known when the run is over:
    places: list[Pair] = Factory(list)  # of the samples, if the journals reach that far
    repair: Repair | None = None
    is_consequence: bool = False  # of the race for which `repair` was found

    @property
    def is_local(self) -> bool:
        return self.cores[0] == self.cores[1]


class RaceLog(Observer):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._races: dict[Hashable, _Race] = {}

    def add(self, first: Access, second: Access, doubt: str = "", count: int = 1) -> None:
        """Record that two accesses to the same bytes are not ordered."""
        if is_local := first.execution.core is second.execution.core:
            if first.execution.issued > second.execution.issued:
                first, second = second, first
            doubt = doubt_of(first, second)
        a, b = first.execution, second.execution
        key = (a.site, first.pipe, b.site, second.pipe, bool(doubt), is_local)
        race = self._races.get(key)
        if race is None:
            race = self._races[key] = _Race(doubt, _single_call(a, b))
        race.count += count
        cores = a.core.index, b.core.index
        if not race.samples or cores < race.cores:
            race.cores, race.samples = cores, []
        if cores == race.cores and len(race.samples) < _SAMPLES:
            race.samples.append((first, second))

    def conclude(self) -> None:
        occurrences = Occurrences()
        for race in self._races.values():
            race.samples.sort(
                key=lambda pair: (pair[1].execution.issued, -pair[0].execution.issued)
            )
            race.places = occurrences.of(race.samples)
        # In the order of the program, not of this schedule, so that causes come first.
        races = sorted(self._races.values(), key=_position)
        fixes = Fixes(self._machine)
        _repair(races, fixes)
        by_lines: defaultdict[Hashable, list[_Race]] = defaultdict(list)
        for race in sorted(races, key=lambda race: (bool(race.doubt), race.is_consequence)):
            by_lines[frozenset(map(_end, race.samples[0]))].append(race)
        reports = [_Report(group, fixes) for group in by_lines.values()]
        _fold(reports)
        for report in sorted(reports, key=_Report.depth):
            report.log(self._machine)


class _Report:
    """The races between two lines: in a loop, each may have to wait for the other."""

    def __init__(self, races: list[_Race], fixes: Fixes) -> None:
        races = [race for race in races if not race.doubt] or races
        self.count = sum(race.count for race in races)
        self.race = race = min(races, key=_speaks_for_the_rest)
        self.first, self.second = race.samples[0]
        # Between cores one suggestion serves both directions.
        needing = [each for each in (race, *races) if each is race or each.is_local]
        self.helps = list(dict.fromkeys(_help(each, fixes) for each in needing))
        self.repairs = {each.repair.help: each.repair for each in needing if each.repair}
        self.related = [label for repair in self.repairs.values() for label in repair.labels]
        self.notes = [race.doubt] if race.doubt else []
        if race.call:
            self.notes.append(
                "the call issues both instructions, so no flag of yours can order them"
            )
        elif not race.doubt:
            hints = queue_hints if self.related else fixes.hints
            self.notes += hints(self.first, self.second)
        self.under: _Report | None = None

    def depth(self) -> int:
        return self.under.depth() + 1 if self.under else 0

    @property
    def kind(self) -> Hashable:
        """The same for races that new calls of one sort would remove."""
        accesses, race = (self.first, self.second), self.race
        if race.is_local:
            return race.doubt, *(each.pipe for each in accesses)
        array = self.first.execution.allocation
        return race.doubt, array, *((each.execution.core.kind, each.writes) for each in accesses)

    def log(self, machine: Machine) -> None:
        race, first, second = self.race, self.first, self.second
        where = shared_bytes(first, second)
        message = race_message(first, second, where)
        if race.call:
            message += f", inside one call of `{race.call}`"
        problem = Problem(
            "race",
            message,
            ", and ".join(self.helps),
            "warning" if race.doubt else "error",
            tuple(self.notes),
            explains=("double-set", "leftover-flag") if self.related else (),
            subjects=tuple(self._subjects()),
        )
        labels = self._labels(where)
        machine.log.add(
            problem, *labels, key=self, count=self.count, related=self.related, under=self.under
        )

    def _subjects(self) -> Iterator[Hashable]:
        yield from (*self.helps, self.second.execution.site.location.path())
        yield from chain.from_iterable(repair.subjects for repair in self.repairs.values())
        for access in self.first, self.second:
            yield from filter(None, [access.region.buffer])

    def _labels(self, where: str) -> Iterator[Label]:
        for side, access in enumerate((self.first, self.second)):
            label = access.execution.label(
                f"{access.execution.plan.instruction.name} {access.verb} {where}"
            )
            for core, position in (pair[side] for pair in self.race.places[:1]):
                label = evolve(label, origin=core.journal.of_step(position))
            yield label


def _position(race: _Race) -> tuple[object, ...]:
    first, second = (access.execution for access in race.samples[0])
    if not race.is_local:
        paths = sorted(execution.site.location.path() for execution in (first, second))
        return bool(race.doubt), True, race.samples[0][1].writes, paths
    order = [position for _, position in race.places[0]] if race.places else (0, 1 << 62)
    return (
        bool(race.doubt),
        False,
        second.core.index,
        order[1],
        -order[0],
        second.issued,
        -first.issued,
    )


def _repair(races: Sequence[_Race], fixes: Fixes) -> None:
    """Find the edit for each race in turn, unless an earlier one's removes it too."""
    bench = Bench()
    unmended: dict[Hashable, list[Pair]] = {race: race.places for race in races if race.places}
    for race in races:
        if race in unmended and not race.call and not bench.is_spent:
            first, second = (access.execution for access in race.samples[0])
            insertion = fixes.insertion(first, second) if race.is_local else None
            if repair := repair_race(bench, race, unmended, insertion):
                for other in races:
                    if other in repair.races:
                        other.repair, other.is_consequence = repair, other is not race
                        del unmended[other]


def _fold(reports: Sequence[_Report]) -> None:
    """Under an earlier report that has all the same fixes; or, if they are many, of its kind."""
    owners: dict[str, _Report] = {}
    for report in reports:
        if all(help in owners for help in report.helps):
            report.under = owners[report.helps[0]]
        for help in report.helps:
            owners.setdefault(help, report)
    # An edit is rehearsed on two cores at most, so what it does for further ones is inferred.
    mended = {_end(each): r for r in reports[::-1] if r.related for each in (r.first, r.second)}
    for report in reports:
        if not (report.under or report.repairs or report.race.is_local):
            causes = (mended.get(_end(each)) for each in (report.first, report.second))
            sound = (each for each in causes if each and not (each.race.doubt or each.under))
            report.under = next(sound, None)
    rest = [report for report in reports if not (report.under or report.related)]
    counts = Counter(report.kind for report in rest)
    firsts: dict[Hashable, _Report] = {}
    for report in rest:
        first, count = firsts.setdefault(report.kind, report), counts[report.kind]
        if report is not first and (count > _MANY or not report.race.is_local):
            report.under = first
        elif count > _MANY:
            report.notes.append(f"{count - 1:,} more places race like this, and need their own fix")


def _speaks_for_the_rest(race: _Race) -> tuple[int, int]:
    return race.is_consequence, race.samples[0][1].writes if race.is_local else -race.count


def _help(race: _Race, fixes: Fixes) -> str:
    if race.call:
        return f"check that the operands and the temporary space of `{race.call}` do not overlap"
    return race.repair.help if race.repair else fixes.help(*race.samples[0])


def _end(access: Access) -> Hashable:
    return access.execution.site.location.path(), access.pipe


def _single_call(first: Execution, second: Execution) -> str:
    if first.core is second.core and first.site is second.site and first.site.ascendc:
        for began, name in first.core.api_calls.newest_first():
            if began < second.issued:
                return name if began < first.issued else ""
    return ""
