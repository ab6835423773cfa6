"""The buffers that one core has declared, for pointers that do not say which they came from."""

from collections.abc import Iterable

from ascendsim.memory.address import Buffer
from ascendsim.memory.spaces import Space


class Extents:
    def __init__(self) -> None:
        self._declared: dict[Space, list[Buffer]] = {}

    def declare(self, space: Space, buffers: Iterable[Buffer]) -> None:
        """A new buffer replaces those that it overlaps, unless it is a part of one."""
        for new in buffers:
            kept = [old for old in self._declared.get(space, ()) if _survives(old, new)]
            self._declared[space] = [new, *kept]

    def holding(self, space: Space, address: int) -> Buffer | None:
        """The most recently declared buffer that holds this byte."""
        for buffer in self._declared.get(space, ()):
            if buffer.start <= address < buffer.stop:
                return buffer
        return None


def _survives(old: Buffer, new: Buffer) -> bool:
    apart = old.stop <= new.start or new.stop <= old.start
    covered = new.start <= old.start and old.stop <= new.stop
    return apart or (old.start <= new.start and new.stop <= old.stop and not covered)
