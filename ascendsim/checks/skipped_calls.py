"""Calls that ran on no core, because the kernel's type has none of the kind that they need."""

from ascendsim.diagnostics import Label, Location, Problem
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.observers import Observer
from ascendsim.pipes.scalar import Core

_SHOWN_LINES = 3
_NOTE = ("the library skips a call on the other kind of core, as mixed kernels need it to",)


class SkippedCallCheck(Observer):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._calls: dict[Location, str] = {}
        self._issued = 0

    def finished(self, core: Core) -> None:
        self._calls |= core.skipped_calls
        self._issued += core.issued

    def conclude(self) -> None:
        machine = self._machine
        for core in machine.running.values():
            self.finished(core)
        if not self._calls:
            return
        kind, only = ("cube", "AIC") if machine.kernel_type.aivs else ("vector", "AIV")
        names = list(dict.fromkeys(self._calls.values()))
        message = (
            f"{', '.join(f'`{name}`' for name in names)} ran on no core: "
            f"a kernel of type {machine.kernel_type.name} has no {kind} core"
        )
        fitting = "MIX_AIC_1_2" if self._issued else f"{only}_ONLY"
        # One that still stores something may share its code with kernels of other types.
        stores = any(allocation.stored_to for allocation in machine.gm.allocations)
        problem = Problem(
            "wrong-core",
            message,
            f'declare the kernel with type="{fitting}"',
            "warning" if stores else "error",
            _NOTE,
        )
        lines = list(self._calls)[:_SHOWN_LINES]
        machine.log.add(problem, *(Label(line, f"needs a {kind} core") for line in lines))
