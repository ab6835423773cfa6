"""The functions that make a pointer from an address."""

from typing import SupportsIndex

from numpy.typing import DTypeLike

from ascendsim.cce._pointer import Pointer
from ascendsim.isa.integers import integer
from ascendsim.memory.address import NULL
from ascendsim.memory.dtypes import U8, element_type
from ascendsim.memory.spaces import FB, GM, L0A, L0B, L0C, L1, UB, Space

__all__ = ["Pointer", "ca", "cb", "cbuf", "cc", "fbuf", "gm", "nullptr", "ubuf"]

nullptr = Pointer(GM, 0, U8, NULL)

# It is given here, since a compiled class loses its docstring.
Pointer.__doc__ = """A C pointer: `p + n` moves by elements, and `p[i]` is a scalar access.

`int(p)` is its address, and `p.cast(dtype)` the same address with another element type. Pointers
compare by memory and address, and a null one equals None.
"""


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
