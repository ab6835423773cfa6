"""How a core runs a kernel, whatever its language."""

from collections.abc import Hashable
from typing import Protocol

from ascendsim.diagnostics import Fault, Site


class Player(Protocol):
    """Plays a kernel on one core's scalar unit, by calling `ascendc` and `cce`."""

    def run(self) -> None:
        """Play the kernel to its end, in the core's greenlet.

        Any call may switch to other cores, or raise `Fault` or `GreenletExit`: let those pass.
        """

    def site(self, ascendc: bool) -> Site:
        """Where the call in progress is: one of `core.sites`, the same each time round."""

    def fault_site(self, fault: Fault) -> Site:
        """Where the kernel was when `fault`, which has now left `run`, was raised."""

    def state(self) -> Hashable:
        """The kernel's variables. If they recur while it polls, it will poll for ever.

        Another core's greenlet may ask. A player that cannot tell gives a new `object()`.
        """
