"""The statements around a line, told by indentation, which serves for Python and C++ alike."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from ascendsim.diagnostics.locations import Line, Location
from ascendsim.diagnostics.sources import lines_of

LOOPS = ("for", "while", "do")

_NO_CODE = re.compile(r"\s*(#|//|/\*|\*(\s|/|$)|$)")
_CONTINUES = re.compile(r"\s*([)\]{}]|(else|elif|except|finally)\b)")
_KEYWORD = re.compile(r"\s*(for|while|do|if|switch|with|yield|def)\b")
_REACH = 300  # lines


class Statement(NamedTuple):
    """Lines `first` to `last`, with all that is nested in them."""

    file: str
    first: int
    last: int
    keyword: str  # such as "for"; empty for a plain statement

    def __str__(self) -> str:
        line = Location(self.file, self.first)
        if self.keyword in ("", "yield"):
            return str(line)
        return f"the {'loop' if self.keyword in LOOPS else f'`{self.keyword}`'} at {line}"

    def holds(self, line: Line) -> bool:
        return line[0] == self.file and self.first <= line[1] <= self.last


def block_of(line: Line) -> list[Statement]:
    """The statement that starts on `line`, among those of its block. Empty without the source."""
    file, number = line
    lines = lines_of(file)
    if not 0 < number <= len(lines):
        return []
    depth = _indent(lines[number - 1])
    above, below = range(number, max(0, number - _REACH), -1), range(number + 1, number + _REACH)
    code = sorted([*_inside(lines, above, depth), *_inside(lines, below, depth)])
    block: list[Statement] = []
    for at in code:
        text = lines[at - 1]
        if _indent(text) == depth and not _CONTINUES.match(text):
            keyword = _KEYWORD.match(text)
            block.append(Statement(file, at, at, keyword[1] if keyword else ""))
        elif block:
            block[-1] = block[-1]._replace(last=at)
    return block if any(each.first == number for each in block) else []


def statement_at(line: Line) -> Statement | None:
    return next((each for each in block_of(line) if each.first == line[1]), None)


def nesting(line: Line) -> Iterator[Statement]:
    """The loops and branches around a line, innermost first, and so on up to its function."""
    while statement := _enclosing(line):
        yield statement
        if statement.keyword in ("", "def"):
            return
        line = statement.file, statement.first


def _enclosing(line: Line) -> Statement | None:
    file, number = line
    lines = lines_of(file)
    if not 0 < number <= len(lines):
        return None
    depth = _indent(lines[number - 1])
    for at in _inside(lines, range(number, max(0, number - _REACH), -1), 0):
        if _indent(lines[at - 1]) < depth and not _CONTINUES.match(lines[at - 1]):
            return statement_at((file, at))
    return None


def _inside(lines: Sequence[str], numbers: range, depth: int) -> Iterator[int]:
    code = (n for n in numbers if n <= len(lines) and not _NO_CODE.match(lines[n - 1]))
    return takewhile(lambda n: _indent(lines[n - 1]) >= depth, code)


def _indent(text: str) -> int:
    text = text.expandtabs(4)
    return len(text) - len(text.lstrip())
