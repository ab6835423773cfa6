"""`TQue` and `TBuf`: bookkeeping on the scalar unit, and the flags that it emits."""

from collections import deque
from collections.abc import Sequence
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from ascendsim.ascendc._sync.events import EventIds, EventPool, HardEvent
from ascendsim.ascendc._tensors.positions import TPosition, space_of
from ascendsim.ascendc._tensors.tensors import LocalTensor, assign, extent_of, tensor_over
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault, Problem, QueueRole
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import bit_width, element_type
from ascendsim.memory.spaces import BT, FB, GM, L0A, L0B, L0C, L1, UB, Space
from ascendsim.prototypes import cpp

__all__ = ["TSCM", "TBuf", "TQue", "TQueBind"]

# The pipes that fill and that use a buffer, by where its data comes from and goes to.
_PIPES_BETWEEN = {
    (GM, UB): ("MTE2", "V"),
    (UB, GM): ("V", "MTE3"),
    (UB, UB): ("MTE2", "MTE3"),
    (UB, L1): ("MTE3", "MTE1"),
    (GM, L1): ("MTE2", "MTE1"),
    (GM, L0A): ("MTE2", "M"),
    (GM, L0B): ("MTE2", "M"),
    (L1, L0A): ("MTE1", "M"),
    (L1, L0B): ("MTE1", "M"),
    (L1, BT): ("MTE1", "M"),
    (L1, FB): ("MTE1", "FIX"),
    (L0C, GM): ("M", "FIX"),
}
_FEEDS = {L0A: TPosition.A1, L0B: TPosition.B1, BT: TPosition.C1, FB: TPosition.C1}


def _position(value: TPosition | int) -> TPosition:
    return TPosition(internal.integer("a queue", "position", value))


def _events(src: TPosition, dst: TPosition) -> tuple[HardEvent, HardEvent]:
    """The event that says "filled", and the one that says "free again"."""
    src_space, dst_space = (
        GM if position in (TPosition.GM, TPosition.CO2) else space_of(position)
        for position in (src, dst)
    )
    if (src_space, dst_space) not in _PIPES_BETWEEN:
        raise Fault(
            "illegal-instruction",
            f"no queue leads from {src.name} to {dst.name} on Atlas A2",
            "data passes between a cube core and a vector core only through GM",
        )
    fills, uses = _PIPES_BETWEEN[src_space, dst_space]
    return HardEvent[f"{fills}_{uses}"], HardEvent[f"{uses}_{fills}"]


def _with_positions(call: str, *args: Any) -> tuple[EventIds, Any]:
    """The ids and the last argument of a call that names its own source and destination."""
    if len(args) != 3:
        raise TypeError(f"{call} takes one argument, optionally after two positions")
    filled, _ = _events(_position(args[0]), _position(args[1]))
    return internal.core_state(EventPool)[filled], args[2]


class _Slot:
    """One buffer, and the ids of its flags that are set but not yet waited for."""

    __slots__ = ("_pointers", "extent", "forward_id", "free_id", "space", "state", "successor")

    def __init__(self, space: Space, extent: Buffer) -> None:
        self.space, self.extent = space, extent
        self.state = "free"
        self.successor = self
        self.forward_id = 0
        self.free_id: int | None = None
        self._pointers: dict[Any, tuple[Pointer, int]] = {}

    def tensor(self, dtype: DTypeLike | LocalTensor, position: TPosition) -> LocalTensor:
        """The buffer as a new tensor of `dtype`, or in place of the tensor given."""
        if (known := self._pointers.get(dtype)) is None:
            if isinstance(dtype, LocalTensor):
                return assign(dtype, self.tensor(dtype.dtype, position))
            pointer = Pointer(self.space, self.extent.start, element_type(dtype), self.extent)
            size = 8 * (self.extent.stop - self.extent.start) // bit_width(pointer.dtype)
            known = self._pointers[dtype] = (pointer, size)
        return tensor_over(LocalTensor, known[0], known[1], position)


