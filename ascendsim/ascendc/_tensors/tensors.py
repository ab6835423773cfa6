"""`LocalTensor` and `GlobalTensor`: a pointer and a length."""

from enum import IntEnum
from typing import Any, NoReturn, Self, SupportsIndex, TypeVar

from numpy.typing import DTypeLike

from ascendsim.ascendc._tensors.positions import TPosition, space_of
from ascendsim.ascendc._tensors.shapes import ShapeInfo
from ascendsim.cce import Pointer, nullptr
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import element_offset
from ascendsim.diagnostics import Fault
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import S4, U8, DType, bit_width, element_type, to_bits, type_name
from ascendsim.memory.spaces import GM, UB
from ascendsim.memory.units import BLOCK_BYTES, block_elements, ceil_div

__all__ = ["CacheMode", "CacheRwMode", "GlobalTensor", "LocalTensor"]

T = TypeVar("T", bound="Tensor")

_new_object = object.__new__


class CacheMode(IntEnum):
    CACHE_MODE_DISABLE = 0
    CACHE_MODE_NORMAL = 1
    CACHE_MODE_LAST = 2
    CACHE_MODE_PERSISTENT = 4


class CacheRwMode(IntEnum):
    READ = 1
    WRITE = 2
    RW = 3


class Tensor:
    """What local and global tensors have in common."""

    __slots__ = ("_pointer", "_shape_info", "_size", "dtype", "position")

    dtype: DType
    position: TPosition
    _pointer: Pointer | None
    _size: int

    def GetPhyAddr(self, offset: SupportsIndex | None = None) -> Pointer:
        """A pointer to element `offset`, for raw intrinsics. `int()` of it is the address."""
        if self._pointer is None:
            raise ValueError(
                f"this {type(self).__name__} has no memory yet: give a GlobalTensor some with "
                "SetGlobalBuffer, and get a LocalTensor from AllocTensor, DeQue or Get"
            )
        return self._pointer if offset is None else self._pointer + offset

    def __getitem__(self, offset: SupportsIndex) -> Self:
        """The view that starts `offset` elements in."""
        count = element_offset("a tensor", offset)
        pointer, size = self._pointer, self._size - count
        moved = self.GetPhyAddr(count) if pointer is None else pointer + count
        return tensor_over(type(self), moved, size if size > 0 else 0, self.position)

    def GetSize(self) -> int:
        """The length in elements."""
        return self._size

    def SetShapeInfo(self, shapeInfo: ShapeInfo) -> None:
        """Attach a shape, for library calls that take theirs from a tensor. Views have none."""
        self._shape_info = shapeInfo

    def GetShapeInfo(self) -> ShapeInfo:
        """The shape that was attached, or else one with no axes."""
        return getattr(self, "_shape_info", None) or ShapeInfo()

    def ReinterpretCast(self, dtype: DTypeLike) -> Self:
        """The same bytes as another element type."""
        pointer = self.GetPhyAddr().cast(dtype)
        size = self._size * bit_width(self.dtype) // bit_width(pointer.dtype)
        return tensor_over(type(self), pointer, size, self.position)

    @internal.api()
    def GetValue(self, index: SupportsIndex) -> Any:
        """Load one element on the scalar unit. A cube core has no UB, and gets 0 from it.

        Pipe: S. Types: any.
        """
        at = self.GetPhyAddr()
        if at.space is UB and internal.core_kind() == "aic":
            internal.skip("GetValue", at)
            return 0
        if at.dtype is not S4:
            return at[index]
        byte, shift = _nibble(at, index)
        return ((byte[0] >> shift & 15) ^ 8) - 8

    @internal.api()
    def SetValue(self, index: SupportsIndex, value: Any) -> None:
        """Store one element from the scalar unit. On a cube core a store to UB does nothing.

        Pipe: S. Types: any.
        """
        at = self.GetPhyAddr()
        if at.space is UB and internal.core_kind() == "aic":
            internal.skip("SetValue", at)
            return
        if at.dtype is not S4:
            at[index] = value
            return
        byte, shift = _nibble(at, index)
        byte[0] = byte[0] & (0xF0 >> shift) | to_bits(value, S4) << shift

    def __call__(self, index: SupportsIndex) -> Any:
        """`t(i)` is `t.GetValue(i)`."""
        return self.GetValue(index)

    def __setitem__(self, index: object, value: object) -> None:
        raise TypeError("`t[i]` is a view, not an element: store with `t.SetValue(i, value)`")

    def _refuse_arithmetic(self, other: object) -> NoReturn:
        raise TypeError(
            "tensors have no operators: write C++'s `dst = a + b` as "
            "`Add(dst, a, b, dst.GetSize())`, and the view n elements in as `t[n]`"
        )

    __add__ = __sub__ = __mul__ = __truediv__ = __and__ = __or__ = _refuse_arithmetic

    def __iter__(self) -> Any:
        raise TypeError("a tensor cannot be iterated: use GetValue, or DumpTensor to look at it")

    def __repr__(self) -> str:
        at = self._pointer
        where = "no memory" if at is None else f"{at.space.name} {at.address:#x}"
        return f"<{type(self).__name__} {type_name(self.dtype)}[{self._size}] at {where}>"


def _nibble(at: Pointer, index: SupportsIndex) -> tuple[Pointer, int]:
    """The byte that holds an int4b_t element, and the element's lowest bit in it."""
    pair, is_odd = divmod(element_offset("a tensor", index), 2)
    return at.cast(U8) + pair, 4 * is_odd


