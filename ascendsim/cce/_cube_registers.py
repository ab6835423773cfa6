"""Writes to the registers that only a cube core has."""

from typing import SupportsIndex

from ascendsim.cce._scalars import word
from ascendsim.pipes.scalar import running_core


def write_cube_register(name: str, config: SupportsIndex) -> int:
    """What the intrinsic `set_<name>` does. Gives the value written."""
    core, call = running_core(), f"set_{name}"
    core.require("aic", call)
    value = core.registers.special[name] = word(call, "config", config)
    core.spend("register")
    return value
