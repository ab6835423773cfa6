"""Races on a core's own memories, by happens-before."""

from ascendsim.checks.accesses import Access
from ascendsim.checks.races import RaceLog
from ascendsim.isa.instruction import accesses_of
from ascendsim.isa.pipe import M
from ascendsim.isa.work import CubeWork
from ascendsim.memory.footprints import Clash, Footprint, History
from ascendsim.memory.spaces import L0C
from ascendsim.pipes.clocks import FIELD
from ascendsim.pipes.flights import Flight, Observer
from ascendsim.pipes.scalar import Core

# From this many fractals of C up, the cube orders successive accumulations itself.
_LARGE_MAD = 10
# Data-dependent footprints need not repeat, so only the latest few of each line are kept.
_KEPT_GATHERS = 64


class LocalRaceCheck(Observer):
    """Compares each access with those of every pipe that its clock has not yet reached."""

    def __init__(self, races: RaceLog) -> None:
        self._races = races
        self._histories: dict[Core, dict[int, History[Flight]]] = {}

    def landing(self, flight: Flight) -> None:
        plan = flight.plan
        key: tuple[object, ...] = (plan, flight.site)
        footprint = plan.footprint
        if flight.steps is not plan.instruction.steps:
            footprint = Footprint(accesses_of(flight.steps))
            key += (flight.stamp % _KEPT_GATHERS,)
        if not footprint.touched:
            return
        histories = self._histories.get(flight.core)
        if histories is None:
            histories = self._histories[flight.core] = {}
        clock, own = flight.clock, flight.component
        for component, history in histories.items():
            known = clock >> component & FIELD
            if history.latest > known:
                for earlier, clashes in history.clashing(footprint, known, own):
                    self._judge(earlier, flight, clashes)
        if own not in histories:
            histories[own] = History()
        histories[own].add(key, flight.stamp, footprint, flight)

    def _judge(self, earlier: Flight, later: Flight, clashes: list[Clash]) -> None:
        if _ordered_in_l0c(earlier, later):
            clashes = [clash for clash in clashes if clash.later.space is not L0C]
        if not clashes:
            return
        in_order = earlier.issued < later.issued
        # A read after a write is the gravest kind, so it speaks for the pair.
        clash = min(clashes, key=lambda c: c.later_writes if in_order else c.earlier_writes)
        self._races.add(
            Access(earlier, clash.earlier, clash.earlier_writes),
            Access(later, clash.later, clash.later_writes),
        )

    def finished(self, core: Core) -> None:
        self._histories.pop(core, None)


def _ordered_in_l0c(a: Flight, b: Flight) -> bool:
    if a.plan.pipe is M and b.plan.pipe is M:
        return _is_large_mad(a) and _is_large_mad(b)
    both_use_unit_flags = a.plan.instruction.unit_flag and b.plan.instruction.unit_flag
    return bool(both_use_unit_flags) and a.plan.pipe is not b.plan.pipe


def _is_large_mad(flight: Flight) -> bool:
    work = flight.plan.instruction.work
    return isinstance(work, CubeWork) and (work.m // 16) * (work.n // 16) >= _LARGE_MAD
