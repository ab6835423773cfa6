"""`LocalMemAllocator`: tensors at fixed addresses, for kernels that have no `TPipe`."""

import re
from enum import IntEnum
from typing import SupportsIndex

from numpy.typing import DTypeLike

from ascendsim.ascendc._tensors.positions import TPosition, space_of
from ascendsim.ascendc._tensors.tensors import LocalTensor, tensor_over
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import bit_width, element_type
from ascendsim.memory.units import BLOCK_BYTES, ceil_div, round_up
from ascendsim.prototypes import cpp_enum

__all__ = ["Hardware", "LocalMemAllocator"]


@cpp_enum(base="uint8_t")
class Hardware(IntEnum):
    GM = 0
    UB = 1
    L1 = 2
    L0A = 3
    L0B = 4
    L0C = 5
    BIAS = 6
    FIXBUF = 7
    MAX = 8


_USUAL_POSITIONS = {
    Hardware.UB: TPosition.VECCALC,
    Hardware.L1: TPosition.A1,
    Hardware.L0A: TPosition.A2,
    Hardware.L0B: TPosition.B2,
    Hardware.L0C: TPosition.CO1,
    Hardware.BIAS: TPosition.C2,
    Hardware.FIXBUF: TPosition.C2PIPE2GM,
}


class LocalMemAllocator:
    """Hands out one memory from byte 0 up. Nothing is given back, and no flags are set."""

    def __init__(self, hard: Hardware | int = Hardware.UB) -> None:
        if hard not in _USUAL_POSITIONS:
            raise ValueError(f"a LocalMemAllocator needs a local memory, got {hard!r}")
        self._position = _USUAL_POSITIONS[Hardware(hard)]
        self._next = 0

    def GetCurAddr(self) -> int:
        """The address of the next tensor.

        Pipe: S.
        """
        return self._next

    def Alloc(
        self, dtype: DTypeLike, tileSize: SupportsIndex, pos: TPosition | int | None = None
    ) -> LocalTensor:
        """The next `tileSize` elements.

        Pipe: S.
        """
        position, space = (
            self._position if pos is None else TPosition(pos),
            space_of(self._position),
        )
        if space_of(position) is not space:
            message = f"this allocator is for {space.name}, where TPosition.{position.name} is not"
            raise Fault(
                "illegal-instruction", message, "use an allocator for that position's memory"
            )
        element, count = element_type(dtype), internal.integer("Alloc", "tileSize", tileSize)
        start, nbytes = self._next, ceil_div(count * bit_width(element), 8)
        self._next += nbytes
        name, capacity = _variable_name(f"{position.name} tensor"), internal.chip().capacity(space)
        if self._next > capacity:
            raise Fault(
                "buffer-overflow",
                f"`{name}` needs {nbytes} bytes of {space.name}, but only {capacity - start} of "
                f"{capacity} are left",
                "use smaller tiles or fewer tensors",
            )
        extent = Buffer(name, start, round_up(self._next, BLOCK_BYTES))
        internal.declare(space, [extent])
        return tensor_over(LocalTensor, Pointer(space, start, element, extent), count, position)


def _variable_name(fallback: str) -> str:
    """What the author calls the tensor, for messages."""
    match = re.search(r"(\w+)\s*=[^=]*\bAlloc\b", internal.location().source)
    return match[1] if match else fallback
