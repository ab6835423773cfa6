"""What a program allocates on the device. Host code never maps it, but asks for copies."""

import sys
from bisect import bisect_right
from itertools import chain

import numpy as np

from ascendsim.frontends.cpp import addresses
from ascendsim.frontends.cpp.acl.status import Status, may_refuse
from ascendsim.host.empties import Unwritten, state_of, unwritten_zeros
from ascendsim.memory.dtypes import U8, Array
from ascendsim.memory.units import BLOCK_BYTES, round_up


class DeviceMemory:
    def __init__(self) -> None:
        self.allocations: dict[int, Array] = {}  # by first address
        self._taken: set[int] = set()
        self._next_slot = addresses.SLOTS.start

    def allocate(self, size: int) -> int:
        """The address of `size` unwritten bytes. A freed one is used again as late as can be."""
        slots, count = addresses.SLOTS, addresses.slots_for(size)
        for slot in chain(range(self._next_slot, slots.stop - count), slots[:-count]):
            if self._taken.isdisjoint(range(slot, slot + count)):
                address = addresses.first_address(slot)
                # ACL documents that it rounds the size up to whole blocks.
                self.allocations[address] = unwritten_zeros(round_up(size, BLOCK_BYTES))
                self._taken.update(range(slot, slot + count))
                self._next_slot = slot + count
                return address
        raise ValueError(f"more than {len(slots)} allocations are live at once")

    def free(self, address: int) -> None:
        if address not in self.allocations:
            raise ValueError(f"{address:#x} is not an allocation, or has been freed already")
        slot, count = (
            addresses.slot_of(address),
            addresses.slots_for(self.allocations.pop(address).size),
        )
        self._taken.difference_update(range(slot, slot + count))

    def start_of(self, address: int) -> int | None:
        """Of the allocation that holds `address`, or that it lies just past."""
        starts = sorted(self.allocations)
        index = bisect_right(starts, address) - 1
        if index >= 0 and address <= starts[index] + self.allocations[starts[index]].size:
            return starts[index]
        return None

    def view(self, address: int, size: int) -> Array:
        start = self.start_of(address)
        if start is None:
            raise ValueError(f"{address:#x} is not in device memory that is allocated")
        room = self.allocations[start][address - start :]
        if size > room.size:
            raise ValueError(f"{size} bytes do not fit the {room.size} that are allocated there")
        return room[:size]


class MemoryCalls:
    def __init__(self, status: Status, memory: DeviceMemory) -> None:
        self.status, self._memory = status, memory

    def allocate(self, size: int) -> int:
        """0 if there is no room."""
        try:
            return self._memory.allocate(size)
        except (ValueError, MemoryError) as error:
            print(f"error: cannot allocate {size} bytes of device memory: {error}", file=sys.stderr)
            return 0

    @may_refuse
    def free(self, address: int) -> None:
        self._memory.free(address)

    @may_refuse
    def check(self, address: int, size: int, room: int) -> None:
        """Before a copy or a fill. An address of 0 is on the host."""
        if size > room:
            raise ValueError(f"the count of {size} bytes is more than the destination's {room}")
        if address and size:
            self._memory.view(address, size)

    def read(self, address: int, size: int) -> Array:
        return self._memory.view(address, size)

    def write(self, address: int, data: memoryview) -> None:
        self.mirror(address, data)
        target = self._memory.view(address, len(data))
        state(target).mark_written(target)

    def mirror(self, address: int, data: memoryview) -> None:
        """For memory that the host shares: a byte is written if it differs from the poison."""
        self._memory.view(address, len(data))[:] = np.frombuffer(data, U8)

    def fill(self, address: int, byte: int, size: int) -> None:
        if size:
            self.write(address, memoryview(bytes([byte % 256]) * size))

    def copy(self, to: int, source: int, size: int) -> None:
        target, origin = self._memory.view(to, size), self._memory.view(source, size)
        unwritten = state(origin).unwritten(origin)
        target[:] = origin
        state(target).update(target, unwritten)


def state(data: Array) -> Unwritten:
    found = state_of(data)
    assert found is not None
    return found