class TQueBind:
    """A queue of buffers whose data comes from position `src` and goes to `dst`.

    `depth` is how many tensors may be enqueued at once. With depth 0 the calls take a tensor
    and fill it in place, and each buffer keeps its event ids.
    """

    def __init__(self, src: TPosition | int, dst: TPosition | int, depth: SupportsIndex) -> None:
        src, dst = _position(src), _position(dst)
        self.position = src if dst in (TPosition.GM, TPosition.CO2) else dst
        self._forward, self._backward = _events(src, dst)
        pool, self._core = internal.core_state(EventPool), internal.Bookkeeper()
        self._forward_ids, self._backward_ids = pool[self._forward], pool[self._backward]
        self._depth = internal.integer("a queue", "depth", depth)
        self._slots: list[_Slot] = []
        self._by_extent: dict[Buffer | None, _Slot] = {}
        self._next: _Slot | None = None  # where the search for a free buffer starts
        self._enqueued: deque[_Slot] = deque()
        self._name = f"{self.position.name} queue"

    def _attach(self, name: str, extents: Sequence[Buffer]) -> None:
        self._name = name
        self._slots = [_Slot(space_of(self.position), extent) for extent in extents]
        self._by_extent = {slot.extent: slot for slot in self._slots}
        role = QueueRole(name, self.position.name, self._forward.name, self._backward.name)
        internal.declare_queue(role, extents)
        for slot, successor in zip(self._slots, self._slots[1:] + self._slots[:1], strict=True):
            slot.successor = successor
        self._next = next(iter(self._slots), None)
        self._enqueued.clear()
        if not self._depth:
            for slot in self._slots:
                slot.forward_id, slot.free_id = self._forward_ids.take(), self._backward_ids.take()
                if flag := self._backward_ids[slot.free_id]:
                    self._core.set_flag(flag, self._core.enter())

    @cpp("<T>() -> LocalTensor<T> => (T)", "<T>(LocalTensor<T>& tensor) => (T)")
    def AllocTensor(self, dtype: DTypeLike | LocalTensor) -> LocalTensor:
        """Take a free buffer. The pipe that fills it waits until its last user has finished.

        Pipe: S.
        """
        site, slot = self._core.enter(), self._next
        if slot is None or slot.state != "free":
            slot = self._find_free()
        slot.state, self._next = "allocated", slot.successor
        if slot.free_id is not None:
            if flag := self._backward_ids[slot.free_id]:
                self._core.wait_flag(flag, site, by_queue=True)
            if self._depth:
                self._backward_ids.release(slot.free_id)
                slot.free_id = None
        return slot.tensor(dtype, self.position)

    @cpp(
        "<T>(LocalTensor<T> tensor) -> true",
        "<TPosition from, TPosition to, T>(LocalTensor<T> tensor) -> true => (from, to, tensor)",
    )
    def EnQue(self, tensor: Any, *rest: Any) -> bool:
        """`EnQue(tensor)`: announce that it is filled. `EnQue(src, dst, tensor)` picks the event.

        Pipe: S.
        """
        site, ids = self._core.enter(), self._forward_ids
        if rest:
            ids, tensor = _with_positions("EnQue", tensor, *rest)
        slot = self._slot_of("EnQue", tensor) or self._guest(tensor)
        if slot is None:
            return False
        if slot.state in ("free", "enqueued"):
            self._misuse(f"EnQue of a tensor that is {slot.state}", "AllocTensor or DeQue it first")
        if self._depth:
            if len(self._enqueued) >= self._depth:
                self._misuse(
                    f"EnQue when the queue already holds its depth of {self._depth}",
                    "DeQue first, or declare the queue with a greater depth",
                )
            slot.forward_id = ids.take()
        slot.state = "enqueued"
        if flag := ids[slot.forward_id]:
            self._core.set_flag(flag, site)
        self._enqueued.append(slot)
        return True

    @cpp(
        "<T>() -> LocalTensor<T> => (T)",
        "<TPosition from, TPosition to, T>() -> LocalTensor<T> => (from, to, T)",
        "<T>(LocalTensor<T>& tensor) => (tensor)",
    )
    def DeQue(self, dtype: Any, *rest: Any) -> LocalTensor:
        """`DeQue(dtype)`: the oldest tensor; the pipe that uses it waits until it is filled.

        `DeQue(src, dst, dtype)` picks the event.

        Pipe: S.
        """
        site, ids = self._core.enter(), self._forward_ids
        if rest:
            ids, dtype = _with_positions("DeQue", dtype, *rest)
        if not self._enqueued:
            if not self._slots:
                raise self._no_free_buffer()
            self._misuse("DeQue of an empty queue", "EnQue a tensor first")
            return self._slots[0].tensor(dtype, self.position)
        if not self._depth and isinstance(dtype, LocalTensor):
            self._bring_forward(dtype)
        slot = self._enqueued.popleft()
        slot.state = "dequeued"
        if flag := ids[slot.forward_id]:
            self._core.wait_flag(flag, site, by_queue=True)
        if self._depth:
            ids.release(slot.forward_id)
        return slot.tensor(dtype, self.position)

    @cpp("<T>(LocalTensor<T> tensor)")
    def FreeTensor(self, tensor: LocalTensor) -> None:
        """Give a buffer back, to be refilled once the work issued so far has used it.

        Pipe: S.
        """
        site, slot = self._core.enter(), self._slot_of("FreeTensor", tensor)
        if slot is None:
            return
        if slot.state == "free":
            self._misuse("FreeTensor of a tensor that is already free", "free each tensor once")
            return
        slot.state = "free"
        if slot.free_id is None:
            slot.free_id = self._backward_ids.take()
        if flag := self._backward_ids[slot.free_id]:
            self._core.set_flag(flag, site)

    @cpp("()")
    def FreeAllEvent(self) -> None:
        """Wait for the flag of every freed buffer, and give its id back to the pool.

        Pipe: S.
        """
        self._await_freed(keeps_ids=False)

    def _await_freed(self, keeps_ids: bool) -> None:
        site = self._core.enter()
        for slot in self._slots:
            if slot.free_id is not None and slot.state == "free":
                if flag := self._backward_ids[slot.free_id]:
                    self._core.wait_flag(flag, site, by_queue=True)
                if not (keeps_ids and self._depth):
                    self._backward_ids.release(slot.free_id)
                slot.free_id = None
                if not self._depth:
                    self._forward_ids.release(slot.forward_id)

    @cpp("() -> bool")
    def HasTensorInQue(self) -> bool:
        """Whether any tensor is enqueued."""
        return bool(self._enqueued)

    @cpp("() -> int32_t")
    def GetTensorCountInQue(self) -> int:
        """How many tensors are enqueued."""
        return len(self._enqueued)

    @cpp("() -> bool")
    def VacantInQue(self) -> bool:
        """Whether another tensor may be enqueued."""
        return len(self._enqueued) < self._depth

    @cpp("() -> bool")
    def HasIdleBuffer(self) -> bool:
        """Whether `AllocTensor` would find a free buffer."""
        return any(slot.state == "free" for slot in self._slots)

    def _find_free(self) -> _Slot:
        slot = self._next
        for _ in self._slots:
            assert slot is not None
            if slot.state == "free":
                return slot
            slot = slot.successor
        raise self._no_free_buffer()

    def _slot_of(self, call: str, tensor: object) -> _Slot | None:
        if not isinstance(tensor, LocalTensor):
            raise TypeError(f"{call} takes a LocalTensor, got {tensor!r}")
        slot = self._by_extent.get(tensor.GetPhyAddr().buffer)
        if slot is None:
            help = "pass the tensor to the queue that allocated it"
            self._misuse(f"{call} of a tensor that belongs elsewhere", help)
        return slot

    def _guest(self, tensor: LocalTensor) -> _Slot | None:
        """A device queues any buffer that it is given, and hands it back at DeQue."""
        pointer = tensor.GetPhyAddr()
        if not (self._depth and pointer.buffer):
            return None
        slot = _Slot(pointer.space, pointer.buffer)
        slot.state = "allocated"
        return slot

    def _bring_forward(self, tensor: LocalTensor) -> None:
        """At depth 0 there is no order: a DeQue is for the buffer that the tensor already has."""
        for slot in self._enqueued:
            if slot.extent == extent_of(tensor):
                self._enqueued.remove(slot)
                self._enqueued.appendleft(slot)
                return

    def _misuse(self, what: str, help: str) -> None:
        problem = Problem(
            "queue-misuse",
            f"`{self._name}`: {what}",
            help,
            explains=("race", "double-set", "leftover-flag", "uninitialised"),
            subjects=(*self._by_extent, self._forward.name, self._backward.name),
        )
        internal.report(problem)

    def _no_free_buffer(self) -> Fault:
        if not self._slots:
            help = "call pipe.InitBuffer(queue, num, len) first"
            return Fault("queue-misuse", f"this {self._name} has no buffers", help)
        return Fault(
            "queue-misuse",
            f"`{self._name}`: AllocTensor spins for ever, since no buffer is free "
            f"(it has {len(self._slots)})",
            "call FreeTensor on each tensor when done with it, or give InitBuffer more buffers",
        )


