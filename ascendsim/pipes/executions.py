"""An instruction between its start and its completion."""

from collections.abc import Callable

from ascendsim.diagnostics import Label, Site
from ascendsim.memory.dtypes import Array
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import EPOCH, FIELD, Clock
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.plans import Plan


class Execution:
    """One execution of a plan.

    It is number `stamp` of its `component`, and `clock` is what had finished when it started.
    """

    def __init__(
        self,
        core: CoreState,
        plan: Plan,
        site: Site,
        issued: int,
        start: int,
        allocation: Allocation | None,
        address: int,
        component: int,
        stamp: int,
        clock: Clock,
        immediate: int = 0,
        end: int = 0,
    ) -> None:
        self.core = core
        self.plan = plan
        self.site = site
        self.issued = issued
        self.start = start
        self.end = end  # on a queued pipe
        self.allocation = allocation
        self.address = address
        self.component = component
        self.stamp = stamp
        self.clock = clock
        self.immediate = immediate  # the bits of the plan's `Immediate`, or of a scalar store
        self.steps = plan.steps
        self.vector_issues = self.work = 0  # its core's counts, when a transfer was issued
        self.line: Line | None = None  # for a scalar access that goes through the data cache

    def follows(self, other: "Execution") -> bool:
        """Whether `other` finishes before this starts, on every schedule."""
        clock = self.clock
        if other.core is not self.core:
            clock = self.core.snapshots[clock >> EPOCH].get(other.core.index, 0)
        return (clock >> other.component & FIELD) >= other.stamp

    def label(self, text: str) -> Label:
        core, pipe = self.core, self.plan.pipe.name
        origin = core.journal.of_execution(self)
        return Label(self.site.location, text, core.title, pipe, self.start, origin=origin)


class Line:
    """Of the scalar unit's data cache."""

    def __init__(self, address: int, gm: Array, filled: Execution) -> None:
        self.address = address
        self.gm = gm  # its bytes in GM; fewer than a line's at the end of an allocation
        self.copy = gm.copy()
        self.filled = filled
        self.last_store: Execution | None = None
        self.dirty = 0  # one bit a byte


class Hooks:
    """Whom to call: as an execution lands, at a scalar load, and as a cache line is dropped."""

    def __init__(self) -> None:
        self.local: list[Callable[[Execution], None]] = []  # for executions with no GM operand
        self.gm: list[Callable[[Execution], None]] = []
        self.loads: list[Callable[[Execution], None]] = []
        self.write_backs: list[Callable[[Line], None]] = []
