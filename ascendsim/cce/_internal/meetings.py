"""Waiting for other cores in software, through GM."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from ascendsim.memory.address import Address
from ascendsim.pipes.rendezvous import SlotUse
from ascendsim.pipes.scalar import running_core


def use_slots(
    call: str, first: Address, count: int = 1, stride: int = 32, is_barrier: bool = False
) -> SlotUse:
    """Have it checked that `count` words of GM start at zero, and are left to the library."""
    core = running_core()
    return core.rendezvous.use_slots(core, call, first, count, stride, is_barrier)


def meet(key: Hashable, parties: int, what: str) -> None:
    """Block until `parties` cores have called this with `key`, and order them."""
    core = running_core()
    core.rendezvous.meet(core, key, parties, what)


def count_up(key: Hashable) -> None:
    """Add one to a counter that all cores share."""
    core = running_core()
    core.rendezvous.count_up(core, key)


def await_count(key: Hashable, count: int, what: str, awaited: str) -> None:
    """Block until a counter has reached `count`, and order this core after those that raised it."""
    core = running_core()
    core.rendezvous.await_count(core, key, count, what, awaited)


@contextmanager
def mailbox(key: Hashable, fill: bool, what: str) -> Iterator[None]:
    """Block until a one-place mailbox can be filled (or emptied), and do so on leaving."""
    core = running_core()
    core.rendezvous.await_mailbox(core, key, fill, what)
    yield
    core.rendezvous.flip_mailbox(core, key)


@contextmanager
def uncached() -> Iterator[None]:
    """Scalar accesses inside go straight to GM."""
    memory = running_core().scalar_memory
    memory.bypasses_cache = True
    try:
        yield
    finally:
        memory.bypasses_cache = False
