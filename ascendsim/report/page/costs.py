"""The cycles of each kind of instruction at each site, which the page rolls up through callers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascendsim.report.critical_path import Cause, Path
from ascendsim.report.measures import LineCost
from ascendsim.report.page.unfinished import Unfinished
from ascendsim.report.rows import Rows, sum_by
from ascendsim.report.run import PIPE_NAMES


class _Cost(NamedTuple):
    site: int
    name: str
    pipe: str
    issued: int
    busy: int
    waiting: int
    critical: int
    stuck: int = 0


def costs(
    rows: Rows, path: Path, extras: Sequence[Unfinished], lines: Sequence[LineCost]
) -> list[dict[str, Any]]:
    """The sites of `extras`, or else of `lines`, are numbered after the run's."""
    run = rows.run
    if run.traced:
        found = _completed(rows, path) + [
            _Cost(site, each.name, each.pipe, 1, 0, run.cycles - each.start, 0, stuck=1)
            for site, each in enumerate(extras, len(run.sites))
            if each.kind == "wait"
        ]
    else:
        found = [
            _Cost(site, "", pipe, each.instructions, each.busy, each.waiting, each.critical)
            for site, each in enumerate(lines, len(run.sites))
            for pipe in each.pipes[-1:]
        ]
    return [cost._asdict() for cost in found]


def _completed(rows: Rows, path: Path) -> list[_Cost]:
    if not rows.count:
        return []
    numbers: dict[str, int] = {}
    name_of = np.array([numbers.setdefault(op.name, len(numbers)) for op in rows.run.ops])
    names, shape = list(numbers), (len(rows.run.sites), len(numbers), len(PIPE_NAMES))
    flat = np.ravel_multi_index((rows.site, name_of[rows.op], rows.pipe), shape)
    keys, groups, counts = np.unique(flat, return_inverse=True, return_counts=True)
    own = path.cause != Cause.SETUP
    columns = (
        *np.unravel_index(keys, shape),
        counts,
        sum_by(groups, rows.busy, len(keys)),
        sum_by(groups, rows.waited, len(keys)),
        sum_by(groups[path.row[own]], path.cycles[own], len(keys)),
    )
    return [
        _Cost(site, names[name], PIPE_NAMES[pipe], *totals)
        for site, name, pipe, *totals in np.transpose(columns).tolist()
    ]
