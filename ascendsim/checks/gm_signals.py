"""What hand-written signals mean for two uses of the same bytes of GM."""

from bisect import bisect_right

from ascendsim.checks.gm_uses import READ, Use
from ascendsim.diagnostics import FindingLog, Problem
from ascendsim.diagnostics.locations import parting
from ascendsim.isa.pipe import S
from ascendsim.memory.units import BLOCK_BYTES
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.polling import Polling

# How many of a core's next signals may be the one that was meant to announce an access.
_NEARBY = 64


class Signals:
    def __init__(self, polling: Polling, log: FindingLog) -> None:
        self._polling, self._log = polling, log

    def is_awaited(self, a: Use, b: Use) -> bool:
        """Whether one is a poll, and the other a store that it may be waiting for."""
        read, store = (a, b) if a.kind == READ else (b, a)
        return read.kind == READ and self._polling.awaits(read.execution, store.execution)

    def has_seen(self, use: Use, store: Use) -> bool:
        """Whether a poll before `use` saw `store` arrive. A block, or a cache line, lands whole."""
        execution = store.execution
        sightings = self._polling.sightings.get(execution.line or execution, ())
        earlier = [each for each in sightings if use.execution.follows(each.moment)]
        if not earlier or execution.line:
            return bool(earlier)
        shared = store.region.shared(use.region, use.execution.address - execution.address)
        assert shared
        seen = [
            range(each.start // BLOCK_BYTES, (each.stop - 1) // BLOCK_BYTES + 1) for each in earlier
        ]
        ends = ((execution.address + at) // BLOCK_BYTES for at in (shared[0], shared[1] - 1))
        return all(any(end in blocks for blocks in seen) for end in ends)

    def report_if_overtaken(self, first: Use, second: Use, count: int) -> bool:
        """Report a race, if `second` has waited for a signal that does not wait for `first`."""
        access, later = first.execution, second.execution
        sightings = self._polling.sightings_of.get(access.core, ())
        index = bisect_right(sightings, access.issued, key=lambda each: each.signal.issued)
        nearby = sightings[index : index + _NEARBY]
        sighting = next((each for each in nearby if later.follows(each.moment)), None)
        if sighting is None or later.core is access.core:
            return False
        assert access.allocation
        shared = first.region.shared(second.region, later.address - access.address)
        assert shared
        start, stop = (at + access.address - access.allocation.start for at in shared)
        where = f"GM bytes {start}..{stop} of `{access.allocation.name}`"
        verbs = ["reads" if each.kind == READ else "writes" for each in (first, second)]
        signal = sighting.signal
        _, before = parting(access.site.location, signal.site.location)
        problem = Problem(
            "race",
            f"{access.core.title} {verbs[0]} and {later.core.title} {verbs[1]} {where} in no fixed "
            f"order, since the signal can overtake the {verbs[0].removesuffix('s')}",
            f"add `{_fence(access, signal)}` before {before}",
            subjects=(access.allocation.name,),
        )
        labels = [
            each.label(f"{each.plan.instruction.name} {verb} {where}")
            for each, verb in zip((access, later), verbs, strict=True)
        ]
        related = signal.label("signals without waiting for it"), sighting.moment.label("polls")
        self._log.add(problem, *labels, count=count, related=related)
        return True


def _fence(access: Execution, signal: Execution) -> str:
    """The call that holds `signal` back until `access` has finished."""
    pipe, ascendc = access.plan.pipe, signal.site.ascendc
    if pipe is S:
        return "DataSyncBarrier(MemDsbT.DDR)" if ascendc else "dsb(DSB_DDR)"
    name = pipe.name if pipe is signal.plan.pipe else "ALL"
    return f"{'PipeBarrier' if ascendc else 'pipe_barrier'}(PIPE_{name})"
