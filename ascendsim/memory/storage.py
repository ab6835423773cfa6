"""The bytes behind the spaces: GM allocations and each core's local memories."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ascendsim.memory.address import Address, Buffer
from ascendsim.memory.dtypes import Array
from ascendsim.memory.known_bytes import KnownBytes
from ascendsim.memory.marks import Marks
from ascendsim.memory.spaces import Space
from ascendsim.memory.units import POOL_BYTES

CONSTANT_BYTES = 4 << 20  # room after the arguments, for the tables in a kernel's own image


class LazyPlanes(dict[Space, Any]):
    """One core's view of every space. A local memory is made when it is first touched."""

    __slots__ = ("_make", "gm_offset")

    def __init__(self, make: Callable[[Space], Any]) -> None:
        self._make = make
        self.gm_offset = 0

    def __missing__(self, space: Space) -> Any:
        return self.setdefault(space, self._make(space))


class Allocation:
    """Host memory that is mapped into GM from address `start`."""

    def __init__(
        self,
        name: str,
        start: int,
        data: Array,
        read_only: frozenset[str] = frozenset(),
        padded: bool = False,
    ) -> None:
        self.name, self.data = name, data
        self.start = start
        self.stop: int = start + data.size
        self.view: memoryview = data.data  # for copies without NumPy's overhead
        self.read_only = read_only  # the names of the arguments that are
        self.padded = padded  # a transfer may run on into `POOL_BYTES`, which keep nothing
        self.scratch = False
        self.output_itemsize = 0  # of an array that a launch should write whole; 0 for any other
        self.gaps: Array | None = None  # 1 for each byte between the elements of strided views
        # Gives the shadow of an array from `ascendsim.empty`; other arrays are wholly written.
        self.find_marks: Callable[[], Marks | None] | None = None
        self._marks: Marks | None = None
        self.known: KnownBytes | None = None  # with `data=False`
        # The bounds of the stores issued so far.
        self.stored_from, self.stored_to = self.stop, 0

    def unmap(self) -> None:
        self.data = np.empty(0, np.uint8)
        self.view = self.data.data
        self.find_marks = self._marks = self.known = None

    def note_store(self, start: int, stop: int) -> None:
        if start < self.stored_from:
            self.stored_from = start
        if stop > self.stored_to:
            self.stored_to = stop
        if self.known is not None:
            self.known.note_store(start - self.start, stop - self.start)

    def is_known(self, address: int, size: int) -> bool:
        """Whether these bytes are what they would be if data were moving."""
        offset = address - self.start
        return self.known is None or self.known.include(offset, offset + size)

    @property
    def marks(self) -> Marks | None:
        if self.find_marks is not None:
            self._marks, self.find_marks = self.find_marks(), None
        return self._marks


class GlobalMemory:
    def __init__(self, allocations: Sequence[Allocation]) -> None:
        self.allocations = sorted(allocations, key=lambda allocation: allocation.start)
        self.by_buffer: dict[Buffer | None, Allocation] = {}
        self._starts = [allocation.start for allocation in self.allocations]
        self._constants: dict[tuple[str, bytes], Allocation] = {}
        self.size = max((each.stop for each in allocations), default=0) + CONSTANT_BYTES

    def constant(self, name: str, content: bytes) -> Allocation:
        """A read-only table, which is mapped when the first core asks for it."""
        if (name, content) not in self._constants:
            last = self.allocations[-1].stop if self.allocations else 0
            start = (last // POOL_BYTES + 2) * POOL_BYTES
            if start + len(content) > self.size:
                raise ValueError(f"`{name}` brings the `__gm__` tables over {CONSTANT_BYTES} bytes")
            table = Allocation(name, start, np.frombuffer(content, np.uint8), frozenset([name]))
            self._constants[name, content] = table
            self.allocations.append(table)
            self._starts.append(start)
        return self._constants[name, content]

    def close(self) -> None:
        """Let go of the user's arrays now: the machine is full of cycles, and is freed later."""
        for allocation in self.allocations:
            allocation.unmap()

    def find(self, at: Address) -> Allocation | None:
        """The allocation that `at` was derived from, or else the nearest at or below it."""
        index = bisect_right(self._starts, at.buffer.start if at.buffer else at.address)
        if not index:
            return None
        if at.buffer:
            self.by_buffer[at.buffer] = self.allocations[index - 1]
        return self.allocations[index - 1]


def overhanging(plane: Any, offset: int, length: int, filler: Array) -> Array:
    """`length` bytes of `plane` from `offset`, continued with `filler` past its end."""
    inside = np.frombuffer(plane, np.uint8)[offset : offset + length]
    return np.concatenate([inside, filler[: length - inside.size]])
