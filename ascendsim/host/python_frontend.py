"""The front end of Python kernels. It finds their lines by looking at the stack."""

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from ascendsim.diagnostics import Fault, Language, Location, Site
from ascendsim.diagnostics.locations import MAX_CALLERS, is_simulator
from ascendsim.diagnostics.sources import file_of
from ascendsim.host.missing_names import run_explaining
from ascendsim.host.spinning import Spinning, allowed_seconds, stopping_spins
from ascendsim.pipes.options import Options
from ascendsim.pipes.scalar import Core
from ascendsim.pipes.watchdog import Watchdog


class PythonFrontEnd:
    language: Language = "python"

    def __init__(self, function: Callable[..., object], arguments: Sequence[Any]) -> None:
        self.function, self.arguments = function, arguments
        self._by_chain: dict[tuple[int, ...], dict[int, Site]] = {}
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

    def sites_in(self, frame: FrameType) -> dict[int, Site]:
        """The known sites of this function under these callers, by instruction offset."""
        chain = [id(frame.f_code)]
        caller = frame.f_back
        while caller is not None and len(chain) <= 2 * MAX_CALLERS:
            if not is_simulator(caller.f_code.co_filename):
                chain += (id(caller.f_code), caller.f_lasti)
            caller = caller.f_back
        sites = self._by_chain.get(key := tuple(chain))
        if sites is None:
            sites = self._by_chain[key] = {}
            self._codes += (each.f_code for each in _author_frames(frame))
        return sites


class PythonPlayer:
    __slots__ = ("_core", "_frame", "_front_end", "_in_frame")

    def __init__(self, front_end: PythonFrontEnd, core: Core) -> None:
        self._front_end, self._core = front_end, core
        self._frame: FrameType | None = None
        self._in_frame: dict[int, Site] = {}

    def run(self) -> None:
        machine = self._core.launch
        self._front_end.watchdog = machine.watchdog
        try:
            run_explaining(self._front_end.function, *self._front_end.arguments)
        except Spinning as spinning:
            limit = machine.options.max_instructions
            raise Fault(
                "runaway",
                f"the kernel has run for {allowed_seconds(limit):g} s of CPU time without issuing "
                "an instruction",
                "look for a loop that never ends; if it is just long, raise "
                f"max_instructions={limit}, with which the time grows",
            ).with_traceback(spinning.__traceback__) from None
        finally:
            self._frame = None

    def site(self, ascendc: bool) -> Site:
        frame = sys._getframe(2)  # whoever asks is the simulator's own
        while frame is not self._frame:
            if not is_simulator(frame.f_code.co_filename):
                self._frame, self._in_frame = frame, self._front_end.sites_in(frame)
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
