"""Outputs from `ascendsim.empty` that a launch leaves wholly or partly unwritten."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ascendsim.checks.byte_ranges import ranges_of
from ascendsim.diagnostics import Label, Problem, Site
from ascendsim.memory.dtypes import Array
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.observers import Observer

_SHOWN_LINES = 3
_PIECE = 1 << 18  # elements
_NOTE = ("on a device they keep whatever the memory held before",)
_HELP = (
    "check the tail, and blocks or loops that have no work; if the rest is meant to stay as it "
    "is, pass only the part that this launch writes, or make a workspace with `scratch=True`"
)


class OutputCheck(Observer):
    gm_only = True

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._stores: defaultdict[Allocation | None, dict[Site, Execution]] = defaultdict(dict)
        self._loaded: set[Allocation | None] = set()

    def landing(self, execution: Execution) -> None:
        if execution.plan.stores:
            self._stores[execution.allocation][execution.site] = execution
        else:
            self._loaded.add(execution.allocation)

    def conclude(self) -> None:
        if self._machine.running or self._machine.halted:
            return
        for allocation in self._machine.gm.allocations:
            is_input = allocation in self._loaded and allocation not in self._stores
            if allocation.output_itemsize and not (is_input or allocation.read_only):
                self._examine(allocation)

    def _examine(self, output: Allocation) -> None:
        count = total = 0
        for elements in _unwritten_elements(output):
            count, total = count + int(np.count_nonzero(elements)), total + elements.size
        stores = list(self._stores[output].values())
        if not count or (count < total and not stores):
            return  # what the host has partly filled, and the kernel ignores, is no output
        message = f"nothing is written to `{output.name}`"
        labels = [Label(self._machine.sites.entry.location, "this kernel never stores to it")]
        if stores:
            message = (
                f"{count} of the {total} elements of `{output.name}` "
                f"{'is' if count == 1 else 'are'} left unwritten: "
                + ranges_of(_unwritten_elements(output))
            )
            labels = [each.label("writes other elements") for each in stores[:_SHOWN_LINES]]
        problem = Problem("unwritten-output", message, _HELP, "warning", _NOTE)
        self._machine.log.add(problem, *labels, key=(problem.code, output.name))


def _unwritten_elements(output: Allocation) -> Iterator[Array]:
    """For each element, whether some byte of it is unwritten, a piece at a time."""
    if output.marks is None:
        return
    size, itemsize = output.data.size, output.output_itemsize
    piece = _PIECE * itemsize if output.gaps is None else size
    for start in range(0, size, piece):
        unwritten = output.marks.never_written(start, min(start + piece, size))
        if output.gaps is not None:
            unwritten = unwritten[output.gaps[:size] == 0]
        count = unwritten.size // itemsize
        if unwritten.any() == unwritten.all():
            yield unwritten[:count]
        else:
            yield np.any(unwritten[: count * itemsize].reshape(count, itemsize), axis=1)
