"""What happens when an instruction completes: observers see it, then its bytes move.

Only its own core can tell when one that stays in local memory does. So that needs no event: it
lands, in its turn, before the core's next transfer does or its scalar unit looks.
"""

from heapq import heappop, heappush
from itertools import count

import simpy

from ascendsim.diagnostics import Fault
from ascendsim.isa.instruction import accesses_of
from ascendsim.pipes.actor import COMPLETION, Moment
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.effects import Effect, shortcut
from ascendsim.pipes.executions import Execution, Hooks
from ascendsim.pipes.plans import Plan

_KEPT_EFFECTS = 4096
_MOST_PENDING = 256  # unless they lie in the future


class Completions:
    """Completes the instructions of one core, in order of time."""

    def __init__(self, core: CoreState, hooks: Hooks) -> None:
        self._core, self._env, self._planes, self._hooks = core, core.env, core.planes, hooks
        self._moves_data = core.launch.options.data
        self.are_needed = self._moves_data or core.launch.tracks_order
        self._effects: dict[Plan, Effect] = {}
        self.pending: list[tuple[int, int, Execution]] = []  # a heap, by end and then by start
        self.events = 0  # how many of those have an event
        self._order = count()

    def add(self, execution: Execution, end: int, now: float) -> None:
        heappush(self.pending, (end, next(self._order), execution))
        if execution.plan.needs_event:
            self.events += 1
            event = Moment(self._env)
            event.callbacks.append(self._land_through_next_event)
            self._env.schedule(event, COMPLETION, end - now)
        elif len(self.pending) > _MOST_PENDING:
            self.land_until(now)

    def land_until(self, time: float) -> None:
        """Every event up to `time` must be over."""
        pending = self.pending
        while pending and pending[0][0] <= time:
            self._land(heappop(pending)[2])

    def _land_through_next_event(self, _: simpy.Event) -> None:
        self.events -= 1
        while True:
            execution = heappop(self.pending)[2]
            self._land(execution)
            if execution.plan.needs_event:
                return

    def _land(self, execution: Execution) -> None:
        plan = execution.plan
        if plan.resolves and self._moves_data and not self._resolve(execution):
            return
        for observe in self._hooks.local if execution.allocation is None else self._hooks.gm:
            observe(execution)
        if self._moves_data:
            if plan.immediate:
                plan.immediate.load(execution.immediate)
            effect = self._effects.get(plan)
            if effect is None:
                if len(self._effects) >= _KEPT_EFFECTS:
                    self._effects.clear()
                effect = self._effects[plan] = shortcut(plan, self._planes)
            effect(execution)

    def release(self) -> None:
        """Let go of the core's memories, once its block has ended."""
        self._effects.clear()
        self._planes.clear()

    def _resolve(self, execution: Execution) -> bool:
        """Find the addresses that depend on data; give whether they are legal."""
        instruction, launch = execution.plan.instruction, self._core.launch
        assert instruction.resolve
        try:
            steps = tuple(step for step in instruction.resolve(self._planes) if step.dst.size)
            for region, writes in accesses_of(steps):
                launch.planners[self._core.kind].check_bounds(instruction.name, region, writes)
        except Fault as fault:
            launch.fault(fault.problem, execution.label(""))
            return False
        execution.steps = steps
        return True
