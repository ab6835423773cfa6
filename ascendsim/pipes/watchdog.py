"""Stops kernels that issue for ever, and tells a hopeless polling loop from a long one."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from ascendsim.diagnostics import Fault
from ascendsim.pipes.actor import Scheduler

_INTERVAL = 10_000
# A loop that counts while it polls may be about to give up, so it is watched for longer.
_PATIENCE = 50


class Activity(NamedTuple):
    """A core's running totals."""

    scalar_cycles: int
    scalar_loads: int
    gm_reads: int
    other_instructions: int


class Watched(Protocol):
    """A running core."""

    def activity(self) -> Activity: ...

    def is_stuck(self) -> bool:
        """Whether it is blocked, and none of its pipes is at work."""

    def variables(self) -> object:
        """The kernel's."""


class Watchdog:
    """Looks at the run whenever `countdown` instructions have been issued."""

    def __init__(
        self,
        scheduler: Scheduler,
        running: Mapping[int, Watched],
        limit: int,
        on_progress: Callable[[int, int], None] | None,
    ) -> None:
        self._scheduler, self._running = scheduler, running
        self._on_progress = on_progress
        self._limit = limit
        self._interval = max(1, min(_INTERVAL, self._limit // 4))
        self._granted = self.countdown = self._interval
        # Goes up with each store to GM or to a further part of UB, and each load of a new value.
        self.progress = 0
        self._last_progress = -1
        self._last_activity: dict[Watched, Activity] = {}
        self._seen_variables: list[object] = []
        self._idle_rounds = 0

    @property
    def issued(self) -> int:
        return self._granted - self.countdown

    def inspect(self) -> None:
        if self._on_progress:
            self._on_progress(self.issued, self._scheduler.now)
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
        self._last_activity = {core: core.activity() for core in self._running.values()}
        pollers = [core for core, now in self._last_activity.items() if before.get(core) != now]
        others = self._last_activity.keys() - pollers
        if not (
            stalled
            and all(core in before and _polled(before[core], core.activity()) for core in pollers)
            and all(core.is_stuck() for core in others)
        ):
            self._idle_rounds, self._seen_variables = 0, []
            return False
        self._idle_rounds += 1
        variables = [core.variables() for core in pollers]
        recurs = variables in self._seen_variables
        self._seen_variables.append(variables)
        return recurs or self._idle_rounds >= _PATIENCE


def _polled(before: Activity, now: Activity) -> bool:
    _, loads, gm_reads, others = (b - a for a, b in zip(before, now, strict=True))
    return loads > 0 and gm_reads > 0 and not others
