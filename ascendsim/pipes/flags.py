"""The flags that order the pipes of one core."""

from typing import Any

from ascendsim.diagnostics import Fault, Problem, Site
from ascendsim.isa.integers import integer, overflow
from ascendsim.isa.pipe import EVENT_IDS, FLAG_PAIRS_OF, Pipe
from ascendsim.pipes.actor import Actor
from ascendsim.pipes.clocks import Clock
from ascendsim.pipes.trace import OpTable

# The compiler's own flags use an id that kernels cannot name.
AUTO_SYNC_ID = EVENT_IDS


class Flag:
    """One (source, destination, id). The k-th wait takes the k-th set."""

    def __init__(self, ops: OpTable, src: Pipe, dst: Pipe, event_id: int) -> None:
        self.src, self.dst, self.event_id = src, dst, event_id
        self.key = src, dst, event_id
        self.set_op = ops.sync("set_flag", self.key)
        self.wait_op = ops.sync("wait_flag", self.key)
        self.raised: list[tuple[int, Clock]] = []  # when each set rises, and what it follows
        self.waiter: Actor | None = None
        self.stalled = 0
        # In program order: sets minus waits, and the latest set.
        self.balance = 0
        self.last_set: Site | None = None
        self.carried: Clock = 0  # what auto-sync knows the latest set to follow

    def rise(self, time: int, clock: Clock) -> None:
        self.raised.append((time, clock))
        if (waiter := self.waiter) is not None:
            self.waiter = None
            waiter.release(time)

    def spell(self, verb: str, ascendc: bool) -> str:
        return spell_flag(verb, self.src, self.dst, self.event_id, ascendc)

    @property
    def event(self) -> str:
        return f"{self.src.name}_{self.dst.name}"

    def __str__(self) -> str:
        return f"{self.event} id {self.event_id}"


def spell_flag(verb: str, src: Pipe, dst: Pipe, event_id: int, ascendc: bool) -> str:
    """The call that sets or waits for a flag, in one of the two interfaces."""
    if ascendc:
        return f"{verb.title()}Flag(HardEvent.{src.name}_{dst.name}, EVENT_ID{event_id})"
    return f"{verb}_flag(PIPE_{src.name}, PIPE_{dst.name}, EVENT_ID{event_id})"


def as_pipe(call: str, name: str, value: Any) -> Pipe:
    number = integer(call, name, value)
    try:
        return Pipe(number)
    except ValueError:
        known = ", ".join(f"PIPE_{pipe.name}" for pipe in Pipe)
        raise ValueError(f"`{name}` of {call} is {number}, which is none of {known}") from None


def flag_key(
    call: str, kind: str, src: Any, dst: Any, event_id: Any
) -> tuple[tuple[Pipe, Pipe, int], Problem | None]:
    """The flag that a call names on a core of this kind, and what is wrong with its id."""
    src, dst = as_pipe(call, "pipe", src), as_pipe(call, "tpipe", dst)
    event_id = integer(call, "eventID", event_id)
    if (src, dst) not in FLAG_PAIRS_OF[kind]:
        raise Fault(
            "illegal-instruction",
            f"{call}: an {kind.upper()} has no flag from {src.name} to {dst.name}",
            f"order work within a pipe with pipe_barrier(PIPE_{src.name})"
            if src is dst
            else "go through a third pipe, or use pipe_barrier(PIPE_ALL); "
            "between a cube core and a vector core use CrossCoreSetFlag",
        )
    problem = overflow(call, "eventID", event_id, 3) if event_id >= EVENT_IDS else None
    return (src, dst, event_id % EVENT_IDS), problem


def double_set(flag: Flag, site: Site) -> Problem:
    return Problem(
        "double-set",
        f"flag {flag} is set again before it was waited for",
        f"put `{flag.spell('wait', site.ascendc)}` between the two sets, or give one of them "
        "another id" + (", from `AllocEventID`" if site.ascendc else ""),
        subjects=(flag.event,),
    )
