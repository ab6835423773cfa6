"""An instruction between its start and its completion."""

from collections.abc import Callable

from attrs import Factory, define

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

    __slots__ = (
        "address", "allocation", "clock", "component", "core", "immediate", "issued", "line",
        "plan", "site", "stamp", "start", "steps",
    )  # fmt: skip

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
    ) -> None:
        self.core = core
        self.plan = plan
        self.site = site
        self.issued = issued
        self.start = start
        self.allocation = allocation
        self.address = address
        self.component = component
        self.stamp = stamp
        self.clock = clock
        self.immediate = immediate  # the bits of the plan's `Immediate`, or of a scalar store
        self.steps = plan.steps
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


@define(eq=False)
class Line:
    """Of the scalar unit's data cache."""

    address: int
    gm: Array  # its bytes in GM; fewer than a line's at the end of an allocation
    copy: Array
    filled: Execution
    last_store: Execution | None = None
    dirty: int = 0  # one bit a byte


@define
class Hooks:
    """Whom to call: as an execution lands, at a scalar load, and as a cache line is dropped."""

    local: list[Callable[[Execution], None]] = Factory(list)  # for executions with no GM operand
    gm: list[Callable[[Execution], None]] = Factory(list)
    loads: list[Callable[[Execution], None]] = Factory(list)
    write_backs: list[Callable[[Line], None]] = Factory(list)
