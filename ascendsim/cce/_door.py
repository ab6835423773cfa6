"""What Ascend C must tell the core but cannot say with intrinsics. Not for kernels."""

import functools
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar, cast

from ascendsim.cce._pointer import Pointer
from ascendsim.chips import Chip
from ascendsim.diagnostics import Problem
from ascendsim.isa.decoder import integer, overflow
from ascendsim.memory.dtypes import Array
from ascendsim.pipes.scalar import running_core

__all__ = [
    "api",
    "at_exit",
    "chip",
    "core_name",
    "core_state",
    "field",
    "integer",
    "kernel_type",
    "meet",
    "peek",
    "post",
    "report",
    "spend",
    "take",
    "vouch",
]

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


def api(on: str | None = None) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark an Ascend C call: what it issues belongs to the caller's line and gets auto-sync.

    With `on`, "aiv" or "aic", the call does nothing on the other kind of core.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            core = running_core()
            if on is not None and core.kind != on:
                return cast(R, None)
            if core.api_site is not None:
                return function(*args, **kwargs)
            core.api_site = core.sites.at(sys._getframe(1), True)
            try:
                return function(*args, **kwargs)
            finally:
                core.api_site = None

        return call

    return decorate


def field(call: str, name: str, value: Any, bits: int) -> int:
    """A C integer of `bits` bits that is narrower than the intrinsic's field, or never gets there."""
    if type(value) is int and 0 <= value < 1 << bits:
        return value
    number = integer(call, name, value)
    if number >> bits:
        report(overflow(call, name, number, bits))
    return number & ((1 << bits) - 1)


def report(problem: Problem) -> None:
    """Record a finding at the author's line and carry on. To stop instead, raise a `Fault`."""
    core = running_core()
    core.report(problem, core.site())


def spend(what: str) -> None:
    """Charge the scalar unit for library bookkeeping: a row of the chip's scalar costs."""
    running_core().spend(what)


def chip() -> Chip:
    return running_core().machine.chip


def kernel_type() -> str:
    return running_core().machine.kernel_type.name


def core_name() -> str:
    return running_core().name


def core_state(kind: type[T]) -> T:
    """This core's one instance of `kind`, made on first use: the library's global variables."""
    state = running_core().library_state
    if kind not in state:
        state[kind] = kind()
    return cast(T, state[kind])


def at_exit(destructor: Callable[[], None]) -> None:
    """Run `destructor` when the kernel returns, as if from the current line."""
    core = running_core()
    core.destructors.append((destructor, core.site()))


@contextmanager
def vouch() -> Iterator[None]:
    """Excuse the GM races and doubtful padding of what a library call issues inside."""
    core = running_core()
    outer = core.api_site
    core.api_site = core.sites.vouched(core.site())
    try:
        yield
    finally:
        core.api_site = outer


def meet(key: Hashable, parties: int, what: str) -> None:
    """Block until `parties` cores have called this with `key`, and order them."""
    core = running_core()
    core.machine.rendezvous.meet(core, key, parties, what)


def post(key: Hashable, what: str) -> None:
    """Fill a one-place mailbox, blocking while it is full."""
    core = running_core()
    core.machine.rendezvous.hand_over(core, key, True, what)


def take(key: Hashable, what: str) -> None:
    """Empty a one-place mailbox, blocking while it is empty."""
    core = running_core()
    core.machine.rendezvous.hand_over(core, key, False, what)


def peek(pointer: Pointer, count: int, show: Callable[[Array | None], None]) -> None:
    """Call `show` with a copy of `count` elements once the writes issued so far have landed.

    Neither timing nor checks notice. Without data, `show` gets None.
    """
    running_core().inspect(pointer, count, show)
