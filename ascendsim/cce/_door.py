"""All that the layers above use of `cce` beyond its public names. Not for kernels.

Mostly it is what Ascend C must tell the core but cannot say with intrinsics.
"""

import functools
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar, cast

from ascendsim.cce._comparisons import in_counter_mode, vsel_by
from ascendsim.cce._conversions import current_half_scale, intrinsics_between
from ascendsim.cce._exports import publish
from ascendsim.cce._not_offered import about_missing
from ascendsim.cce._pointer import element_offset
from ascendsim.cce._scalars import field, scalar_bits
from ascendsim.cce._sync import CacheLine, DcciDst, MemDsbT
from ascendsim.chips import Chip
from ascendsim.diagnostics import Problem, Site
from ascendsim.isa.conversions import types_between
from ascendsim.isa.decoder import integer
from ascendsim.isa.pipe import EVENT_IDS
from ascendsim.memory.address import Buffer
from ascendsim.memory.placeholder import Placeholder
from ascendsim.memory.spaces import Space
from ascendsim.pipes.flags import Flag, find_flag
from ascendsim.pipes.scalar import running_core

__all__ = [
    "EVENT_IDS",
    "Bookkeeper",
    "CacheLine",
    "DcciDst",
    "MemDsbT",
    "about_missing",
    "api",
    "at_exit",
    "chip",
    "core_kind",
    "core_name",
    "core_state",
    "current_half_scale",
    "declare",
    "element_offset",
    "field",
    "in_counter_mode",
    "integer",
    "intrinsics_between",
    "is_unknown",
    "kernel_type",
    "known_or_zero",
    "mailbox",
    "meet",
    "publish",
    "report",
    "scalar_bits",
    "source_line",
    "spend",
    "types_between",
    "uncached",
    "vouch",
    "vsel_by",
]

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


def api(on: str | None = None, **synonyms: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark an Ascend C call: what it issues belongs to the caller's line and gets auto-sync.

    With `on`, "aiv" or "aic", the call does nothing on the other kind of core. `synonyms`
    are further keywords, each with the parameter that it stands for.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            core = running_core()
            if on is not None and core.kind != on:
                return cast(R, None)
            if kwargs and synonyms:
                _rename(function.__name__, kwargs, synonyms)
            if core.api_site is not None:
                return function(*args, **kwargs)
            core.api_site = core.sites.at(sys._getframe(1), True)
            try:
                return function(*args, **kwargs)
            finally:
                core.api_site = None

        return call

    return decorate


def _rename(call: str, keywords: dict[str, Any], synonyms: dict[str, str]) -> None:
    for synonym, name in synonyms.items():
        if synonym in keywords:
            if name in keywords:
                raise TypeError(f"{call} is given `{name}` twice, once as `{synonym}`")
            keywords[name] = keywords.pop(synonym)


class Bookkeeper:
    """A queue's line to its core. It does what `api`, `spend` and the flag intrinsics would,
    in fewer steps, since most calls of most kernels are queue calls."""

    __slots__ = ("_core", "set_flag", "wait_flag")

    def __init__(self) -> None:
        core = self._core = running_core()
        self.set_flag, self.wait_flag = core.set_flag, core.wait_flag

    def enter(self) -> Site:
        """Charge for the queue call that calls this, and give the site of that call."""
        core = self._core
        core.spend("queue")
        return core.api_site or core.sites.at(sys._getframe(2), True)

    def flag(self, src: int, dst: int, event_id: int) -> Flag:
        core = self._core
        return find_flag(core, "a queue", src, dst, event_id, core.site())


def report(problem: Problem) -> None:
    """Record a finding at the author's line and carry on. To stop instead, raise a `Fault`."""
    core = running_core()
    core.report(problem, core.site())


def spend(what: str) -> None:
    """Charge the scalar unit for library bookkeeping: a row of the chip's scalar costs."""
    running_core().spend(what)


def declare(space: Space, buffers: Iterable[Buffer]) -> None:
    """Name parts of a local memory, for the reports."""
    running_core().machine.buffers.update((space, buffer) for buffer in buffers)


def chip() -> Chip:
    return running_core().machine.chip


def kernel_type() -> str:
    return running_core().machine.kernel_type.name


def core_kind() -> str:
    return running_core().kind


def source_line() -> str:
    """The text of the author's line that is making this call."""
    return running_core().site().location.source


def core_name() -> str:
    return running_core().title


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


@contextmanager
def mailbox(key: Hashable, fill: bool, what: str) -> Iterator[None]:
    """Block until a one-place mailbox can be filled (or emptied), and do so on leaving."""
    core = running_core()
    core.machine.rendezvous.await_mailbox(core, key, fill, what)
    yield
    core.machine.rendezvous.flip_mailbox(core, key)


@contextmanager
def uncached() -> Iterator[None]:
    """Scalar accesses inside go straight to GM."""
    memory = running_core().scalar_memory
    memory.bypasses_cache = True
    try:
        yield
    finally:
        memory.bypasses_cache = False


def is_unknown(value: object) -> bool:
    """Whether `value` stands for a scalar that `data=False` left unknown."""
    return isinstance(value, Placeholder)


def known_or_zero(loaded: Any) -> int:
    """A loaded integer, or 0 if it is unknown: for uses in which any value takes the same time."""
    return 0 if is_unknown(loaded) else int(loaded)
