"""The parts of the author's files that a result keeps."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from ascendsim.diagnostics import Location
from ascendsim.diagnostics.sources import lines_of

_CONTEXT_LINES = 4
_LONGEST_CALL = 40  # lines
_CPP_SUFFIXES = (".asc", ".c", ".cc", ".cce", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc", ".inl")
_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_NO_PYTHON, _NO_CPP = re.compile(f"{_STRING}|#.*"), re.compile(rf"{_STRING}|//.*|/\*.*?\*/")


def is_cpp(file: str) -> bool:
    return file.lower().endswith(_CPP_SUFFIXES)


def excerpts(locations: Iterable[Location]) -> dict[str, dict[int, str]]:
    """Read now, because the files may change, or the result be viewed on another machine."""
    calls = defaultdict(set)
    for location in locations:
        for at in (location, *location.callers()):
            calls[at.file].add(at.line)
    return {file: _excerpt(file, calls[file]) for file in sorted(calls)}


def _excerpt(file: str, calls: set[int]) -> dict[int, str]:
    lines = lines_of(file)

    def text(number: int) -> str:
        return lines[number - 1].rstrip() if 0 < number <= len(lines) else ""

    wanted: set[int] = set()
    for first in calls:
        last = last_line(file, first, text)
        wanted.update(range(first - _CONTEXT_LINES, last + _CONTEXT_LINES + 1))
    for above, below in pairwise(sorted(wanted)):
        if below - above <= _CONTEXT_LINES:  # too short a gap to be worth its mark
            wanted.update(range(above, below))
    return {number: text(number) for number in sorted(wanted) if 0 < number <= len(lines)}


def last_line(file: str, first: int, text: Callable[[int], str]) -> int:
    """Where the call that begins on line `first` ends, as its brackets tell."""
    no_code, depth, has_opened = _NO_CPP if is_cpp(file) else _NO_PYTHON, 0, False
    for number in range(first, first + _LONGEST_CALL):
        code = no_code.sub("", text(number)).rstrip()
        depth += code.count("(") + code.count("[") - code.count(")") - code.count("]")
        has_opened |= "(" in code
        in_template = not has_opened and code.endswith((",", "<"))
        if depth <= 0 and not in_template and not code.endswith("\\"):
            return number
    return first
