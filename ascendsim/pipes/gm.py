"""The memory system that all cores share: L2, and the bandwidth of L2 and of HBM.

A transfer joins the shared queues when it starts, so its end is known at once and needs no further
events. Three things can limit it: its core's path, the queues, and the number of requests that its
pipe may have in flight, each of which takes a latency and a wait in the queues.
"""

from collections import deque
from collections.abc import Iterable
from math import floor
from typing import Final

from ascendsim.chips import Chip
from ascendsim.isa.instruction import Instruction
from ascendsim.memory.units import ceil_div
from ascendsim.pipes.bandwidth import Bandwidth
from ascendsim.pipes.l2 import LINE_BYTES, L2Cache
from ascendsim.pipes.routes import BYPASS, Route

_REMEMBERED_ACCESSES: Final = 4096
_REMEMBERED_ROWS = 4  # of a pipe, which may take turns among as many tensors
_WARMING_LINES = 128


class _Recent:
    """The last access that began in each line: when it ends, and whose it is."""

    def __init__(self) -> None:
        self.by_line: dict[int, tuple[int, Port]] = {}

    def add(self, line: int, start: int, end: int, port: "Port") -> None:
        self.by_line[line] = (end, port)
        if len(self.by_line) > _REMEMBERED_ACCESSES:
            live = [entry for entry in self.by_line.items() if entry[1][0] > start]
            self.by_line = dict(live[-_REMEMBERED_ACCESSES // 2 :])


class MemorySystem:
    def __init__(self, chip: Chip, gm_bytes: int) -> None:
        self.chip = chip
        self.l2 = L2Cache(chip.l2.capacity_bytes, gm_bytes)
        self.read_bytes = self.written_bytes = self.l2_miss_bytes = 0
        self.moved_bytes = 0.0  # to and from HBM
        self.l2_traffic, self.l2_writes = Bandwidth(), Bandwidth()
        self.hbm = Bandwidth(chip.gm.queueing_cycles)
        self._write_backs = Bandwidth()
        self._line_cycles = LINE_BYTES / chip.peak_gm_bytes_per_cycle
        self.hbm_reads_until = 0.0
        self.reads, self.short_writes = _Recent(), _Recent()

    @property
    def l2_hit_bytes(self) -> int:
        return self.read_bytes - self.l2_miss_bytes

    @property
    def hbm_bytes(self) -> int:
        return round(self.moved_bytes)

    def warm(self, ranges: Iterable[tuple[int, int]]) -> None:
        """Leave L2 as reads of these bytes would."""
        for start, stop in ranges:
            start = max(start, stop - self.chip.l2.capacity_bytes)
            last = ceil_div(stop, LINE_BYTES)
            for first in range(start // LINE_BYTES, last, _WARMING_LINES):
                self.l2.use_run(first, min(_WARMING_LINES, last - first), False)

    def route(self, instruction: Instruction) -> Route:
        return Route(instruction, self.chip)

    def port(self) -> "Port":
        return Port(self)

    def evict(self, lines: int, now: float) -> float:
        """Make room in a full L2, and give the cycles until that is done.

        Write-backs take HBM from later reads, and more of it while it has to change direction.
        """
        gm, dirty = self.chip.gm, self.l2.dirty_share
        cycles = lines * self._line_cycles
        self.moved_bytes += dirty * lines * LINE_BYTES
        dirty_cost = gm.dirty_eviction_cost if now < self.hbm_reads_until else 1
        if cost := dirty * dirty_cost + (1 - dirty) * gm.clean_eviction_cost:
            self.hbm.join(now, cost * cycles)
        return self._write_backs.join(now, dirty * cycles) + dirty * cycles


class Port:
    """One pipe's way to GM."""

    def __init__(self, system: MemorySystem) -> None:
        self._system = system
        self._free = 0.0  # keeps the fraction of a cycle that the last transfer left over
        self._window_end = 0.0  # when the window will have passed over all requests so far
        self._end = 0
        self._row_ends: deque[int] = deque(maxlen=_REMEMBERED_ROWS)

    def transfer(
        self, route: Route, address: int, bypass_l2: bool, start: int, held: int = 0
    ) -> tuple[int, int, int]:
        """When the pipe may go on, when the transfer ends, and the cycles lost to other traffic.

        The core holds it up for `held` cycles. Calls must come in order of `start`, over all ports.
        """
        system, writes = self._system, route.writes
        if not route.nbytes:
            return start + 1, start + 1, 0
        address += route.offset
        l2, line, phase = system.l2, address // LINE_BYTES, address % LINE_BYTES
        placed = route.placements.get(phase) or route.place(phase)
        if bypass_l2:
            absent = BYPASS
        elif placed.rows:
            absent = l2.use_rows(line, placed.rows[0], placed.rows[1], writes)
        elif placed.listed is None:
            absent = l2.use_run(line, placed.lines, writes)
        else:
            absent = l2.use_each(line, placed.listed, writes)
        demand = placed.demands.get(absent) or placed.demand(absent)
        own, latency, round_trip = demand.own_cycles, demand.latency, demand.round_trip
        l2_cycles, hbm_cycles = demand.l2_cycles, demand.hbm_cycles
        if demand.hbm_bytes:
            hbm_cycles += 0.0 if address in self._row_ends else demand.opening_cycles
            system.moved_bytes += demand.hbm_bytes
        self._row_ends.append(address + route.row_bytes)

        if writes:
            system.written_bytes += route.nbytes
            recent = system.short_writes if route.nbytes < LINE_BYTES else None
        else:
            system.read_bytes += route.nbytes
            system.l2_miss_bytes += demand.missed_bytes
            recent = system.reads
        rival, earliest_end = recent.by_line.get(line) if recent else None, 0
        if rival and rival[0] > start and rival[1] is not self:
            earliest_end, chip = rival[0], system.chip
            if writes:
                earliest_end += chip.l2.shared_line_cycles
            else:
                l2_cycles *= chip.l2.same_address_cost
                hbm_cycles *= chip.gm.same_address_cost

        now, windows = float(start), placed.windows
        rounds = windows if windows > 1.0 else 1.0
        queued = system.l2_traffic.join(now, l2_cycles)
        if writes:
            # A write takes bandwidth from later reads, but waits only for other writes.
            queued = system.l2_writes.join(now, l2_cycles)
        served = queued + l2_cycles
        if hbm_cycles:
            ahead = system.hbm.join(now, hbm_cycles, rounds)
            if ahead + hbm_cycles > served:
                queued, served = ahead, ahead + hbm_cycles
            if not writes:
                system.hbm_reads_until = now + served + latency
        if l2.evicting and absent > 0 and (evicted := system.evict(absent, now)) > served:
            queued = served = evicted

        begin = held + (self._free if now < self._free < now + 1.0 else now)
        wait, flying = queued / rounds, held + windows * round_trip
        window_end = self._window_end if self._window_end > now else now
        window_end = self._window_end = window_end + flying + windows * wait
        # The pipe goes on once the window has room for as many requests again.
        sent = window_end - (1.0 - windows / rounds) * (round_trip + wait)
        busy = own if own > route.min_cycles else route.min_cycles
        self._free = sent if sent > begin + busy else begin + busy
        alone = begin + own + latency
        ends = max(max(alone + wait, window_end), max(now + served + latency, self._free))
        end = max(floor(ends), earliest_end)

        if recent is not None:
            recent.add(line, start, end, self)
        lost = end - max(max(alone, now + flying), self._end + (own if own > flying else flying))
        self._end = end
        return floor(self._free), end, floor(lost) if lost > 0 else 0
