"""The compiler's auto-sync: a pass over one vector core's tensor calls, in program order.

It orders V against V, and the scalar unit against V, MTE2 and MTE3, wherever two tensor calls
clash and the kernel's own flags and barriers do not already order them.
"""

from typing import TYPE_CHECKING

from ascendsim.diagnostics import Site
from ascendsim.isa.pipe import ALL, MTE2, MTE3, Pipe, S, V
from ascendsim.memory.footprints import History
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import COMPONENT, FIELD, Clock, advance, join
from ascendsim.pipes.flags import AUTO_SYNC_ID, Flag
from ascendsim.pipes.plans import Plan

if TYPE_CHECKING:
    from ascendsim.pipes.scalar import Core

_GUARDED_AGAINST = {S: (V, MTE2, MTE3), V: (S, V), MTE2: (S,), MTE3: (S,)}


class AutoSync:
    def __init__(self, core: "Core") -> None:
        self._core = core
        self._known: dict[Pipe, Clock] = dict.fromkeys(_GUARDED_AGAINST, 0)
        self._history: dict[Pipe, History[None]] = {pipe: History() for pipe in _GUARDED_AGAINST}
        self._carried: dict[Flag, Clock] = {}
        # Like the compiler, this does not look inside a GM tensor: the latest stamp for each.
        self._gm: dict[tuple[Allocation, Pipe, bool], int] = {}

    def before(self, plan: Plan, site: Site, allocation: Allocation | None) -> None:
        """Insert what `plan` needs, and note its accesses."""
        pipe, footprint = plan.pipe, plan.reach
        for other in _GUARDED_AGAINST[pipe]:
            history = self._history[other]
            if history.latest:
                known = self._known[pipe] >> COMPONENT[other] & FIELD
                if history.latest > known and (
                    history.clashing(footprint, known, pipe)
                    or (allocation and self._latest_gm(allocation, other, plan.stores) > known)
                ):
                    self._order(other, pipe, site)
        history = self._history[pipe]
        history.add(plan, history.latest + 1, footprint, None)
        if allocation:
            self._gm[allocation, pipe, plan.stores] = history.latest

    def _latest_gm(self, allocation: Allocation, pipe: Pipe, reads_too: bool) -> int:
        written = self._gm.get((allocation, pipe, True), 0)
        return max(written, self._gm.get((allocation, pipe, False), 0)) if reads_too else written

    def _order(self, src: Pipe, dst: Pipe, site: Site) -> None:
        core = self._core
        core.machine.insertions[site, src, dst] += 1
        if src is dst:
            core.barrier(src, site)
            return
        key = (src, dst, AUTO_SYNC_ID)
        if key not in core.private_flags:
            core.private_flags[key] = Flag(core, *key)
        core.set_flag(core.private_flags[key], site)
        core.wait_flag(core.private_flags[key], site)

    def _finished(self, pipe: Pipe) -> Clock:
        return advance(self._known[pipe], COMPONENT[pipe], self._history[pipe].latest)

    def _learn(self, pipe: Pipe, clock: Clock) -> None:
        """What the scalar unit knows holds for all that it issues afterwards."""
        for each in self._known if pipe is S else (pipe,):
            self._known[each] = join(self._known[each], clock)

    def saw_set(self, flag: Flag) -> None:
        self._carried[flag] = self._finished(flag.src)

    def saw_wait(self, flag: Flag) -> None:
        if clock := self._carried.pop(flag, 0):
            self._learn(flag.dst, clock)

    def saw_barrier(self, pipe: Pipe) -> None:
        if pipe is ALL:
            clock = sum(h.latest << COMPONENT[each] for each, h in self._history.items())
            self._known = dict.fromkeys(self._known, clock)
        else:
            self._learn(pipe, self._finished(pipe))
