"""The addresses that C++ sees, and the simulated memory behind them.

    below 2**32           a byte of the local memory that the prototype names
    2**44, for 16 GiB     UB, tagged as `local_pointers.h` says
    on to 2**46           GM, with each allocation in slots of its own

Allocations lie far apart, so an address tells which it was derived from, however far it strays.
"""

from collections.abc import Mapping
from typing import Final

from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import DType
from ascendsim.memory.spaces import GM, UB, Space

_SLOT_BITS: Final = 34
_SMALL: Final = 1 << 32
_UB_SLOT: Final = 1 << (44 - _SLOT_BITS)
_TENSOR_UB: Final = (1 << 44) + (2 << 32)  # and above
SLOTS = range(_UB_SLOT + 1, 1 << (46 - _SLOT_BITS))
_MARGIN: Final = 1 << 32  # before the first byte of an allocation
_NULL_REACH: Final = 1 << 16


def first_address(slot: int) -> int:
    return (slot << _SLOT_BITS) + _MARGIN


def slot_of(address: int) -> int:
    return address >> _SLOT_BITS


def slots_for(nbytes: int) -> int:
    return slot_of(nbytes + 2 * _MARGIN) + 1


def is_tensor_element(address: int) -> bool:
    return address >= _TENSOR_UB and slot_of(address) == _UB_SLOT


class AddressMap:
    """For one launch."""

    def __init__(self, placed: Mapping[int, Pointer] | None = None) -> None:
        """`placed` has the allocations whose addresses C++ knows already."""
        # By slot: what to add to get the simulated address, and the allocation's own pointer.
        self._slots: dict[int, tuple[int, Pointer]] = {}
        self._shifts: dict[int, int] = {}  # the same, by the simulated address of each allocation
        for address, pointer in (placed or {}).items():
            self._place(address, pointer)

    def _place(self, address: int, pointer: Pointer) -> None:
        extent = pointer.buffer
        assert extent is not None
        shift = self._shifts[extent.start] = pointer.address - address
        for i in range(slots_for(extent.stop - extent.start)):
            self._slots[slot_of(address) + i] = shift, pointer

    def address_of(self, pointer: Pointer) -> int:
        extent = pointer.buffer
        if pointer.space is not GM or extent is None:
            return pointer.address
        if extent.start not in self._shifts:
            slot = max(self._slots, default=_UB_SLOT) + 1
            self._place(first_address(slot) + pointer.address - extent.start, pointer)
        return pointer.address - self._shifts[extent.start]

    def in_gm(self, address: int, dtype: DType, bypasses_l2: bool = False) -> Pointer:
        """For a `__gm__` pointer. The call that is given a bad one will say so."""
        if known := self._slots.get(address >> _SLOT_BITS):
            shift, base = known
            return Pointer(GM, address + shift, dtype, base.buffer, bypasses_l2)
        if slot_of(address) == _UB_SLOT:
            return self.in_local(UB, address, dtype)
        return Pointer(GM, address, dtype, None, bypasses_l2)

    def in_local(self, space: Space, address: int, dtype: DType) -> Pointer:
        if not -_SMALL < address < _SMALL:
            slot = slot_of(address)
            if slot in self._slots:
                return self.in_gm(address, dtype)
            if slot != _UB_SLOT:
                raise Fault(
                    "out-of-bounds",
                    f"a pointer into {space.name} has the address {address % 2**64:#x}",
                    "an ordinary variable or array lies on the scalar unit's stack, which no "
                    "other pipe can reach",
                )
            address = (address + _SMALL // 2) % _SMALL - _SMALL // 2
        return Pointer(space, address, dtype, internal.buffer_at(space, address))

    def dereferenced(self, address: int, dtype: DType) -> Pointer:
        """A small address may be a simulated one, such as a tensor list holds."""
        pointer = self.in_gm(address, dtype)
        if pointer.space is GM and pointer.buffer is None and not _NULL_REACH <= address < _SMALL:
            raise wild_pointer(address)
        return pointer


def wild_pointer(address: int) -> Fault:
    what = "a null pointer" if 0 <= address < _NULL_REACH else "a wild pointer"
    return Fault(
        "out-of-bounds",
        f"this line goes through {what}: nothing is at the address {address % 2**64:#x}",
        "check the pointer and the index; a kernel reaches only its own variables, GM and UB",
    )
