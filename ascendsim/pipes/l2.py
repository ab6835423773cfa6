"""Which parts of GM the L2 cache holds: least recently used, kept in coarse generations.

Each 512 B line of GM has a one-byte stamp: twice the generation in which it was last used, plus
one if it is dirty. A generation closes when it holds its share of the cache, and the oldest is
evicted whole by raising the lowest stamp that counts as present. So an access costs a few
operations on a slice of bytes, however long it is.
"""

import mmap
from typing import Any, Final

import numpy as np

from ascendsim.memory.dtypes import U8, Array

LINE_BYTES: Final = 512

_GENERATIONS: Final = 32  # in a full cache
_STAMPS: Final = 256
_FIRST_STAMP: Final = 2  # 0 is a line that was never used
_STAMP_BYTES: Final = [bytes([stamp]) for stamp in range(_STAMPS)]
_DIRTY: Final = 1
_SWEEP_LINES: Final = 1 << 16


class L2Cache:
    def __init__(self, capacity_bytes: int, gm_bytes: int) -> None:
        # The system backs a page of zeros only once it is written.
        self._bytes = mmap.mmap(-1, gm_bytes // LINE_BYTES + 2)
        self._stamps = np.frombuffer(self._bytes, U8)
        self._capacity = capacity_bytes // LINE_BYTES
        self._generation_size = self._capacity // _GENERATIONS
        self._counts = [0] * _STAMPS  # of the lines that bear each stamp
        self._oldest = self._newest = _FIRST_STAMP
        self._held = 0
        self.evicting = False  # whether new lines now displace old ones
        self.dirty_share = 0.0  # of the lines being displaced

    def fill_with_dirty_lines(self) -> None:
        """Start full of what an earlier kernel wrote elsewhere."""
        for _ in range(_GENERATIONS):
            self._counts[self._newest + _DIRTY] = self._generation_size
            self._held += self._generation_size
            self._newest += 2

    def use_run(self, first: int, count: int, write: bool) -> int:
        """Use `count` lines from `first`, and return how many of them were absent."""
        stop = first + count
        old = self._bytes[first:stop]
        if old == _STAMP_BYTES[self._newest + write] * count:
            return 0
        absent, self._bytes[first:stop] = self._restamp(old, write)
        self._make_room()
        return absent

    def use_rows(self, first: int, shape: tuple[int, int], pitch: int, write: bool) -> int:
        """The same for rows of lines that start `pitch` lines apart."""
        return self._use(np.ndarray(shape, U8, self._stamps, first, (pitch, 1)), ..., write)

    def use_each(self, first: int, offsets: Array, write: bool) -> int:
        """The same for the lines at distinct `offsets` from `first`."""
        return self._use(self._stamps[first:], offsets, write)

    def _use(self, window: Array, index: Any, write: bool) -> int:
        old = window[index]
        absent, stamps = self._restamp(old.tobytes(), write)
        window[index] = np.ndarray(old.shape, U8, stamps)
        self._make_room()
        return absent

    def _restamp(self, old: bytes, write: bool) -> tuple[int, bytes]:
        """Move lines into the newest generation; return how many were absent, and new stamps."""
        counts, oldest, newest = self._counts, self._oldest, self._newest
        stamp, total = old[0], len(old)
        if old == _STAMP_BYTES[stamp] * total:
            if stamp < oldest:
                absent, new = total, newest + write
                self._held += total
            else:
                absent, new = 0, newest + (write or stamp & _DIRTY)
                counts[stamp] -= total
            counts[new] += total
            return absent, _STAMP_BYTES[new] * total
        absent, table, rest = 0, bytearray(_STAMPS), old
        while rest:
            stamp = rest[0]
            others = rest.replace(_STAMP_BYTES[stamp], b"")
            alike_absent, alike = self._restamp(rest[:1] * (len(rest) - len(others)), write)
            absent, table[stamp], rest = absent + alike_absent, alike[0], others
        return absent, old.translate(table)

    def _make_room(self) -> None:
        counts = self._counts
        if counts[self._newest] + counts[self._newest + 1] >= self._generation_size:
            self._newest += 2
            if self._newest == _STAMPS:
                self._renumber()
        while self._held > self._capacity:
            clean, dirty = self._counts[self._oldest : self._oldest + 2]
            self._oldest += 2
            if clean + dirty:
                self._held -= clean + dirty
                self.evicting, self.dirty_share = True, dirty / (clean + dirty)

    def _renumber(self) -> None:
        """Free stamps for reuse, by merging the generations that later hits have thinned out."""
        table, counts, new = np.zeros(_STAMPS, U8), [0] * _STAMPS, _FIRST_STAMP
        for old in range(self._oldest, _STAMPS, 2):
            for dirty in (0, 1):
                table[old + dirty] = new + dirty
                counts[new + dirty] += self._counts[old + dirty]
            if counts[new] + counts[new + 1] >= self._generation_size:
                new += 2
        for first in range(0, self._stamps.size, _SWEEP_LINES):
            stamps = self._stamps[first : first + _SWEEP_LINES]
            if stamps.any():
                stamps[:] = table[stamps]
        self._counts, self._oldest, self._newest = counts, _FIRST_STAMP, new
