"""Stand-ins for footprints whose extent depends on data."""

from ascendsim.memory.address import Address
from ascendsim.memory.regions import Region, Strided


def at_most(at: Address, count: int, ub_bytes: int) -> Region:
    """Up to `count` elements from `at`, ending no later than its buffer or UB does."""
    stop = min(at.buffer.stop, ub_bytes) if at.buffer else ub_bytes
    return Strided(at, (max(0, min(count, (stop - at.address) // at.dtype.itemsize)),))
