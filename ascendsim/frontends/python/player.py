"""Plays a Python kernel, and finds its lines by looking at the stack."""

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from inspect import CO_GENERATOR
from types import CodeType, FrameType
from typing import Any, Final, TypeAlias

from ascendsim._speed.compiled import is_compiled
from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.diagnostics import Fault, Location, Site
from ascendsim.diagnostics.locations import MAX_CALLERS, is_simulator
from ascendsim.diagnostics.sources import file_of
from ascendsim.frontends.python.spinning import Spinning, allowed_seconds
from ascendsim.pipes.scalar import Core

# The innermost frames are known to be the simulator's own: that of the call that the kernel made
# and, unless they are compiled, those of `site` and of whoever asks.
_OWN_FRAMES: Final = 1 if is_compiled() else 3
_frame_at: Final = sys._getframe

# Picks, from the values of a kernel's variables, those that a loop may count in.
StateOf: TypeAlias = Callable[[Sequence[object]], Hashable]


class _Scope:
    """A function under a chain of callers.

    A call is known by its position in the source. Its offset in the code is quicker to read, but
    changes as the interpreter specialises a loop.
    """

    def __init__(self, chain: tuple[Hashable, ...], positions: Sequence[Hashable]) -> None:
        self.chain = chain  # the id of its code, then a position and an id for each caller
        self.positions = positions  # of each two bytes of its code
        self.by_position: dict[tuple[Hashable, bool], Site] = {}
        self.sites: dict[int, Site] = {}  # by offset, which is negated for Ascend C
        self.inner: dict[tuple[int, int], _Scope] = {}  # by a call's offset and the callee's id


class Scopes:
    """Those of one launch."""

    def __init__(self) -> None:
        self.outermost = _Scope((), [None])
        self._by_chain: dict[tuple[Hashable, ...], _Scope] = {}
        # By the id of a code object, which must therefore stay alive.
        self._codes: dict[int, tuple[CodeType, list[Hashable]]] = {}

    def within(self, outer: _Scope, offset: int, code: CodeType) -> _Scope:
        """The scope of `code`, called from that offset in `outer`."""
        key = offset, id(code)
        if (scope := outer.inner.get(key)) is not None:
            return scope
        if id(code) not in self._codes:
            self._codes[id(code)] = code, [*code.co_positions()]
        chain = (id(code), outer.positions[offset // 2], *outer.chain)[: 1 + 2 * MAX_CALLERS]
        scope = self._by_chain.setdefault(chain, _Scope(chain, self._codes[id(code)][1]))
        return outer.inner.setdefault(key, scope)


class PythonPlayer:
    def __init__(
        self, kernel: Callable[[], None], state_of: StateOf, scopes: Scopes, core: Core
    ) -> None:
        self._kernel, self._state_of = kernel, state_of
        self._scopes, self._core = scopes, core
        self._frame: FrameType | None = None
        self._scope = scopes.outermost  # of that frame
        # The author's frames at the latest call, outermost first, and their scopes.
        self._frames: list[FrameType] = []
        self._stack: list[_Scope] = []

    def run(self) -> None:
        launch = self._core.launch
        try:
            self._kernel()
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
            self._frame, self._frames, self._stack = None, [], []

    def site(self, ascendc: bool) -> Site:
        frame = _frame_at(_OWN_FRAMES)
        while frame is not self._frame:
            if not is_simulator(frame.f_code.co_filename):
                self._frame, self._scope = frame, self._scope_of(frame)
            elif (caller := frame.f_back) is not None:
                frame = caller
            else:
                return self._core.sites.entry
        offset, scope = frame.f_lasti, self._scope
        site = scope.sites.get(-offset if ascendc else offset)
        if site is None:
            place = scope.positions[offset // 2], ascendc
            if place not in scope.by_position:
                lines = [(each.f_code, each.f_lineno) for each in _author_frames(frame)]
                scope.by_position[place] = self._add(lines[::-1], ascendc)
            site = scope.sites[-offset if ascendc else offset] = scope.by_position[place]
        return site

    def _depth_of(self, frame: FrameType) -> int:
        """How many of the known frames lead to `frame`, itself included; 0 if it is new."""
        depth = len(self._frames)
        while depth and self._frames[depth - 1] is not frame:
            depth -= 1
        return depth

    def _scope_of(self, frame: FrameType) -> _Scope:
        """It looks outward only as far as the first frame that it knows."""
        if depth := self._depth_of(frame):
            self._forget_from(depth)
            return self._stack[depth - 1]
        code, caller = frame.f_code, frame.f_back
        while caller is not None and is_simulator(caller.f_code.co_filename):
            caller = caller.f_back
        if caller is None:
            self._forget_from(0)
            scope = self._scopes.within(self._scopes.outermost, 0, code)
        else:
            scope = self._scopes.within(self._scope_of(caller), caller.f_lasti, code)
        # A generator may be resumed from elsewhere.
        if SHORTCUTS.known_callers and not code.co_flags & CO_GENERATOR:
            self._frames.append(frame)
            self._stack.append(scope)
        return scope

    def _forget_from(self, depth: int) -> None:
        while len(self._frames) > depth:
            self._frames.pop()
            self._stack.pop()

    def fault_site(self, fault: Fault) -> Site:
        lines, traceback = [], fault.__traceback__
        while traceback is not None:
            if not is_simulator((code := traceback.tb_frame.f_code).co_filename):
                # The jump at the end of a loop may have no line.
                lines.append((code, traceback.tb_lineno or _line_before(code, traceback.tb_lasti)))
            traceback = traceback.tb_next
        return self._add(lines, False)

    def state(self) -> Hashable:
        # Typed loosely, since from Python 3.13 a frame's variables are not in a dict.
        frames: Iterator[Any] = _author_frames(self._core.thread.gr_frame or sys._getframe())
        return self._state_of([value for frame in frames for value in frame.f_locals.values()])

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
