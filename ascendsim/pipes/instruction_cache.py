"""What it costs a core to run code for the first time.

Where the compiler would put each call is unknown, so every byte of new code bears an equal share
of a fetch. Nothing is evicted.
"""

from collections.abc import Hashable
from math import inf

from ascendsim.chips.records import ScalarCaches

INSTRUCTION_BYTES = 4


class InstructionCache:
    """Of one physical core, whose later blocks find the code there."""

    __slots__ = ("_caches", "_prefetched", "held")

    def __init__(self, caches: ScalarCaches, is_warm: bool) -> None:
        self._caches = caches
        # Before the first instruction runs. In a repeated launch, all the code is there.
        self._prefetched = inf if is_warm else caches.fetch_bytes
        self.held: set[Hashable] = set()

    def fetch(self, code: Hashable, size: int) -> float:
        """The cycles lost in reaching `code`, which takes `size` bytes."""
        if code in self.held:
            return 0
        self.held.add(code)
        missing = max(size - self._prefetched, 0)
        self._prefetched -= size - missing
        return missing * self._caches.fetch_cycles / self._caches.fetch_bytes

    def preload(self, fetches: int) -> None:
        self._prefetched = max(self._prefetched, fetches * self._caches.fetch_bytes)
