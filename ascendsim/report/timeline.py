"""`Result.timeline`: records made on demand from the packed rows."""

import operator
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, overload

import numpy as np

from ascendsim.diagnostics import Location
from ascendsim.memory.dtypes import Array
from ascendsim.pipes.totals import CoreTotals
from ascendsim.pipes.trace import ROW
from ascendsim.report.run import Run

_BATCH = 4096


class Record(NamedTuple):
    """One instruction. A wait or a barrier spans the time for which it blocks."""

    core: str
    pipe: str
    name: str
    start: int
    end: int
    location: Location
    block: int


class _Program:
    """The rows of one block, in the order of issue."""

    def __init__(self, run: Run, block: CoreTotals) -> None:
        self._run, self.block = run, block
        # What the scalar unit issues in a cycle precedes what it starts in that cycle.
        self._pipes = sorted(block.traces, key=lambda pipe: pipe == "S")
        self._rows = [np.frombuffer(block.traces[pipe], ROW) for pipe in self._pipes]
        self._firsts = [0, *accumulate(map(len, self._rows))]
        issued = np.concatenate([rows["issued"] for rows in self._rows])
        self._order: Array = np.argsort(issued, kind="stable").astype(np.uint32)

    def __iter__(self) -> Iterator[Record]:
        for first in range(0, len(self._order), _BATCH):
            yield from map(self._record, self._order[first : first + _BATCH].tolist())

    def __getitem__(self, index: int) -> Record:
        return self._record(int(self._order[index]))

    def _record(self, place: int) -> Record:
        track, run, block = bisect_right(self._firsts, place) - 1, self._run, self.block
        op, site, _, start, end = self._rows[track].item(place - self._firsts[track])[:5]
        name = run.ops[op].name
        return Record(
            block.name, self._pipes[track], name, start, end, run.sites[site], block.block
        )


class Timeline(Sequence[Record]):
    """Every instruction: block after block, each in program order. Empty with `trace=False`."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._indexed: _Program | None = None

    @cached_property
    def _firsts(self) -> list[int]:
        sizes = (sum(map(len, block.traces.values())) for block in self._run.blocks)
        return [0, *accumulate(size // ROW.itemsize for size in sizes)]

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[Record]:
        for block in self._run.blocks:
            if block.traces:
                yield from _Program(self._run, block)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"index {index} is outside a timeline of {len(self)} instructions")
        index %= len(self)
        position = bisect_right(self._firsts, index) - 1
        block, program = self._run.blocks[position], self._indexed
        if program is None or program.block is not block:
            program = self._indexed = _Program(self._run, block)
        return program[index - self._firsts[position]]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Timeline | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __reduce__(self) -> tuple[type, tuple[Run]]:
        return Timeline, (self._run,)

    def __repr__(self) -> str:
        return f"<Timeline of {len(self):,} instructions>"
