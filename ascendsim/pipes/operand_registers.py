"""What it costs to load an instruction's operands and pack them into registers.

In a short loop the compiler does that once, and keeps them. A longer loop has more operands than
there are registers, and the rest are prepared again on every turn.
"""

from ascendsim.chips import Chip


class OperandRegisters:
    def __init__(self, chip: Chip) -> None:
        self._cost, self._held = chip.scalar["operands"], chip.scalar_caches.instructions_held
        self._issues = 0
        self._last_issue: dict[int, int] = {}

    def loop_length(self, code: int) -> int:
        """Note the instruction at `code`; give how many ago it last ran, or 0 if it has not."""
        now = self._issues = self._issues + 1
        length = now - self._last_issue.get(code, now)
        self._last_issue[code] = now
        return length

    def cycles(self, loop_length: int) -> float:
        """An instruction's share of what its loop cannot keep."""
        return self._cost * (1 - self._held / loop_length) if loop_length > self._held else 0.0
