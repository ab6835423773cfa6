"""Which line of the author's code made a call."""

import linecache
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, TracebackType

from attrs import field, frozen

_SIMULATOR = Path(__file__).parent.parent
_PORTS = _SIMULATOR / "kernels"
_MAX_CALLERS = 8


@frozen(cache_hash=True)
class Location:
    """A source line, and the line that called its function if that is kernel code too."""

    file: str
    line: int
    function: str = field(default="", eq=False)
    caller: "Location | None" = field(default=None, eq=False, repr=False)

    @property
    def source(self) -> str:
        """The text of the line, or "" if the file cannot be read."""
        return linecache.getline(self.file, self.line).strip()

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


@frozen(eq=False)
class Site:
    """One place that issues instructions. `index` is its opaque id within a launch."""

    index: int
    location: Location
    ascendc: bool = False
    # Library code whose hazards are by design, such as the polling in a software barrier.
    vouched: bool = False


@cache
def is_simulator(filename: str) -> bool:
    path = Path(filename)
    if filename.startswith("<attrs generated") or path.name == "contextlib.py":
        return True
    return path.is_relative_to(_SIMULATOR) and not path.is_relative_to(_PORTS)


def author_frame(frame: FrameType | None) -> FrameType | None:
    """The innermost frame, from `frame` outward, that is not the simulator's own."""
    while frame is not None and is_simulator(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


def _locate(frame: FrameType | None, callers: int = _MAX_CALLERS) -> Location | None:
    frame = author_frame(frame)
    if frame is None or callers < 0:
        return None
    code = frame.f_code
    caller = _locate(frame.f_back, callers - 1)
    return Location(code.co_filename, frame.f_lineno, code.co_name, caller)


class SiteTable:
    """The sites of one launch, each resolved to a line only once."""

    def __init__(self, entry: Location) -> None:
        self.sites: list[Site] = []
        self.entry = self.add(entry)
        self._by_call: dict[tuple[int, int, int], dict[int, Site]] = {}
        self._vouched: dict[Site, Site] = {}
        # Calls are keyed by the ids of code objects, which must therefore stay alive.
        self._codes: list[CodeType] = []
        self._frame: FrameType | None = None
        self._in_frame: dict[int, Site] = {}

    def add(self, location: Location, ascendc: bool = False, vouched: bool = False) -> Site:
        site = Site(len(self.sites), location, ascendc, vouched)
        self.sites.append(site)
        return site

    def at(self, frame: FrameType | None, ascendc: bool = False) -> Site:
        """The site of the call that `frame`, or the author's frame around it, is making."""
        if frame is not self._frame:
            frame = author_frame(frame)
            if frame is not None:
                self._enter(frame)
        if frame is None:
            return self.entry
        key = -frame.f_lasti if ascendc else frame.f_lasti
        site = self._in_frame.get(key)
        if site is None:
            site = self._in_frame[key] = self.add(_locate(frame) or self.entry.location, ascendc)
        return site

    def _enter(self, frame: FrameType) -> None:
        caller = frame.f_back or frame
        call = (id(frame.f_code), id(caller.f_code), caller.f_lasti)
        sites = self._by_call.get(call)
        if sites is None:
            sites = self._by_call[call] = {}
            self._codes += (frame.f_code, caller.f_code)
        self._frame, self._in_frame = frame, sites

    def raising(self, traceback: TracebackType | None) -> Site:
        """The site at which an exception left the author's code."""
        location = None
        while traceback is not None:
            code = traceback.tb_frame.f_code
            if not is_simulator(code.co_filename):
                location = Location(code.co_filename, traceback.tb_lineno, code.co_name, location)
            traceback = traceback.tb_next
        return self.add(location) if location else self.entry

    def vouched(self, site: Site) -> Site:
        if site not in self._vouched:
            self._vouched[site] = self.add(site.location, site.ascendc, vouched=True)
        return self._vouched[site]
