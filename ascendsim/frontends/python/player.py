"""The front end of Python kernels. It finds their lines by looking at the stack."""

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from inspect import CO_GENERATOR
from types import CodeType, FrameType
from typing import Any, NamedTuple

from ascendsim.diagnostics import Fault, Language, Location, Site
from ascendsim.diagnostics.locations import MAX_CALLERS, is_simulator
from ascendsim.diagnostics.sources import file_of
from ascendsim.frontends.python.missing_names import run_explaining
from ascendsim.frontends.python.spinning import Spinning, allowed_seconds, stopping_spins
from ascendsim.pipes.options import Options
from ascendsim.pipes.scalar import Core
from ascendsim.pipes.watchdog import Watchdog


class _Scope(NamedTuple):
    """A function under a chain of callers."""

    chain: tuple[int, ...]  # the id of its code, then an offset and an id for each caller
    sites: dict[int, Site]  # by instruction offset
    inner: dict[tuple[int, int], "_Scope"]  # by the offset of a call and the id of the callee


class PythonFrontEnd:
    language: Language = "python"

    def __init__(self, function: Callable[..., object], arguments: Sequence[Any]) -> None:
        self.function, self.arguments = function, arguments
        self.outermost = _Scope((), {}, {})
        self._by_chain: dict[tuple[int, ...], _Scope] = {}
        # Chains are keyed by the ids of code objects, which must therefore stay alive.
        self._codes: list[CodeType] = []
        self.watchdog: Watchdog | None = None  # once a core has started

    @contextmanager
    def opened(self, options: Options) -> Iterator["PythonFrontEnd"]:
        with stopping_spins(self._issued, allowed_seconds(options.max_instructions)):
            yield self

    def _issued(self) -> int:
        return self.watchdog.issued if self.watchdog else 0

    def player(self, core: Core) -> "PythonPlayer":
        return PythonPlayer(self, core)

    def enter(self, outer: _Scope, offset: int, code: CodeType) -> _Scope:
        """The scope of `code`, called from that offset in `outer`."""
        chain = (id(code), offset, *outer.chain)[: 1 + 2 * MAX_CALLERS]
        self._codes.append(code)
        scope = self._by_chain.setdefault(chain, _Scope(chain, {}, {}))
        return outer.inner.setdefault((offset, id(code)), scope)


class PythonPlayer:
    __slots__ = ("_core", "_frame", "_front_end", "_in_frame", "_stack")

    def __init__(self, front_end: PythonFrontEnd, core: Core) -> None:
        self._front_end, self._core = front_end, core
        self._frame: FrameType | None = None
        self._in_frame: dict[int, Site] = {}
        self._stack: dict[FrameType, _Scope] = {}  # at the latest call, outermost first

    def run(self) -> None:
        launch = self._core.launch
        self._front_end.watchdog = launch.watchdog
        try:
            run_explaining(self._front_end.function, *self._front_end.arguments)
        except Spinning as spinning:
            limit = launch.options.max_instructions
            raise Fault(
                "runaway",
                f"the kernel has run for {allowed_seconds(limit):g} s of CPU time without issuing "
                "an instruction",
                "look for a loop that never ends; if it is just long, raise "
                f"max_instructions={limit}, with which the time grows",
            ).with_traceback(spinning.__traceback__) from None
        finally:
            self._frame, self._stack = None, {}

    def site(self, ascendc: bool) -> Site:
        frame = sys._getframe(2)  # whoever asks is the simulator's own
        while frame is not self._frame:
            if not is_simulator(frame.f_code.co_filename):
                self._frame, self._in_frame = frame, self._scope_of(frame).sites
            elif (caller := frame.f_back) is not None:
                frame = caller
            else:
                return self._core.sites.entry
        key = -frame.f_lasti if ascendc else frame.f_lasti
        site = self._in_frame.get(key)
        if site is None:
            lines = [(each.f_code, each.f_lineno) for each in _author_frames(frame)]
            site = self._in_frame[key] = self._add(lines[::-1], ascendc)
        return site

    def _scope_of(self, frame: FrameType) -> _Scope:
        """It looks outward only as far as the first frame that it knows."""
        stack = self._stack
        if (scope := stack.get(frame)) is not None:
            while next(reversed(stack)) is not frame:
                stack.popitem()
            return scope
        code, caller = frame.f_code, frame.f_back
        while (
            caller is not None and caller not in stack and is_simulator(caller.f_code.co_filename)
        ):
            caller = caller.f_back
        if caller is None:
            stack.clear()
            outer, offset = self._front_end.outermost, 0
        else:
            outer, offset = self._scope_of(caller), caller.f_lasti
        scope = outer.inner.get((offset, id(code))) or self._front_end.enter(outer, offset, code)
        if not code.co_flags & CO_GENERATOR:  # which may be resumed from elsewhere
            stack[frame] = scope
        return scope

    def fault_site(self, fault: Fault) -> Site:
        lines, traceback = [], fault.__traceback__
        while traceback is not None:
            if not is_simulator((code := traceback.tb_frame.f_code).co_filename):
                # The jump at the end of a loop may have no line.
                lines.append((code, traceback.tb_lineno or _line_before(code, traceback.tb_lasti)))
            traceback = traceback.tb_next
        return self._add(lines, False)

    def state(self) -> Hashable:
        return tuple(each for each in self.variables() if type(each) is int)

    def variables(self) -> Iterator[object]:
        frames = _author_frames(self._core.thread.gr_frame or sys._getframe())
        return (value for frame in frames for value in frame.f_locals.values())

    def _add(self, outermost_first: list[tuple[CodeType, int]], ascendc: bool) -> Site:
        location = None
        for code, line in outermost_first[-1 - MAX_CALLERS :]:
            location = Location(file_of(code), line, code.co_name, location)
        sites = self._core.sites
        return sites.add(location, ascendc) if location else sites.entry


def _line_before(code: CodeType, offset: int) -> int:
    lines = [line for start, _, line in code.co_lines() if line and start <= offset]
    return lines[-1] if lines else code.co_firstlineno


def _author_frames(frame: FrameType | None) -> Iterator[FrameType]:
    """The frames from `frame` outward that are not the simulator's own."""
    while frame is not None:
        if not is_simulator(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back
