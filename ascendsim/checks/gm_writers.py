"""Whether several cores store to the same part of an array."""

from ascendsim.memory.storage import Allocation

_GRANULE = 512
_CORES = [bytes([number]) for number in range(1, 255)]
_SEVERAL = b"\xff"


class Writers:
    """Who has stored where, kept coarsely: in a byte for each granule."""

    def __init__(self, allocation: Allocation) -> None:
        self._start = allocation.start
        self._owners = bytearray(allocation.data.size // _GRANULE + 2)

    def add(self, core: int, start: int, stop: int) -> bool:
        """Note that `core` stores between two addresses; give whether another may have too."""
        first, last = (start - self._start) // _GRANULE, (stop - 1 - self._start) // _GRANULE + 1
        owner = _CORES[core] if core < len(_CORES) else _SEVERAL
        shared = bool(self._owners[first:last].strip(b"\0" + owner)) or owner is _SEVERAL
        self._owners[first:last] = (_SEVERAL if shared else owner) * (last - first)
        return shared
