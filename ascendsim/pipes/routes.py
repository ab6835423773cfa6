"""The GM side of a transfer: the requests that it is cut into, and the sectors that it uses."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ascendsim.chips import Chip
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.work import TransferWork
from ascendsim.memory.dtypes import Array
from ascendsim.memory.regions import Region
from ascendsim.memory.spaces import GM
from ascendsim.pipes.costs import path_of, streaming_cycles
from ascendsim.pipes.l2 import SECTOR_BYTES

L2_LINE_BYTES = 512
BYPASS = -1  # in place of the number of sectors that L2 lacks


class Demand(NamedTuple):
    """What a transfer asks of the memory system, at one alignment and one number of misses."""

    own_cycles: float  # of the core's path
    latency: int
    l2_cycles: float  # of the bandwidth that all cores share
    hbm_cycles: float  # likewise
    displacing_cycles: float  # of HBM, to read as much as it displaces from a full L2
    missed_bytes: int


class Route:
    """What all transfers by one decoded instruction have in common."""

    def __init__(self, instruction: Instruction, chip: Chip) -> None:
        work = instruction.work
        assert isinstance(work, TransferWork)
        self._work, self._chip = work, chip
        path = path_of(work, chip)
        self.latency, self.min_cycles = path.latency_cycles, float(path.min_cycles)
        self.writes = work.dst is GM
        self.atomic = instruction.atomic is not None

        regions = {region for region, _ in instruction.accesses if region.space is GM}
        runs = _runs_of(regions)
        self._bursts = Counter((start % L2_LINE_BYTES, stop - start) for start, stop in runs)
        self._burst_count = len(runs)
        self.nbytes = sum(stop - start for start, stop in runs)
        self.offset = runs[0][0] if runs else 0
        # By `absent * L2_LINE_BYTES + phase`. Plain tuples, which unpack faster.
        self.demands: dict[int, tuple[Any, ...]] = {}
        self._requested: dict[int, tuple[int, float]] = {}

        # The sectors from the one at `offset`: one run, or rows a pitch apart, or listed.
        self.sectors = max(1, self.nbytes // SECTOR_BYTES)
        self.rows: tuple[tuple[int, int], int] | None = None
        self.listed: Array | None = None
        if len(runs) > 1:
            self._find_sectors(runs)

    def _find_sectors(self, runs: list[tuple[int, int]]) -> None:
        """Ends are rounded down, so that a tile does not seem to hit on its neighbour's edge."""
        starts, stops = (np.array(runs) - self.offset).T // SECTOR_BYTES
        counts, pitches = np.maximum(stops - starts, 1), np.diff(starts)
        width, pitch = int(counts[0]), int(pitches[0])
        if pitch >= width and (counts == width).all() and (pitches == pitch).all():
            self.rows, self.sectors = ((len(starts), width), pitch), len(starts) * width
            return
        before = np.cumsum(counts) - counts
        self.listed = np.unique(np.repeat(starts - before, counts) + np.arange(counts.sum()))
        self.sectors = len(self.listed)

    def demand_at(self, phase: int, absent: int) -> Demand:
        """`phase` is the GM pointer's offset within a line; L2 lacks `absent` of the sectors."""
        chip = self._chip
        total, weighted = self._requested.get(phase) or self._request_bytes(phase)
        hit_cycles = streaming_cycles(self._work, total, self._burst_count, chip)
        miss_cycles = max(hit_cycles, total / chip.gm.core_bytes_per_cycle)
        l2_cycles = total / chip.peak_l2_bytes_per_cycle
        hbm_cycles = weighted / chip.peak_gm_bytes_per_cycle
        missed, displaced = 1.0, 0.0
        if absent != BYPASS:
            displaced = absent / self.sectors
            # A plain write takes its place in L2 without fetching what was there.
            missed = 0.0 if self.writes and not self.atomic else displaced
            l2_cycles += missed * l2_cycles * (chip.l2.miss_cost - 1)
        demand = Demand(
            hit_cycles + missed * (miss_cycles - hit_cycles),
            self.latency + (chip.gm.miss_latency_cycles if missed else 0),
            l2_cycles,
            hbm_cycles * missed,
            hbm_cycles * displaced,
            int(missed * self.nbytes),
        )
        self.demands[absent * L2_LINE_BYTES + phase] = tuple(demand)
        return demand

    def _request_bytes(self, phase: int) -> tuple[int, float]:
        """The bytes of all requests, and the same weighted by what each size costs HBM."""
        gm = self._chip.gm
        cost_of = {128: gm.request_cost_128, 256: gm.request_cost_256, L2_LINE_BYTES: 1}
        total, weighted = 0, 0.0
        for (start, length), bursts in self._bursts.items():
            for size, count in _requests((start + phase) % L2_LINE_BYTES, length):
                total += bursts * count * size
                weighted += bursts * count * size * cost_of[size]
        return self._requested.setdefault(phase, (total, weighted))


def _requests(start: int, length: int) -> list[tuple[int, int]]:
    """The size and number of the requests for a burst that begins `start` bytes into a line."""
    if start % SECTOR_BYTES:
        # Off a sector's edge, it moves as aligned requests of one size.
        size = _request_size(length)
        return [(size, (start + length - 1) // size - start // size + 1)]
    head = min(length, -start % L2_LINE_BYTES)
    lines, tail = divmod(length - head, L2_LINE_BYTES)
    return [(L2_LINE_BYTES, lines), *((_request_size(part), 1) for part in (head, tail) if part)]


def _request_size(length: int) -> int:
    return 128 if length <= 128 else 256 if length <= 256 else L2_LINE_BYTES


def _runs_of(regions: set[Region]) -> list[tuple[int, int]]:
    """The maximal runs of bytes that `regions` cover between them."""
    pieces: list[tuple[int, int]] = []
    for region in regions:
        if region.nbytes:
            starts, stops = region.runs
            pieces += zip(starts.tolist(), stops.tolist(), strict=True)
    runs: list[tuple[int, int]] = []
    for start, stop in sorted(pieces):
        if runs and start <= runs[-1][1]:
            runs[-1] = (runs[-1][0], max(stop, runs[-1][1]))
        else:
            runs.append((start, stop))
    return runs
