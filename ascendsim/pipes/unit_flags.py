"""Unit flags: a full bit for each 512 B of L0C, by which M and FIX hand results over."""

from typing import NamedTuple, Protocol

from ascendsim.diagnostics import Site
from ascendsim.isa.pipe import FIX, M, Pipe
from ascendsim.pipes.actor import Scheduler
from ascendsim.pipes.clocks import Clock, join
from ascendsim.pipes.plans import Plan

_FLIPS = 3


class Side(Protocol):
    """The pipe M or FIX."""

    scheduler: Scheduler
    pipe: Pipe
    known: Clock
    implied: Clock
    unit_flag_stall: int

    def finished_clock(self) -> Clock: ...
    def wake(self, time: int) -> None: ...


class _Handover(NamedTuple):
    """An instruction that filled or emptied `units`."""

    units: int
    start: int
    end: int
    unit_cycles: int  # its time for one unit, by which the other side trails it
    started: Clock
    finished: Clock


class UnitFlags:
    """The two sides overlap: each starts one unit after the other starts, and ends after it."""

    def __init__(self) -> None:
        self.full = 0
        self.filled_at: Site | None = None  # by the latest mad that did
        self.waiters: list[Side] = []
        self._awaited_by: dict[Pipe, list[_Handover]] = {M: [], FIX: []}

    def are_ready(self, pipeline: Side, plan: Plan) -> bool:
        """Whether the units are empty (for M) or full (for FIX). If not, any change wakes it."""
        assert plan.unit_flag
        units = plan.unit_flag.units
        if self.full & units == (units if pipeline.pipe is FIX else 0):
            return True
        self.waiters.append(pipeline)
        return False

    def admit(self, pipeline: Side, plan: Plan, site: Site, time: int) -> int:
        """When an instruction whose units are ready may start."""
        assert plan.unit_flag
        units = plan.unit_flag.units
        if pipeline.pipe is M and plan.unit_flag.mode == _FLIPS:
            self.filled_at = site
        start = max(time, pipeline.scheduler.now)
        for other in self._awaited_by[pipeline.pipe]:
            if other.units & units:
                start = max(start, other.start + other.unit_cycles)
                pipeline.known = join(pipeline.known, other.started)
        pipeline.unit_flag_stall += start - time
        return start

    def occupy(
        self, pipeline: Side, plan: Plan, start: int, free: int, end: int
    ) -> tuple[int, int]:
        """Flip the units as the mode asks; give `free` and `end`, held back by the other side."""
        flag = plan.unit_flag
        assert flag
        unit_cycles = max(1, (free - start) // max(1, flag.units.bit_count()))
        passed_on = pipeline.known
        for other in self._awaited_by[pipeline.pipe]:
            if other.units & flag.units:
                end = max(end, other.end + unit_cycles)
                free = max(free, other.end)
                pipeline.implied = join(pipeline.implied, other.finished)
                if pipeline.pipe is FIX:
                    # The next mad may touch only units that the earlier one has left.
                    passed_on = join(passed_on, other.finished)
        if flag.mode == _FLIPS:
            self.full ^= flag.units
            own = _Handover(
                flag.units, start, end, unit_cycles, passed_on, pipeline.finished_clock()
            )
            receiver = M if pipeline.pipe is FIX else FIX
            kept = [old for old in self._awaited_by[receiver] if old.units & ~flag.units]
            self._awaited_by[receiver] = [*kept, own]
            self._wake(start)
        return free, end

    def empty_all(self, time: int) -> None:
        self.full = 0
        self._wake(time)

    def _wake(self, time: int) -> None:
        while self.waiters:
            self.waiters.pop().wake(time + 1)
