"""Races on GM, within a core and between cores, and hazards of the scalar data cache.

Transfers are only noted as they land. Later, those that share bytes with a write are found in
bulk and replayed, so that streaming through GM costs next to nothing.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import lru_cache

import numpy as np

from ascendsim.checks.gm_replay import Replay
from ascendsim.checks.gm_signals import Signals
from ascendsim.checks.gm_uses import EVERYTHING, READ, WRITE, WRITE_BACK, Span, Use
from ascendsim.checks.gm_writers import Writers
from ascendsim.checks.races import RaceLog
from ascendsim.checks.stale_cache import CacheHazards
from ascendsim.isa.pipe import S
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U8
from ascendsim.memory.regions import Region, Scattered
from ascendsim.memory.spaces import GM
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import SCALAR_GM
from ascendsim.pipes.effects import map_gm
from ascendsim.pipes.executions import Execution, Line
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.observers import Observer
from ascendsim.pipes.plans import Plan

# So many transfers are replayed before the end, which forgets those that a loop has repeated.
_BATCH = 1 << 16


class GmRaceCheck(Observer):
    gm_only = True

    def __init__(
        self, machine: Machine, races: RaceLog, shared_zeroing: Container[Execution]
    ) -> None:
        self._executions: defaultdict[Allocation, list[Execution | Use]] = defaultdict(list)
        self._batch = _BATCH
        self._with_slots = machine.rendezvous.arrays
        self._cache = cache = CacheHazards(machine.log)
        signals = Signals(machine.polling, machine.log)
        self._replays: defaultdict[Allocation, Replay] = defaultdict(
            lambda: Replay(races, cache, signals, shared_zeroing)
        )
        cores = len(machine.indices("aiv")) + len(machine.indices("aic"))
        self._compares = machine.options.data and cores > 1
        self._writers: dict[Allocation, Writers] = {}
        self._changes: dict[Execution, Span] = {}
        self._scalar_values: dict[int, tuple[Plan, int]] = {}

    def landing(self, execution: Execution) -> None:
        allocation = execution.allocation
        if allocation is None or execution.site.trusted:
            return
        executions = self._executions[allocation]
        # Which stores to a barrier's slots are by design is known only at the end.
        if len(executions) >= self._batch and allocation not in self._with_slots:
            self._replay(allocation)
        executions.append(execution)
        plan = execution.plan
        is_compared = plan.stores and self._compares
        if is_compared and (plan.pipe is S or self._may_rewrite(execution, allocation)):
            self._changes[execution] = self._change_by(execution)

    def _may_rewrite(self, store: Execution, allocation: Allocation) -> bool:
        """Whether it may land on what was stored for another core."""
        if allocation not in self._writers:
            self._writers[allocation] = Writers(allocation)
        start, stop = store.address + store.plan.gm_start, store.address + store.plan.gm_stop
        is_shared = self._writers[allocation].add(store.core.index, start, stop)
        return is_shared or store.core.is_server

    def _change_by(self, execution: Execution) -> Span:
        if execution.plan.pipe is S:
            return self._change_by_scalar(execution)
        assert execution.allocation
        planes, spans = execution.core.planes, []
        map_gm(planes, execution.plan, execution.allocation, execution.address)
        for step in execution.steps:
            if step.dst.space is GM:
                values = step.compute(*[src.read(planes) for src in step.srcs])
                if span := step.dst.difference(planes, values):
                    spans.append(span)
        if not spans:
            return (0, 0)
        starts, stops = zip(*spans, strict=True)
        return (execution.address + min(starts), execution.address + max(stops))

    def _change_by_scalar(self, execution: Execution) -> Span:
        """Scalar stores sit in caches, so one is compared with the previous store instead."""
        value, before = (
            (execution.plan, execution.immediate),
            self._scalar_values.get(execution.address),
        )
        self._scalar_values[execution.address] = value
        return (0, 0) if value == before else EVERYTHING

    def written_back(self, line: Line) -> None:
        """A dirty line also rewrites its clean bytes, with what they held when it was filled."""
        store = line.last_store
        if store is None or store.allocation is None or store.site.trusted:
            return
        # It spans the line's stay in the cache: it starts with the fill, and ends now.
        stay = self._cache.write_backs[line] = Execution(
            store.core, store.plan, store.site, store.issued, store.start, store.allocation,
            line.address, SCALAR_GM, store.core.gm_accesses, line.filled.clock,
        )  # fmt: skip
        stay.line = line
        if clean := ((1 << line.gm.size) - 1) & ~line.dirty:
            self._executions[store.allocation].append(Use(stay, _region_of(clean), WRITE_BACK))

    def conclude(self) -> None:
        for allocation in self._executions:
            if allocation.stored_to:
                self._replay(allocation).finish()
        self._executions.clear()

    def _replay(self, allocation: Allocation) -> Replay:
        executions, replay = self._executions[allocation], self._replays[allocation]
        replay.extend(list(self._uses(executions)))
        executions.clear()
        self._batch = max(self._batch, 2 * len(replay.kept))
        return replay

    def _uses(self, executions: list[Execution | Use]) -> Iterator[Use]:
        for execution in executions:
            if isinstance(execution, Use):
                yield execution
                continue
            plan, changed = execution.plan, self._changes.pop(execution, EVERYTHING)
            for region, writes in plan.gm_accesses:
                if writes:
                    yield Use(execution, region, plan.instruction.atomic or WRITE, changed)
                elif not plan.stores:
                    yield Use(execution, region, READ)


@lru_cache(1024)
def _region_of(bits: int) -> Region:
    """One object for each set of a line's bytes, since the replay tells places by identity."""
    offsets = [i for i in range(bits.bit_length()) if bits >> i & 1]
    return Scattered(Address(GM, 0, U8), np.array(offsets))