class _UserTags(dict[Buffer | None, int]):
    """One core's tags, by buffer."""


class LocalTensor(Tensor):
    """`count` elements at `byte_addr` of the memory behind `position`. `t[n]` is a view."""

    __slots__ = ()

    def __init__(
        self,
        dtype: DTypeLike,
        position: TPosition | int | None = None,
        byte_addr: SupportsIndex = 0,
        count: SupportsIndex = 0,
    ) -> None:
        self.dtype = element_type(dtype)
        self.position = TPosition.VECCALC if position is None else TPosition(position)
        self._size = internal.integer("LocalTensor", "count", count)
        self._pointer = None
        if position is not None:
            start = internal.integer("LocalTensor", "byte_addr", byte_addr)
            stop = start + ceil_div(self._size, block_elements(self.dtype)) * BLOCK_BYTES
            extent = Buffer(f"{self.position.name} tensor", start, stop) if self._size else None
            self._pointer = Pointer(space_of(self.position), start, self.dtype, extent)

    def SetSize(self, size: SupportsIndex) -> None:
        """Set the length in elements that `GetSize` reports."""
        self._size = internal.integer("SetSize", "size", size)

    def GetLength(self) -> int:
        """The length in bytes."""
        return self._size * bit_width(self.dtype) // 8

    def SetBufferLen(self, dataLen: SupportsIndex) -> None:
        """Set the length in bytes."""
        self._size = (
            8 * internal.integer("SetBufferLen", "dataLen", dataLen) // bit_width(self.dtype)
        )

    def SetAddrWithOffset(self, src: "LocalTensor", offset: SupportsIndex) -> None:
        """Move the tensor to `offset` of `src`'s elements into `src`. It keeps its type."""
        assign(self, src[offset].ReinterpretCast(self.dtype))

    def SetUserTag(self, tag: SupportsIndex) -> None:
        """Leave a number with the tensor's buffer, where it stays through EnQue and DeQue."""
        internal.core_state(_UserTags)[extent_of(self)] = int(tag)

    def GetUserTag(self) -> int:
        """The number that `SetUserTag` left with the tensor's buffer."""
        return internal.core_state(_UserTags).get(extent_of(self), 0)

    def GetPosition(self) -> TPosition:
        """The logical position that the tensor was allocated at."""
        return self.position


class GlobalTensor(Tensor):
    """A typed window on GM. `g[n]` is a view."""

    __slots__ = ("_bypasses_l2",)

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = element_type(dtype)
        self.position = TPosition.GM
        self._pointer, self._size = None, 0

    def SetGlobalBuffer(self, buffer: Pointer | None, bufferSize: SupportsIndex = 0) -> None:
        """Point the tensor at `buffer`, which is reinterpreted as the tensor's type."""
        if buffer is None:
            buffer = nullptr
        if not isinstance(buffer, Pointer):
            raise TypeError(f"`buffer` of SetGlobalBuffer must be a pointer, got {buffer!r}")
        if buffer.space is not GM:
            message = f"SetGlobalBuffer: `buffer` must be in GM, but is in {buffer.space.name}"
            raise Fault("illegal-instruction", message, "pass an argument of the kernel")
        self._pointer = buffer.cast(self.dtype)
        if getattr(self, "_bypasses_l2", False):
            self.SetL2CacheHint(CacheMode.CACHE_MODE_DISABLE)
        self._size = internal.integer("SetGlobalBuffer", "bufferSize", bufferSize)

    def SetL2CacheHint(self, mode: CacheMode | int, rwMode: int = CacheRwMode.RW) -> None:
        """With `CACHE_MODE_DISABLE`, transfers through this tensor and its views bypass L2.

        The hint also holds for the buffers that the tensor is given later.
        """
        self._bypasses_l2 = CacheMode(mode) is CacheMode.CACHE_MODE_DISABLE
        if (at := self._pointer) is not None:
            self._pointer = Pointer(at.space, at.address, at.dtype, at.buffer, self._bypasses_l2)


def tensor_over(kind: type[T], pointer: Pointer, size: int, position: TPosition) -> T:
    """A tensor of `size` elements at `pointer`."""
    tensor = _new_object(kind)
    tensor._pointer, tensor._size = pointer, size
    tensor.dtype, tensor.position = pointer.dtype, position
    return tensor


def assign(tensor: LocalTensor, value: LocalTensor) -> LocalTensor:
    """C++'s `tensor = value`, for the calls that fill in a tensor that they are given."""
    tensor._pointer, tensor._size, tensor.position = value._pointer, value._size, value.position
    return tensor


def extent_of(tensor: LocalTensor) -> Buffer | None:
    """The buffer that `tensor` lies in, if it has one yet."""
    return None if tensor._pointer is None else tensor._pointer.buffer


def pointer_of(call: str, name: str, tensor: object) -> Pointer:
    """The address of an argument that must be a tensor."""
    if not isinstance(tensor, Tensor):
        wrap = "; give it to a GlobalTensor with SetGlobalBuffer"
        hint = wrap if isinstance(tensor, Pointer) and tensor.space is GM else ""
        raise TypeError(f"`{name}` of {call} must be a tensor, got {tensor!r}{hint}")
    pointer = tensor._pointer
    return tensor.GetPhyAddr() if pointer is None else pointer
