"""How the SimPy processes of a core sleep and wake."""

import simpy
from simpy.events import EventPriority

# Instructions complete before anything else happens in their last cycle.
COMPLETION = EventPriority(-1)


class Moment(simpy.Event):
    """An event that succeeds when it is scheduled for: a `Timeout` whose time is set later."""

    _ok = True
    _value = None


class Actor:
    """A process that keeps its own time, and meets SimPy's only where it has to.

    Work that depends on nothing else is worked out ahead of `env.now`, with no event. `rank`
    breaks ties, so that the order of events never depends on which of them exist.
    """

    __slots__ = ("_alarm", "_rank", "env")

    def __init__(self, env: simpy.Environment, rank: int) -> None:
        self.env = env
        self._rank = EventPriority(rank)
        self._alarm = Moment(env)

    def park(self) -> simpy.Event:
        """The event to yield in order to sleep until `wake`."""
        self._alarm.callbacks = []
        return self._alarm

    def wake(self, time: int) -> None:
        env = self.env
        env.schedule(self._alarm, self._rank, time - env.now)

    def sleep_until(self, time: int) -> simpy.Event:
        alarm, env = self._alarm, self.env
        alarm.callbacks = []
        env.schedule(alarm, self._rank, time - env.now)
        return alarm
