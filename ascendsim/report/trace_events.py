"""The timeline as Trace Event JSON, in the layout of the vendor's simulator."""

import json
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import numpy as np

from ascendsim.diagnostics import Location
from ascendsim.memory.dtypes import Array
from ascendsim.report.files import Destination, replacing
from ascendsim.report.rows import NONE, Rows
from ascendsim.report.run import PIPE_NAMES, Role, Run
from ascendsim.report.vendor_names import LANES, call_address, seats

# MindStudio Insight wants `profilingType` before the first array.
_HEAD = '{"displayTimeUnit":"ns","profilingType":"op","schemaVersion":2,"traceEvents":[\n'
_FLAG_NAMES = {Role.SET: "SET_FLAG", Role.WAIT: "WAIT_FLAG"}
_BATCH = 1 << 14


class _Kind(IntEnum):
    """Events of one instant go in this order, because viewers nest slices as they meet them."""

    INSTANT_SET = 0
    ARROW_TAIL = 1
    SET_END = 2
    INSTANT_WAIT = 3
    ARROW_HEAD = 4
    WAIT_END = 5
    INSTANT_WORK = 6
    WORK = 7
    BEGIN = 8


def write_trace(run: Run, path: Destination) -> None:
    if not run.traced:
        raise ValueError("write_trace needs a timeline, and this result has none: use trace=True")
    with replacing(path) as file:
        file.write(_HEAD + ",\n".join(map(_json, _metadata(run))))
        file.writelines(f",\n{event}" for event in _Events(Rows(run)))
        file.write("\n]}\n")


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _metadata(run: Run) -> Iterator[dict[str, Any]]:
    used = {(block.name, pipe) for block in run.blocks for pipe in block.traces}
    for core, seat in seats(run).items():
        event = {"ph": "M", "pid": seat.name}
        yield event | {
            "name": "process_sort_index",
            "tid": "NA",
            "args": {"sort_index": seat.order},
        }
        for pipe, lane in LANES.items():
            if (core, pipe) in used:
                order = {"sort_index": lane.order}
                yield event | {"name": "thread_sort_index", "tid": lane.name, "args": order}


def _call_stack(location: Location | None) -> Iterator[str]:
    while location:
        yield f"{location.file}:{location.line}"
        location = location.caller


class _Events:
    def __init__(self, rows: Rows) -> None:
        run = rows.run
        self._rows = rows
        seat_of = seats(run)
        self._pids = [seat_of[block.name].name for block in run.blocks]
        self._lanes = [LANES[pipe] for pipe in PIPE_NAMES]
        self._details = [_json(op.operands) for op in run.ops]
        self._names = [_json(_FLAG_NAMES.get(Role(op.role), op.name)) for op in run.ops]
        self._codes = [
            f'"pc_addr":"{call_address(index)}","code":' + _json("\n".join(_call_stack(site)))
            for index, site in enumerate(run.sites)
        ]
        self._sets = np.isin(rows.role, (Role.SET, Role.SIGNAL))
        self._waits = np.isin(rows.role, (Role.WAIT, Role.RECEIVE, Role.MEET))
        # Viewers count in whole nanoseconds, so rounding the edges here keeps slices apart.
        self._begin, self._end = (
            np.rint(cycles * (1000 / run.chip.clock_mhz)).astype(np.int64)
            for cycles in (self._visible_start(), rows.end)
        )

    def _visible_start(self) -> Array:
        """Slices of a lane may not cross, so each begins once the earlier ones have ended."""
        rows = self._rows
        covered = np.zeros(rows.count, np.int64)
        for lane in rows.lanes.values():
            first, last = lane.start, lane.stop
            covered[first + 1 : last] = np.maximum.accumulate(rows.end[first : last - 1])
        uncovered = np.clip(covered, rows.start, rows.end)
        return np.select([rows.works, self._sets], [rows.end - rows.busy, rows.start], uncovered)

    def __iter__(self) -> Iterator[str]:
        rows, begin, end = self._rows, self._begin, self._end
        instant, paired = begin == end, self._sets | self._waits
        linked = np.flatnonzero(rows.waker != NONE)
        linked = linked[self._sets[rows.waker[linked]]]
        selections = {
            _Kind.INSTANT_SET: (self._sets & instant, begin),
            _Kind.SET_END: (self._sets, end),
            _Kind.INSTANT_WAIT: (self._waits & instant, begin),
            _Kind.ARROW_HEAD: (np.isin(np.arange(rows.count), linked), end),
            _Kind.WAIT_END: (self._waits, end),
            _Kind.INSTANT_WORK: (~paired & instant, begin),
            _Kind.WORK: (~paired & ~instant, begin),
            _Kind.BEGIN: (paired & ~instant, begin),
        }
        groups = [(kind, np.flatnonzero(mask), at[mask]) for kind, (mask, at) in selections.items()]
        groups.append((_Kind.ARROW_TAIL, linked, end[rows.waker[linked]]))
        kinds = np.concatenate([np.full(len(which), kind) for kind, which, _ in groups])
        subjects, times = (np.concatenate([group[i] for group in groups]) for i in (1, 2))
        order = np.lexsort((kinds, times))
        for first in range(0, len(order), _BATCH):
            batch = order[first : first + _BATCH]
            yield from self._format(kinds[batch], subjects[batch], times[batch])

    def _format(self, kinds: Array, subjects: Array, times: Array) -> Iterator[str]:
        rows = self._rows
        wakers = rows.waker[subjects]
        own = np.where(kinds == _Kind.ARROW_TAIL, wakers, subjects)
        columns = (
            kinds, subjects, times / 1000, (self._end[own] - self._begin[own]) / 1000,
            self._sets[own], rows.block[own], rows.pipe[own], rows.op[own], rows.site[own],
            rows.start[own], rows.end[own], rows.pipe[wakers], rows.pipe[subjects],
        )  # fmt: skip
        for event in zip(*(column.tolist() for column in columns), strict=True):
            kind, subject, ts, dur, is_set, block, pipe, op, site, start, end, source, target = (
                event
            )
            lane = self._lanes[pipe]
            place = f'"ts":{ts},"pid":"{self._pids[block]}","tid":"{lane.name}"'
            if kind in (_Kind.ARROW_TAIL, _Kind.ARROW_HEAD):
                phase = "s" if kind == _Kind.ARROW_TAIL else "t"
                category = f"{self._lanes[source].name}To{self._lanes[target].name}"
                yield f'{{"ph":"{phase}","name":"flow","id":{subject},"cat":"{category}",{place}}}'
                continue
            common = f'"name":{self._names[op]},{place}'
            if kind in (_Kind.SET_END, _Kind.WAIT_END):
                yield f'{{"ph":"E",{common}}}'
                continue
            args = (
                f'"args":{{{self._codes[site]},"detail":{self._details[op]},'
                f'"start_cycle":{start},"end_cycle":{end}}}'
            )
            if kind in (_Kind.WORK, _Kind.INSTANT_WORK):
                yield f'{{"ph":"X",{common},"dur":{dur},"cname":"{lane.colour}",{args}}}'
            else:
                yield f'{{"ph":"B",{common},"cname":"{"black" if is_set else "yellow"}",{args}}}'
