"""An operand's slots in L1: a cache for tiles that will be used again, and a queue for the rest."""

from collections.abc import Callable

from ascendsim.ascendc._pipe import TPipe
from ascendsim.ascendc._positions import TPosition
from ascendsim.ascendc._queues import TQue
from ascendsim.ascendc._tensors import LocalTensor
from ascendsim.cce import Pointer
from ascendsim.memory.dtypes import U8


class Slots:
    """`depth` slots of `nbytes`, for an operand of which `needed` tiles are in use at a time."""

    def __init__(
        self, pipe: TPipe, position: TPosition, nbytes: int, depth: int, needed: int, k_steps: int
    ) -> None:
        streams = depth < needed or (depth, k_steps) == (2, 1)
        queued = min(depth, 2) if streams else 0
        self._nbytes, self._cached, self._has_queue = nbytes, depth - queued, queued > 0
        self._queue, self._cache = TQue(position, 1), TQue(position, 1)
        if self._cached:
            pipe.InitBuffer(self._cache, 1, self._cached * nbytes)
        if queued:
            pipe.InitBuffer(self._queue, queued, nbytes)
        self._cache_tensor: LocalTensor | None = None
        self._in_use: LocalTensor | None = None
        self._resident: dict[int, int] = {}  # slot: the number of the tile in it

    def fetch(self, number: int, copy: Callable[[Pointer], None]) -> Pointer:
        """Where tile `number` is, for MTE1 to read; `copy` brings it in if it must be."""
        if number >= self._cached and self._has_queue:
            tensor = self._queue.AllocTensor(U8)
            copy(at := tensor.GetPhyAddr())
            self._queue.EnQue(tensor)
            self._in_use = self._queue.DeQue(U8)
            return at
        # Only a shape larger than the tiling's can overflow a cache that has no queue beside it.
        slot = number % self._cached
        if self._resident.get(slot, number) != number:
            self.drop_cache()
        if self._cache_tensor is None:
            self._cache_tensor = self._cache.AllocTensor(U8)
        at = self._cache_tensor.GetPhyAddr(slot * self._nbytes)
        if slot not in self._resident:
            self._resident[slot] = number
            copy(at)
            self._cache.EnQue(self._cache_tensor)
            self._cache_tensor = self._cache.DeQue(U8)
        return at

    def release(self) -> None:
        """The tile last fetched has been read."""
        if self._in_use is not None:
            self._queue.FreeTensor(self._in_use)
            self._in_use = None

    def drop_cache(self) -> None:
        if self._cache_tensor is not None:
            self._cache.FreeTensor(self._cache_tensor)
            self._cache_tensor = None
            self._resident.clear()

    def close(self) -> None:
        """Give back every slot and event id."""
        self.drop_cache()
        if self._cached:
            self._cache.FreeAllEvent()
        if self._has_queue:
            self._queue.FreeAllEvent()
