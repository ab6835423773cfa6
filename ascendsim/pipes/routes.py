"""The GM side of a transfer: the requests that it is cut into, and the lines that it uses."""

from collections import Counter
from typing import Final

import numpy as np

from ascendsim.chips import Chip
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.work import TransferWork
from ascendsim.memory.dtypes import Array
from ascendsim.memory.regions import Region
from ascendsim.memory.spaces import GM
from ascendsim.memory.units import BLOCK_BYTES
from ascendsim.pipes.costs import path_of, streaming_cycles
from ascendsim.pipes.l2 import LINE_BYTES

BYPASS: Final = -1  # in place of the number of lines that L2 lacks

_SHORTEST_REQUEST = 128


class Demand:
    """What a transfer asks of the memory system, at one alignment and one number of misses."""

    def __init__(self) -> None:
        self.own_cycles = 0.0  # of the core's path
        self.latency = 0  # of its slowest request
        self.round_trip = 0.0  # of its mean request
        self.l2_cycles = 0.0  # of the bandwidth that all cores share
        self.hbm_cycles = 0.0  # likewise
        self.opening_cycles = 0.0  # more of HBM, if its rows do not go on from those just read
        self.missed_bytes = self.hbm_bytes = 0


class Route:
    """What all transfers by one decoded instruction have in common."""

    def __init__(self, instruction: Instruction, chip: Chip) -> None:
        work = instruction.work
        assert isinstance(work, TransferWork)
        self.work, self.chip = work, chip
        path = path_of(work, chip)
        self.latency, self.min_cycles = path.latency_cycles, float(path.min_cycles)
        self.writes = work.dst is GM
        self.atomic = instruction.atomic is not None

        self.runs = _runs_of({region for region, _ in instruction.accesses if region.space is GM})
        self.nbytes = sum(stop - start for start, stop in self.runs)
        self.offset, first_stop = self.runs[0] if self.runs else (0, 0)
        self.row_bytes = first_stop - self.offset
        self.placements: dict[int, Placement] = {}

    def place(self, phase: int) -> "Placement":
        """`phase` is where the first byte lies within a line."""
        return self.placements.setdefault(phase, Placement(self, phase))


class Placement:
    """A route at one alignment."""

    def __init__(self, route: Route, phase: int) -> None:
        self._route = route
        shift, gm = phase - route.offset, route.chip.gm
        runs = [(start + shift, stop + shift) for start, stop in route.runs]
        cost_of = {128: gm.request_cost_128, 256: gm.request_cost_256, LINE_BYTES: 1}
        sizes: Counter[int] = Counter()
        for burst, bursts in Counter((a % LINE_BYTES, b - a) for a, b in runs).items():
            for size, count in _requests(*burst):
                sizes[size] += bursts * count
        self._requested_bytes = sum(size * count for size, count in sizes.items())
        self._bypassing_bytes = sum(size * count * cost_of[size] for size, count in sizes.items())
        # How many times over it fills the pipe's window of requests in flight.
        self.windows = max(sizes.total(), _separate_rows(route.work)) / gm.requests_in_flight
        self.demands: dict[int, Demand] = {}  # by the number of absent lines

        # The lines from the first: one run, or rows a pitch apart, or listed.
        self.lines = max(1, runs[0][1] // LINE_BYTES)
        self.rows: tuple[tuple[int, int], int] | None = None
        self.listed: Array | None = None
        if len(runs) > 1:
            self._find_lines(runs)

    def _find_lines(self, runs: list[tuple[int, int]]) -> None:
        """Ends are rounded down, so that a tile does not seem to hit on its neighbour's edge."""
        starts, stops = np.array(runs).T // LINE_BYTES
        counts, pitches = np.maximum(stops - starts, 1), np.diff(starts)
        width, pitch = int(counts[0]), int(pitches[0])
        if pitch >= width and (counts == width).all() and (pitches == pitch).all():
            self.rows, self.lines = ((len(starts), width), pitch), len(starts) * width
            return
        before = np.cumsum(counts) - counts
        self.listed = np.unique(np.repeat(starts - before, counts) + np.arange(counts.sum()))
        self.lines = len(self.listed)

    def demand(self, absent: int) -> Demand:
        """L2 lacks `absent` of the lines."""
        route, requested = self._route, self._requested_bytes
        chip, gm = route.chip, route.chip.gm
        hit_cycles = streaming_cycles(route.work, requested, len(route.runs), chip)
        miss_cycles = max(hit_cycles, requested / gm.core_bytes_per_cycle)
        l2_cycles = requested / chip.peak_l2_bytes_per_cycle
        if absent == BYPASS:
            missed, hbm_bytes, hbm_work = 1.0, route.nbytes, self._bypassing_bytes
        elif route.writes and not route.atomic:
            # It takes its place in L2 without fetching what was there.
            missed, hbm_bytes, hbm_work = 0.0, 0, 0.0
        else:
            missed, hbm_bytes = absent / self.lines, absent * LINE_BYTES
            # Silicon takes the time to fetch a line that neighbouring tiles share for each of them.
            hbm_work = max(hbm_bytes, missed * requested)
            l2_cycles += missed * l2_cycles * (chip.l2.miss_cost - 1)
        if route.work.form == "nd2nz":
            hbm_work *= gm.nd2nz_cost
        openings = missed * min(len(route.runs), self.lines)
        demand = self.demands[absent] = Demand()
        demand.own_cycles = hit_cycles + missed * (miss_cycles - hit_cycles)
        demand.latency = route.latency + (gm.miss_latency_cycles if missed else 0)
        demand.round_trip = route.latency + gm.miss_latency_cycles * missed
        demand.l2_cycles = l2_cycles
        demand.hbm_cycles = hbm_work / chip.peak_gm_bytes_per_cycle
        demand.opening_cycles = openings * gm.row_overhead_bytes / chip.peak_gm_bytes_per_cycle
        demand.missed_bytes, demand.hbm_bytes = int(missed * route.nbytes), hbm_bytes
        return demand


def _separate_rows(work: TransferWork) -> int:
    """Rows that are laid out anew on the core are requested one by one, even if they adjoin."""
    padded = work.form == "pad" and work.nbytes // work.bursts % BLOCK_BYTES
    return work.bursts if padded or work.form == "nd2nz" else 0


def _requests(start: int, length: int) -> list[tuple[int, int]]:
    """The size and number of the requests for a burst that begins `start` bytes into a line."""
    if start % _SHORTEST_REQUEST:
        # Off such an edge, it moves as aligned requests of one size.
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
