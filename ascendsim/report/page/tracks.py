"""The timeline as the page draws it: compressed columns, sorted for binary search."""

import base64
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ascendsim.memory.dtypes import Array
from ascendsim.report.critical_path import Cause, Path
from ascendsim.report.page.unfinished import Unfinished
from ascendsim.report.rows import NONE, SCALAR, Rows
from ascendsim.report.run import PIPE_NAMES, PIPES_OF, Role
from ascendsim.report.vendor_names import seats

MOST_ROWS = 1_000_000
_DATA_FLOW = ("S", "MTE2", "MTE1", "M", "V", "FIX", "MTE3")
_WORK, _WAITS, _SETS = _SERIES = range(3)


class Tracks:
    """A track is one pipe of one physical core. It has three series, each in order of time.

    Each of the `extras` is a row too, and has an op and a site that follow the run's.
    """

    def __init__(self, rows: Rows, extras: Sequence[Unfinished]) -> None:
        run = self._run = rows.run
        self._rows, self._extras = rows, extras
        kinds = {block.name: block.kind for block in run.blocks}
        used = {(block.name, pipe) for block in run.blocks for pipe in block.traces}
        used |= {(run.blocks[extra.block].name, extra.pipe) for extra in extras}
        self._tracks = [
            (core, pipe)
            for core in seats(run)
            for pipe in sorted(PIPES_OF[kinds[core]], key=_DATA_FLOW.index)
            if pipe == "S" or (core, pipe) in used
        ]
        numbers = {track: number for number, track in enumerate(self._tracks)}
        self._track_of = np.array(
            [[numbers.get((block.name, pipe), NONE) for pipe in PIPE_NAMES] for block in run.blocks]
        )
        is_set = np.isin(rows.role, (Role.SET, Role.SIGNAL))
        series = _joined(
            np.select([rows.works, is_set], [_WORK, _SETS], _WAITS),
            (_WAITS if extra.kind == "wait" else _SETS for extra in extras),
        )
        pipe = _joined(rows.pipe, (PIPE_NAMES.index(extra.pipe) for extra in extras))
        self._block = _joined(rows.block, (extra.block for extra in extras))
        self._series = self._track_of[self._block, pipe] * len(_SERIES) + series
        self._end = _joined(rows.end, map(self._end_of, extras))
        self._cut = None
        kept = np.arange(len(series))
        if rows.count > MOST_ROWS:
            self._cut = int(np.partition(rows.end, MOST_ROWS)[MOST_ROWS])
            kept = kept[(self._end < self._cut) | (kept >= rows.count)]
        self._kept = kept[np.lexsort((self._end[kept], self._series[kept]))]
        # The page's number for each row. The extra last entry maps NONE to itself.
        self.numbers = np.full(len(series) + 1, NONE)
        self.numbers[self._kept] = np.arange(len(kept))

    def _end_of(self, extra: Unfinished) -> int:
        return extra.start if extra.kind == "fault" else self._run.cycles + 1 + extra.slot

    def content(self, path: Path) -> dict[str, Any]:
        run, rows, extras, kept = self._run, self._rows, self._extras, self._kept
        bounds = np.searchsorted(self._series[kept], range(len(self._tracks) * len(_SERIES) + 1))
        starts = (each.start if each.kind == "wait" else self._end_of(each) for each in extras)
        duration, places = self._end - _joined(rows.start, starts), range(len(extras))
        zeros = [0] * len(extras)
        awaited = (NONE if each.awaited == NONE else rows.count + each.awaited for each in extras)
        columns = {
            "op": _joined(rows.op, (len(run.ops) + place for place in places)),
            "site": _joined(rows.site, (len(run.sites) + place for place in places)),
            "block": np.array([block.block for block in run.blocks])[self._block],
            "end": self._end,
            "duration": duration,
            "own": np.where(_joined(rows.works, zeros), _joined(rows.busy, zeros), duration),
            "queued": _joined(rows.start - rows.issued, zeros),
            "delay": _joined(rows.delay, zeros),
            "address": _joined(np.where(rows.works, rows.detail, 0), zeros),
            "waker": self.numbers[_joined(rows.waker, awaited)],
        }
        return {
            "notice": self._notice(),
            "tracks": self._tracks,
            "bounds": bounds.tolist(),
            "ops": [[op.name, op.operands, op.nbytes] for op in run.ops]
            + [[extra.name, "", 0] for extra in extras],
            "rows": {name: _packed(column[kept]) for name, column in columns.items()},
            "path": self._path(path),
            "unfinished": [
                [row, {name: getattr(extra, name) for name in ("kind", "text", "why", "slot")}]
                for row, extra in zip(self.numbers[rows.count : -1].tolist(), extras, strict=True)
            ],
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

    def _path(self, path: Path) -> dict[str, str]:
        rows = self._rows
        shown = self.numbers[path.row] != NONE
        row, cause = path.row[shown], path.cause[shown]
        on_scalar = np.isin(cause, (Cause.ISSUE, Cause.FULL_QUEUE, Cause.SETUP))
        track = self._track_of[rows.block[row], np.where(on_scalar, SCALAR, rows.pipe[row])]
        columns = {"track": track, "start": path.start[shown], "end": path.end[shown]}
        columns["row"] = self.numbers[row]
        return {name: _packed(column) for name, column in columns.items()}


def _joined(column: Array, more: Iterable[int]) -> Array:
    return np.append(column, np.fromiter(more, np.int64))


def _packed(column: Array) -> str:
    """Differences between neighbours, as doubles: loops make them repeat, so they deflate well."""
    steps = np.diff(column.astype(np.int64), prepend=0).astype("<f8")
    return base64.b64encode(zlib.compress(steps.tobytes(), 3)).decode()
