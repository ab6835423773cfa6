"""One instruction's use of some bytes of GM."""

from collections.abc import Collection
from typing import TypeAlias

from attrs import define

from ascendsim.diagnostics import Location
from ascendsim.memory.regions import Region
from ascendsim.pipes.executions import Execution

# The kinds of use. An atomic store has the name of its operation instead.
READ, WRITE, WRITE_BACK = "read", "write", "write-back"

Span: TypeAlias = tuple[int, int]
EVERYTHING: Span = (0, 1 << 62)


@define(eq=False)
class Use:
    execution: Execution
    region: Region  # relative to the execution's address
    kind: str
    changed: Span = EVERYTHING  # bounds of the GM bytes whose value a write altered
    # The first use that this one repeats (same bytes, line and core), and how many there were.
    origin: Execution | None = None
    repeats: int = 0
    seen_writes: Collection[Location] = ()  # lines whose writes precede a read on every schedule


def conflict(kind: str, other: str) -> bool:
    """Whether the order of two uses of the same bytes matters."""
    if WRITE_BACK in (kind, other):
        return kind != other and READ not in (kind, other)
    return kind != other or kind == WRITE
