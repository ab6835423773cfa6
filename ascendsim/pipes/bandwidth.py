"""A bandwidth that all cores share."""

from math import sqrt


class Bandwidth:
    """A queue of work, in cycles, served in order of arrival.

    It stands for many channels, some of which are idle unless the queue is long. So a backlog b
    drains at b / (b + q) of the full rate, and a load of u waits q u / (1 - u) cycles.
    """

    __slots__ = ("_backlog", "_queueing", "_updated")

    def __init__(self, queueing_cycles: float = 0) -> None:
        self._queueing = queueing_cycles
        self._backlog = self._updated = 0.0

    def join(self, now: float, cycles: float, rounds: float = 1.0) -> float:
        """Add work, and give the backlog ahead of it. Work that comes in rounds queues in each."""
        backlog, queueing = self._backlog, self._queueing * rounds
        # An implicit Euler step, which stays positive however long it is.
        linear = backlog - queueing - (now - self._updated)
        ahead = 0.5 * (linear + sqrt(linear * linear + 4.0 * backlog * queueing))
        self._backlog, self._updated = ahead + cycles, now
        return ahead
