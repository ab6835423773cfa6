"""One instruction's use of some bytes of GM."""

from collections.abc import Collection
from typing import TypeAlias

from ascendsim.diagnostics import Location
from ascendsim.memory.regions import Region
from ascendsim.pipes.executions import Execution

# The kinds of use. An atomic store has the name of its operation instead.
READ, WRITE, WRITE_BACK = "read", "write", "write-back"

Span: TypeAlias = tuple[int, int]
EVERYTHING: Span = (0, 1 << 62)


class Use:
    def __init__(
        self, execution: Execution, region: Region, kind: str, changed: Span = EVERYTHING
    ) -> None:
        self.execution = execution
        self.region = region  # relative to the execution's address
        self.kind = kind
        self.changed = changed  # bounds of the GM bytes whose value a write altered
        # The first use that this one repeats (same bytes, line and core), and how many there were.
        self.origin: Execution | None = None
        self.repeats = 0
        self.seen_writes: Collection[Location] = ()  # lines whose writes always precede a read


def conflict(kind: str, other: str) -> bool:
    """Whether the order of two uses of the same bytes matters."""
    if WRITE_BACK in (kind, other):
        return kind != other and READ not in (kind, other)
    return kind != other or kind == WRITE
