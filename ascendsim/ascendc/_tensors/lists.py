"""Reading a list of tensors that a kernel gets as one argument. `TensorList` writes one."""

from collections.abc import MutableSequence
from math import prod
from typing import Any

from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._tensors.tensors import GlobalTensor
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import U64, Int, element_type
from ascendsim.memory.spaces import GM
from ascendsim.prototypes import cpp

__all__ = ["ListTensorDesc", "TensorDesc"]

_UNCHECKED = 0xFFFF_FFFF


class TensorDesc:
    """One tensor of a list, with elements of type `T`, once `GetDesc` has filled it in."""

    def __init__(self, T: DTypeLike) -> None:
        self._pointer = cce.gm(0, element_type(T))
        self._index = 0
        self._shape: list[int] = []
        self._copy: MutableSequence[int] | None = None

    def SetShapeAddr(self, shapePtr: MutableSequence[int]) -> None:
        """Give a list that `GetDesc` will store the shape in. Python kernels need not."""
        self._copy = shapePtr

    def GetDim(self) -> int:
        """The number of axes."""
        return len(self._shape)

    def GetIndex(self) -> int:
        """The place in the list."""
        return self._index

    def GetShape(self, offset: Int) -> int:
        """The length of one axis."""
        return self._shape[_below("GetShape", "offset", offset, len(self._shape), "axes")]

    def GetDataPtr(self) -> Pointer:
        """The address of the data."""
        return self._pointer

    def GetDataObj(self) -> GlobalTensor:
        """The data. As with the vendor's call, the tensor's size counts bytes."""
        tensor = GlobalTensor(self._pointer.dtype)
        tensor.SetGlobalBuffer(self._pointer, prod(self._shape) * self._pointer.dtype.itemsize)
        return tensor


class ListTensorDesc:
    """Reads the descriptor of a `TensorList` or a dynamic input, with scalar loads from GM."""

    def __init__(
        self, data: Pointer | None = None, length: Int = _UNCHECKED, shapeSize: Int = _UNCHECKED
    ) -> None:
        self._shapes = self._addresses = cce.gm(0, U64)
        self._count = self._axes = 0
        if data is not None:
            self.Init(data, length, shapeSize)

    @internal.api()
    def Init(self, data: Pointer, length: Int = _UNCHECKED, shapeSize: Int = _UNCHECKED) -> None:
        """Read the head of a descriptor. `length` and `shapeSize` are ignored, as on the device.

        Pipe: S.
        """
        if not isinstance(data, Pointer) or data.space is not GM:
            raise TypeError(
                f"`data` of ListTensorDesc must be a GM pointer, got {type(data).__name__}; "
                "launch the kernel with ascendsim.TensorList(arrays)"
            )
        words = data.cast(U64)
        self._shapes, self._addresses = words + 1, words + words[0] // U64.itemsize
        self._count, self._axes = divmod(words[1], 1 << 32)
        if not self._count:
            # Then each shape is headed by its index.
            self._count = (self._addresses[-1 - max(self._axes, 1)] >> 32) + 1

    @cpp("() -> uint32_t")
    def GetSize(self) -> int:
        """The number of tensors.

        Pipe: S.
        """
        return self._count

    @cpp("<T>(uint32_t index) -> __gm__ T*")
    @internal.api()
    def GetDataPtr(self, T: DTypeLike, index: Int) -> Pointer:
        """The address of one tensor's data.

        Pipe: S.
        """
        index = _below("GetDataPtr", "index", index, self._count, "tensors")
        return cce.gm(self._addresses[index], T)

    @internal.api()
    def GetDesc(self, desc: TensorDesc, index: Int) -> None:
        """Fill in `desc` with one tensor's address and shape.

        Pipe: S.
        """
        index = _below("GetDesc", "index", index, self._count, "tensors")
        desc._pointer = self.GetDataPtr(desc._pointer.dtype, index)
        desc._index = index
        desc._shape = [self._length(index, axis) for axis in range(self._axes)]
        if desc._copy is not None:
            desc._copy[: self._axes] = desc._shape

    def _axis_count(self) -> int:
        return self._axes

    @internal.api()
    def _length(self, index: int, axis: int) -> Any:
        return self._shapes[index * (1 + self._axes) + 1 + axis]


def _below(call: str, name: str, value: Int, limit: int, things: str) -> int:
    number = internal.integer(call, name, value)
    if number >= limit:
        message = f"`{name}` of {call} is {number}, but there are only {limit} {things}"
        raise Fault("out-of-bounds", message, "count from 0, and stay below that number")
    return number
