"""What makes a function an Ascend C call: its line, its findings and its time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ascendsim.diagnostics import Location, Problem, Site
from ascendsim.memory.address import Address
from ascendsim.pipes.flags import Flag
from ascendsim.pipes.scalar import running_core


class ApiCall:
    """A function that `api` has marked."""

    def __init__(
        self, function: Callable[..., Any], on: str | None, synonyms: dict[str, str]
    ) -> None:
        self._function, self._name = function, function.__name__
        self._on, self._synonyms = on, synonyms

    def run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        core = running_core()
        if self._on is not None and core.kind != self._on:
            if core.api_site is None and not core.launch.kernel_type.is_mixed:
                skip(self._name, *args, *kwargs.values())
            return None
        if core.api_site is not None:
            return self._call(args, kwargs)
        core.api_site = core.player.site(True)
        core.api_calls.add(core.time, self._name)
        try:
            return self._call(args, kwargs)
        finally:
            core.api_site = None

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not kwargs:
            return self._function(*args)
        _rename(self._name, kwargs, self._synonyms)
        return self._function(*args, **kwargs)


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

    def __init__(self) -> None:
        self._core = running_core()

    def set_flag(self, flag: Flag, site: Site) -> None:
        self._core.set_flag(flag, site)

    def wait_flag(self, flag: Flag, site: Site) -> None:
        self._core.wait_flag(flag, site, by_queue=True)

    def enter(self) -> Site:
        """Charge for the queue call that calls this, and give the site of that call."""
        core = self._core
        core.spend("queue")
        return core.api_site or core.player.site(True)

    def flag(self, src: Any, dst: Any, event_id: int) -> Flag:
        return self._core.flag("a queue", src, dst, event_id)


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
