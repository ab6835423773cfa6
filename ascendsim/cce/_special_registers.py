"""Reads and writes of the registers that only one family of instructions uses."""

from typing import SupportsIndex, cast

from ascendsim.cce._scalars import word
from ascendsim.pipes.scalar import running_core


def write_register(name: str, config: SupportsIndex) -> int:
    """What the intrinsic `set_<name>` does. Gives the value written."""
    core = running_core()
    value = core.registers.special[name] = word(f"set_{name}", "config", config)
    core.spend("register")
    return value


def write_cube_register(name: str, config: SupportsIndex) -> int:
    """`write_register`, for one that only a cube core has."""
    running_core().require("aic", f"set_{name}")
    return write_register(name, config)


def read_register(name: str) -> int:
    """What the intrinsic `get_<name>` does. A register that was never written gives 0."""
    core = running_core()
    core.spend("register")
    return cast(int, core.registers.special.get(name, 0))