class TQue(TQueBind):
    """A queue at one position, which fixes the pipes on either side: VECIN is MTE2 to V."""

    def __init__(self, position: TPosition | int, depth: SupportsIndex = 1) -> None:
        position = _position(position)
        space = space_of(position)
        if position is TPosition.VECCALC:
            help = "use TBuf(TPosition.VECCALC) for scratch, and VECIN or VECOUT for a queue"
            message = "a TQue at VECCALC orders none of the vector unit's work"
            internal.report(Problem("queue-misuse", message, help, "warning"))
            super().__init__(position, position, depth)
        elif position in (TPosition.VECOUT, TPosition.CO1):
            super().__init__(position, TPosition.GM, depth)
        else:
            super().__init__(_FEEDS.get(space, TPosition.GM), position, depth)


class TSCM(TQueBind):
    """A vector core's queue of buffers in L1, which the Matmul server fills from `position`."""

    def __init__(self, position: TPosition | int, depth: SupportsIndex = 1) -> None:
        super().__init__(position, TPosition.TSCM, depth)


class TBuf:
    """One buffer with no flags: its users order their accesses themselves."""

    def __init__(self, position: TPosition | int = TPosition.VECCALC) -> None:
        self.position = _position(position)
        self._slot: _Slot | None = None

    @cpp("<T>() -> LocalTensor<T> => (T)", "<T>(uint32_t len) -> LocalTensor<T> => (T, len)")
    def Get(self, dtype: DTypeLike, len: SupportsIndex | None = None) -> LocalTensor:
        """The buffer as a tensor, of `len` elements or else whole.

        Pipe: S.
        """
        if self._slot is None:
            help = "call pipe.InitBuffer(buffer, len) first"
            raise Fault("queue-misuse", f"this {self.position.name} TBuf has no memory", help)
        tensor = self._slot.tensor(dtype, self.position)
        if len is not None:
            tensor.SetSize(len)
        return tensor

    @cpp("<T>(uint32_t size, uint32_t bufOffset) -> LocalTensor<T> => (T, size, bufOffset)")
    def GetWithOffset(
        self, dtype: DTypeLike, size: SupportsIndex, bufOffset: SupportsIndex
    ) -> LocalTensor:
        """`size` elements from `bufOffset` bytes into the buffer.

        Pipe: S.
        """
        offset = internal.integer("GetWithOffset", "bufOffset", bufOffset)
        tensor = self.Get("u1")[offset].ReinterpretCast(dtype)
        tensor.SetSize(size)
        return tensor

    @cpp("<T>() -> LocalTensor<T> => (T)")
    def AllocTensor(self, dtype: DTypeLike) -> LocalTensor:
        """The same as `Get`."""
        return self.Get(dtype)

    @cpp("<T>() -> LocalTensor<T> => (T)")
    def DeQue(self, dtype: DTypeLike) -> LocalTensor:
        """The same as `Get`."""
        return self.Get(dtype)

    @cpp("<T>(LocalTensor<T> tensor)")
    def EnQue(self, tensor: LocalTensor) -> None:
        """Does nothing, as on the device."""

    @cpp("<T>(LocalTensor<T> tensor)")
    def FreeTensor(self, tensor: LocalTensor) -> None:
        """Does nothing, as on the device."""


def attach(que: TQueBind | TBuf, name: str, extents: Sequence[Buffer]) -> None:
    """Hand over the buffers that `InitBuffer` has carved out."""
    if isinstance(que, TBuf):
        que._slot = _Slot(space_of(que.position), extents[0])
    else:
        que._attach(name, extents)
