"""What a call may ask about its core and its launch, and keep there."""

from collections.abc import Iterable
from typing import TypeVar

from ascendsim.chips import Chip
from ascendsim.diagnostics import Language, QueueRole
from ascendsim.memory.address import Buffer
from ascendsim.memory.spaces import Space
from ascendsim.pipes.scalar import running_core

T = TypeVar("T")


def chip() -> Chip:
    return running_core().launch.chip


def kernel_type() -> str:
    return running_core().launch.kernel_type.name


def tiling_key() -> int:
    return running_core().launch.options.tiling_key


def language() -> Language:
    return running_core().launch.language


def core_kind() -> str:
    return running_core().kind


def core_name() -> str:
    return running_core().title


def core_state(kind: type[T]) -> T:
    """This core's one instance of `kind`, made on first use: the library's global variables."""
    state = running_core().library_state
    if kind not in state:
        state[kind] = kind()
    instance: T = state[kind]
    return instance


def declare(space: Space, buffers: Iterable[Buffer]) -> None:
    """Name parts of a local memory, for the reports."""
    core, declared = running_core(), list(buffers)
    core.extents.declare(space, declared)
    core.launch.buffers.update((space, buffer) for buffer in declared)


def declare_queue(role: QueueRole, buffers: Iterable[Buffer]) -> None:
    """Say which queue some buffers belong to, for the findings."""
    running_core().queue_roles.update(dict.fromkeys(buffers, role))


def buffer_at(space: Space, address: int) -> Buffer | None:
    """The buffer that this core last declared over a byte of local memory."""
    return running_core().extents.holding(space, address)
