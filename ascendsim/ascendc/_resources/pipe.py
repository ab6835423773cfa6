"""`TPipe` and `TBufPool`: bump allocators over the local memories."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import SupportsIndex

from attrs import define, evolve
from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._resources.queues import TBuf, TQueBind, attach
from ascendsim.ascendc._sync.events import EventPool, HardEvent, as_event, set_event, wait_event
from ascendsim.ascendc._tensors.positions import TPosition, space_of
from ascendsim.ascendc._tensors.tensors import LocalTensor, tensor_over
from ascendsim.ascendc._vector.masks import reset_modes
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import EVENT_IDS
from ascendsim.diagnostics import Fault, Problem
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import bit_width, element_type
from ascendsim.memory.spaces import L1, UB, Space
from ascendsim.memory.units import BLOCK_BYTES, round_up
from ascendsim.prototypes import cpp

__all__ = ["GetTPipePtr", "PopStackBuffer", "TBufPool", "TPipe"]

_MAX_BUFFERS = 64
# A Matmul message. TSCM and the stack buffer stop this far short of the ends of L1 and UB.
_MESSAGE_BYTES = 128
# On a cube core these M_MTE1 ids start out set, for the Matmul library.
_MATMUL_IDS = 3
_OBJECT = "const ascendsim::Object&"
# What is being given memory, in Ascend C's spelling or in pyasc's.
_VARIABLE = re.compile(
    r"(?i:init_?buf(?:fer|_?pool))\(\s*(?:\w+=)?(?:self\.)?([\w.]+)\s*,"
    r"|(\w+) = [\w.]*LocalTensorAuto\("
)


@define
class _Arena:
    """The part of one memory that is still free."""

    start: int
    stop: int
    size: int
    shared: range = range(0)  # by the Matmul objects that were made last


@define
class _Current:
    pipe: "TPipe | None" = None


class _Allocator:
    def __init__(self, max_buffers: int) -> None:
        self._max_buffers = max_buffers
        self._buffers = 0
        self._queues: list[TQueBind] = []
        self._pools: list[TBufPool] = []
        self._placed: list[Buffer] = []

    def _arena(self, space: Space) -> _Arena:
        raise NotImplementedError

    @cpp(
        f"({_OBJECT} que, uint8_t num, uint32_t len) -> true",
        "<TPosition _at>(TBuf<_at> que, uint32_t len) -> true",
    )
    @internal.api(tbuf="que")
    def InitBuffer(
        self,
        que: TQueBind | TBuf,
        num: SupportsIndex | None = None,
        len: SupportsIndex | None = None,
    ) -> bool:
        """`InitBuffer(queue, num, len)` or `InitBuffer(tbuf, len)`. `len` is in bytes.

        Pipe: S.
        """
        internal.spend("init_buffer")
        if isinstance(que, TBuf) and num is None:
            num, len = len, None
        if not isinstance(que, TQueBind | TBuf) or isinstance(que, TBuf) != (len is None):
            raise TypeError("InitBuffer takes (queue, num, len) or (tbuf, len)")
        count = 1 if len is None else internal.field("InitBuffer", "num", num, 8)
        nbytes = internal.integer("InitBuffer", "len", num if len is None else len)
        name = _variable_name(f"{que.position.name} {type(que).__name__}")
        names = [name] if count == 1 else [f"{name}[{i}]" for i in range(count)]
        extents = [self._carve(each, que.position, nbytes) for each in names]
        internal.declare(space_of(que.position), extents)
        self._buffers += count
        if self._buffers > self._max_buffers:
            owner = type(self).__name__
            message = f"this {owner} has {self._buffers} buffers, but room for {self._max_buffers}"
            help = "carve several tensors out of one TBuf, or give a TBufPool a larger bufIDSize"
            internal.report(Problem("queue-misuse", message, help))
        attach(que, name, extents)
        if isinstance(que, TQueBind):
            self._queues.append(que)
        return True

    @cpp(f"({_OBJECT} bufPool, uint32_t len, [{_OBJECT} shareBuf]) -> true")
    @internal.api()
    def InitBufPool(
        self, bufPool: "TBufPool", len: SupportsIndex, shareBuf: "TBufPool | None" = None
    ) -> bool:
        """Give `bufPool` `len` bytes of its own, or all the bytes of `shareBuf`.

        Pipe: S.
        """
        internal.spend("init_buffer")
        nbytes, name = internal.integer("InitBufPool", "len", len), _variable_name("TBufPool")
        if shareBuf is None:
            extent = self._carve(name, bufPool.position, nbytes)
        else:
            view = shareBuf._fresh_view()
            extent = view._carve(name, bufPool.position, nbytes)
            extent = extent._replace(stop=view._arena(space_of(view.position)).stop)
        bufPool._release_queues()
        bufPool._extent, bufPool._free, bufPool._is_reset = extent, None, False
        if bufPool not in self._pools:
            self._pools.append(bufPool)
        return True

    @internal.api()
    def _place(self, que: TQueBind | TBuf, index: int, address: int, nbytes: int) -> None:
        """A C++ kernel says itself where a buffer of a queue is."""
        name = f"{que.position.name} {type(que).__name__}"
        self._placed[index:] = [Buffer(f"{name}[{index}]", address, address + nbytes)]
        internal.declare(space_of(que.position), self._placed[-1:])
        attach(que, name, self._placed)
        if isinstance(que, TQueBind) and que not in self._queues:
            self._queues.append(que)

    def _carve(self, name: str, position: TPosition, nbytes: int) -> Buffer:
        space = space_of(position)
        arena, nbytes = self._arena(space), round_up(nbytes, BLOCK_BYTES)
        if position is TPosition.TSCM:
            arena.stop = min(arena.stop, internal.chip().capacity(space) - _MESSAGE_BYTES)
        free = max(arena.stop - arena.start, 0)
        # The vector cores of a block have one L1 between them, and each takes a part.
        sharers = cce.get_subblockdim() if position is TPosition.TSCM else 1
        if sharers * nbytes > free:
            raise Fault(
                "buffer-overflow",
                f"`{name}` needs {sharers * nbytes} bytes of {space.name}, but only {free} of "
                f"{arena.size} are left",
                "use smaller tiles or fewer buffers; lengths are in bytes",
            )
        if position is TPosition.TSCM:
            arena.stop -= sharers * nbytes
            start = arena.stop + cce.get_subblockid() * nbytes
            return Buffer(name, start, start + nbytes)
        arena.start += nbytes
        return Buffer(name, arena.start - nbytes, arena.start)

    def _release_queues(self) -> None:
        for pool in self._pools:
            pool._release_queues()
        for queue in self._queues:
            queue._slots.await_freed(keeps_ids=True)
        self._queues, self._buffers = [], 0


def _variable_name(fallback: str) -> str:
    """What the author calls the thing being initialised, for messages."""
    match = _VARIABLE.search(internal.location().source)
    return match[1] or match[2] if match else fallback


class TPipe(_Allocator):
    """Allocates local memory and event ids. It is destroyed when the kernel returns."""

    @internal.api()
    def __init__(self) -> None:
        super().__init__(_MAX_BUFFERS)
        self._events = internal.core_state(EventPool)
        self._arenas: dict[Space, _Arena] = {}
        self.Init()

    @internal.api()
    def Init(self) -> None:
        """Start again after `Destroy`. Making a TPipe does this.

        Pipe: S.
        """
        current = internal.core_state(_Current)
        if current.pipe is not None:
            if current.pipe is not self:
                help = "share one TPipe, or call Destroy() on the first before making another"
                problem = Problem("queue-misuse", "a second TPipe while one is live", help)
                # The two would hand out the same memory, but so far the first has handed out none.
                is_unused = not current.pipe._arenas
                internal.report(evolve(problem, severity="warning") if is_unused else problem)
            current.pipe.Destroy()
        current.pipe = self
        self.Reset()
        if cce.ASCEND_IS_AIC:
            for _ in range(_MATMUL_IDS):
                set_event(HardEvent.M_MTE1, self._events[HardEvent.M_MTE1].take())
        internal.at_exit(self.Destroy)

    def _arena(self, space: Space) -> _Arena:
        if space not in self._arenas:
            size = internal.chip().capacity(space)
            self._arenas[space] = _Arena(0, size, size)
        return self._arenas[space]

    def _unallocated(self, position: TPosition) -> Buffer:
        space = space_of(position)
        arena = self._arena(space)
        stop = arena.stop - _MESSAGE_BYTES if space is UB else arena.stop
        return Buffer("unallocated memory", arena.start, max(arena.start, stop))

    @cpp("()")
    @internal.api()
    def Reset(self) -> None:
        """Wait for freed buffers, reset the modes, and start allocating afresh. No barrier.

        Pipe: S.
        """
        internal.spend("pipe_init")
        self._release_queues()
        self._pools = []
        self._arenas.clear()
        self._events.release_all()
        reset_modes()

    @cpp("()")
    @internal.api()
    def Destroy(self) -> None:
        """Wait for freed buffers, then for every pipe. It runs by itself when the kernel returns.

        Pipe: S.
        """
        if internal.core_state(_Current).pipe is self:
            self.DestroyWithoutPipeAll()
            cce.pipe_barrier(cce.PIPE_ALL)

    @cpp("()")
    @internal.api()
    def DestroyWithoutPipeAll(self) -> None:
        """`Destroy`, without the wait for every pipe.

        Pipe: S.
        """
        current = internal.core_state(_Current)
        if current.pipe is not self:
            return
        current.pipe = None
        self._release_queues()
        if cce.ASCEND_IS_AIC:
            for event_id in range(_MATMUL_IDS):
                wait_event(HardEvent.M_MTE1, event_id)

    @cpp("<HardEvent event>() -> TEventID")
    @internal.api()
    def AllocEventID(self, event: HardEvent | int) -> int:
        """Take the lowest free id of `event`, until `ReleaseEventID`.

        Pipe: S.
        """
        return self._events.allocate(as_event("AllocEventID", event))

    @cpp("<HardEvent event>() -> TEventID", "(HardEvent event) -> TEventID")
    @internal.api()
    def FetchEventID(self, event: HardEvent | int) -> int:
        """The lowest free id of `event`, without taking it: set and wait at once.

        Pipe: S.
        """
        return self._events.fetch(as_event("FetchEventID", event))

    @cpp("<HardEvent event>(TEventID id)")
    @internal.api()
    def ReleaseEventID(self, event: HardEvent | int, id: SupportsIndex) -> None:
        """Give back an id from `AllocEventID`.

        Pipe: S.
        """
        event_id = internal.integer("ReleaseEventID", "id", id)
        self._events.give_back(as_event("ReleaseEventID", event), event_id % EVENT_IDS)


class TBufPool(_Allocator):
    """A part of one memory from which buffers are carved. Pools may share their bytes."""

    def __init__(self, position: TPosition | int, bufIDSize: SupportsIndex = 4) -> None:
        super().__init__(internal.integer("TBufPool", "bufIDSize", bufIDSize))
        self.position = TPosition(position)
        self._extent: Buffer | None = None
        self._free: _Arena | None = None
        self._is_reset = False

    def _arena(self, space: Space) -> _Arena:
        if self._extent is None:
            help = "call pipe.InitBufPool(pool, len) first"
            raise Fault("queue-misuse", "this TBufPool has no memory", help)
        if space is not space_of(self.position):
            message = f"a TBufPool at {self.position.name} cannot give memory in {space.name}"
            raise Fault("queue-misuse", message, "use a pool at the buffer's position")
        if self._free is None:
            name, start, stop = self._extent
            size = stop - start
            if self._is_reset and start:
                message = (
                    f"Reset made `{name}` forget that it starts at {space.name} byte {start}, "
                    "so this goes to byte 0, over other buffers"
                )
                help = "keep the buffers from before the Reset, or call InitBufPool again first"
                internal.report(Problem("queue-misuse", message, help))
                start = 0
            self._free = _Arena(start, start + size, size)
        return self._free

    @cpp("() -> uint32_t")
    def GetCurAddr(self) -> int:
        """The address of the next buffer.

        Pipe: S.
        """
        return self._arena(space_of(self.position)).start

    @cpp("(uint32_t curAddr)")
    def SetCurAddr(self, curAddr: SupportsIndex) -> None:
        """Go on allocating from another address.

        Pipe: S.
        """
        self._arena(space_of(self.position)).start = internal.integer(
            "SetCurAddr", "curAddr", curAddr
        )

    def _fresh_view(self) -> "TBufPool":
        """An unused pool over the same bytes."""
        view = TBufPool(self.position)
        view._extent, view._is_reset = self._extent, self._is_reset
        return view

    @cpp("()")
    @internal.api()
    def Reset(self) -> None:
        """Wait for freed buffers, whose event ids stay taken. No barrier.

        Its buffers stay usable, but it forgets its address: new ones need `InitBufPool` again.

        Pipe: S.
        """
        self._release_queues()
        self._free, self._is_reset = None, True


def GetTPipePtr() -> TPipe:
    """The TPipe that is live on this core.

    Pipe: S.
    """
    pipe = internal.core_state(_Current).pipe
    if pipe is None:
        raise Fault("queue-misuse", "this call needs a TPipe", "make one first: `pipe = TPipe()`")
    return pipe


@cpp("<T, TPosition position>(LocalTensor<T>& popLocal) -> true => (T, position)")
def PopStackBuffer(dtype: DTypeLike, position: TPosition | int = TPosition.LCM) -> LocalTensor:
    """All of the memory behind `position` that the TPipe has not allocated, as scratch.

    The last 128 B of UB are left out.

    Pipe: S.
    """
    position = TPosition(position)
    extent = GetTPipePtr()._unallocated(position)
    pointer = cce.Pointer(space_of(position), extent.start, element_type(dtype), extent)
    size = 8 * (extent.stop - extent.start) // bit_width(pointer.dtype)
    return tensor_over(LocalTensor, pointer, size, position)


@contextmanager
def shared_l1(pipe: TPipe) -> Iterator[TBufPool]:
    """L1 for a Matmul object. Those made one after another get the same."""
    arena, pool = pipe._arena(L1), TBufPool(TPosition.A1, _MAX_BUFFERS)
    start = arena.shared.start if arena.shared.stop == arena.start else arena.start
    pool._extent = Buffer("Matmul", start, arena.stop)
    pipe._pools.append(pool)
    yield pool
    arena.start = max(arena.start, min(pool._arena(L1).start, arena.stop))
    arena.shared = range(start, arena.start)
