"""What happens when an instruction completes: observers see it, then its bytes move.

Only its own core can tell when one that stays in local memory does. So that needs no event: it
lands, in its turn, before the core's next transfer does or its scalar unit looks.
"""

from typing import Final

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.instruction import accesses_of
from ascendsim.pipes.actor import COMPLETION, Actor
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.effects import Effect, effect_of
from ascendsim.pipes.executions import Execution, Hooks
from ascendsim.pipes.plans import Plan

_KEPT_EFFECTS: Final = 4096
_MOST_PENDING: Final = 256  # unless they lie in the future


class Completions(Actor):
    """Completes the instructions of one core, in order of time."""

    def __init__(self, core: CoreState, hooks: Hooks) -> None:
        super().__init__(core.scheduler, COMPLETION)
        self._core, self._planes, self._hooks = core, core.planes, hooks
        self._moves_data = core.launch.options.data
        self.are_needed = self._moves_data or core.launch.tracks_order
        self._effects: dict[Plan, Effect] = {}
        self.pending: list[Execution] = []  # by end and then by issue
        self.events = 0  # how many of those have an event

    def add(self, execution: Execution) -> None:
        self.pending.insert(self._place_for(execution), execution)
        if execution.plan.needs_event:
            self.events += 1
            self.wake(execution.end)
        elif len(self.pending) > _MOST_PENDING:
            self.land_until(self.scheduler.now)

    def _place_for(self, new: Execution) -> int:
        """By bisection, which tries the end first."""
        low, high = 0, len(self.pending)
        middle = high - 1
        while low < high:
            other = self.pending[middle]
            if other.end < new.end or (other.end == new.end and other.issued < new.issued):
                low = middle + 1
            else:
                high = middle
            middle = (low + high) >> 1
        return low

    def land_until(self, time: int) -> None:
        """Every event up to `time` must be over."""
        pending = self.pending
        if pending and pending[0].end <= time:
            with np.errstate(all="ignore"):  # a kernel's greenlet has its author's settings
                while pending and pending[0].end <= time:
                    self._land(pending.pop(0))

    def land_all(self) -> None:
        while self.pending:
            self._land(self.pending.pop(0))

    def proceed(self) -> None:
        """Land the next execution that has an event, and all before it."""
        self.events -= 1
        while True:
            execution = self.pending.pop(0)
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
            if plan.immediate is not None:
                plan.immediate.load(execution.immediate)
            effect = self._effects.get(plan)
            if effect is None:
                if len(self._effects) >= _KEPT_EFFECTS:
                    self._effects.clear()
                effect = self._effects[plan] = effect_of(plan, self._planes)
            effect(execution)

    def close(self) -> None:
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
