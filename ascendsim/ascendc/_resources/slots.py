"""The buffers of a queue: their states, and the flags that are emitted as those change."""

from collections.abc import Sequence
from typing import Any, Final

from ascendsim.ascendc._sync.event_ids import EventIds
from ascendsim.ascendc._tensors.positions import TPosition, space_of
from ascendsim.ascendc._tensors.tensors import LocalTensor, assign, extent_of, tensor_over
from ascendsim.cce import Pointer
from ascendsim.cce._internal import Bookkeeper, declare_queue, report
from ascendsim.diagnostics import Fault, Problem, QueueRole
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import bit_width, element_type
from ascendsim.memory.spaces import Space

_FREE: Final = "free"
_ALLOCATED: Final = "allocated"
_ENQUEUED: Final = "enqueued"
_DEQUEUED: Final = "dequeued"


class Slot:
    """One buffer, and the ids of its flags that are set but not yet waited for."""

    def __init__(self, space: Space, extent: Buffer) -> None:
        self.space, self.extent = space, extent
        self.state = _FREE
        self.successor: Slot = self
        self.forward_id = 0
        self.free_id: int | None = None
        self._pointers: dict[Any, tuple[Pointer, int]] = {}

    def tensor(self, dtype: Any, position: TPosition) -> LocalTensor:
        """The buffer as a new tensor of `dtype`, or in place of the tensor given."""
        if (known := self._pointers.get(dtype)) is None:
            if isinstance(dtype, LocalTensor):
                return assign(dtype, self.tensor(dtype.dtype, position))
            pointer = Pointer(self.space, self.extent.start, element_type(dtype), self.extent)
            size = 8 * (self.extent.stop - self.extent.start) // bit_width(pointer.dtype)
            known = self._pointers[dtype] = (pointer, size)
        return tensor_over(LocalTensor, known[0], known[1], position)


class Slots:
    """`forward` says that a buffer is filled, and `backward` that it is free again."""

    def __init__(
        self, position: TPosition, depth: int, forward: EventIds, backward: EventIds
    ) -> None:
        self._position, self.depth = position, depth
        self.forward, self._backward = forward, backward
        self._core = Bookkeeper()
        self._slots: list[Slot] = []
        self._by_extent: dict[Buffer | None, Slot] = {}
        self._next: Slot | None = None  # where the search for a free buffer starts
        self.enqueued: list[Slot] = []
        self._name = f"{position.name} queue"

    def attach(self, name: str, extents: Sequence[Buffer]) -> None:
        self._name = name
        self._slots = [Slot(space_of(self._position), extent) for extent in extents]
        self._by_extent = {slot.extent: slot for slot in self._slots}
        role = QueueRole(name, self._position.name, self.forward.name, self._backward.name)
        declare_queue(role, extents)
        for slot, successor in zip(self._slots, self._slots[1:] + self._slots[:1], strict=True):
            slot.successor = successor
        self._next = self._slots[0] if self._slots else None
        self.enqueued.clear()
        if not self.depth:
            for slot in self._slots:
                slot.forward_id, slot.free_id = self.forward.take(), self._backward.take()
                if self._backward.is_emitted:
                    self._backward.set(slot.free_id, self._core.enter())

    def allocate(self, dtype: Any) -> LocalTensor:
        site, slot = self._core.enter(), self._find_free()
        slot.state, self._next = _ALLOCATED, slot.successor
        if slot.free_id is not None:
            self._backward.wait(slot.free_id, site)
            if self.depth:
                self._backward.release(slot.free_id)
                slot.free_id = None
        return slot.tensor(dtype, self._position)

    def enqueue(self, ids: EventIds, tensor: Any) -> bool:
        site = self._core.enter()
        slot = self._slot_of("EnQue", tensor) or self._guest(tensor)
        if slot is None:
            return False
        if slot.state in (_FREE, _ENQUEUED):
            self._misuse(f"EnQue of a tensor that is {slot.state}", "AllocTensor or DeQue it first")
        if self.depth:
            if len(self.enqueued) >= self.depth:
                self._misuse(
                    f"EnQue when the queue already holds its depth of {self.depth}",
                    "DeQue first, or declare the queue with a greater depth",
                )
            slot.forward_id = ids.take()
        slot.state = _ENQUEUED
        ids.set(slot.forward_id, site)
        self.enqueued.append(slot)
        return True

    def dequeue(self, ids: EventIds, dtype: Any) -> LocalTensor:
        site = self._core.enter()
        if not self.enqueued:
            if not self._slots:
                raise self._no_free_buffer()
            self._misuse("DeQue of an empty queue", "EnQue a tensor first")
            return self._slots[0].tensor(dtype, self._position)
        if not self.depth and isinstance(dtype, LocalTensor):
            self._bring_forward(dtype)
        slot = self.enqueued.pop(0)
        slot.state = _DEQUEUED
        ids.wait(slot.forward_id, site)
        if self.depth:
            ids.release(slot.forward_id)
        return slot.tensor(dtype, self._position)

    def free(self, tensor: Any) -> None:
        site, slot = self._core.enter(), self._slot_of("FreeTensor", tensor)
        if slot is None:
            return
        if slot.state == _FREE:
            self._misuse("FreeTensor of a tensor that is already free", "free each tensor once")
            return
        slot.state = _FREE
        if slot.free_id is None:
            slot.free_id = self._backward.take()
        self._backward.set(slot.free_id, site)

    def await_freed(self, keeps_ids: bool) -> None:
        site = self._core.enter()
        for slot in self._slots:
            if slot.free_id is not None and slot.state == _FREE:
                self._backward.wait(slot.free_id, site)
                if not (keeps_ids and self.depth):
                    self._backward.release(slot.free_id)
                slot.free_id = None
                if not self.depth:
                    self.forward.release(slot.forward_id)

    def has_free(self) -> bool:
        return any(slot.state == _FREE for slot in self._slots)

    def _find_free(self) -> Slot:
        slot = self._next
        for _ in self._slots:
            assert slot is not None
            if slot.state == _FREE:
                return slot
            slot = slot.successor
        raise self._no_free_buffer()

    def _slot_of(self, call: str, tensor: object) -> Slot | None:
        if not isinstance(tensor, LocalTensor):
            raise TypeError(f"{call} takes a LocalTensor, got {tensor!r}")
        slot = self._by_extent.get(tensor.GetPhyAddr().buffer)
        if slot is None:
            help = "pass the tensor to the queue that allocated it"
            self._misuse(f"{call} of a tensor that belongs elsewhere", help)
        return slot

    def _guest(self, tensor: LocalTensor) -> Slot | None:
        """A device queues any buffer that it is given, and hands it back at DeQue."""
        pointer = tensor.GetPhyAddr()
        if not (self.depth and pointer.buffer):
            return None
        slot = Slot(pointer.space, pointer.buffer)
        slot.state = _ALLOCATED
        return slot

    def _bring_forward(self, tensor: LocalTensor) -> None:
        """At depth 0 there is no order: a DeQue is for the buffer that the tensor already has."""
        for slot in self.enqueued:
            if slot.extent == extent_of(tensor):
                self.enqueued.remove(slot)
                self.enqueued.insert(0, slot)
                return

    def _misuse(self, what: str, help: str) -> None:
        problem = Problem(
            "queue-misuse",
            f"`{self._name}`: {what}",
            help,
            explains=("race", "double-set", "leftover-flag", "uninitialised"),
            subjects=(*self._by_extent, self.forward.name, self._backward.name),
        )
        report(problem)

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
