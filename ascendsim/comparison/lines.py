"""The source lines of two runs, paired although the source was edited between them."""

import re
from collections.abc import Hashable, Sequence
from pathlib import PureWindowsPath
from typing import Literal, NamedTuple

from attrs import frozen

from ascendsim.comparison.change import Change
from ascendsim.comparison.pairing import Pairing
from ascendsim.diagnostics import Location
from ascendsim.report.excerpts import last_line
from ascendsim.report.measures import LineCost
from ascendsim.report.result import Result, run_of

_CALLED = re.compile(r"(\w+)(?:<[^()]*>|\[[^()]*\])?\(")
_BREAK_AT_BRACKET = re.compile(r"(?<=\()\n|,?\n(?=\))")


@frozen
class LineChange:
    """One line, as one chain of callers reaches it. `before` and `after` are its locations.

    `critical` is in cycles on the critical path; the other figures are summed over cores.
    """

    status: Literal["kept", "edited", "added", "removed"]
    before: Location | None
    after: Location | None
    source: str
    former_source: str  # of an edited line
    pipes: tuple[str, ...]
    critical: Change
    busy: Change
    waiting: Change
    instructions: Change

    @property
    def has_changed(self) -> bool:
        figures = (self.critical, self.busy, self.waiting, self.instructions)
        return self.status != "kept" or any(each.difference for each in figures)


class _Line(NamedTuple):
    cost: LineCost
    source: str
    # Its statement and then those of its callers, without spaces.
    texts: tuple[str, ...]


def line_changes(before: Result, after: Result) -> tuple[LineChange, ...]:
    """The largest change on the critical path first. Names of files and numbers may all differ."""
    old, new = before.analysis, after.analysis
    if not (old.lines and new.lines):
        return ()
    # Files from before `calls` know no callers.
    costs = (old.calls, new.calls) if old.calls and new.calls else (old.lines, new.lines)
    pairing = Pairing(_lines(before, costs[0]), _lines(after, costs[1]))
    pairing.anywhere(lambda line: (line.texts, line.cost.pipes))
    pairing.anywhere(lambda line: (line.texts[:2], line.cost.pipes))
    pairing.anywhere(lambda line: (tuple(map(_called, line.texts)), line.texts[0], line.cost.pipes))
    pairing.anywhere(lambda line: (line.texts[0], line.cost.pipes))
    pairing.in_place(lambda line: line.texts[0])
    pairing.in_place(lambda line: (_called(line.texts[0]), line.cost.pipes))
    return tuple(sorted((_change(*pair) for pair in pairing), key=_weight, reverse=True))


def file_name(location: Location) -> str:
    """Of a path that may come from another system."""
    return PureWindowsPath(location.file).name


def _lines(result: Result, costs: Sequence[LineCost]) -> list[_Line]:
    """In the order in which they would be read, were each function written out where it is used."""
    sources = run_of(result).sources

    def statement(at: Location) -> str:
        known = sources.get(at.file, {})
        numbers = range(at.line, last_line(at.file, at.line, lambda n: known.get(n, "")) + 1)
        parts = (known.get(number, "").strip().expandtabs(1) for number in numbers)
        return _BREAK_AT_BRACKET.sub("", "\n".join(parts)).replace("\n", " ")

    def text(at: Location) -> str:
        return "".join(statement(at).split()) or f"{file_name(at)}:{at.line}"

    return [
        _Line(cost, statement(at), tuple(map(text, (at, *at.callers()))))
        for cost in sorted(costs, key=lambda cost: cost.location.path())
        for at in [cost.location]
    ]


def _called(text: str) -> Hashable:
    return match[1] if (match := _CALLED.search(text)) else text


def _change(before: _Line | None, after: _Line | None) -> LineChange:
    latest = after or before
    assert latest
    former = before.source if before and after and before.texts[0] != after.texts[0] else None
    status: Literal["kept", "edited"] = "kept" if former is None else "edited"
    figures = {
        name: Change(*(getattr(side.cost, name) if side else 0 for side in (before, after)))
        for name in ("critical", "busy", "waiting", "instructions")
    }
    return LineChange(
        status="added" if not before else "removed" if not after else status,
        before=before.cost.location if before else None,
        after=after.cost.location if after else None,
        source=latest.source,
        former_source=former or "",
        pipes=latest.cost.pipes,
        **figures,
    )


def _weight(line: LineChange) -> tuple[float, ...]:
    figures = (line.critical, line.busy, line.waiting)
    return (*(abs(each.difference) for each in figures), line.has_changed)
