"""The GM side of a transfer: the requests that it is cut into, and the sectors that it uses."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ascendsim.chips import Chip
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.work import TransferWork
from ascendsim.memory.dtypes import Array
from ascendsim.memory.regions import Region
from ascendsim.memory.spaces import GM
from ascendsim.pipes.costs import path_of, streaming_cycles
from ascendsim.pipes.l2 import SECTOR_BYTES

LINE_BYTES = 512


class Demand(NamedTuple):
    """What a transfer asks of the memory system, at one alignment."""

    hit_cycles: float  # of the core's path, if L2 holds everything
    miss_cycles: float  # of the core's path, if L2 holds nothing
    l2_cycles: float  # of the bandwidth that all cores share
    hbm_cycles: float  # likewise, if L2 holds nothing


class Route:
    """What all transfers by one decoded instruction have in common."""

    def __init__(self, instruction: Instruction, chip: Chip) -> None:
        work = instruction.work
        assert isinstance(work, TransferWork)
        self._work, self._chip = work, chip
        path = path_of(work, chip)
        self.latency, self.min_cycles = path.latency_cycles, path.min_cycles
        self.writes = work.dst is GM
        self.atomic = instruction.atomic is not None

        regions = {region for region, _ in instruction.accesses if region.space is GM}
        runs = _runs_of(regions)
        self._bursts = Counter((start % LINE_BYTES, stop - start) for start, stop in runs)
        self.nbytes = sum(stop - start for start, stop in runs)
        self.offset = runs[0][0] if runs else 0
        # By the GM pointer's offset within a line.
        self.demands: dict[int, Demand] = {}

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

    def demand_at(self, phase: int) -> Demand:
        chip = self._chip
        cost_of = {128: chip.gm.request_cost_128, 256: chip.gm.request_cost_256, LINE_BYTES: 1}
        total, weighted = 0, 0.0
        for (start, length), bursts in self._bursts.items():
            for size, count in _requests((start + phase) % LINE_BYTES, length):
                total += bursts * count * size
                weighted += bursts * count * size * cost_of[size]
        hit_cycles = streaming_cycles(self._work, total, self._bursts.total(), chip)
        demand = self.demands[phase] = Demand(
            hit_cycles,
            max(hit_cycles, total / chip.gm.core_bytes_per_cycle),
            total / chip.peak_l2_bytes_per_cycle,
            weighted / chip.peak_gm_bytes_per_cycle,
        )
        return demand


def _requests(start: int, length: int) -> list[tuple[int, int]]:
    """The size and number of the requests for a burst that begins `start` bytes into a line."""
    if start % SECTOR_BYTES:
        # Off a sector's edge, it moves as aligned requests of one size.
        size = _request_size(length)
        return [(size, (start + length - 1) // size - start // size + 1)]
    head = min(length, -start % LINE_BYTES)
    lines, tail = divmod(length - head, LINE_BYTES)
    return [(LINE_BYTES, lines), *((_request_size(part), 1) for part in (head, tail) if part)]


def _request_size(length: int) -> int:
    return 128 if length <= 128 else 256 if length <= 256 else LINE_BYTES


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
