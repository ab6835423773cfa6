"""How grave a race is, how it is worded, and what removes it."""

from collections.abc import Hashable
from typing import NamedTuple

from ascendsim.diagnostics import Problem, Severity
from ascendsim.isa.pipe import EVENT_IDS, FLAG_PAIRS_OF, M, Pipe, S, V
from ascendsim.memory.regions import Region
from ascendsim.memory.spaces import GM
from ascendsim.pipes.flags import spell_flag
from ascendsim.pipes.flights import Flight, Observer
from ascendsim.pipes.machine import Machine


class Access(NamedTuple):
    flight: Flight
    region: Region
    writes: bool


class _Race(NamedTuple):
    first: Access
    second: Access
    doubt: str  # why it may be harmless, if it may


class RaceLog(Observer):
    """Collects races, and words them at the end, when it is known which event ids are free."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._races: dict[Hashable, _Race] = {}
        self._counts: dict[Hashable, int] = {}

    def add(self, first: Access, second: Access, doubt: str = "") -> None:
        """Record that two accesses to the same bytes are not ordered."""
        same_core = first.flight.core is second.flight.core
        if same_core and first.flight.issued > second.flight.issued:
            first, second = second, first
        if same_core:
            doubt = _doubt(first, second)
        ends = tuple((a.flight.site.location, a.flight.plan.pipe) for a in (first, second))
        # Between cores neither access comes first.
        key = (ends if same_core else frozenset(ends), bool(doubt))
        if key not in self._races:
            self._races[key] = _Race(first, second, doubt)
        self._counts[key] = self._counts.get(key, 0) + 1

    def conclude(self) -> None:
        used = {op.flag for op in self._machine.ops.ops if op.flag}
        for key, race in self._races.items():
            first, second, doubt = race
            where = _shared_bytes(first, second)
            severity: Severity = "warning" if doubt else "error"
            notes = tuple(filter(None, (doubt, _other_flags(race, used))))
            problem = Problem("race", _message(race, where), _help(race, used), severity, notes)
            labels = [
                each.flight.label(f"{each.flight.plan.instruction.name} {_verb(each)} {where}")
                for each in (first, second)
            ]
            self._machine.log.add(problem, *labels, key=("race", key), count=self._counts[key])


def _doubt(first: Access, second: Access) -> str:
    pipes = (first.flight.plan.pipe, second.flight.plan.pipe)
    if pipes == (V, V) and second.writes:
        return (
            "no device failure is known from this order on V, but the vendor's checker reports it"
        )
    if pipes == (M, M):
        return "the cube orders its own accumulation only from 10 fractals of C up"
    if pipes[0] is S and not first.writes:
        return "a scalar load normally ends before later work is issued, but nothing promises it"
    return ""


def _verb(access: Access) -> str:
    return "writes" if access.writes else "reads"


def _shared_bytes(first: Access, second: Access) -> str:
    region, flight = first.region, first.flight
    if region.space is GM and flight.allocation:
        shared = region.shared(second.region, second.flight.address - flight.address)
        shift, name = flight.address - flight.allocation.start, flight.allocation.name
        of = f" of `{name}`"
    else:
        shared, shift = region.shared(second.region), 0
        buffer = region.buffer or second.region.buffer
        of = f" in `{buffer.name}`" if buffer else ""
    assert shared
    return f"{region.space.name} bytes {shared[0] + shift}..{shared[1] + shift}{of}"


def _message(race: _Race, where: str) -> str:
    first, second = race.first, race.second
    pipes = [access.flight.plan.pipe.name for access in (first, second)]
    if first.flight.core is not second.flight.core:
        cores = [access.flight.core.title for access in (first, second)]
        return (
            f"{cores[0]} {_verb(first)} and {cores[1]} {_verb(second)} {where} "
            "with nothing to order them"
        )
    nouns = ["write" if access.writes else "read" for access in (first, second)]
    earlier = "an earlier" if pipes[0] == pipes[1] else "the"
    return (
        f"{nouns[1]} after {nouns[0]}: {pipes[1]} {_verb(second)} {where} "
        f"without waiting for {earlier} {pipes[0]} {nouns[0]}"
    )


def _other_flags(race: _Race, used: set[tuple[Pipe, Pipe, int]]) -> str:
    """Point out a flag from the wrong pipe, a common slip."""
    first, second = race.first.flight, race.second.flight
    src, dst = first.plan.pipe, second.plan.pipe
    sources = sorted({source for source, target, _ in used if target is dst})
    if first.core is not second.core or src is dst or not sources or src in sources:
        return ""
    flags = " and ".join(f"{source.name}_{dst.name}" for source in sources)
    return f"{dst.name} waits only for {flags}, which says nothing of this work on {src.name}"


def _help(race: _Race, used: set[tuple[Pipe, Pipe, int]]) -> str:
    first, second = race.first.flight, race.second.flight
    if first.core is not second.core:
        return _cross_core_help(race)
    src, dst = first.plan.pipe, second.plan.pipe
    ascendc = second.site.ascendc
    free = [i for i in range(EVENT_IDS) if (src, dst, i) not in used]
    if free and (src, dst) in FLAG_PAIRS_OF[first.core.kind]:
        calls = "; ".join(spell_flag(verb, src, dst, free[0], ascendc) for verb in ("set", "wait"))
    else:
        pipe = src.name if src is dst else "ALL"
        calls = f"PipeBarrier(PIPE_{pipe})" if ascendc else f"pipe_barrier(PIPE_{pipe})"
    return f"add `{calls}` before {second.site.location}"


def _cross_core_help(race: _Race) -> str:
    first, second = race.first.flight, race.second.flight
    apart = "give each core bytes of its own, or "
    if not (race.first.writes and race.second.writes):
        apart = ""
    if first.core.block_index != second.core.block_index:
        mixed = "isAIVOnly=False" if "aic" in (first.core.kind, second.core.kind) else ""
        kernel_type = first.core.machine.kernel_type
        needs = "" if kernel_type.syncs else " (it needs a MIX kernel type)"
        if second.site.ascendc or first.core.kind != second.core.kind:
            calls = f"SyncAll({mixed})"
        else:
            pipe = "FIX" if first.core.kind == "aic" else "MTE3"
            calls = (
                f"pipe_barrier(PIPE_ALL); ffts_cross_core_sync(PIPE_{pipe}, 0xE01); "
                "wait_flag_dev(14)"
            )
        return (
            f"{apart}have every core call `{calls}`{needs} between "
            f"{first.site.location} and {second.site.location}"
        )
    mode = 1 if first.core.kind == second.core.kind else 2
    pipe = "MTE2" if first.plan.pipe is S else first.plan.pipe.name
    taken = {op.counter[1] for op in first.core.machine.ops.ops if op.counter}
    flag_id = min(set(range(11)) - taken, default=15)
    if second.site.ascendc:
        signal = f"CrossCoreSetFlag({mode}, PIPE_{pipe}, {flag_id})"
        wait = f"CrossCoreWaitFlag({flag_id})"
    else:
        signal = f"ffts_cross_core_sync(PIPE_{pipe}, {1 | mode << 4 | flag_id << 8:#x})"
        wait = f"wait_flag_dev({flag_id})"
    return (
        f"{apart}add `{signal}` after {first.site.location} and `{wait}` before "
        f"{second.site.location}, in the iteration that uses the same bytes"
    )
