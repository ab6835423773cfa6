"""The MASK and CTRL registers. A write affects the instructions issued after it."""

from typing import SupportsIndex

from ascendsim.cce._scalars import bit_pattern, word
from ascendsim.isa.integers import integer
from ascendsim.isa.registers import COUNTER_MASK, FULL_MASK, HF32
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "get_ctrl",
    "sbitset0",
    "sbitset1",
    "set_ctrl",
    "set_mask_count",
    "set_mask_norm",
    "set_vector_mask",
]


@cpp("(uint64_t high, uint64_t low)")
def set_vector_mask(high: SupportsIndex, low: SupportsIndex) -> None:
    """Write MASK: a bit a lane, with lanes 0 to 63 in `low`; in counter mode, `low` is a count.

    `set_vector_mask(-1, -1)` enables every lane.

    Pipe: S. Types: none.
    """
    core = running_core()
    if type(high) is type(low) is int and high == low == -1:
        core.registers.mask = FULL_MASK
    elif type(high) is type(low) is int and not (high | low) >> 64:
        core.registers.mask = high << 64 | low
    else:
        upper = bit_pattern("set_vector_mask", "high", high)
        core.registers.mask = upper << 64 | bit_pattern("set_vector_mask", "low", low)
    core.spend("mask")


@cpp("()")
def set_mask_count() -> None:
    """Enter counter mode: MASK is a number of elements, and `repeat` is ignored.

    Pipe: S. Types: none.
    """
    core = running_core()
    core.registers.ctrl |= COUNTER_MASK
    core.registers.set_at[COUNTER_MASK] = core.api_site or core.site()
    core.spend("mask_mode")


@cpp("()")
def set_mask_norm() -> None:
    """Return to normal mode, in which bit i of MASK enables lane i of every repeat.

    Pipe: S. Types: none.
    """
    core = running_core()
    core.registers.ctrl &= ~COUNTER_MASK
    core.spend("mask_mode")


@cpp("() -> int64_t")
def get_ctrl() -> int:
    """The 64 bits of CTRL.

    Pipe: S. Types: none.
    """
    core = running_core()
    core.spend("register")
    return core.registers.ctrl


@cpp("(uint64_t config)")
def set_ctrl(config: SupportsIndex) -> None:
    """Write all of CTRL.

    Bit 48 lets half and bfloat16_t results be Inf or NaN, and is set at launch; without it they
    saturate. Bit 53 makes integer arithmetic saturate, 56 is counter mode, and 59 makes
    conversions to integers wrap.

    Pipe: S. Types: none.
    """
    core = running_core()
    registers, ctrl = core.registers, word("set_ctrl", "config", config)
    for mode in (COUNTER_MASK, HF32):
        if ctrl & ~registers.ctrl & mode:
            registers.set_at[mode] = core.site()
    registers.ctrl = ctrl
    core.spend("register")


@cpp("(uint64_t x, int64_t idx) -> uint64_t")
def sbitset0(x: SupportsIndex, idx: SupportsIndex) -> int:
    """`x` with bit `idx` cleared.

    Pipe: S. Types: uint64_t.
    """
    return bit_pattern("sbitset0", "x", x) & ~_bit("sbitset0", idx)


@cpp("(uint64_t x, int64_t idx) -> uint64_t")
def sbitset1(x: SupportsIndex, idx: SupportsIndex) -> int:
    """`x` with bit `idx` set.

    Pipe: S. Types: uint64_t.
    """
    return bit_pattern("sbitset1", "x", x) | _bit("sbitset1", idx)


def _bit(call: str, idx: SupportsIndex) -> int:
    position = integer(call, "idx", idx)
    if position > 63:
        raise ValueError(f"`idx` of {call} must be at most 63, got {position}")
    return 1 << position
