"""Which instructions touch the same bytes of local memory."""

from collections.abc import Iterable
from typing import Final, NamedTuple

from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.memory.regions import Region
from ascendsim.memory.spaces import BT, FB, L0A, L0B, L0C, L1, UB
from ascendsim.memory.units import BLOCK_BYTES

# Where each space lies in a footprint's bits. They only filter, so spaces may run into each other.
_BASE_KIB = {UB: 0, L0A: 0, L0B: 64, BT: 128, FB: 130, L0C: 136, L1: 264}
_FIRST_BIT = {space: kib * 1024 // BLOCK_BYTES for space, kib in _BASE_KIB.items()}
_PARTS: Final = 61
_PART_KIB: Final = 2


class Clash(NamedTuple):
    """Two regions that share bytes, and whether each is written."""

    earlier: Region
    earlier_writes: bool
    later: Region
    later_writes: bool


class Footprint:
    """An instruction's accesses to local memory, with a bit per block for a quick first test."""

    def __init__(self, accesses: Iterable[tuple[Region, bool]]) -> None:
        self.accesses = [access for access in accesses if access[0].space in _FIRST_BIT]
        self.read = self.written = 0
        # The same for larger parts of memory, folded into a machine word.
        self.parts_touched = self.parts_written = 0
        for region, writes in self.accesses:
            bits = region.blocks << _FIRST_BIT[region.space]
            parts = _parts_of(region)
            self.parts_touched |= parts
            if writes:
                self.parts_written |= parts
                self.written |= bits
            else:
                self.read |= bits
        self.touched = self.read | self.written
        self._clashes: dict[Footprint, list[Clash]] = {}

    def may_clash(self, other: "Footprint") -> bool:
        """Whether they share a block that one of them writes."""
        parts = self.parts_written & other.parts_touched | self.parts_touched & other.parts_written
        if SHORTCUTS.coarse_footprints and not parts:
            return False
        return bool(self.written & other.touched or self.touched & other.written)

    def clashes(self, earlier: "Footprint") -> list[Clash]:
        """Each pair of accesses that share a byte, where at least one writes."""
        if earlier not in self._clashes:
            self._clashes[earlier] = [
                Clash(theirs, they_write, ours, we_write)
                for theirs, they_write in earlier.accesses
                for ours, we_write in self.accesses
                if (they_write or we_write) and theirs.overlaps(ours)
            ]
        return self._clashes[earlier]

    def forget_clashes(self) -> None:
        self._clashes.clear()


def pages_of(region: Region) -> range:
    """The KiBs that it spans."""
    base = _BASE_KIB[region.space]
    return range(base + region.start // 1024, base + (region.stop - 1) // 1024 + 1)


def _parts_of(region: Region) -> int:
    pages = pages_of(region)
    first = pages.start // _PART_KIB
    count = min((pages.stop - 1) // _PART_KIB - first + 1, _PARTS)
    parts = ((1 << count) - 1) << first % _PARTS
    return (parts | parts >> _PARTS) & ((1 << _PARTS) - 1)
