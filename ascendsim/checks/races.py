"""Folds racing accesses into one finding for each pair of lines, and words it."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Hashable

from attrs import Factory, define

from ascendsim.checks.accesses import Access
from ascendsim.checks.race_fixes import Fixes
from ascendsim.diagnostics import Problem
from ascendsim.isa.pipe import MTE1, MTE2, M, S, V
from ascendsim.memory.spaces import GM
from ascendsim.pipes.flights import Flight, Observer
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.scalar import Core

_SAMPLES = 256
_NEARBY = 8


@define(eq=False)
class _Race:
    """Two lines that race, where `second` is the one that should wait."""

    first: Access
    second: Access
    doubt: str  # why it may be harmless, if it may
    call: str  # the Ascend C call that issued both, if a single one did
    count: int = 0
    # Some of its occurrences on the core where it was first seen, if it is within one core.
    samples: list[tuple[Flight, Flight]] = Factory(list)
    cause: "_Race | None" = None  # another race whose fix removes this one too


class RaceLog(Observer):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._races: dict[Hashable, _Race] = {}

    def add(self, first: Access, second: Access, doubt: str = "", count: int = 1) -> None:
        """Record that two accesses to the same bytes are not ordered."""
        core = first.flight.core
        same_core = core is second.flight.core
        if same_core:
            if first.flight.issued > second.flight.issued:
                first, second = second, first
            doubt = _doubt(first, second)
        key = (_end(first), _end(second), bool(doubt), same_core)
        race = self._races.get(key)
        if race is None:
            call = _single_call(first.flight, second.flight)
            race = self._races[key] = _Race(first, second, doubt, call)
        race.count += count
        if same_core and core is race.first.flight.core and len(race.samples) < _SAMPLES:
            insort(race.samples, (first.flight, second.flight), key=_waiter_issued)

    def conclude(self) -> None:
        # In the order of the program, not of this schedule, so that causes come first.
        races = sorted(self._races.values(), key=_position)
        _find_causes([race for race in races if race.samples])
        by_lines: defaultdict[Hashable, list[_Race]] = defaultdict(list)
        for race in sorted(races, key=lambda race: race.cause is not None):
            by_lines[frozenset((_end(race.first), _end(race.second)))].append(race)
        fixes = Fixes(self._machine)
        for lines, group in by_lines.items():
            self._report(lines, [race for race in group if not race.doubt] or group, fixes)

    def _report(self, key: Hashable, races: list[_Race], fixes: Fixes) -> None:
        """`races` are between two lines: in a loop, each may have to wait for the other."""
        race = min(races, key=lambda each: each.second.writes if each.samples else -each.count)
        first, second, where = race.first, race.second, _shared_bytes(race.first, race.second)
        # Between cores one suggestion serves both directions.
        roots = [each.cause or each for each in (race, *races) if each is race or each.samples]
        help = ", and ".join(dict.fromkeys(fixes.help(root.first, root.second) for root in roots))
        notes = [race.doubt] if race.doubt else []
        message = _message(first, second, where)
        if race.call:
            message += f", inside one call of `{race.call}`"
            notes.append("the call issues both instructions, so no flag of yours can order them")
            help = (
                f"check that the operands and the temporary space of `{race.call}` do not overlap"
            )
        elif race.cause:
            a, b = (each.flight.site.location for each in (race.cause.first, race.cause.second))
            notes.append(f"the same mistake as the race of {a} with {b}: one fix removes both")
        elif not race.doubt:
            notes += fixes.hints(first, second)
        problem = Problem("race", message, help, "warning" if race.doubt else "error", tuple(notes))
        labels = [
            each.flight.label(f"{each.flight.plan.instruction.name} {each.verb} {where}")
            for each in (first, second)
        ]
        count = sum(each.count for each in races)
        self._machine.log.add(problem, *labels, key=("race", key), count=count)


def _end(access: Access) -> Hashable:
    return access.flight.site.location, access.pipe


def _single_call(first: Flight, second: Flight) -> str:
    if first.core is second.core and first.site is second.site and first.site.ascendc:
        for began, name in reversed(first.core.api_calls):
            if began < second.issued:
                return name if began < first.issued else ""
    return ""


def _position(race: _Race) -> tuple[int, int, int]:
    first, second = race.samples[0] if race.samples else (race.first.flight, race.second.flight)
    return second.core.index, second.issued, -first.issued


def _find_causes(races: list[_Race]) -> None:
    roots: defaultdict[Core, list[_Race]] = defaultdict(list)
    for race in races:
        candidates = roots[race.first.flight.core]
        for root in candidates:
            grave_enough = race.doubt or not root.doubt
            if grave_enough and all(_fix_orders(root, *pair) for pair in race.samples):
                race.cause = root
                break
        else:
            candidates.append(race)


def _fix_orders(root: _Race, first: Flight, second: Flight) -> bool:
    """Whether `second` would follow `first` if the second side of `root` waited for its first."""
    index = bisect_right(root.samples, first.issued, key=_waiter_issued)
    for awaited, waiter in root.samples[index : index + _NEARBY]:
        if waiter.issued > second.issued:
            break
        covered = awaited.plan.pipe is first.plan.pipe or awaited.follows(first)
        if covered and (waiter.plan.pipe in (S, second.plan.pipe) or second.follows(waiter)):
            return True
    return False


def _waiter_issued(sample: tuple[Flight, Flight]) -> int:
    return sample[1].issued


def _doubt(first: Access, second: Access) -> str:
    if first.pipe is second.pipe is V and second.writes:
        return (
            "no device failure is known from this order on V, but the vendor's checker reports it"
        )
    if first.pipe is second.pipe is M:
        return "the cube orders its own accumulation only from 10 fractals of C up"
    if first.pipe is S and not first.writes:
        return "a scalar load normally ends before later work is issued, but nothing promises it"
    if _is_surplus_of_comparison(first, second) or _is_surplus_of_comparison(second, first):
        return "a comparison reads whole repeats, so bits from past its buffer are seldom used"
    if _are_the_same_load(first.flight, second.flight):
        return "both lines make the same load, so one is needless, and their order cannot matter"
    return ""


def _are_the_same_load(a: Flight, b: Flight) -> bool:
    """A change of the source between the two would either order them, or be a race of its own."""
    return (
        a.plan is b.plan
        and a.plan.pipe in (MTE1, MTE2)
        and (a.address, a.immediate) == (b.address, b.immediate)
        and a.site.location != b.site.location
    )


def _is_surplus_of_comparison(access: Access, other: Access) -> bool:
    buffer = access.region.buffer
    if access.writes or not buffer or not access.flight.plan.instruction.name.startswith("vcmpv"):
        return False
    shared = access.region.shared(other.region)
    return shared is not None and shared[0] >= buffer.stop


def _shared_bytes(first: Access, second: Access) -> str:
    region, flight = first.region, first.flight
    if region.space is GM and flight.allocation:
        shared = region.shared(second.region, second.flight.address - flight.address)
        shift, name = flight.address - flight.allocation.start, flight.allocation.name
        of = f" of `{name}`"
    else:
        shared, shift = region.shared(second.region), 0
        assert shared
        buffers = filter(None, (region.buffer, second.region.buffer))  # either may be overrun
        of = next((f" in `{b.name}`" for b in buffers if b.start <= shared[0] < b.stop), "")
    assert shared
    return f"{region.space.name} bytes {shared[0] + shift}..{shared[1] + shift}{of}"


def _message(first: Access, second: Access, where: str) -> str:
    a, b = first.flight.core, second.flight.core
    if a is not b:
        return f"{a.title} {first.verb} and {b.title} {second.verb} {where} in no fixed order"
    before, after = ("write" if access.writes else "read" for access in (first, second))
    earlier = "an earlier" if first.pipe is second.pipe else "the"
    return (
        f"{after} after {before}: {second.pipe.name} {second.verb} {where} "
        f"without waiting for {earlier} {first.pipe.name} {before}"
    )
