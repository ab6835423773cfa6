"""The timeline as Trace Event JSON, in the layout of the vendor's simulator."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from ascendsim.diagnostics import Location
from ascendsim.memory.dtypes import Array
from ascendsim.report.files import Destination, replacing
from ascendsim.report.rows import NONE, Rows
from ascendsim.report.run import PIPE_NAMES, Role, Run
from ascendsim.report.trace_slices import is_local_flag, slices
from ascendsim.report.vendor_names import TRACKS, call_address, seats

# MindStudio Insight wants `profilingType` before the first array.
_PREAMBLE = '{"displayTimeUnit":"ns","profilingType":"op","schemaVersion":2,"traceEvents":[\n'
_FLAG_NAMES = {Role.SET: "SET_FLAG", Role.WAIT: "WAIT_FLAG"}
_FLAG_COLOURS = dict.fromkeys((Role.SET, Role.SIGNAL), "black")
_FLAG_COLOURS |= dict.fromkeys((Role.WAIT, Role.RECEIVE, Role.MEET), "yellow")
_BATCH = 1 << 14
# The phases of events, in the order that they take within one instant.
_PHASES = _END, _BEGIN, _TAIL, _MARK, _HEAD, _COMPLETE = ("E", "B", "s", "i", "t", "X")


def write_trace(run: Run, path: Destination) -> None:
    if not run.traced:
        raise ValueError("write_trace needs a timeline, and this result has none: use trace=True")
    with replacing(path) as file:
        file.write(_PREAMBLE + ",\n".join(map(_json, _metadata(run))))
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
        for pipe, track in TRACKS.items():
            if (core, pipe) in used:
                order = {"sort_index": track.order}
                yield event | {"name": "thread_sort_index", "tid": track.name, "args": order}


def _call_stack(location: Location) -> Iterator[str]:
    return (f"{each.file}:{each.line}" for each in (location, *location.callers()))


class _Events:
    def __init__(self, rows: Rows) -> None:
        run = rows.run
        self._rows = rows
        seat_of = seats(run)
        self._pids = [seat_of[block.name].name for block in run.blocks]
        self._tracks = [TRACKS[pipe] for pipe in PIPE_NAMES]
        self._details = [_json(op.operands) for op in run.ops]
        self._names = [_json(_FLAG_NAMES.get(Role(op.role), op.name)) for op in run.ops]
        self._colours = [_FLAG_COLOURS.get(Role(op.role)) for op in run.ops]
        self._codes = [
            f'"pc_addr":"{call_address(index)}","code":' + _json("\n".join(_call_stack(site)))
            for index, site in enumerate(run.sites)
        ]
        self._begin, self._end = slices(rows)

    def __iter__(self) -> Iterator[str]:
        rows = self._rows
        # Insight keeps a begin and an end only of these, and pairs them by `id` alone.
        flags, others = np.flatnonzero(is_local_flag(rows)), np.flatnonzero(~is_local_flag(rows))
        woken = np.flatnonzero((rows.waker != NONE) & (rows.role != Role.MEET))
        # Perfetto turns an arrow round if it ends on a slice that began before its source.
        # A mark at the end of such a wait gives it something later to end on.
        marked = woken[self._begin[woken] < self._begin[rows.waker[woken]]]
        # For each phase: the rows that its events are about, and their times. An arrow
        # binds to the slice around it, so it is put in that slice's last nanosecond.
        subjects = (flags, flags, woken, marked, woken, others)
        times = (
            self._end[flags], self._begin[flags],
            self._end[rows.waker[woken]] - 1, self._end[marked] - 1, self._end[woken] - 1,
            self._begin[others],
        )  # fmt: skip
        phase = np.repeat(_PHASES, [len(each) for each in subjects])
        subject, time = np.concatenate(subjects), np.concatenate(times)
        order = np.argsort(time, kind="stable")
        for first in range(0, len(order), _BATCH):
            batch = order[first : first + _BATCH]
            yield from self._format(phase[batch], subject[batch], time[batch])

    def _format(self, phases: Array, subjects: Array, times: Array) -> Iterator[str]:
        rows, tracks = self._rows, self._tracks
        wakers = rows.waker[subjects]
        own = np.where(phases == _TAIL, wakers, subjects)
        columns = (
            phases, subjects, times / 1000, (self._end[own] - self._begin[own]) / 1000,
            rows.block[own], rows.pipe[own], rows.op[own], rows.site[own],
            rows.start[own], rows.end[own], rows.pipe[wakers], rows.pipe[subjects],
        )  # fmt: skip
        for event in zip(*(column.tolist() for column in columns), strict=True):
            phase, subject, ts, dur, block, pipe, op, site, start, end, source, target = event
            head = (
                f'"ph":"{phase}","ts":{ts},"pid":"{self._pids[block]}","tid":"{tracks[pipe].name}"'
            )
            if phase in (_TAIL, _HEAD):
                category = f"{tracks[source].name}To{tracks[target].name}"
                yield f'{{{head},"name":"flow","id":{subject},"cat":"{category}"}}'
            elif phase == _MARK:
                yield f'{{{head},"name":"resume","s":"t"}}'
            elif phase == _END:
                yield f'{{{head},"id":{subject},"name":{self._names[op]}}}'
            else:
                ending = f',"dur":{dur}' if phase == _COMPLETE else f',"id":{subject}'
                yield (
                    f'{{{head}{ending},"name":{self._names[op]},'
                    f'"cname":"{self._colours[op] or tracks[pipe].colour}",'
                    f'"args":{{{self._codes[site]},"detail":{self._details[op]},'
                    f'"start_cycle":{start},"end_cycle":{end}}}}}'
                )
