"""`p[i]`. Like every call that a kernel makes, it is not compiled, so that it has a frame."""

from typing import Any

from ascendsim.memory.address import Address
from ascendsim.pipes.scalar import running_core


def load(at: Address) -> Any:
    return running_core().scalar_memory.load(at)


def store(at: Address, value: Any) -> None:
    running_core().scalar_memory.store(at, value)
