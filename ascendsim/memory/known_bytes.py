"""Which bytes of an array are, with `data=False`, what they would be if data were moving."""

from collections.abc import Callable
from functools import cached_property

from ascendsim.memory.marks import Marks

# Stores to a table up to this size are kept by the byte, and others by their bounds.
_SMALL_TABLE = 64 * 1024


class KnownBytes:
    """Those that held a real value at launch, and have not been stored to."""

    def __init__(self, size: int, find_blanks: Callable[[], Marks | None] = lambda: None) -> None:
        self._find_blanks = find_blanks
        self._stored = bytearray(size) if size <= _SMALL_TABLE else None
        self._stored_from, self._stored_to = size, 0

    def note_store(self, start: int, stop: int) -> None:
        if self._stored is not None:
            self._stored[start:stop] = b"\1" * (stop - start)
        if start < self._stored_from:
            self._stored_from = start
        if stop > self._stored_to:
            self._stored_to = stop

    def include(self, start: int, stop: int) -> bool:
        is_near_stores = self._stored_from < stop and start < self._stored_to
        if is_near_stores and (self._stored is None or any(self._stored[start:stop])):
            return False
        return self._blanks is None or not self._blanks.any(start, stop)

    @cached_property
    def _blanks(self) -> Marks | None:
        return self._find_blanks()
