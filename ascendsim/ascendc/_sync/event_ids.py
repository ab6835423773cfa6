"""The pool of ids of one event."""

from collections.abc import Sequence
from typing import Any

from ascendsim.cce._internal import EVENT_IDS, Bookkeeper, report
from ascendsim.diagnostics import Location, Problem, Site


class EventIds:
    """The ids of one event on one core: which are taken, and the flag behind each.

    Literal ids are invisible to it. It has no `pipes` if this kind of core drops the event.
    """

    def __init__(self, name: str, pipes: Sequence[Any] | None) -> None:
        self.name, self._pipes = name, pipes
        self.is_emitted = pipes is not None
        self._core = Bookkeeper()
        self._flags: dict[int, Any] = {}
        self.taken = 0  # one bit an id
        self.leaks_at: Location | None = None  # where one was released under another event

    def set(self, event_id: int, site: Site) -> None:
        if self._pipes is not None:
            self._core.set_flag(self._flag(self._pipes, event_id), site)

    def wait(self, event_id: int, site: Site) -> None:
        if self._pipes is not None:
            self._core.wait_flag(self._flag(self._pipes, event_id), site)

    def _flag(self, pipes: Sequence[Any], event_id: int) -> Any:
        if (flag := self._flags.get(event_id)) is None:
            flag = self._flags[event_id] = self._core.flag(pipes[0], pipes[1], event_id % EVENT_IDS)
        return flag

    def take(self) -> int:
        """The lowest free id."""
        taken = self.taken
        self.taken = taken | (taken + 1)
        event_id = (self.taken ^ taken).bit_length() - 1
        if event_id >= EVENT_IDS:
            help = (
                f"each queue buffer holds one: keep to {EVENT_IDS} buffers for a position, "
                "or give ids back with FreeAllEvent and ReleaseEventID"
            )
            if self.leaks_at:
                help = f"release them as {self.name} at {self.leaks_at}"
            message = f"all {EVENT_IDS} ids of {self.name} are taken"
            report(Problem("queue-misuse", message, help))
        return event_id

    def release(self, event_id: int) -> None:
        self.taken &= ~(1 << event_id)

    def lowest_free(self) -> int:
        event_id = (self.taken ^ (self.taken + 1)).bit_length() - 1
        if event_id >= EVENT_IDS:
            self.release(self.take())  # which reports it
        return event_id % EVENT_IDS
