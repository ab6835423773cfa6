"""Those who watch a run."""

from collections.abc import Sequence

from ascendsim.pipes.executions import Execution, Hooks, Line
from ascendsim.pipes.scalar import Core


class Observer:
    """Watches a run. It changes neither bytes nor cycles."""

    gm_only = False  # whether `landing` is spared the executions that have no GM operand

    def landing(self, execution: Execution) -> None:
        """`execution` is about to take effect. Calls respect happens-before."""

    def loaded(self, load: Execution) -> None:
        """The scalar unit has loaded a value."""

    def written_back(self, line: Line) -> None:
        """A line leaves the data cache, clean or dirty."""

    def finished(self, core: Core) -> None:
        """A block has ended on `core`."""

    def conclude(self) -> None:
        """The run is over, perhaps by a fault."""


def attach(observers: Sequence[Observer], hooks: Hooks) -> None:
    """Have each observer called for what it overrides."""
    for each in observers:
        kind = type(each)
        if kind.landing is not Observer.landing:
            hooks.gm.append(each.landing)
            if not each.gm_only:
                hooks.local.append(each.landing)
        if kind.loaded is not Observer.loaded:
            hooks.loads.append(each.loaded)
        if kind.written_back is not Observer.written_back:
            hooks.write_backs.append(each.written_back)
