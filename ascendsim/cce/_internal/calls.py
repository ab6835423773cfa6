"""What makes a function an Ascend C call: its line, its findings and its time."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar, cast

from ascendsim.diagnostics import Location, Problem, Site
from ascendsim.memory.address import Address
from ascendsim.pipes.flags import Flag
from ascendsim.pipes.scalar import running_core

P = ParamSpec("P")
R = TypeVar("R")


def api(on: str | None = None, **synonyms: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark an Ascend C call: what it issues belongs to the caller's line and gets auto-sync.

    With `on`, "aiv" or "aic", the call does nothing on the other kind of core; it is left on
    the call as `core_kind`. `synonyms` are further keywords, each with the parameter that it
    stands for.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        name = function.__name__

        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            core = running_core()
            if on is not None and core.kind != on:
                if core.api_site is None and not core.launch.kernel_type.is_mixed:
                    skip(name, *args, *kwargs.values())
                return cast(R, None)
            if kwargs and synonyms:
                _rename(name, kwargs, synonyms)
            if core.api_site is not None:
                return function(*args, **kwargs)
            core.api_site = core.player.site(True)
            core.api_calls.append((core.time, name))
            try:
                return function(*args, **kwargs)
            finally:
                core.api_site = None

        vars(call)["core_kind"] = on
        return call

    return decorate


def skip(name: str, *operands: object) -> None:
    """Note a call that is left to the other kind of core. One that only sets a mode is no loss."""
    core = running_core()
    moves_data = (isinstance(each, Address) or hasattr(each, "GetPhyAddr") for each in operands)
    if not core.launch.kernel_type.is_mixed and any(moves_data):
        site = core.api_site or core.player.site(True)
        core.skipped_calls.setdefault(site.location, name)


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
        return core.api_site or core.player.site(True)

    def flag(self, src: int, dst: int, event_id: int) -> Flag:
        core = self._core
        return core.flag("a queue", src, dst, event_id, core.site())


def report(problem: Problem) -> None:
    """Record a finding at the author's line and carry on. To stop instead, raise a `Fault`."""
    core = running_core()
    core.report(problem, core.site())


def spend(what: str) -> None:
    """Charge the scalar unit for library bookkeeping: a row of the chip's scalar costs."""
    running_core().run_library(what)


def location() -> Location:
    """The author's line that is making this call."""
    return running_core().site().location


def at_exit(destructor: Callable[[], None]) -> None:
    """Run `destructor` when the kernel returns, as if from the current line."""
    core = running_core()
    core.destructors.append((destructor, core.site()))


@contextmanager
def trusted_code() -> Iterator[None]:
    """Excuse the GM races and doubtful padding of what a library call issues inside."""
    core = running_core()
    outer = core.api_site
    core.api_site = core.sites.trusted(core.site())
    try:
        yield
    finally:
        core.api_site = outer
