"""Typed pointers."""

from collections.abc import Iterator
from typing import Any, ClassVar, Final, SupportsIndex, overload

from numpy.typing import DTypeLike

from ascendsim.cce._dereferencing import load, store
from ascendsim.isa.integers import integer
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import S4, DType, element_type, type_name
from ascendsim.memory.spaces import GM

_ORIGINS: Final[dict[DType, Address]] = {}


class Pointer(Address):
    __slots__ = ()
    __array_ufunc__: ClassVar[None] = None  # so that a NumPy integer left of + defers to this

    def __add__(self, elements: SupportsIndex) -> "Pointer":
        count, dtype = element_offset("a pointer", elements), self.dtype
        if dtype is not S4:
            size: int = dtype.itemsize
            address = self.address + count * size
        elif count % 2:
            raise ValueError(f"an int4b_t offset must be even, got {count}")
        else:
            address = self.address + count // 2
        return Pointer(self.space, address, dtype, self.buffer, self.bypass_l2)

    def __radd__(self, elements: SupportsIndex) -> "Pointer":
        return self.__add__(elements)

    @overload
    def __sub__(self, other: "Pointer") -> int: ...
    @overload
    def __sub__(self, other: SupportsIndex) -> "Pointer": ...
    def __sub__(self, other: "Pointer | SupportsIndex") -> "int | Pointer":
        if not isinstance(other, Pointer):
            return self + -element_offset("a pointer", other)
        if other.space is not self.space or other.dtype != self.dtype:
            raise TypeError(f"{self} and {other} differ in memory or type, so have no distance")
        distance = self.address - other.address
        return 2 * distance if self.dtype is S4 else distance // self.dtype.itemsize

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pointer):
            return other is None and not self
        return self.address == other.address and self.space is other.space

    def __hash__(self) -> int:
        return hash((self.space, self.address) if self else None)

    def __lt__(self, other: "Pointer") -> bool:
        return self._bytes_past(other) < 0

    def __le__(self, other: "Pointer") -> bool:
        return self._bytes_past(other) <= 0

    def __gt__(self, other: "Pointer") -> bool:
        return self._bytes_past(other) > 0

    def __ge__(self, other: "Pointer") -> bool:
        return self._bytes_past(other) >= 0

    def _bytes_past(self, other: object) -> int:
        if not isinstance(other, Pointer) or other.space is not self.space:
            raise TypeError(f"{self} and {other!r} are not in one memory, so have no order")
        return self.address - other.address

    def __bool__(self) -> bool:
        """Only GM has a null pointer: byte 0 of a local memory is as good as any."""
        return self.address != 0 or self.space is not GM

    def cast(self, dtype: DTypeLike) -> "Pointer":
        return Pointer(self.space, self.address, element_type(dtype), self.buffer, self.bypass_l2)

    def __getitem__(self, index: SupportsIndex) -> Any:
        return load(self + index)

    def __setitem__(self, index: SupportsIndex, value: Any) -> None:
        store(self + index, value)

    def __int__(self) -> int:
        return self.address

    def __iter__(self) -> Iterator[Any]:
        raise TypeError("a pointer has no length: index it")

    def __len__(self) -> int:
        raise TypeError("a pointer has no length: index it")

    def __mul__(self, other: object) -> "Pointer":
        raise TypeError("a pointer cannot be multiplied; `int(p)` is its address")

    def __rmul__(self, other: object) -> "Pointer":
        return self.__mul__(other)

    def __repr__(self) -> str:
        return f"<{type_name(self.dtype)}* {self.space.name} {self.address:#x}>"


def element_offset(what: str, offset: Any) -> int:
    if type(offset) is int:
        return offset
    if type(offset) in (slice, tuple):
        spelling = "`p + start`" if what == "a pointer" else "`t[start]`"
        raise TypeError(f"{what} has no slices or axes: {spelling} is all from element `start` on")
    return integer(what, "offset", offset, signed=True)


def origin(pointer: Any) -> Any:
    """What a definition is given for its GM operand: the type without the address.

    Anything but a GM pointer passes through, for the definition to refuse.
    """
    if not isinstance(pointer, Pointer) or pointer.space is not GM:
        return pointer
    known = _ORIGINS.get(pointer.dtype)
    return known or _ORIGINS.setdefault(pointer.dtype, Address(GM, 0, pointer.dtype))
