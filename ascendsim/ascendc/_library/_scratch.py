"""The temporary space of a library call, and the checks on its operands."""

import copy
from collections.abc import Collection, Iterator
from typing import Self, TypeAlias

from ascendsim.ascendc._resources.pipe import PopStackBuffer
from ascendsim.ascendc._tensors.tensors import LocalTensor, pointer_of
from ascendsim.ascendc._tensors.typed import typed_pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault, Problem
from ascendsim.memory.dtypes import U8, DType, bit_width
from ascendsim.memory.units import BLOCK_BYTES, ceil_div, round_up

# A tensor, and how many of its elements the call uses. `GetSize` would not do: that of a view
# runs on to the end of its buffer.
Operand: TypeAlias = tuple[LocalTensor, int]


def common_type(call: str, types: Collection[DType], **tensors: LocalTensor) -> DType:
    """The element type of `tensors`, which must be in UB and share one of `types`."""
    for name, tensor in tensors.items():
        types = (typed_pointer(call, name, tensor, types).dtype,)
    (dtype,) = types
    return dtype


def forbid_overlap(call: str, **operands: Operand) -> None:
    """Warn if the first of `operands` shares memory with any of the others."""
    (name, operand), *others = operands.items()
    for other_name, other in others:
        if _overlap(operand, other):
            message = f"{call}: `{name}` overlaps `{other_name}`, which this call does not allow"
            help = f"give `{name}` memory of its own"
            internal.report(Problem("illegal-overlap", message, help, "warning"))


def block_bytes(dtype: DType, count: int) -> int:
    """The size of `count` elements, rounded up to whole blocks."""
    return round_up(_bytes(dtype, count), BLOCK_BYTES)


def spans(total: int, step: int) -> Iterator[tuple[int, int]]:
    """The start and length of each piece, when `total` items are taken `step` at a time."""
    for start in range(0, total, step):
        yield start, min(step, total - start)


class Scratch:
    """`sharedTmpBuffer`, or else the UB that the `TPipe` has not allocated, handed out in order.

    What is handed out must not overlap `operands`, which are named as the call names them.
    """

    def __init__(
        self,
        call: str,
        sharedTmpBuffer: LocalTensor | None,
        name: str = "sharedTmpBuffer",
        /,
        **operands: Operand,
    ) -> None:
        self._call, self._name, self._operands = call, name, operands
        self._is_stack = sharedTmpBuffer is None
        if sharedTmpBuffer is None:
            sharedTmpBuffer = PopStackBuffer(U8)
        pointer_of(call, name, sharedTmpBuffer)
        self._memory = sharedTmpBuffer.ReinterpretCast(U8)
        typed_pointer(call, name, self._memory, (U8,))
        self._used = 0

    @property
    def free(self) -> int:
        """The bytes that are left, in whole blocks."""
        return self._memory.GetSize() // BLOCK_BYTES * BLOCK_BYTES - self._used

    def require(self, nbytes: int) -> None:
        """Stop unless `nbytes` are left. Ask for all that a call needs, so the message is whole."""
        if nbytes <= self.free:
            return
        source, help = f"`{self._name}`", f"pass a larger `{self._name}`"
        if self._is_stack:
            source, help = "unallocated UB", f"leave more of UB free, or pass a `{self._name}`"
        needed = self._used + round_up(nbytes, BLOCK_BYTES)
        message = (
            f"{self._call} needs at least {needed} bytes of scratch, "
            f"but {source} has {self._memory.GetSize()}"
        )
        raise Fault("buffer-overflow", message, help)

    def take(self, dtype: DType, count: int) -> LocalTensor:
        """The next `count` elements. Each tensor starts on a block."""
        nbytes = block_bytes(dtype, count)
        self.require(nbytes)
        tensor = self._memory[self._used].ReinterpretCast(dtype)
        tensor.SetSize(count)
        self._used += nbytes
        name = "unallocated UB" if self._is_stack else self._name
        forbid_overlap(self._call, **{name: (tensor, count)}, **self._operands)
        return tensor

    def chunk(self, total: int, item_bytes: int, multiple: int = 1) -> int:
        """How many of `total` items to work on at a time, if each needs `item_bytes` of scratch.

        It is a multiple of `multiple`, and the least that holds `total` if there is room.
        """
        self.require(multiple * item_bytes)
        fitting = self.free // (multiple * item_bytes) * multiple
        return min(fitting, round_up(max(total, 1), multiple))

    def borrow(self) -> Self:
        """What is left, for a step whose tensors are dead afterwards."""
        return copy.copy(self)


def _bytes(dtype: DType, count: int) -> int:
    return ceil_div(count * bit_width(dtype), 8)


def _overlap(*operands: Operand) -> bool:
    starts = [int(tensor.GetPhyAddr()) for tensor, _ in operands]
    sizes = [_bytes(tensor.dtype, count) for tensor, count in operands]
    return max(starts) < min(start + size for start, size in zip(starts, sizes, strict=True))
