"""The special registers of a core. Instructions capture them at issue, in program order."""

from typing import Final

from ascendsim.diagnostics import Site

FULL_MASK: Final = (1 << 128) - 1

# Bits of CTRL.
HF32: Final = 1 << 46
HF32_TIES_AWAY: Final = 1 << 47
KEEP_INF_NAN: Final = 1 << 48
SATURATE_INTEGERS: Final = 1 << 53
COUNTER_MASK: Final = 1 << 56
WRAP_CONVERSIONS: Final = 1 << 59


class Registers:
    def __init__(self) -> None:
        self.mask = FULL_MASK
        self.ctrl = KEEP_INF_NAN
        # Registers that only one family of instructions uses, by name. One that is absent has
        # never been written.
        self.special: dict[str, int | str | tuple[int, ...]] = {}
        # Where each mode that outlives the kernel was last set: by name, or by its bit of CTRL.
        self.set_at: dict[str | int, Site] = {}
