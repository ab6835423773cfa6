"""The flags that order the pipes of one core."""

from collections import deque
from typing import TYPE_CHECKING, Any

from attrs import evolve

from ascendsim.diagnostics import Fault, Problem, Site
from ascendsim.isa.decoder import integer, overflow
from ascendsim.isa.pipe import EVENT_IDS, FLAG_PAIRS_OF, Pipe
from ascendsim.pipes.actor import Actor
from ascendsim.pipes.clocks import Clock

if TYPE_CHECKING:
    from ascendsim.pipes.scalar import Core

# The compiler's own flags use an id that kernels cannot name.
AUTO_SYNC_ID = EVENT_IDS


class Flag:
    """One (source, destination, id). The k-th wait takes the k-th set."""

    def __init__(self, core: "Core", src: Pipe, dst: Pipe, event_id: int) -> None:
        self.key = self.src, self.dst, self.event_id = src, dst, event_id
        self.setter, self.getter = core.lanes.get(src), core.lanes.get(dst)
        self.set_op = core.machine.ops.sync("set_flag", self.key)
        self.wait_op = core.machine.ops.sync("wait_flag", self.key)
        self.raised: deque[tuple[int, Clock]] = deque()
        self.waiter: Actor | None = None
        self.stalled = 0
        # In program order: sets minus waits, and the latest set.
        self.balance = 0
        self.last_set: Site | None = None
        self.carried: Clock = 0  # what auto-sync knows the latest set to follow

    def wake_waiter(self, time: int) -> None:
        if self.waiter is not None:
            self.waiter.wake(time)
            self.waiter = None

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


def find_flag(core: "Core", call: str, src: Any, dst: Any, event_id: Any, site: Site) -> Flag:
    """Check the arguments of a flag call, and give the flag that they name."""
    src, dst = as_pipe(call, "pipe", src), as_pipe(call, "tpipe", dst)
    event_id = integer(call, "eventID", event_id)
    if (src, dst) not in FLAG_PAIRS_OF[core.kind]:
        raise Fault(
            "illegal-instruction",
            f"{call}: an {core.kind.upper()} has no flag from {src.name} to {dst.name}",
            f"order work within a pipe with pipe_barrier(PIPE_{src.name})"
            if src is dst
            else "go through a third pipe, or use pipe_barrier(PIPE_ALL); "
            "between a cube core and a vector core use CrossCoreSetFlag",
        )
    if event_id >= EVENT_IDS:
        core.report(overflow(call, "eventID", event_id, 3), site)
    key = (src, dst, event_id % EVENT_IDS)
    if key not in core.flags:
        core.flags[key] = Flag(core, *key)
    return core.flags[key]


def double_set(core: "Core", flag: Flag, site: Site) -> None:
    assert flag.last_set
    problem = Problem(
        "double-set",
        f"flag {flag} is set again before it was waited for",
        f"put `{flag.spell('wait', site.ascendc)}` between the two sets, or give one of them "
        "another id" + (", from `AllocEventID`" if site.ascendc else ""),
        subjects=(flag.event,),
    )
    again = evolve(core.label(site, "set again here", flag.src), origin=core.journal.of_step())
    first = core.label(flag.last_set, "first set here", flag.src)
    core.machine.log.add(problem, again, first, key=("double-set", site.location.path()))
