"""`TQue` and `TBuf`."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from ascendsim.ascendc._resources.slots import Slot, Slots
from ascendsim.ascendc._sync.event_ids import EventIds
from ascendsim.ascendc._sync.events import EventPool, HardEvent
from ascendsim.ascendc._tensors.positions import TPosition, space_of
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault, Problem
from ascendsim.memory.address import Buffer
from ascendsim.memory.spaces import BT, FB, GM, L0A, L0B, L0C, L1, UB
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


class TQueBind:
    """A queue of buffers whose data comes from position `src` and goes to `dst`.

    `depth` is how many tensors may be enqueued at once. With depth 0 the calls take a tensor
    and fill it in place, and each buffer keeps its event ids.
    """

    def __init__(self, src: TPosition | int, dst: TPosition | int, depth: SupportsIndex) -> None:
        src, dst = _position(src), _position(dst)
        self.position = src if dst in (TPosition.GM, TPosition.CO2) else dst
        forward, backward = (internal.core_state(EventPool)[each] for each in _events(src, dst))
        depth = internal.integer("a queue", "depth", depth)
        self._slots = Slots(self.position, depth, forward, backward)

    @cpp("<T>() -> LocalTensor<T> => (T)", "<T>(LocalTensor<T>& tensor) => (T)")
    def AllocTensor(self, dtype: DTypeLike | LocalTensor) -> LocalTensor:
        """Take a free buffer. The pipe that fills it waits until its last user has finished.

        Pipe: S.
        """
        return self._slots.allocate(dtype)

    @cpp(
        "<T>(LocalTensor<T> tensor) -> true",
        "<TPosition from, TPosition to, T>(LocalTensor<T> tensor) -> true => (from, to, tensor)",
    )
    def EnQue(self, tensor: Any, *rest: Any) -> bool:
        """`EnQue(tensor)`: announce that it is filled. `EnQue(src, dst, tensor)` picks the event.

        Pipe: S.
        """
        if rest:
            return self._slots.enqueue(*_with_positions("EnQue", tensor, *rest))
        return self._slots.enqueue(self._slots.forward, tensor)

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
        if rest:
            return self._slots.dequeue(*_with_positions("DeQue", dtype, *rest))
        return self._slots.dequeue(self._slots.forward, dtype)

    @cpp("<T>(LocalTensor<T> tensor)")
    def FreeTensor(self, tensor: LocalTensor) -> None:
        """Give a buffer back, to be refilled once the work issued so far has used it.

        Pipe: S.
        """
        self._slots.free(tensor)

    @cpp("()")
    def FreeAllEvent(self) -> None:
        """Wait for the flag of every freed buffer, and give its id back to the pool.

        Pipe: S.
        """
        self._slots.await_freed(keeps_ids=False)

    @cpp("() -> bool")
    def HasTensorInQue(self) -> bool:
        """Whether any tensor is enqueued."""
        return bool(self._slots.enqueued)

    @cpp("() -> int32_t")
    def GetTensorCountInQue(self) -> int:
        """How many tensors are enqueued."""
        return len(self._slots.enqueued)

    @cpp("() -> bool")
    def VacantInQue(self) -> bool:
        """Whether another tensor may be enqueued."""
        return len(self._slots.enqueued) < self._slots.depth

    @cpp("() -> bool")
    def HasIdleBuffer(self) -> bool:
        """Whether `AllocTensor` would find a free buffer."""
        return self._slots.has_free()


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
        self._slot: Slot | None = None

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
        que._slot = Slot(space_of(que.position), extents[0])
    else:
        que._slots.attach(name, extents)
