"""The scalar unit's write-back cache of GM. Nothing keeps it coherent.

No kernel may count on an eviction, so a line keeps its bytes until it is cleaned. One that has been
crowded out only takes the time of a miss.
"""

from collections import OrderedDict

from ascendsim.pipes.executions import Execution, Hooks, Line
from ascendsim.pipes.launch import Launch

LINE_BYTES = 64


class DataCache:
    def __init__(self, launch: Launch, hooks: Hooks) -> None:
        self._launch, self._hooks = launch, hooks
        self.lines: dict[int, Line] = {}
        self._recent: OrderedDict[int, None] = OrderedDict()
        self._capacity = launch.chip.scalar_caches.data_bytes // LINE_BYTES

    def hits(self, address: int) -> bool:
        number = address // LINE_BYTES
        return number in self.lines and number in self._recent

    def access(self, execution: Execution, size: int) -> Line:
        """The line that a scalar load or store uses, filled if it was absent."""
        number, within = divmod(execution.address, LINE_BYTES)
        self._recent[number] = None
        self._recent.move_to_end(number)
        if len(self._recent) > self._capacity:
            self._recent.popitem(last=False)
        line = self.lines.get(number)
        if line is None:
            assert execution.allocation
            offset = number * LINE_BYTES - execution.allocation.start
            gm = execution.allocation.data[offset : offset + LINE_BYTES]
            line = self.lines[number] = Line(number * LINE_BYTES, gm, execution)
        if execution.plan.stores:
            line.dirty |= ((1 << size) - 1) << within
            line.last_store = execution
        return line

    def clean(self, address: int | None = None) -> None:
        """Write back and drop the line that holds `address`, or every line."""
        for number in list(self.lines) if address is None else [address // LINE_BYTES]:
            if line := self.lines.pop(number, None):
                for observe in self._hooks.write_backs:
                    observe(line)
                if line.dirty and self._launch.options.data:
                    line.gm[:] = line.copy
                    self._launch.watchdog.progress += 1
