"""`ascendsim.empty`, and the record of which bytes of such an array are still unwritten."""

import copy
import re
import weakref
from collections.abc import Iterable
from functools import partial
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from ascendsim.host.options import whole_number
from ascendsim.memory.dtypes import U8, Array, numpy_type
from ascendsim.memory.marks import Marks
from ascendsim.memory.paged import PagedBytes
from ascendsim.memory.poison import POISON, poisoned
from ascendsim.memory.units import ceil_div, round_up

_CHUNK = 1 << 18
# The names that kernels give to their workspaces.
SCRATCH_NAME = re.compile(r"work|scratch|te?mp", re.IGNORECASE)


class Unwritten:
    """The state of one array from `empty`. Offsets are bytes from its start."""

    def __init__(self, storage: Array, dtype: np.dtype, scratch: bool, fill: bytes) -> None:
        self.scratch = scratch
        self.is_output = False  # whether a launch is expected to write all of it
        self.address: int = storage.ctypes.data
        self.size = storage.size
        self._bits = PagedBytes(ceil_div(storage.size, 8), b"\xff")
        # The host has changed a granule if any byte of it differs. Small integers equal the
        # poison by chance, so they are judged in groups; a float that does is a rare NaN.
        is_integer = dtype.kind in "iub" or dtype.itemsize == 1
        self._granule = np.dtype(f"u{min(8, max(dtype.itemsize, 4 if is_integer else 2))}")
        # What the array held after the last launch, wherever it is unwritten.
        self._snapshot = PagedBytes(storage.size, fill)
        self._rehearsal: Unwritten | None = None
        self._rehearsed: set[tuple[int, int]] = set()

    def rehearsal(self) -> "Unwritten":
        """The record for launches with `data=False`, whose stores count only for each other."""
        if self._rehearsal is None:
            self._rehearsal = copy.deepcopy(self)
        while self._rehearsed:
            self._rehearsal._clear(*self._rehearsed.pop())
        return self._rehearsal

    def mark_rehearsed(self, data: Array) -> None:
        """Like `rehearsal().mark_written`, at no cost until that record is needed."""
        self._rehearsed.add((data.ctypes.data - self.address, data.size))

    def marks(self, data: Array) -> Marks:
        """The shadow of `data`, which are some of the array's bytes."""
        start = data.ctypes.data - self.address
        self._notice_host_writes(data, start)
        return Marks(data.size, lambda low, high: self._get(start + low, start + high))

    def unwritten(self, data: Array) -> Array:
        """For each byte of `data`, whether it is."""
        start = data.ctypes.data - self.address
        self._notice_host_writes(data, start)
        return self._get(start, start + data.size)

    def update(self, data: Array, unwritten: Array) -> None:
        """Note which bytes of `data` a launch or a copy has left unwritten."""
        start = data.ctypes.data - self.address
        self._set(start, unwritten)
        if self.scratch and unwritten.any():
            # Uninitialised data may have been stored, which looks like anything.
            self._snapshot.write(start, data)

    def mark_written(self, data: Array) -> None:
        self._clear(data.ctypes.data - self.address, data.size)

    def _clear(self, start: int, count: int) -> None:
        for offset in range(0, count, _CHUNK):
            self._set(start + offset, np.zeros(min(_CHUNK, count - offset), bool))

    def _notice_host_writes(self, data: Array, start: int) -> None:
        size = self._granule.itemsize
        offsets = list(range(0, max(data.size - size, 1), _CHUNK))
        for offset, stop in zip(offsets, [*offsets[1:], data.size], strict=True):
            now, at = data[offset:stop], start + offset
            before = self._snapshot.read(at, at + now.size)
            if now.tobytes() == before.tobytes():
                continue
            unwritten = self._get(at, at + now.size)
            if not unwritten.any():
                continue
            differs = np.zeros(round_up(now.size, size), bool)
            differs[: now.size] = (now != before) & unwritten
            changed = differs.view(self._granule) != 0
            if now.size % size and changed.size > 1:
                changed[-1] |= changed[-2]  # too few bytes to judge on their own
            self._set(at, unwritten & ~changed.repeat(size)[: now.size])

    def _get(self, start: int, stop: int) -> Array:
        packed = self._bits.read(start // 8, ceil_div(stop, 8))
        if packed.min(initial=0xFF) == 0xFF:
            return np.ones(stop - start, bool)
        return np.unpackbits(packed)[start % 8 :][: stop - start].view(bool)

    def _set(self, start: int, unwritten: Array) -> None:
        stop = start + unwritten.size
        if start % 8 or stop % 8:
            edges = self._get(start - start % 8, start), self._get(stop, round_up(stop, 8))
            unwritten = np.concatenate([edges[0], unwritten, edges[1]])
        self._bits.write(start // 8, np.packbits(unwritten))


# By the id of the array that owns the bytes. The reference to it removes the entry when it dies.
_STATES: dict[int, tuple[Unwritten, "weakref.ref[object]"]] = {}


def empty(
    shape: SupportsIndex | Iterable[SupportsIndex], dtype: DTypeLike, *, scratch: bool = False
) -> Array:
    """A poison-filled array for an output or a workspace.

    Its bytes count as never written until a launch writes them or the host changes them.
    Never-written data may be stored to a `scratch` array, where it stays tracked; in any other
    array that is an error, and leaving part of it unwritten is a warning.
    """
    dims = [whole_number("shape", dim, 0) for dim in np.array(shape, object, ndmin=1)]
    dtype = numpy_type(dtype)
    if dtype.hasobject or not dtype.itemsize:
        raise TypeError(f"`dtype` of empty must be a type of numbers, got {dtype}")
    storage = poisoned(int(np.prod(dims, dtype=object)) * dtype.itemsize)
    state = Unwritten(storage, dtype, scratch, POISON)
    state.is_output = not scratch
    _track(storage, state)
    return storage.view(dtype).reshape(dims)


def allow_unwritten(array: Array) -> None:
    """Let launches leave any part of an array from `empty` unwritten, without a warning."""
    if array.size and (state := state_of(array.reshape(-1).view(U8))):
        state.is_output = False


def unwritten_zeros(size: int) -> Array:
    """Bytes that count as never written, but read as 0, as a device's fresh memory tends to."""
    storage = np.zeros(size, U8)[:]
    _track(storage, Unwritten(storage, U8, False, b"\0"))
    return storage


def _track(storage: Array, state: Unwritten) -> None:
    # A callback written in Python could be cut short by Ctrl-C, which it would also swallow, and
    # the record would pass to the next array at this address.
    owner = storage.base
    _STATES[id(owner)] = state, weakref.ref(owner, partial(_STATES.pop, id(owner)))


def state_of(data: Array) -> Unwritten | None:
    """The record of the array from `empty` that holds these bytes, whatever view they came by."""
    address = data.ctypes.data
    for state, _ in list(_STATES.values()):
        if state.address <= address and address + data.size <= state.address + state.size:
            return state
    return None
