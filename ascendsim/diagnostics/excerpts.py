"""How a finding shows a source line: the text, a mark under its call, and who called it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import east_asian_width

from ascendsim.diagnostics.locations import MAX_CALLERS, Location
from ascendsim.diagnostics.wording import printable

_CALL = re.compile(r"(?!(?:if|for|while)\b)\b(?:[\w.]|::|->)+(?=(?:<[^()]*>)?[(\[])")


def excerpt(location: Location, captions: Iterable[str]) -> Iterator[str]:
    yield f"     --> {place(location)}"
    if source := printable(location.source):
        yield f"{location.line:5} | {source}"
    for caption in captions:
        yield f"      | {_underline(source)} {caption}"
    callers = list(location.callers())
    for callee, caller in zip([location, *callers], callers[:MAX_CALLERS], strict=False):
        inside = f"in `{callee.function}`, " if callee.function else ""
        yield f"      | {inside}called at {caller}: {caller.source}".removesuffix(": ")
    if len(callers) > MAX_CALLERS:
        yield f"      | and {len(callers) - MAX_CALLERS} more, from {callers[-1]}"


def place(location: Location) -> str:
    return f"{_nearby(location.file)}:{location.line}"


def call_name(location: Location) -> str:
    """The first call on a line, as its author wrote it."""
    name = _CALL.search(location.source)
    return name[0] if name else ""


def _nearby(file: str) -> str:
    """`file` relative to the working folder, if it lies inside."""
    try:
        return str(Path(file).relative_to(Path.cwd()))
    except (ValueError, OSError):
        return file


def _underline(source: str) -> str:
    """Carets under the first call or subscript of a line."""
    name = _CALL.search(source)
    return " " * _columns(source[: name.start()]) + "^" * _columns(name[0]) if name else "^"


def _columns(text: str) -> int:
    return sum(1 + (east_asian_width(each) in "WF") for each in text)
