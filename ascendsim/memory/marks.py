"""The shadow of an array in GM: a mark for each byte, which is 0 once that is initialised."""

import mmap
from collections.abc import Callable, Iterator

import numpy as np

from ascendsim.memory.dtypes import U8, Array
from ascendsim.memory.poison import NEVER_WRITTEN
from ascendsim.memory.units import POOL_BYTES, ceil_div

_PAGE = 1 << 16


class Marks:
    """A page takes memory from its first use. The padding after the array is never written."""

    def __init__(self, size: int, unwritten: Callable[[int, int], Array]) -> None:
        """`unwritten(start, stop)` tells which of those bytes were so before the launch."""
        self._size, self._unwritten = size, unwritten
        self._plane = memoryview(mmap.mmap(-1, size + POOL_BYTES, access=mmap.ACCESS_COPY))
        self._bytes = np.frombuffer(self._plane, U8)
        self._bytes[size:] = NEVER_WRITTEN
        self._is_used = bytearray(ceil_div(size, _PAGE))

    def plane(self, start: int, stop: int) -> memoryview:
        """All the marks, of which those from `start` to `stop` may be read and written."""
        first, last = start // _PAGE, (stop - 1) // _PAGE
        while (page := self._is_used.find(0, first, last + 1)) >= 0:
            self._is_used[page] = True
            low, high = self._bounds(page)
            if (unwritten := self._unwritten(low, high)).any():
                np.multiply(unwritten.view(U8), NEVER_WRITTEN, out=self._bytes[low:high])
        return self._plane

    def any(self, start: int, stop: int) -> bool:
        """Whether some of these bytes are not initialised."""
        return any(self.plane(start, stop)[start:stop])

    def never_written(self, start: int, stop: int) -> Array:
        """For each of these bytes, whether nothing has written it. It uses no page."""
        found = self._unwritten(start, stop)
        for page in range(start // _PAGE, ceil_div(stop, _PAGE)):
            if self._is_used[page]:
                low, high = max(start, page * _PAGE), min(stop, (page + 1) * _PAGE)
                found[low - start : high - start] = self._bytes[low:high] == NEVER_WRITTEN
        return found

    def used_pages(self) -> Iterator[tuple[int, Array]]:
        """Where each starts, and its marks."""
        for page in np.flatnonzero(self._is_used).tolist():
            low, high = self._bounds(page)
            yield low, self._bytes[low:high]

    def _bounds(self, page: int) -> tuple[int, int]:
        return page * _PAGE, min((page + 1) * _PAGE, self._size)
