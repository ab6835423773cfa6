"""Flags and barriers within a core, and the pool of event ids."""

from enum import IntEnum
from typing import SupportsIndex

from ascendsim import cce
from ascendsim.ascendc._sync.event_ids import EventIds
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import EVENT_IDS
from ascendsim.diagnostics import Location, Problem
from ascendsim.prototypes import cpp, cpp_enum

__all__ = ["HardEvent", "PipeBarrier", "SetFlag", "TQueSync", "WaitFlag"]


@cpp_enum(base="uint8_t")
class HardEvent(IntEnum):
    """A source pipe and a destination pipe."""

    MTE2_MTE1 = 0
    MTE1_MTE2 = 1
    MTE1_M = 2
    M_MTE1 = 3
    MTE2_V = 4
    V_MTE2 = 5
    MTE3_V = 6
    V_MTE3 = 7
    M_V = 8
    V_M = 9
    V_V = 10
    MTE3_MTE1 = 11
    MTE1_MTE3 = 12
    MTE1_V = 13
    MTE2_M = 14
    M_MTE2 = 15
    V_MTE1 = 16
    M_FIX = 17
    FIX_M = 18
    MTE3_MTE2 = 19
    MTE2_MTE3 = 20
    S_V = 21
    V_S = 22
    S_MTE2 = 23
    MTE2_S = 24
    S_MTE3 = 25
    MTE3_S = 26
    MTE2_FIX = 27
    FIX_MTE2 = 28
    FIX_S = 29
    M_S = 30
    FIX_MTE3 = 31
    MTE1_FIX = 32
    FIX_MTE1 = 33
    FIX_FIX = 34


_PIPES = {
    event: tuple(getattr(cce, f"PIPE_{name}") for name in event.name.split("_"))
    for event in HardEvent
}
# The library compiles these to nothing on the other kind of core.
_DROPPED_ON = {
    "aic": "MTE2_V V_MTE2 MTE3_V V_MTE3 S_V V_S V_V",
    "aiv": "MTE2_MTE1 MTE1_MTE2 MTE3_MTE1 MTE1_MTE3 MTE1_M M_MTE1 M_FIX FIX_M",
}
_EMITTED_ON = {
    kind: {event: pipes for event, pipes in _PIPES.items() if event.name not in dropped.split()}
    for kind, dropped in _DROPPED_ON.items()
}


def as_event(call: str, event: HardEvent | int) -> HardEvent:
    if type(event) is HardEvent:
        return event
    if isinstance(event, type(cce.PIPE_V)):
        raise TypeError(f"`event` of {call} must be a HardEvent such as MTE2_V, got {event!r}")
    return HardEvent(internal.integer(call, "event", event))


def set_event(event: HardEvent, event_id: SupportsIndex) -> None:
    if pipes := _EMITTED_ON[internal.core_kind()].get(event):
        if pipes[0] is pipes[1]:
            cce.pipe_barrier(pipes[0])
        else:
            cce.set_flag(pipes[0], pipes[1], event_id)


def wait_event(event: HardEvent, event_id: SupportsIndex) -> None:
    if pipes := _EMITTED_ON[internal.core_kind()].get(event):
        if pipes[0] is not pipes[1]:
            cce.wait_flag(pipes[0], pipes[1], event_id)
        elif event is HardEvent.FIX_FIX:
            cce.pipe_barrier(pipes[0])


@cpp("<HardEvent event>(int32_t eventID)")
@internal.api(id="eventID")
def SetFlag(event: HardEvent | int, eventID: SupportsIndex) -> None:
    """Raise a flag once all that was issued to the event's source pipe has finished.

    Pipe: the source.
    """
    set_event(as_event("SetFlag", event), eventID)


@cpp("<HardEvent event>(int32_t eventID)")
@internal.api(id="eventID")
def WaitFlag(event: HardEvent | int, eventID: SupportsIndex) -> None:
    """Hold the event's destination pipe until the flag is up, then lower it.

    Pipe: the destination.
    """
    wait_event(as_event("WaitFlag", event), eventID)


@cpp("<pipe_t pipe>()")
@internal.api()
def PipeBarrier(pipe: SupportsIndex) -> None:
    """Start later work on `pipe` only when its earlier work has finished; PIPE_ALL for all pipes.

    Pipe: `pipe`.
    """
    if pipe != cce.PIPE_V or internal.core_kind() == "aiv":
        cce.pipe_barrier(pipe)


class TQueSync:
    """Flags from pipe `src` to pipe `dst`."""

    def __init__(self, src: SupportsIndex, dst: SupportsIndex) -> None:
        self._pipes = (src, dst)

    @cpp("(int32_t id)")
    @internal.api()
    def SetFlag(self, id: SupportsIndex) -> None:
        """Raise the flag once the source pipe's earlier work has finished."""
        cce.set_flag(*self._pipes, id)

    @cpp("(int32_t id)")
    @internal.api()
    def WaitFlag(self, id: SupportsIndex) -> None:
        """Hold the destination pipe until the flag is up."""
        cce.wait_flag(*self._pipes, id)


class EventPool(dict[HardEvent, EventIds]):
    """The ids of every event on one core."""

    def __missing__(self, event: HardEvent) -> EventIds:
        pipes = _EMITTED_ON[internal.core_kind()].get(event)
        return self.setdefault(event, EventIds(event.name, pipes))

    def __init__(self) -> None:
        # For each id that the author has had: "allocated", "fetched" or "released", and where.
        self._latest: dict[tuple[HardEvent, int], tuple[str, Location | None]] = {}

    def allocate(self, event: HardEvent) -> int:
        event_id = self[event].take() % EVENT_IDS
        self._latest[event, event_id] = ("allocated", internal.location())
        return event_id

    def fetch(self, event: HardEvent) -> int:
        event_id = self[event].lowest_free()
        self._latest[event, event_id] = ("fetched", None)
        return event_id

    def give_back(self, event: HardEvent, event_id: int) -> None:
        state, where = self._latest.get((event, event_id), ("", None))
        if state == "allocated":
            self._latest[event, event_id] = ("released", internal.location())
        elif self[event].taken >> event_id & 1:
            self._misreleased(event, event_id, "a queue or the library holds that id")
        elif state == "released":
            self._misreleased(event, event_id, f"that id was released already, at {where}")
        elif state != "fetched":  # to release a fetched id changes nothing
            self._never_allocated(event, event_id)
        self[event].release(event_id)

    def _never_allocated(self, event: HardEvent, event_id: int) -> None:
        for (other, number), (state, where) in reversed(self._latest.items()):
            if (number, state) == (event_id, "allocated"):
                reason = f"that id was allocated for {other.name}, at {where}, and stays taken"
                self[other].leaks_at = internal.location()
                self._misreleased(event, event_id, reason)
                return
        self._misreleased(event, event_id, "that id was never allocated")

    def _misreleased(self, event: HardEvent, event_id: int, reason: str) -> None:
        message = f"ReleaseEventID of {event.name} id {event_id}, but {reason}"
        help = "release each id from AllocEventID once, under the event that it was allocated for"
        internal.report(Problem("queue-misuse", message, help, "warning"))

    def release_all(self) -> None:
        for ids in self.values():
            ids.taken = 0


def exchange(*events: HardEvent) -> None:
    """Set and wait at once, as the library does: on an id that no queue holds."""
    pool = internal.core_state(EventPool)
    for event in events:
        event_id = pool[event].lowest_free()
        set_event(event, event_id)
        wait_event(event, event_id)
