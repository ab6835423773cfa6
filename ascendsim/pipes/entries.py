"""What a scalar unit puts in the queue of another pipe."""

from typing import Any, TypeAlias

from ascendsim.diagnostics import Site
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import Clock

# What an entry asks for, and its subject: a Plan, a Flag, a Flag, nothing, (mode, id), a function.
EXECUTE, SET, WAIT, BARRIER, SIGNAL, CALL = range(6)

GmOperand: TypeAlias = tuple[Allocation, int, bool]  # the allocation, address and L2 bypass
# Kind, subject, site, cycle of issue, the scalar unit's clock then, GM operand and immediate.
# The immediate of a wait says whether a TQue made it.
Entry: TypeAlias = tuple[int, Any, Site, int, Clock, GmOperand | None, int]
