"""The scalar unit's write-back cache of GM. Nothing keeps it coherent.

No kernel may count on an eviction, so a line keeps its bytes until it is cleaned. One that has been
crowded out only takes the time of a miss.
"""

from collections import OrderedDict
from typing import TYPE_CHECKING

from attrs import define

from ascendsim.memory.dtypes import Array
from ascendsim.pipes.flights import Flight

if TYPE_CHECKING:
    from ascendsim.pipes.scalar import Core

LINE_BYTES = 64


@define(eq=False)
class Line:
    address: int
    gm: Array  # its bytes in GM; fewer than a line's at the end of an allocation
    copy: Array
    filled: Flight
    last_store: Flight | None = None
    dirty: int = 0  # one bit a byte


class DataCache:
    def __init__(self, core: "Core") -> None:
        self._core = core
        self.lines: dict[int, Line] = {}
        self._recent: OrderedDict[int, None] = OrderedDict()
        self._capacity = core.machine.chip.scalar_caches.data_bytes // LINE_BYTES

    def hits(self, address: int) -> bool:
        number = address // LINE_BYTES
        return number in self.lines and number in self._recent

    def access(self, flight: Flight, size: int) -> Line:
        """The line that a scalar load or store uses, filled if it was absent."""
        number, within = divmod(flight.address, LINE_BYTES)
        self._recent[number] = None
        self._recent.move_to_end(number)
        if len(self._recent) > self._capacity:
            self._recent.popitem(last=False)
        line = self.lines.get(number)
        if line is None:
            assert flight.allocation
            offset = number * LINE_BYTES - flight.allocation.start
            gm = flight.allocation.data[offset : offset + LINE_BYTES]
            line = self.lines[number] = Line(number * LINE_BYTES, gm, gm.copy(), flight)
        if flight.plan.stores:
            line.dirty |= ((1 << size) - 1) << within
            line.last_store = flight
        return line

    def clean(self, address: int | None = None) -> None:
        """Write back and drop the line that holds `address`, or every line."""
        machine = self._core.machine
        for number in list(self.lines) if address is None else [address // LINE_BYTES]:
            if line := self.lines.pop(number, None):
                for observer in machine.observers:
                    observer.written_back(self._core, line)
                if line.dirty and machine.options.data:
                    line.gm[:] = line.copy
                    machine.watchdog.progress += 1
