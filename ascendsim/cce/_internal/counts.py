"""The writes of MASK and CTRL around the count form of a vector call."""

from typing import Any

from ascendsim.cce._scalars import field
from ascendsim.isa.registers import COUNTER_MASK, FULL_MASK
from ascendsim.pipes.scalar import running_core


def begin_count(call: str, count: Any) -> None:
    """`set_mask_count()` and `set_vector_mask(0, count)`, as a count form begins."""
    core = running_core()
    registers = core.registers
    registers.mask = field(call, "count", count, 32)
    registers.ctrl |= COUNTER_MASK
    registers.set_at[COUNTER_MASK] = core.site()
    core.spend("mask_mode", "mask")


def end_count() -> None:
    """`set_mask_norm()` and `set_vector_mask(-1, -1)`, as a count form ends."""
    core = running_core()
    registers = core.registers
    registers.ctrl &= ~COUNTER_MASK
    registers.mask = FULL_MASK
    core.spend("mask_mode", "mask")
