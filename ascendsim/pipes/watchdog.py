"""Stops kernels that issue for ever, and tells a hopeless polling loop from a long one."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ascendsim.diagnostics import Fault
from ascendsim.isa.pipe import MTE2

if TYPE_CHECKING:
    from ascendsim.pipes.machine import Machine
    from ascendsim.pipes.scalar import Core

_INTERVAL = 10_000
# A loop that counts while it polls may be about to give up, so it is watched for longer.
_PATIENCE = 50


class Watchdog:
    """Looks at the run whenever `countdown` instructions have been issued."""

    def __init__(self, machine: "Machine", on_progress: Callable[[int, int], None] | None) -> None:
        self._machine = machine
        self._on_progress = on_progress
        self._limit = machine.options.max_instructions
        self._interval = max(1, min(_INTERVAL, self._limit // 4))
        self._granted = self.countdown = self._interval
        # Goes up with each store to GM or to a further part of UB, and each load of a new value.
        self.progress = 0
        self._last_progress = -1
        self._last_activity: dict[Core, tuple[int, int, int, int]] = {}
        self._seen_variables: list[object] = []
        self._idle_rounds = 0

    @property
    def issued(self) -> int:
        return self._granted - self.countdown

    def inspect(self) -> None:
        machine = self._machine
        if self._on_progress:
            self._on_progress(self.issued, int(machine.env.now))
        if self._polls_in_vain():
            raise Fault(
                "deadlock",
                "this loop polls GM that never changes, and no other core has work left",
                "a scalar read needs `dcci` before it to see another core's store, and a scalar "
                "store needs `dcci` after it to be seen",
            )
        if self.issued > self._limit:
            raise Fault(
                "runaway",
                f"the launch has issued more than max_instructions={self._limit} instructions",
                "look for a loop that never ends; if the kernel is just long, raise the limit",
            )
        more = min(self.issued - 1 + self._interval, self._limit) - self._granted
        self._granted += more
        self.countdown += more

    def _polls_in_vain(self) -> bool:
        before, stalled = self._last_activity, self.progress == self._last_progress
        self._last_progress = self.progress
        self._last_activity = {core: _activity(core) for core in self._machine.running.values()}
        pollers = [core for core, now in self._last_activity.items() if before.get(core) != now]
        others = self._last_activity.keys() - pollers
        if not (
            stalled
            and all(core in before and _polled(before[core], _activity(core)) for core in pollers)
            and all(self._is_stuck(core) for core in others)
        ):
            self._idle_rounds, self._seen_variables = 0, []
            return False
        self._idle_rounds += 1
        variables = [core.player.state() for core in pollers]
        recurs = variables in self._seen_variables
        self._seen_variables.append(variables)
        return recurs or self._idle_rounds >= _PATIENCE

    def _is_stuck(self, core: "Core") -> bool:
        now = self._machine.env.now
        return core.blocked is not None and all(lane.done <= now for lane in core.lanes.values())


def _activity(core: "Core") -> tuple[int, int, int, int]:
    """Running totals of scalar time, scalar loads, GM reads, and all other instructions."""
    memory = core.scalar_memory
    others = sum(lane.count for pipe, lane in core.lanes.items() if pipe is not MTE2)
    return core.busy, memory.loads, memory.gm_accesses + core.lanes[MTE2].count, others


def _polled(before: tuple[int, ...], now: tuple[int, ...]) -> bool:
    _, loads, gm_reads, others = (b - a for a, b in zip(before, now, strict=True))
    return loads > 0 and gm_reads > 0 and not others
