"""The compiler's auto-sync: a pass over one vector core's tensor calls, in program order.

It orders V against V, and the scalar unit against V, MTE2 and MTE3, wherever two tensor calls
clash and the kernel's own flags and barriers do not already order them.
"""

from functools import reduce
from typing import Final, Protocol

from ascendsim.diagnostics import Problem, Site
from ascendsim.isa.pipe import ALL, EVENT_IDS, MTE2, MTE3, Pipe, S, V
from ascendsim.memory.history import History
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import COMPONENT, FIELD, Clock, join
from ascendsim.pipes.flags import AUTO_SYNC_ID, Flag
from ascendsim.pipes.kernel_thread import KernelThread
from ascendsim.pipes.plans import Plan

_GUARDED_AGAINST: Final = {S: (V, MTE2, MTE3), V: (S, V), MTE2: (S,), MTE3: (S,)}
_TICK: Final = {pipe: 1 << COMPONENT[pipe] for pipe in _GUARDED_AGAINST}
_COMPILERS_ID = EVENT_IDS - 1


class Queues(Protocol):
    """Where what is inserted goes."""

    def set_flag(self, flag: Flag, site: Site) -> None: ...
    def wait_flag(self, flag: Flag, site: Site) -> None: ...
    def barrier(self, pipe: Pipe, site: Site) -> None: ...


class AutoSync:
    def __init__(self, core: KernelThread, queues: Queues) -> None:
        self._core, self._queues = core, queues
        self.flags: dict[tuple[Pipe, Pipe], Flag] = {}  # its own
        # What has finished once all that was issued to a pipe has; and how much of V's own work
        # has finished before its next instruction starts.
        self._clocks: dict[Pipe, Clock] = dict.fromkeys(_GUARDED_AGAINST, 0)
        self._v_finished = 0
        self._history: dict[Pipe, History] = {pipe: History() for pipe in _GUARDED_AGAINST}
        # Like the compiler, this does not look inside a GM tensor: the latest stamp for each.
        self._gm: dict[tuple[Allocation, Pipe, bool], int] = {}

    def before(self, plan: Plan, site: Site, allocation: Allocation | None) -> None:
        """Insert what `plan` needs, and note its accesses."""
        pipe, footprint = plan.pipe, plan.reach
        for other in _GUARDED_AGAINST[pipe]:
            history = self._history[other]
            if history.latest:
                known = self._clocks[pipe] >> COMPONENT[other] & FIELD
                if other is pipe:
                    known = self._v_finished
                if history.latest > known and (
                    history.clashing(footprint, known, COMPONENT[pipe], 1)
                    or (allocation and self._latest_gm(allocation, other, plan.stores) > known)
                ):
                    self._order(other, pipe, site)
        history = self._history[pipe]
        history.add(plan.number, history.latest + 1, footprint, None)
        self._clocks[pipe] += _TICK[pipe]
        if allocation:
            self._gm[allocation, pipe, plan.stores] = history.latest

    def _latest_gm(self, allocation: Allocation, pipe: Pipe, reads_too: bool) -> int:
        written = self._gm.get((allocation, pipe, True), 0)
        return max(written, self._gm.get((allocation, pipe, False), 0)) if reads_too else written

    def _order(self, src: Pipe, dst: Pipe, site: Site) -> None:
        core = self._core
        core.launch.insertions[site, src, dst] += 1
        if src is dst:
            self._queues.barrier(src, site)
            return
        if (held := core.flags.get((src, dst, _COMPILERS_ID))) and held.balance:
            self._warn_of_clash(held, site)
        if (src, dst) not in self.flags:
            self.flags[src, dst] = Flag(core.launch.ops, src, dst, AUTO_SYNC_ID)
        self._queues.set_flag(self.flags[src, dst], site)
        self._queues.wait_flag(self.flags[src, dst], site)

    def _warn_of_clash(self, held: Flag, site: Site) -> None:
        """Only a warning, since a compiler may put its flag elsewhere than this pass does."""
        core = self._core
        message = f"auto-sync needs flag {held} here, while the kernel is using it"
        help = f"use an id from 0 to 5: the compiler's own flags have id {_COMPILERS_ID}"
        labels = [core.label(site, "the compiler sets it for this call", held.src)]
        if held.balance > 0 and held.last_set:
            labels.append(core.label(held.last_set, "set here, and not yet waited for", held.src))
        core.launch.log.add(Problem("double-set", message, help, "warning"), *labels)

    def saw_wait(self, flag: Flag) -> None:
        clock, flag.carried = flag.carried, 0
        clocks, dst = self._clocks, flag.dst
        # What the scalar unit learns holds for all that it issues afterwards.
        for pipe in clocks if dst is S else (dst,):
            clocks[pipe] = join(clocks[pipe], clock)
        if dst in (S, V) and (v_finished := clock >> COMPONENT[V] & FIELD) > self._v_finished:
            self._v_finished = v_finished

    def saw_set(self, flag: Flag) -> None:
        flag.carried = self._clocks[flag.src]

    def saw_barrier(self, pipe: Pipe) -> None:
        clocks = self._clocks
        if pipe in (V, ALL):
            self._v_finished = self._history[V].latest
        if pipe in (S, ALL):
            clock = reduce(join, clocks.values()) if pipe is ALL else clocks[S]
            self._clocks = {each: join(known, clock) for each, known in clocks.items()}
