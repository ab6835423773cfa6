"""An instruction between its start and its completion, and those who watch it complete."""

from typing import TYPE_CHECKING

from ascendsim.diagnostics import Label, Site
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.actor import Moment
from ascendsim.pipes.clocks import EPOCH, FIELD, Clock
from ascendsim.pipes.plans import Plan

if TYPE_CHECKING:
    from ascendsim.pipes.data_cache import Line
    from ascendsim.pipes.scalar import Core


class Flight(Moment):
    """One execution of a plan, as the event of its completion.

    It is number `stamp` of its `component`, and `clock` is what had finished when it started.
    """

    immediate = 0  # the bits of the plan's `Immediate`
    stored_bits: int | None = None  # the value of a scalar store
    line: "Line | None" = None  # of the data cache, for a scalar access that goes through it

    def __init__(
        self,
        core: "Core",
        plan: Plan,
        site: Site,
        issued: int,
        start: int,
        allocation: Allocation | None,
        address: int,
        component: int,
        stamp: int,
        clock: Clock,
    ) -> None:
        self.callbacks = core.on_completion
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
        self.steps = plan.steps

    def follows(self, other: "Flight") -> bool:
        """Whether `other` finishes before this starts, on every schedule."""
        clock = self.clock
        if other.core is not self.core:
            clock = self.core.snapshots[clock >> EPOCH].get(other.core.index, 0)
        return (clock >> other.component & FIELD) >= other.stamp

    def label(self, text: str) -> Label:
        core, pipe = self.core, self.plan.pipe.name
        origin = core.journal.of_flight(self)
        return Label(self.site.location, text, core.title, pipe, self.start, origin=origin)


class Observer:
    """Watches a run. It changes neither bytes nor cycles."""

    gm_only = False  # whether `landing` is spared the flights that have no GM operand

    def landing(self, flight: Flight) -> None:
        """`flight` is about to take effect. Calls respect happens-before."""

    def written_back(self, core: "Core", line: "Line") -> None:
        """A line leaves the data cache, clean or dirty."""

    def finished(self, core: "Core") -> None:
        """A block has ended on `core`."""

    def conclude(self) -> None:
        """The run is over, perhaps by a fault."""
