"""The source excerpts, split into the tokens that the page colours."""

from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import Any

from pygments.lexers.c_cpp import CppLexer
from pygments.lexers.python import PythonLexer
from pygments.token import Token

from ascendsim.report.excerpts import is_cpp, last_line
from ascendsim.report.run import Run

_KINDS = {
    Token.Comment.Preproc: "keyword",
    Token.Comment.PreprocFile: "string",
    Token.Comment: "comment",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Decorator: "keyword",
    Token.String: "string",
    Token.Number: "literal",
    Token.Name: "name",
}
_LONGEST_COLOURED = 500  # characters of a line, beyond which the lexers may take very long


def listings(run: Run) -> list[dict[str, Any]]:
    """For each file: its lines as kinds and texts, and where its calls of several lines end."""
    labelled = (label.location for each in run.findings for label in (*each.labels, *each.related))
    calls = {at for location in (*run.sites, *labelled) for at in (location, *location.callers())}
    return [
        _listing(file, lines, {at.line for at in calls if at.file == file})
        for file, lines in run.sources.items()
        if lines
    ]


def _listing(file: str, lines: Mapping[int, str], calls: set[int]) -> dict[str, Any]:
    coloured: list[tuple[int, list[tuple[str, str]]]] = []
    for _, stretch in groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0]):
        numbers = [number for _, number in stretch]
        first_call = next((at for at, number in enumerate(numbers) if number in calls), 0)
        tokens = _tokens([lines[number] for number in numbers], first_call, is_cpp(file))
        coloured += zip(numbers, tokens, strict=True)
    ends = {line: last_line(file, line, lambda at: lines.get(at, "")) for line in sorted(calls)}
    return {"file": file, "lines": coloured, "ends": {a: b for a, b in ends.items() if b > a}}


def _tokens(lines: list[str], first_call: int, cpp: bool) -> Iterator[list[tuple[str, str]]]:
    """Of consecutive lines, which may begin inside a comment or a docstring."""
    lexed = [each if len(each) < _LONGEST_COLOURED and "\n" not in each else "" for each in lines]
    lead = "\n".join(lexed[:first_call])
    if cpp:
        opening = "/*" if "*/" in lead.partition("/*")[0] else ""
    else:
        opening = '"""' if lead.count('"""') % 2 else ""
    lexer = CppLexer() if cpp else PythonLexer()
    pieces: list[list[tuple[str, str]]] = [[]]
    for _, token, text in lexer.get_tokens_unprocessed("\n".join([opening, *lexed, ""])):
        kind = next((kind for parent, kind in _KINDS.items() if token in parent), "")
        for place, part in enumerate(text.split("\n")):
            if place:
                pieces.append([])
            if part:
                pieces[-1].append((kind, part))
    for line, found in zip(lines, pieces[1:], strict=False):
        yield _merged(found) if found else [("", line)]


def _merged(pieces: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Names are plain, apart from those that are called."""
    marked = []
    for (kind, text), (_, after) in pairwise([*pieces, ("", "")]):
        if kind == "name":
            kind = "call" if after.startswith(("(", "<")) else ""
        marked.append((kind, text))
    return [
        (kind, "".join(text for _, text in run)) for kind, run in groupby(marked, lambda p: p[0])
    ]
