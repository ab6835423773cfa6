"""The seam between the machine and the language that a kernel is written in."""

from typing import Protocol

from ascendsim.diagnostics import Language
from ascendsim.pipes.player import Player
from ascendsim.pipes.scalar import Core


class FrontEnd(Protocol):
    """One launch of one kernel."""

    @property
    def language(self) -> Language:
        """The language in which help is spelt."""

    def player(self, core: Core) -> Player:
        """Called as each block starts on each core."""
