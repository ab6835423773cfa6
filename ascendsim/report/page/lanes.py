"""The timeline as the page draws it: compressed columns, sorted for binary search."""

import base64
import zlib
from typing import Any

import numpy as np

from ascendsim.diagnostics import Label
from ascendsim.memory.dtypes import Array
from ascendsim.report.analysis import outside_wrappers
from ascendsim.report.critical_path import Cause, critical_path
from ascendsim.report.rows import NONE, SCALAR, Rows
from ascendsim.report.run import PIPE_NAMES, PIPES_OF, Role, Run
from ascendsim.report.stored import plain
from ascendsim.report.vendor_names import seats

MOST_ROWS = 1_000_000
_DATA_FLOW = ("S", "MTE2", "MTE1", "M", "V", "FIX", "MTE3")
_WORK, _WAITS, _SETS = _SERIES = range(3)


class Lanes:
    """A lane is one pipe of one physical core. It has three series, each in order of time."""

    def __init__(self, run: Run) -> None:
        self._run, self._rows = run, Rows(run)
        rows, self._cores = self._rows, list(seats(run))
        kinds = {block.name: block.kind for block in run.blocks}
        used = {(block.name, pipe) for block in run.blocks for pipe in block.traces}
        self._lanes = [
            (core, pipe)
            for core in self._cores
            for pipe in sorted(PIPES_OF[kinds[core]], key=_DATA_FLOW.index)
            if pipe == "S" or (core, pipe) in used
        ]
        numbers = {lane: number for number, lane in enumerate(self._lanes)}
        self._lane_of = np.array(
            [[numbers.get((block.name, pipe), NONE) for pipe in PIPE_NAMES] for block in run.blocks]
        )
        series = np.select(
            [rows.works, np.isin(rows.role, (Role.SET, Role.SIGNAL))], [_WORK, _SETS], _WAITS
        )
        self._series = self._lane_of[rows.block, rows.pipe] * len(_SERIES) + series
        self._cut = None
        kept = np.arange(rows.count)
        if rows.count > MOST_ROWS:
            self._cut = int(np.partition(rows.end, MOST_ROWS)[MOST_ROWS])
            kept = kept[rows.end < self._cut]
        self._kept = kept[np.lexsort((rows.end[kept], self._series[kept]))]
        # The page's number for each row. The extra last entry maps NONE to itself.
        self._renumbered = np.full(rows.count + 1, NONE)
        self._renumbered[self._kept] = np.arange(len(kept))

    def content(self) -> dict[str, Any]:
        run, rows, kept = self._run, self._rows, self._kept
        bounds = np.searchsorted(self._series[kept], range(len(self._lanes) * len(_SERIES) + 1))
        own_time = np.where(rows.works, rows.busy, rows.end - rows.start)
        columns = {
            "op": rows.op,
            "site": rows.site,
            "block": np.array([block.block for block in run.blocks])[rows.block],
            "end": rows.end,
            "duration": rows.end - rows.start,
            "own": own_time,
            "queued": rows.start - rows.issued,
            "delay": rows.delay,
            "address": np.where(rows.works, rows.detail, 0),
            "waker": self._renumbered[rows.waker],
        }
        return {
            "notice": self._notice(),
            "lanes": self._lanes,
            "bounds": bounds.tolist(),
            "ops": [[op.name, op.operands, op.nbytes] for op in run.ops],
            "sites": plain(outside_wrappers(rows)),
            "rows": {name: _packed(column[kept]) for name, column in columns.items()},
            "path": self._path(),
        }

    def _notice(self) -> str:
        if not self._run.traced:
            return "This result has no timeline. Launch with trace=True to record one."
        if self._cut is not None:
            return (
                f"The timeline shows the {len(self._kept):,} of {self._rows.count:,} instructions "
                f"that end before cycle {self._cut:,}. All other figures cover the whole run."
            )
        return "" if self._rows.count else "The kernel completed no instructions."

    def _path(self) -> dict[str, str]:
        rows, path = self._rows, critical_path(self._rows)
        shown = self._renumbered[path.row] != NONE
        row, cause = path.row[shown], path.cause[shown]
        on_scalar = np.isin(cause, (Cause.ISSUE, Cause.FULL_QUEUE, Cause.SETUP))
        lane = self._lane_of[rows.block[row], np.where(on_scalar, SCALAR, rows.pipe[row])]
        columns = {"lane": lane, "start": path.start[shown], "end": path.end[shown]}
        columns["row"] = self._renumbered[row]
        return {name: _packed(column) for name, column in columns.items()}

    def find(self, label: Label) -> int:
        """The page's number for the instruction that a finding's label is about, if it has one."""
        run, rows = self._run, self._rows
        on_line = np.array([site == label.location for site in run.sites], bool)
        on_core = np.array(
            [
                label.core in ("", each.name, f"{each.kind} block {each.block}")
                for each in run.blocks
            ]
        )
        found = np.flatnonzero(on_line[rows.site] & on_core[rows.block])
        if label.pipe in PIPE_NAMES:
            on_pipe = found[rows.pipe[found] == PIPE_NAMES.index(label.pipe)]
            found = on_pipe if len(on_pipe) else found
        if not len(found):
            return NONE
        # A label has the cycle of the start, or else of the issue.
        off = [np.abs(times[found] - (label.time or 0)) for times in (rows.start, rows.issued)]
        nearest = np.lexsort((~rows.works[found], off[0], np.minimum(*off)))[0]
        return int(self._renumbered[found[nearest]])


def _packed(column: Array) -> str:
    """Differences between neighbours, as doubles: loops make them repeat, so they deflate well."""
    steps = np.diff(column.astype(np.int64), prepend=0).astype("<f8")
    return base64.b64encode(zlib.compress(steps.tobytes(), 3)).decode()
