"""Which line of the author's code made a call."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TypeAlias

from attrs import field, frozen

from ascendsim.diagnostics.sources import lines_of

_SIMULATOR = Path(__file__).parent.parent
_PORTS = _SIMULATOR / "kernels"
MAX_CALLERS = 8
_RESUMES = re.compile(r"with\b|for\b.*\bin\b")

Line: TypeAlias = tuple[str, int]  # a file, and a number in it
Chain: TypeAlias = tuple[Line, ...]  # of calls, outermost first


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
        lines = lines_of(self.file)
        return lines[self.line - 1].strip() if 0 < self.line <= len(lines) else ""

    def callers(self) -> Iterator["Location"]:
        """The chain of calls that led here, innermost first."""
        location = self
        while location.caller is not None:
            yield (location := location.caller)

    def path(self) -> Chain:
        """Its callers, outermost first, and then itself. This tells a helper's uses apart."""
        return tuple((each.file, each.line) for each in (self, *self.callers()))[::-1]

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


class Wrappers:
    """The functions that only synchronise, such as one that sets a flag and waits for it."""

    def __init__(self, working: Iterable[Location]) -> None:
        """`working` are the locations of the instructions."""
        chains = (each for location in working for each in (location, *location.callers()))
        self._others = {(each.file, each.function) for each in chains}

    def outside(self, location: Location) -> Location:
        """`location` or, if that is in a wrapper, the line that calls the wrapper."""
        while location.caller and (location.file, location.function) not in self._others:
            location = location.caller
        return location


def parting(first: Location, second: Location) -> tuple[Location, Location]:
    """The lines, in the innermost function that holds them both, that lead to two locations.

    A generator's code runs at several points of its caller, so that is never stepped out of.
    """
    chains = ([each, *each.callers()][::-1] for each in (first, second))
    for a, b in zip(*chains, strict=False):
        if a != b:
            return _outside_generators(first, a), _outside_generators(second, b)
    return first, second


def _outside_generators(location: Location, limit: Location) -> Location:
    while location is not limit and location.caller:
        if _RESUMES.match(location.caller.source):
            break
        location = location.caller
    return location


@cache
def is_simulator(filename: str) -> bool:
    path = _SIMULATOR.parent / filename  # compiled modules give theirs from there
    if filename.startswith("<attrs generated") or path.name == "contextlib.py":
        return True
    return path.is_relative_to(_SIMULATOR) and not path.is_relative_to(_PORTS)
