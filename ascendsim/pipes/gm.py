"""The memory system that all cores share: L2, and the bandwidth of L2 and of HBM.

Each bandwidth is a queue served in order of arrival. A transfer reserves its turn when it starts,
so its end is known at once and needs no further events. It takes as long as the slowest of its
core's own path and the two queues.
"""

from math import floor

from ascendsim.chips import Chip
from ascendsim.isa.instruction import Instruction
from ascendsim.memory.units import ceil_div
from ascendsim.pipes.l2 import SECTOR_BYTES, L2Cache
from ascendsim.pipes.routes import BYPASS, L2_LINE_BYTES, Route

_REMEMBERED_READS = 4096
_WARMING_SECTORS = 512


class MemorySystem:
    def __init__(self, chip: Chip, gm_bytes: int) -> None:
        self.chip = chip
        self.l2 = L2Cache(chip.l2.capacity_bytes, gm_bytes)
        self.read_bytes = self.written_bytes = self.l2_miss_bytes = 0
        self.written_back_bytes: float = 0
        # When each queue will have served all that it holds.
        self.l2_free = self.hbm_free = 0.0
        # Recent reads by address: when the last one ends, and whose it is.
        self.reads: dict[int, tuple[int, Port]] = {}

    @property
    def l2_hit_bytes(self) -> int:
        return self.read_bytes - self.l2_miss_bytes

    @property
    def hbm_bytes(self) -> int:
        return self.l2_miss_bytes + round(self.written_back_bytes)

    def warm(self, start: int, stop: int) -> None:
        """Leave L2 as a read of these bytes would."""
        start = max(start, stop - self.chip.l2.capacity_bytes)
        last = ceil_div(stop, SECTOR_BYTES)
        for first in range(start // SECTOR_BYTES, last, _WARMING_SECTORS):
            self.l2.use_run(first, min(_WARMING_SECTORS, last - first), False)

    def route(self, instruction: Instruction) -> Route:
        return Route(instruction, self.chip)

    def port(self) -> "Port":
        return Port(self)

    def evict(self, sectors: int) -> float:
        """Account for displacing `sectors` from L2; return its cost relative to reading them."""
        gm, dirty = self.chip.gm, self.l2.dirty_share
        self.written_back_bytes += dirty * sectors * SECTOR_BYTES
        return dirty * gm.dirty_eviction_cost + (1 - dirty) * gm.clean_eviction_cost

    def forget_reads_before(self, now: int) -> None:
        live = [entry for entry in self.reads.items() if entry[1][0] > now]
        self.reads = dict(live[-_REMEMBERED_READS // 2 :])


class Port:
    """One pipe's way to GM."""

    __slots__ = ("_free", "_gm", "_system")

    def __init__(self, system: MemorySystem) -> None:
        self._system, self._gm = system, system.chip.gm
        self._free = 0.0  # keeps the fraction of a cycle that the last transfer left over

    def transfer(
        self, route: Route, address: int, bypass_l2: bool, start: int
    ) -> tuple[int, int, int]:
        """When the pipe may go on, when the transfer ends, and the cycles lost to other cores.

        Calls must come in order of `start`, over all ports.
        """
        system, writes = self._system, route.writes
        if not route.nbytes:
            return start + 1, start + 1, 0
        phase = address % L2_LINE_BYTES
        address += route.offset
        l2, first = system.l2, address // SECTOR_BYTES
        if bypass_l2:
            absent = BYPASS
        elif route.rows:
            absent = l2.use_rows(first, *route.rows, writes)
        elif route.listed is None:
            absent = l2.use_run(first, route.sectors, writes)
        else:
            absent = l2.use_each(first, route.listed, writes)
        demand = route.demands.get(absent * L2_LINE_BYTES + phase) or route.demand_at(phase, absent)
        own_cycles, latency, l2_cycles, hbm_cycles, displacing_cycles, missed_bytes = demand

        earliest_end = 0
        if writes:
            system.written_bytes += route.nbytes
            system.written_back_bytes += missed_bytes
        else:
            system.read_bytes += route.nbytes
            system.l2_miss_bytes += missed_bytes
            rival = system.reads.get(address)
            if rival and rival[0] > start and rival[1] is not self:
                earliest_end = rival[0]
                l2_cycles *= self._gm.same_address_cost
                hbm_cycles *= self._gm.same_address_cost
        if l2.evicting and absent > 0:
            hbm_cycles += system.evict(absent) * displacing_cycles

        # Comparisons are written out because this runs for every transfer, and `max` is slow.
        now = float(start)
        begin = self._free if now < self._free < now + 1.0 else now
        alone = sent = begin + own_cycles
        served = system.l2_free = (system.l2_free if system.l2_free > now else now) + l2_cycles
        if served > sent:
            sent = served
        if hbm_cycles:
            served = (system.hbm_free if system.hbm_free > now else now) + hbm_cycles
            system.hbm_free = served
            if served > sent:
                sent = served
        next_start = end = floor(sent)
        self._free = begin + route.min_cycles
        if sent >= self._free:
            self._free = sent
        else:
            next_start = floor(self._free)
        end += latency
        if end < next_start:
            end = next_start
        if not writes:
            if end < earliest_end:
                end = earliest_end
            system.reads[address] = (end, self)
            if rival is None and len(system.reads) > _REMEMBERED_READS:
                system.forget_reads_before(start)
        return next_start, end, floor(sent - alone) if sent > alone else 0
