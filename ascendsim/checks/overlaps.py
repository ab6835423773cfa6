"""Which of many GM regions share bytes with a written one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ascendsim.memory.dtypes import Array
from ascendsim.memory.regions import Region


def overlapping_pairs(places: Sequence[tuple[Region, int, bool]]) -> list[list[int]]:
    """For each (region, address, is written), the places that it overlaps, if either is written.

    A written place counts as overlapping itself.
    """
    neighbours: list[list[int]] = [[] for _ in places]
    if not places:
        return neighbours
    starts, stops, owners = _all_runs(places)
    written = np.array([writes for _, _, writes in places])[owners]
    everyone = np.arange(starts.size)
    writers = everyone[written]
    # Of two runs that overlap, one starts inside the other.
    pairs = [
        _starting_inside(outer, inner, starts, stops)
        for outer, inner in ((writers, everyone), (everyone[~written], writers))
    ]
    a, b = (owners[np.concatenate(side)] for side in zip(*pairs, strict=True))
    codes = np.unique(np.minimum(a, b) * len(places) + np.maximum(a, b))
    for code in codes.tolist():
        low, high = divmod(code, len(places))
        neighbours[low].append(high)
        if low != high:
            neighbours[high].append(low)
    return neighbours


def _all_runs(places: Sequence[tuple[Region, int, bool]]) -> tuple[Array, Array, Array]:
    """The runs of bytes of all places, sorted by start, and the place that each belongs to."""
    numbers: defaultdict[Region, list[int]] = defaultdict(list)
    for number, (region, _, _) in enumerate(places):
        numbers[region].append(number)
    addresses = np.array([address for _, address, _ in places])
    columns = [
        (
            np.add.outer(addresses[which], region.runs[0]).ravel(),
            np.add.outer(addresses[which], region.runs[1]).ravel(),
            np.repeat(which, region.runs[0].size),
        )
        for region, which in numbers.items()
    ]
    starts, stops, owners = (np.concatenate(column) for column in zip(*columns, strict=True))
    order = np.argsort(starts, kind="stable")
    return starts[order], stops[order], owners[order]


def _starting_inside(
    outer: Array, inner: Array, starts: Array, stops: Array
) -> tuple[Array, Array]:
    """Each pair of a run of `outer` and a run of `inner` that starts inside it."""
    first = np.searchsorted(starts[inner], starts[outer])
    counts = np.searchsorted(starts[inner], stops[outer]) - first
    positions = np.arange(counts.sum()) + np.repeat(first - (counts.cumsum() - counts), counts)
    return np.repeat(outer, counts), inner[positions]
