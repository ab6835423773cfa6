"""A Matmul's buffers in L1."""

from collections.abc import Callable
from typing import Generic, TypeVar

from ascendsim.ascendc._resources.pipe import TBufPool
from ascendsim.ascendc._resources.queues import TBuf, TQue
from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.cce import Pointer
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import U8

B = TypeVar("B", TBuf, TQue)


class Spare(Generic[B]):
    """A buffer for the bias or the quantisation words. If it is never used, it need not fit."""

    def __init__(self, pool: TBufPool, buffer: B, nbytes: int) -> None:
        self.buffer: B = buffer
        self._lack: Fault | None = None
        try:
            pool.InitBuffer(buffer, *((1, nbytes) if isinstance(buffer, TQue) else (nbytes,)))
        except Fault as lack:
            self._lack = lack

    def get(self) -> B:
        if self._lack is not None:
            raise self._lack
        return self.buffer


class Slots:
    """The Norm template's: a cache for tiles that will be used again, and a queue for the rest.

    There are `depth` of `nbytes`, for an operand of which `needed` tiles are in use at a time.
    """

    def __init__(
        self,
        pool: TBufPool,
        position: TPosition,
        nbytes: int,
        depth: int,
        needed: int,
        k_steps: int,
    ) -> None:
        streams = depth < needed or (depth, k_steps) == (2, 1)
        queued = min(depth, 2) if streams else 0
        self._nbytes, self._cached, self._has_queue = nbytes, depth - queued, queued > 0
        self._queue, self._cache = TQue(position, 1), TQue(position, 1)
        if self._cached:
            pool.InitBuffer(self._cache, 1, self._cached * nbytes)
        if queued:
            pool.InitBuffer(self._queue, queued, nbytes)
        self._cache_tensor: LocalTensor | None = None
        self._in_use: LocalTensor | None = None
        self._resident: dict[int, int] = {}  # slot: the number of the tile in it

    def fetch(self, number: int, copy: Callable[[Pointer], None]) -> Pointer:
        """Where tile `number` is, for MTE1 to read; `copy` brings it in if it must be."""
        if number >= self._cached and self._has_queue:
            self._in_use = _filled(self._queue, copy)
            return self._in_use.GetPhyAddr()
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


class Blocks:
    """The MDL template's buffers: one or two, each for a block of tiles."""

    def __init__(self, pool: TBufPool, position: TPosition, nbytes: int, count: int) -> None:
        self._count, self._queue = count, TQue(position, 1)
        pool.InitBuffer(self._queue, count, nbytes)
        self._held: dict[int, LocalTensor] = {}

    def fetch(self, number: int, of: int, copy: Callable[[Pointer], None]) -> Pointer:
        """Where block `number` along K is. If all `of` them fit, they stay."""
        if number not in self._held:
            if of > self._count:
                self.drop_cache()
            self._held[number] = _filled(self._queue, copy)
        return self._held[number].GetPhyAddr()

    def release(self) -> None:
        """A block serves several steps, so it is freed only to make way."""

    def drop_cache(self) -> None:
        for tensor in self._held.values():
            self._queue.FreeTensor(tensor)
        self._held.clear()

    def close(self) -> None:
        self.drop_cache()
        self._queue.FreeAllEvent()


def _filled(queue: TQue, copy: Callable[[Pointer], None]) -> LocalTensor:
    tensor = queue.AllocTensor(U8)
    copy(tensor.GetPhyAddr())
    queue.EnQue(tensor)
    return queue.DeQue(U8)
