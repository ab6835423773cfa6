"""Regions: the exact bytes that an operand covers, and the way to read or write them."""

from collections.abc import Sequence
from math import prod
from typing import Any, Protocol

import numpy as np

from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import S4, U8, Array, DType
from ascendsim.memory.spaces import GM, Space
from ascendsim.memory.units import BLOCK_BYTES, ceil_div


class Planes(Protocol):
    """One array of bytes per space: the data, or a shadow of it.

    GM regions are relative to the instruction's GM operand, which lies `gm_offset` bytes into
    the GM plane. That lets one decoded instruction serve every tile of a loop.
    """

    gm_offset: int

    def __getitem__(self, space: Space, /) -> Any: ...


class Region:
    """An array of `shape` and `dtype` laid over one space, within bytes `start` to `stop`."""

    shape: tuple[int, ...]
    start: int
    stop: int
    dense: bool  # every byte from start to stop belongs to it

    def __init__(self, at: Address, shape: tuple[int, ...], dtype: DType | None) -> None:
        self.space = at.space
        self.buffer = at.buffer
        self.shape = shape
        dtype = at.dtype if dtype is None else dtype
        self.dtype = U8 if dtype == S4 else dtype  # int4 is addressed as pairs
        self.size = prod(shape)
        self.nbytes = self.size * self.dtype.itemsize
        self._runs: tuple[Array, Array] | None = None
        self._blocks: int | None = None

    def read(self, planes: Planes, dtype: DType | None = None) -> Array:
        """The elements, perhaps as a view; `dtype` reinterprets them at the same width."""
        raise NotImplementedError

    def write(self, planes: Planes, values: Array, dtype: DType | None = None) -> None:
        """Store `values`, which are reshaped if as many as the region holds, else broadcast."""
        raise NotImplementedError

    def difference(self, planes: Planes, values: Array) -> tuple[int, int] | None:
        """Bounds of the bytes that writing `values` would alter, if any."""
        old = self.read(planes)
        new = values.reshape(self.shape) if values.size == self.size else values
        raw = np.dtype((np.void, self.dtype.itemsize))
        if raw.itemsize in (1, 2, 4, 8):
            raw = np.dtype(f"u{raw.itemsize}")
        altered = old.view(raw) != np.asarray(new, self.dtype).view(raw)
        ends = altered.argmax(), altered.size - 1 - altered.reshape(-1)[::-1].argmax()
        if not altered.flat[ends[0]]:
            return None
        return self._bounds(int(ends[0]), int(ends[1]))

    def _bounds(self, first: int, last: int) -> tuple[int, int]:
        """Bounds of the elements from number `first` to number `last`."""
        return self.start, self.stop

    def _pieces(self) -> tuple[Array, int]:
        """Where each contiguous piece starts, and their common length."""
        raise NotImplementedError

    @property
    def runs(self) -> tuple[Array, Array]:
        """The starts and stops of the maximal runs of bytes, in ascending order."""
        if self._runs is None:
            self._runs = self._find_runs()
        return self._runs

    def _find_runs(self) -> tuple[Array, Array]:
        if self.dense:
            return np.array([self.start]), np.array([self.stop])
        starts, length = self._pieces()
        starts = np.sort(starts, axis=None)
        breaks = np.flatnonzero(starts[1:] > starts[:-1] + length)
        return starts[np.append(0, breaks + 1)], starts[np.append(breaks, -1)] + length

    @property
    def blocks(self) -> int:
        """One bit for each block of a local memory that the region touches."""
        if self._blocks is None:
            self._blocks = self._find_blocks()
        return self._blocks

    def _find_blocks(self) -> int:
        first, last = self.start // BLOCK_BYTES, ceil_div(self.stop, BLOCK_BYTES)
        if self.dense:
            return (1 << last) - (1 << first)
        starts, stops = self.runs
        edges = np.bincount(starts // BLOCK_BYTES - first, minlength=last - first + 1)
        edges -= np.bincount(-(-stops // BLOCK_BYTES) - first, minlength=last - first + 1)
        bits = np.packbits(edges.cumsum() > 0, bitorder="little")
        return int.from_bytes(bits.tobytes(), "little") << first

    def overlaps(self, other: "Region") -> bool:
        """Whether two regions of local memory share a byte."""
        if self.start >= other.stop or other.start >= self.stop or self.space != other.space:
            return False
        if self.dense and other.dense:
            return True
        return bool(self.blocks & other.blocks) and self.shared(other) is not None

    def overlaps_itself(self) -> bool:
        """Whether two of its elements share a byte."""
        starts, stops = self.runs
        return int((stops - starts).sum()) < self.nbytes

    def shared(self, other: "Region", shift: int = 0) -> tuple[int, int] | None:
        """The first and last-plus-one byte shared with `other` moved up by `shift`, if any."""
        starts, stops = self.runs
        other_starts, other_stops = other.runs[0] + shift, other.runs[1] + shift
        first = np.searchsorted(other_stops, starts, "right")
        last = np.searchsorted(other_starts, stops, "left")
        hits = np.flatnonzero(first < last)
        if not hits.size:
            return None
        low, high = hits[0], hits[-1]
        return (
            int(max(starts[low], other_starts[first[low]])),
            int(min(stops[high], other_stops[last[high] - 1])),
        )


class Strided(Region):
    """A NumPy-style view at `at` plus `offset` bytes. Strides are in bytes; none means dense."""

    def __init__(
        self,
        at: Address,
        shape: Sequence[int],
        strides: Sequence[int] | None = None,
        dtype: DType | None = None,
        offset: int = 0,
    ) -> None:
        super().__init__(at, tuple(shape), dtype)
        self.address = self.start = at.address + offset
        self.strides = None if strides is None else tuple(strides)
        self._relative = at.space is GM
        # The footprint is `_length` contiguous bytes, repeated along `_axes`.
        self._length = self.nbytes if strides is None else self.dtype.itemsize
        self._axes: list[tuple[int, int]] = []
        if strides is not None:
            axes = list(zip(strides, shape, strict=True))
            self.start += sum(min(stride, 0) * (count - 1) for stride, count in axes)
            for stride, count in sorted((abs(stride), count) for stride, count in axes):
                if stride <= self._length:
                    self._length += stride * (count - 1)
                elif count > 1:
                    self._axes.append((stride, count))
        self.stop = self.start + self._length + sum(s * (count - 1) for s, count in self._axes)
        self.dense = not self._axes

    def read(self, planes: Planes, dtype: DType | None = None) -> Array:
        address = self.address + planes.gm_offset if self._relative else self.address
        dtype = self.dtype if dtype is None else dtype
        return np.ndarray(self.shape, dtype, planes[self.space], address, self.strides)

    def write(self, planes: Planes, values: Array, dtype: DType | None = None) -> None:
        if values.shape != self.shape and values.size == self.size:
            values = values.reshape(self.shape)
        self.read(planes, dtype)[...] = values

    def _bounds(self, first: int, last: int) -> tuple[int, int]:
        size = self.dtype.itemsize
        if self.strides is None:
            return self.start + first * size, self.start + (last + 1) * size
        extent = size
        for stride, count in zip(self.strides[::-1], self.shape[::-1], strict=True):
            if count > 1 and stride < extent:
                return self.start, self.stop  # the elements are not in the order of addresses
            extent += stride * (count - 1)
        low, high = np.dot(self.strides, np.unravel_index([first, last], self.shape))
        return self.start + int(low), self.start + int(high) + size

    def _pieces(self) -> tuple[Array, int]:
        starts: Array = np.array(self.start)
        for stride, count in self._axes:
            starts = np.add.outer(np.arange(count) * stride, starts)
        return starts, self._length


class Scattered(Region):
    """`width` consecutive elements at each of the byte `offsets` from `at`.

    Its shape is that of `offsets`, followed by `width` if one is given.
    """

    def __init__(
        self, at: Address, offsets: Array, dtype: DType | None = None, width: int | None = None
    ) -> None:
        self._tail = () if width is None else (width,)
        super().__init__(at, offsets.shape + self._tail, dtype)
        self._length = (width or 1) * self.dtype.itemsize
        addresses = offsets.astype(np.int64) + at.address
        self.start = int(addresses.min())
        self.stop = int(addresses.max()) + self._length
        self.dense = False
        self._index = addresses - self.start

    def _windows(self, planes: Planes, dtype: DType | None) -> Array:
        """A view whose entry i is the piece that starts i bytes after `start`."""
        address = self.start + planes.gm_offset if self.space is GM else self.start
        dtype = self.dtype if dtype is None else dtype
        shape = (self.stop - self._length - self.start + 1, *self._tail)
        strides = (1, dtype.itemsize)[: len(shape)]
        return np.ndarray(shape, dtype, planes[self.space], address, strides)

    def read(self, planes: Planes, dtype: DType | None = None) -> Array:
        values: Array = self._windows(planes, dtype)[self._index]
        return values

    def write(self, planes: Planes, values: Array, dtype: DType | None = None) -> None:
        if values.size == self.size:
            values = values.reshape(self.shape)
        self._windows(planes, dtype)[self._index] = values

    def _pieces(self) -> tuple[Array, int]:
        return self._index + self.start, self._length
