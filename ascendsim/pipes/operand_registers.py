"""What it costs to load an instruction's operands and pack them into registers.

In a short loop the compiler does that once, and keeps them. A longer loop has more operands than
there are registers, and the rest are prepared again on every turn.
"""

from collections.abc import Hashable

from ascendsim.chips import Chip


class OperandRegisters:
    __slots__ = ("_cost", "_held", "_issues", "_last_issue")

    def __init__(self, chip: Chip) -> None:
        self._cost, self._held = chip.scalar["operands"], chip.scalar_caches.instructions_held
        self._issues = 0
        self._last_issue: dict[Hashable, int] = {}

    def prepare(self, code: Hashable) -> float:
        """The cycles for the instruction at `code`: its share of what its loop cannot keep."""
        now = self._issues = self._issues + 1
        loop_length = now - self._last_issue.get(code, now)
        self._last_issue[code] = now
        return self._cost * (1 - self._held / loop_length) if loop_length > self._held else 0
