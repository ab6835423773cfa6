"""What a scalar unit puts in the queue of another pipe."""

from typing import Any, Final, TypeAlias

from ascendsim.diagnostics import Site
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import Clock

# What an entry asks for, and its subject.
EXECUTE: Final = 0  # a Plan
SET: Final = 1  # a Flag
WAIT: Final = 2  # a Flag
BARRIER: Final = 3  # nothing
SIGNAL: Final = 4  # (mode, id)
CALL: Final = 5  # a function

GmOperand: TypeAlias = tuple[Allocation, int, bool]  # the allocation, address and L2 bypass


class Entry:
    """One place in a queue, which is a ring of them."""

    def __init__(self, site: Site) -> None:
        self.kind = BARRIER
        self.subject: Any = None
        self.site = site
        self.issued = 0
        self.clock: Clock = 0  # the scalar unit's, when it issued this
        self.gm: GmOperand | None = None
        self.immediate = 0  # that of a wait says whether a TQue made it
        self.vector_issues = self.work = 0  # the scalar unit's counts, when it issued this
        self.vacated = 0  # the cycle from which the place has been empty
