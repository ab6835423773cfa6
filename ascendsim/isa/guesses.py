"""Stand-ins for footprints whose extent depends on data."""

from ascendsim.memory.address import Address
from ascendsim.memory.regions import Region, Strided

_UB_BYTES = 192 * 1024


def at_most(at: Address, count: int = _UB_BYTES) -> Region:
    """Up to `count` elements from `at`, ending no later than its buffer does."""
    stop = min(at.buffer.stop, _UB_BYTES) if at.buffer else _UB_BYTES
    return Strided(at, (max(0, min(count, (stop - at.address) // at.dtype.itemsize)),))
