"""Reading the launches that the vendor's profiler, msprof, recorded.

`msprof op` gives each launch a folder: `OpBasicInfo.csv`, and `PipeUtilization.csv` with a row for
each core. Plain `msprof` gives each launch a row of `op_summary_*.csv`, with means over the cores.
"""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from attrs import frozen

_BASIC_INFO, _PIPE_TABLE, _SUMMARY = "OpBasicInfo", "PipeUtilization", "op_summary"
_NAME, _DURATION = "Op Name", "Task Duration(us)"
_PIPES = {
    "cube": "M", "mac": "M", "vec": "V", "scalar": "S",
    "mte1": "MTE1", "mte2": "MTE2", "mte3": "MTE3", "fixpipe": "FIX",
}  # fmt: skip
_ABSENT = ("", "NA", "N/A")
# Shorter times have too few digits to give the clock.
_LEAST_CLOCKED_US = 10


@frozen(kw_only=True)
class Launch:
    name: str
    block_dim: int
    duration_us: float
    clock_mhz: float | None
    # By kind of core and pipe, such as ("aiv", "MTE2"): the mean over the cores.
    busy_us: Mapping[tuple[str, str], float]
    # `msprof op` warms a kernel up, and empties L2 before each run that it measures.
    replayed: bool

    def is_of(self, kernel: str) -> bool:
        """The profiler's name may be mangled, and may end in a tiling key and the kind of core."""
        name = re.escape(kernel)
        return bool(
            re.fullmatch(rf"{name}(_\d+)?(_mix_ai[cv])?|_Z{len(kernel)}{name}.+", self.name)
        )


@frozen
class _Row:
    place: str
    cells: Mapping[str, str]

    def number(self, *columns: str) -> float | None:
        """From the first of `columns` that has one."""
        for column in columns:
            if (text := self.cells.get(column, "")) in _ABSENT:
                continue
            try:
                value = float(text)
            except ValueError:
                value = math.nan
            if not 0 <= value < math.inf:
                raise ValueError(f"{self.place}: {column} must be a number from 0 up, got {text!r}")
            return value
        return None


def profile_files(path: Path) -> list[Path]:
    """The files that list launches: `path` itself, or those at any depth below it."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise FileNotFoundError(f"there is no folder {path}")
    found = [file for stem in (_BASIC_INFO, _SUMMARY) for file in path.rglob(f"{stem}*.csv")]
    if not found:
        raise ValueError(f"{path} holds no {_BASIC_INFO}*.csv or {_SUMMARY}*.csv, at any depth")
    return sorted(found)


def read_launches(path: Path) -> list[Launch]:
    """Tasks without a duration or without blocks, such as copies, are left out."""
    return [launch for file in profile_files(path) for launch in _launches_in(file)]


def _launches_in(file: Path) -> Iterator[Launch]:
    replayed = file.name.startswith(_BASIC_INFO)
    pipe_table = file.with_name(file.name.replace(_BASIC_INFO, _PIPE_TABLE))
    cores = _rows(pipe_table) if replayed and pipe_table.is_file() else []
    for row in _rows(file, _NAME, _DURATION):
        duration_us, blocks = row.number(_DURATION), row.number("Block Dim", "Block Num")
        if duration_us and blocks:
            yield Launch(
                name=row.cells[_NAME],
                block_dim=int(blocks),
                duration_us=duration_us,
                clock_mhz=row.number("Current Freq") or (_clock(row) if blocks == 1 else None),
                busy_us=_busy_times(cores if replayed else [row]),
                replayed=replayed,
            )


def _clock(row: _Row) -> float | None:
    """A summary does not state it. Its cycles are a sum over the cores, so this needs just one."""
    cycles = (row.number("aic_total_cycles") or 0, row.number("aiv_total_cycles") or 0)
    time_us = row.number("aicore_time(us)" if cycles[0] else "aiv_time(us)") or 0
    if cycles.count(0) != 1 or time_us < _LEAST_CLOCKED_US:
        return None
    return round(sum(cycles) / time_us, -1)


def _busy_times(rows: Sequence[_Row]) -> dict[tuple[str, str], float]:
    times = defaultdict(list)
    for row in rows:
        for kind in ("aic", "aiv"):
            for word, pipe in _PIPES.items():
                if (time := row.number(f"{kind}_{word}_time(us)")) is not None:
                    times[kind, pipe].append(time)
    return {lane: fmean(each) for lane, each in times.items()}


def _rows(file: Path, *needed: str) -> list[_Row]:
    # Only other kernels' names could be in a code page of Windows.
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        reader = csv.reader(text)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise ValueError(f"{file}:{reader.line_num}: {error}") from None
    (_, header), *body = [line for line in lines if any(line[1])] or [(0, [])]
    for column in needed:
        if column not in header:
            raise ValueError(
                f"{file} has no column {column!r}; it must be msprof's table, "
                "saved as UTF-8 with commas between the cells"
            )
    width = max((index + 1 for index, column in enumerate(header) if column), default=0)
    for number, cells in body:
        if len(cells) < width:
            raise ValueError(f"{file}:{number}: the row has {len(cells)} of its {width} cells")
    return [_Row(f"{file}:{at}", dict(zip(header, cells, strict=False))) for at, cells in body]
