"""How the parts of a core sleep and wake, on SimPy's queue of events."""

from collections.abc import Callable
from typing import Any, Final

import simpy

# Instructions complete before anything else happens in their last cycle.
COMPLETION: Final = -1


class Scheduler:
    """SimPy's environment, and its time as a field, which is cheaper to read."""

    def __init__(self) -> None:
        self.env = simpy.Environment()
        self.now = 0
        self._schedule: Callable[[simpy.Event, Any, int], None] = self.env.schedule

    def event(self) -> simpy.Event:
        """One that succeeds when it is scheduled for: a `Timeout` whose time is set later."""
        event = simpy.Event(self.env)
        event._ok, event._value = True, None
        return event

    def schedule(self, event: simpy.Event, rank: int, time: int) -> None:
        self._schedule(event, rank, time - self.now)

    def call_at(self, time: int, action: Callable[[], None]) -> None:
        """Have `action` called as the instructions that end at `time` complete."""

        def ring(_: simpy.Event) -> None:
            self.now = time
            action()

        event = self.event()
        event.callbacks.append(ring)
        self.schedule(event, COMPLETION, time)


class Actor:
    """Keeps its own time, and meets SimPy's only where it has to.

    Work that depends on nothing else is worked out ahead of SimPy's time, with no event. `rank`
    breaks ties, so that the order of events never depends on which of them exist.
    """

    def __init__(self, scheduler: Scheduler, rank: int) -> None:
        self.scheduler, self.rank = scheduler, rank
        self._alarm = scheduler.event()
        self._callbacks = self._alarm.callbacks
        self._callbacks.append(self._ring)

    def proceed(self) -> None:
        """Work until there is something to wait for."""
        raise NotImplementedError

    def wake(self, time: int) -> None:
        """Have `proceed` called at `time`."""
        self.scheduler.schedule(self._alarm, self.rank, time)

    def release(self, time: int) -> None:
        """What it waits for happens at `time`."""
        self.wake(time)

    def _ring(self, alarm: simpy.Event) -> None:
        alarm.callbacks = self._callbacks  # so that it can be scheduled again
        now: Any = alarm.env.now
        self.scheduler.now = now
        self.proceed()
