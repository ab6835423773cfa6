"""Typed pointers, and the functions that make one from an address."""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn, SupportsIndex, overload

from numpy.typing import DTypeLike

from ascendsim.isa.decoder import integer
from ascendsim.memory.address import NULL, Address
from ascendsim.memory.dtypes import S4, U8, DType, element_type, type_name
from ascendsim.memory.spaces import FB, GM, L0A, L0B, L0C, L1, UB, Space
from ascendsim.pipes.scalar import running_core

__all__ = ["Pointer", "ca", "cb", "cbuf", "cc", "fbuf", "gm", "nullptr", "ubuf"]

_new: Callable[..., "Pointer"] = tuple.__new__


class Pointer(Address):
    """A C pointer: `p + n` moves by elements, `p[i]` is a scalar access, `int(p)` its address.

    Pointers compare by memory and address, and a null one equals None.
    """

    __slots__ = ()
    __array_ufunc__ = None  # so that a NumPy integer on the left of + defers to the pointer

    def __add__(self, elements: SupportsIndex) -> "Pointer":
        if type(elements) is not int:
            elements = element_offset("a pointer", elements)
        dtype = self.dtype
        if dtype is not S4:
            address = self.address + elements * dtype.itemsize
        elif elements % 2:
            raise ValueError(f"an int4b_t offset must be even, got {elements}")
        else:
            address = self.address + elements // 2
        return _new(Pointer, (self.space, address, dtype, self.buffer, self.bypass_l2))

    __radd__ = __add__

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

    def __ne__(self, other: object) -> bool:
        return not self == other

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
        """The same address with another element type."""
        fields = self.space, self.address, element_type(dtype), self.buffer, self.bypass_l2
        return _new(Pointer, fields)

    def __getitem__(self, index: SupportsIndex) -> Any:
        return running_core().scalar_memory.load(self + index)

    def __setitem__(self, index: SupportsIndex, value: Any) -> None:
        running_core().scalar_memory.store(self + index, value)

    def __int__(self) -> int:
        return self.address

    # What a tuple offers, and a pointer does not.

    def __iter__(self, *_: object) -> NoReturn:
        raise TypeError("a pointer has no length: index it")

    __len__ = __contains__ = __iter__

    def __mul__(self, other: object) -> NoReturn:
        raise TypeError("a pointer cannot be multiplied; `int(p)` is its address")

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"<{type_name(self.dtype)}* {self.space.name} {self.address:#x}>"


nullptr = Pointer(GM, 0, U8, NULL)


# From a tuple of its fields, in half the time that the constructor takes.
new_pointer: Callable[[tuple[Any, ...]], Pointer] = partial(_new, Pointer)


def element_offset(what: str, offset: Any) -> int:
    if type(offset) in (slice, tuple):
        spelling = "`p + start`" if what == "a pointer" else "`t[start]`"
        raise TypeError(f"{what} has no slices or axes: {spelling} is all from element `start` on")
    return integer(what, "offset", offset, signed=True)


class _Origins(dict[DType, Address]):
    def __missing__(self, dtype: DType) -> Address:
        return self.setdefault(dtype, Address(GM, 0, dtype))


_ORIGINS = _Origins()


def origin(pointer: Any) -> Any:
    """What a definition is given for its GM operand: the type without the address.

    Anything but a GM pointer passes through, for the definition to refuse.
    """
    if type(pointer) is Pointer and pointer.space is GM:
        return _ORIGINS[pointer.dtype]
    return pointer


def pointer_to(space: Space, address: SupportsIndex, dtype: DTypeLike) -> Pointer:
    return Pointer(space, integer("a pointer", "byte_address", address), element_type(dtype))


def ubuf(byte_address: SupportsIndex, dtype: DTypeLike) -> Pointer:
    """A `__ubuf__` pointer into the Unified Buffer."""
    return pointer_to(UB, byte_address, dtype)


def cbuf(byte_address: SupportsIndex, dtype: DTypeLike) -> Pointer:
    """A `__cbuf__` pointer into L1."""
    return pointer_to(L1, byte_address, dtype)


def ca(byte_address: SupportsIndex, dtype: DTypeLike) -> Pointer:
    """A `__ca__` pointer into L0A."""
    return pointer_to(L0A, byte_address, dtype)


def cb(byte_address: SupportsIndex, dtype: DTypeLike) -> Pointer:
    """A `__cb__` pointer into L0B."""
    return pointer_to(L0B, byte_address, dtype)


def cc(byte_address: SupportsIndex, dtype: DTypeLike) -> Pointer:
    """A `__cc__` pointer into L0C."""
    return pointer_to(L0C, byte_address, dtype)


def fbuf(byte_address: SupportsIndex, dtype: DTypeLike) -> Pointer:
    """An `__fbuf__` pointer into the fixpipe buffer."""
    return pointer_to(FB, byte_address, dtype)


def gm(byte_address: SupportsIndex, dtype: DTypeLike) -> Pointer:
    """A `__gm__` pointer, from an address such as `int(p)` of a kernel argument."""
    return pointer_to(GM, byte_address, dtype)
