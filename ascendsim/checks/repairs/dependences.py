"""What each instruction of a passage has to wait for, so that an edit can be seen to break none."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from ascendsim.checks.repairs.passages import Place, step_at
from ascendsim.checks.repairs.rehearsal import Rehearsal
from ascendsim.isa.pipe import FIX, MTE2, MTE3, PIPES, M, Pipe, S, V
from ascendsim.memory.regions import Region
from ascendsim.memory.spaces import GM, REG
from ascendsim.pipes.core_state import CoreState

_MOST_RUNS = 64  # a region of more is taken with its gaps
_BY_AUTO_SYNC = {S: (V, MTE2, MTE3), V: (S, V), MTE2: (S,), MTE3: (S,)}

_Use = tuple[Hashable, Region, int]  # a memory, and a region at an address in it


def dependences(cores: Sequence[CoreState], rehearsal: Rehearsal) -> dict[Place, int]:
    """For each instruction, the clock of the last ones that clash with it on each pipe."""
    uses = {place: list(_uses(place)) for place in rehearsal.clocks}
    cells, count = _cells({use for each in uses.values() for use, _ in each})
    # For each cell of memory and each pipe: its last instruction to write, and to touch at all.
    written, touched = np.zeros((2, count, len(cores) * len(PIPES)), "<u4")
    fields = {core: number * len(PIPES) for number, core in enumerate(cores)}
    raw = {(place[0], step_at(place).pipe) for place in uses if not step_at(place).site.ascendc}
    stamps = [0] * written.shape[1]
    needs = {}
    for place, accesses in uses.items():
        core = place[0]
        needed = np.zeros_like(written, shape=written.shape[1])
        for use, writes in accesses:
            latest = (touched if writes else written)[cells[use]].max(axis=0, initial=0)
            np.maximum(needed, latest, out=needed)
        for pipe in _ordered_otherwise(place, raw):
            needed[fields[core] + PIPES.index(pipe)] = 0
        needs[place] = int.from_bytes(needed.tobytes(), "little")
        field = fields[core] + PIPES.index(step_at(place).pipe)
        stamps[field] += 1
        for use, writes in accesses:
            touched[cells[use], field] = stamps[field]
            if writes:
                written[cells[use], field] = stamps[field]
    return needs


def _uses(place: Place) -> Iterator[tuple[_Use, bool]]:
    step = step_at(place)
    for region, writes in step.subject.instruction.accesses:
        if region.space is GM and step.gm:
            yield (GM, region, step.gm[1]), writes
        elif region.space not in (GM, REG):
            yield ((place[0], region.space), region, 0), writes


def _cells(uses: set[_Use]) -> tuple[dict[_Use, Any], int]:
    """Cut the memories wherever a region starts or stops. Give each use's cells, and the total."""
    runs = {use: _runs(*use[1:]) for use in uses}
    cuts: defaultdict[Hashable, set[int]] = defaultdict(set)
    for (memory, _, _), pieces in runs.items():
        cuts[memory].update(*pieces)
    edges = ((memory, cut) for memory, each in cuts.items() for cut in sorted(each))
    numbers = {edge: number for number, edge in enumerate(edges)}
    cells = {}
    for use, pieces in runs.items():
        spans = [slice(numbers[use[0], start], numbers[use[0], stop]) for start, stop in pieces]
        cells[use] = spans[0] if len(spans) == 1 else np.r_[tuple(spans)]
    return cells, len(numbers)


def _runs(region: Region, address: int) -> list[tuple[int, int]]:
    if region.dense or not 0 < region.runs[0].size <= _MOST_RUNS:
        return [(address + region.start, address + region.stop)]
    return list(zip(*((address + ends).tolist() for ends in region.runs), strict=True))


def _ordered_otherwise(place: Place, raw: set[tuple[CoreState, Pipe]]) -> Iterator[Pipe]:
    """The pipes that an instruction waits for as it needs to, whatever the author's flags."""
    core, (_, pipe, plan, site, _) = place[0], step_at(place)
    if pipe is M:
        yield M
    if plan.unit_flag:
        yield from (M, FIX)
    if core.has_auto_sync and site.ascendc:
        yield from (other for other in _BY_AUTO_SYNC[pipe] if (core, other) not in raw)
