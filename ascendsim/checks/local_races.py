"""Races on a core's own memories, by happens-before."""

from collections import defaultdict
from typing import Final

from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.checks.accesses import Access
from ascendsim.checks.races import RaceLog
from ascendsim.isa.instruction import accesses_of
from ascendsim.isa.pipe import M
from ascendsim.isa.work import CubeWork
from ascendsim.memory.footprints import Clash, Footprint
from ascendsim.memory.history import LIMIT, History
from ascendsim.memory.spaces import L0C
from ascendsim.memory.units import is_self_ordering
from ascendsim.pipes.clocks import FIELD
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.observers import Observer

# Data-dependent footprints need not repeat, so only the latest few of each line are kept.
_KEPT_GATHERS: Final = 64
_SITE_BITS: Final = 30
_BATCH: Final = 256
# Where each access races with many, to list every pair would take quadratic time. Once so many
# pairs beyond the first few of an access have been listed, only the nearest are.
_FIRST_FEW, _MOST_BEYOND, _NEAREST = 4, 1000, 2


class LocalRaceCheck(Observer):
    """Compares each access with those of every pipe that its clock has not yet reached."""

    def __init__(self, races: RaceLog) -> None:
        self._races = races
        self._landed: defaultdict[CoreState, list[Execution]] = defaultdict(list)
        # For each core, by component.
        self._histories: defaultdict[CoreState, defaultdict[int, History]]
        self._histories = defaultdict(lambda: defaultdict(History))
        self._beyond = 0

    def landing(self, execution: Execution) -> None:
        landed = self._landed[execution.core]
        landed.append(execution)
        if len(landed) >= _BATCH or not SHORTCUTS.races_in_bulk:
            self._examine(execution.core)

    def finished(self, core: CoreState) -> None:
        self._examine(core)
        del self._histories[core]

    def conclude(self) -> None:
        for core in list(self._landed):
            self._examine(core)

    def _examine(self, core: CoreState) -> None:
        histories = self._histories[core]
        for execution in self._landed.pop(core, ()):
            plan = execution.plan
            key = (plan.number << _SITE_BITS) + execution.site.index * _KEPT_GATHERS
            footprint = plan.footprint
            if execution.steps is not plan.steps:
                footprint = Footprint(accesses_of(execution.steps))
                key += execution.stamp % _KEPT_GATHERS
            if not footprint.accesses:
                continue
            clock, own = execution.clock, execution.component
            most = _NEAREST if self._beyond > _MOST_BEYOND else LIMIT
            for component, history in histories.items():
                known = clock >> component & FIELD
                if history.latest > known and (
                    found := history.clashing(footprint, known, own, most)
                ):
                    self._beyond += len(found[_FIRST_FEW:])
                    for earlier, clashes in found:
                        self._judge(earlier, execution, clashes)
            histories[own].add(key, execution.stamp, footprint, execution)

    def _judge(self, earlier: Execution, later: Execution, clashes: list[Clash]) -> None:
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


def _ordered_in_l0c(a: Execution, b: Execution) -> bool:
    if a.plan.pipe is M and b.plan.pipe is M:
        return _is_large_mad(a) and _is_large_mad(b)
    both_use_unit_flags = a.plan.instruction.unit_flag and b.plan.instruction.unit_flag
    return bool(both_use_unit_flags) and a.plan.pipe is not b.plan.pipe


def _is_large_mad(execution: Execution) -> bool:
    work = execution.plan.instruction.work
    return isinstance(work, CubeWork) and is_self_ordering(work.m, work.n)
