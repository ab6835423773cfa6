"""The calls that remove a race, and hints at why the kernel's own did not."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ascendsim.checks.accesses import Access
from ascendsim.checks.repairs.edits import Insertion, barrier_call, flag_call
from ascendsim.checks.stale_cache import clean_call
from ascendsim.diagnostics import Location
from ascendsim.diagnostics.locations import parting
from ascendsim.isa.pipe import ALL, EVENT_IDS, FLAG_PAIRS_OF, MTE2, S, V
from ascendsim.pipes.entries import SET, WAIT
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.flags import AUTO_SYNC_ID, spell_flag
from ascendsim.pipes.machine import Machine

_FREE_COUNTERS = range(11)  # SyncAll has the next four


class Fixes:
    """Made when the run is over, so that it can suggest ids that the kernel never uses."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._flags = {op.flag for op in machine.ops.ops if op.flag}
        self._counters = {op.counter[1] for op in machine.ops.ops if op.counter}

    def help(self, first: Access, second: Access) -> str:
        a, b = first.execution, second.execution
        if a.core is b.core:
            return self.insertion(a, b).help()
        apart = "give each core bytes of its own, or " if first.writes and second.writes else ""
        if any(each.core.is_server for each in (a, b)):
            return apart + self._around_request(a, b)
        if a.core.block_index == b.core.block_index:
            return apart + self._handshake(first, second)
        return apart + self._barrier(a, b)

    def hints(self, first: Access, second: Access) -> Iterator[str]:
        a, b = first.execution, second.execution
        if a.core is b.core:
            if a.site is b.site:
                yield "the line races with an earlier execution of itself"
            yield from queue_hints(first, second) or filter(None, [self._flag_hint(first, second)])
        elif not second.writes:
            if a.line is not None:
                yield f"the scalar store also needs `{clean_call(a)}` before the signal"
        elif not first.writes:
            yield "the reader waits for the data, but the writer does not wait before reusing it"

    def insertion(self, first: Execution, second: Execution) -> Insertion:
        """New calls that order two instructions of one core, in the function that makes both."""
        core, src, dst, ascendc = first.core, first.plan.pipe, second.plan.pipe, second.site.ascendc
        _, where = parting(first.site.location, second.site.location)
        line = where.file, where.line
        between = first.site.location.path() == second.site.location.path()
        free = [i for i in range(EVENT_IDS) if (src, dst, i) not in self._flags]
        if free and (src, dst) in FLAG_PAIRS_OF[core.kind]:
            key = src, dst, free[0]
            spelling = "; ".join(spell_flag(verb, *key, ascendc) for verb in ("set", "wait"))
            calls = flag_call(core, SET, key), flag_call(core, WAIT, key)
            return Insertion(line, calls, spelling, between)
        pipe = src if src is dst else ALL
        spelling = f"{'PipeBarrier' if ascendc else 'pipe_barrier'}(PIPE_{pipe.name})"
        return Insertion(line, (barrier_call(core, pipe),), spelling, between)

    def _unshared(self, execution: Execution) -> Location:
        """Its line or, if that is in a function with several callers, the line that called."""
        location = execution.site.location
        while location.caller and len(self._callers[location]) > 1:
            location = location.caller
        return location

    @cached_property
    def _callers(self) -> dict[Location, set[Location | None]]:
        callers = defaultdict(set)
        for site in self._machine.sites.sites:
            for location in (site.location, *site.location.callers()):
                callers[location].add(location.caller)
        return callers

    def _barrier(self, first: Execution, second: Execution) -> str:
        kind, machine = first.core.kind, self._machine
        if machine.takes_turns(kind):
            return "use two launches: blocks that take turns on cores cannot wait for each other"
        if kind != second.core.kind:
            who, calls = "core", "SyncAll(isAIVOnly=False)"
        elif kind == "aiv" and second.site.ascendc:
            who, calls = "AIV", "SyncAll()"
        else:
            signal, wait = self._cross_core_calls(0, "FIX" if kind == "aic" else "MTE3", second)
            barrier = "PipeBarrier" if second.site.ascendc else "pipe_barrier"
            who, calls = kind.upper(), f"{barrier}(PIPE_ALL); {signal}; {wait}"
        needs = "" if machine.kernel_type.syncs else f', with type="MIX_{kind.upper()}_1_0"'
        a, b = parting(first.site.location, second.site.location)
        where = f"between their turns at {a}" if a == b else f"between {a} and {b}"
        return f"have every {who} call `{calls}` {where}{needs}"

    def _around_request(self, first: Execution, second: Execution) -> str:
        """The Matmul server runs no code of the author's, so only its clients can order it."""
        served, other = (first, second) if first.core.kind == "aic" else (second, first)
        return (
            f"the vector core that makes the request at {served.site.location} must either wait "
            "for it (a synchronous call, or `WaitIterateAll`) or make it only after "
            f"{other.site.location} has finished; between vector cores that takes `SyncAll()` too"
        )

    def _handshake(self, first: Access, second: Access) -> str:
        a, b = first.execution, second.execution
        mode = 1 if a.core.kind == b.core.kind else 2
        pipe = MTE2 if first.pipe is S else first.pipe
        signal, wait = self._cross_core_calls(mode, pipe.name, b)
        aivs = "both AIVs" if self._machine.kernel_type.aivs > 1 else "the AIV"
        sender, receiver = (aivs if each.core.kind == "aiv" else "the AIC" for each in (a, b))
        text = (
            f"add `{signal}` after {self._unshared(a)} on {sender}, "
            f"and `{wait}` before {self._unshared(b)} on {receiver}"
        )
        return text if first.writes else f"{text}, in the iterations that reuse the bytes"

    def _cross_core_calls(self, mode: int, pipe: str, like: Execution) -> tuple[str, str]:
        flag_id = next((i for i in _FREE_COUNTERS if i not in self._counters), 15)
        if like.site.ascendc:
            signal = f"CrossCoreSetFlag({mode}, PIPE_{pipe}, {flag_id})"
            return signal, f"CrossCoreWaitFlag({flag_id})"
        config = 1 | mode << 4 | flag_id << 8
        return f"ffts_cross_core_sync(PIPE_{pipe}, {config:#x})", f"wait_flag_dev({flag_id})"

    def _flag_hint(self, first: Access, second: Access) -> str:
        src, dst = first.pipe, second.pipe
        if src is dst is V or S in (src, dst):
            raw = [
                each.execution.site for each in (first, second) if not each.execution.site.ascendc
            ]
            if len(raw) == 1 and self._machine.auto_sync and first.execution.core.kind == "aiv":
                return f"auto-sync does not see the raw pointer at {raw[0].location}"
        sources = sorted({a for a, b, i in self._flags if b is dst and i != AUTO_SYNC_ID})
        if src is dst or not sources or src in sources:
            return ""
        flags = " and ".join(f"{source.name}_{dst.name}" for source in sources)
        return f"{dst.name} waits only for {flags}, which does not cover this work on {src.name}"


def queue_hints(first: Access, second: Access) -> list[str]:
    hint = first.execution.core is second.execution.core and _queue_hint(first, second)
    return [hint] if hint else []


def _queue_hint(first: Access, second: Access) -> str:
    role = first.execution.core.queue_roles.get(first.region.buffer)
    if role is None or first.region.buffer != second.region.buffer:
        return ""
    if first.pipe is second.pipe or S in (first.pipe, second.pipe):
        return ""
    needed = f"{first.pipe.name}_{second.pipe.name}"
    if needed == role.forward:
        return f"`{role.name}` gives {needed} only from work before EnQue to work after DeQue"
    if needed == role.backward:
        return f"`{role.name}` gives {needed} only from work before FreeTensor to the next user"
    return f"`{role.name}` is a {role.position} queue, which gives {role.forward}, not {needed}"
