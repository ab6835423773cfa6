"""The special registers of a core. Instructions capture them at issue, in program order."""

from attrs import define, field

from ascendsim.diagnostics import Site

FULL_MASK = (1 << 128) - 1

# Bits of CTRL.
HF32 = 1 << 46
HF32_TIES_AWAY = 1 << 47
KEEP_INF_NAN = 1 << 48
SATURATE_INTEGERS = 1 << 53
COUNTER_MASK = 1 << 56
WRAP_CONVERSIONS = 1 << 59


@define
class Registers:
    mask: int = FULL_MASK
    ctrl: int = KEEP_INF_NAN
    # Registers that only one family of instructions uses, by name. One that is absent has
    # never been written.
    special: dict[str, int | str | tuple[int, ...]] = field(factory=dict)
    # Where each mode that outlives the kernel was last set: by name, or by its bit of CTRL.
    set_at: dict[str | int, Site] = field(factory=dict)
