"""A long array of bytes, most of which may never change."""

from collections.abc import Iterator

import numpy as np

from ascendsim.memory.dtypes import U8, Array

_PAGE = 1 << 16


class PagedBytes:
    """It repeats `pattern` until it is written. Only the pages that were take memory."""

    def __init__(self, size: int, pattern: bytes) -> None:
        self._fresh = np.frombuffer(pattern * min(_PAGE // len(pattern), size), U8)
        self._pages: dict[int, Array] = {}

    def read(self, start: int, stop: int) -> Array:
        parts = [self._pages.get(page, self._fresh)[part] for page, part in _parts(start, stop)]
        return np.concatenate(parts or [self._fresh[:0]])

    def write(self, start: int, values: Array) -> None:
        for page, part in _parts(start, start + values.size):
            if page not in self._pages:
                self._pages[page] = self._fresh.copy()
            target = self._pages[page][part]
            target[:], values = values[: target.size], values[target.size :]


def _parts(start: int, stop: int) -> Iterator[tuple[int, slice]]:
    for base in range(start - start % _PAGE, stop, _PAGE):
        yield base // _PAGE, slice(max(start - base, 0), min(stop - base, _PAGE))
