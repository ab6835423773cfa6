"""The seam between the machine and the language that a kernel is written in."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Protocol

from ascendsim.diagnostics import Fault, Language, Site

if TYPE_CHECKING:
    from ascendsim.pipes.scalar import Core


class Player(Protocol):
    """Plays a kernel on one core's scalar unit, by calling `ascendc` and `cce`."""

    def run(self) -> None:
        """Play the kernel to its end, in the core's greenlet.

        Any call may switch to other cores, or raise `Fault` or `GreenletExit`: let those pass.
        """

    def site(self, ascendc: bool) -> Site:
        """Where the call in progress is: one of `machine.sites`, the same each time round."""

    def fault_site(self, fault: Fault) -> Site:
        """Where the kernel was when `fault`, which has now left `run`, was raised."""

    def state(self) -> Hashable:
        """The kernel's variables. If they recur while it polls, it will poll for ever.

        Another core's greenlet may ask. A player that cannot tell gives a new `object()`.
        """


class FrontEnd(Protocol):
    """One launch of one kernel."""

    @property
    def language(self) -> Language:
        """The language in which help is spelt."""

    def player(self, core: "Core") -> Player:
        """Called as each block starts on each core."""
