"""A comparison as plain text."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from ascendsim.comparison.lines import LineChange
from ascendsim.comparison.outline import Outline, Section, Table, percent, signed, whereabouts
from ascendsim.diagnostics.wording import counted, printable

_MOST_SECTIONS, _MOST_ROWS, _MOST_LINES = 5, 20, 12
_WIDEST, _NARROWEST = 120, 60
_MARKS = {"kept": " ", "edited": "~", "added": "+", "removed": "-"}
_LEGEND = "+ added, - removed, ~ edited. Cycles: `busy` and `waiting` are summed over cores."


def as_text(outline: Outline) -> str:
    width = max(_NARROWEST, min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST))
    shown = outline.sections[:_MOST_SECTIONS]
    paragraphs = [text for section in shown for text in _paragraphs(section, width)]
    if more := len(outline.sections[_MOST_SECTIONS:]):
        paragraphs.append([f"The page has {more:,} more of the launches."])
    if any(section.lines for section in shown):
        paragraphs.append(textwrap.wrap(_LEGEND, width))
    return "\n\n".join("\n".join(map(str.rstrip, lines)) for lines in paragraphs)


def _paragraphs(section: Section, width: int) -> Iterator[list[str]]:
    def wrapped(text: str, first: str = "") -> list[str]:
        indent = " " * len(first)
        return textwrap.wrap(printable(text), width, initial_indent=first, subsequent_indent=indent)

    yield [
        *wrapped(section.headline),
        *(line for fault in section.faults for line in wrapped(fault, "  ! ")),
        *(line for note in section.notes for line in wrapped(note, "  - ")),
    ]
    yield from map(_table, section.tables)
    if section.lines:
        yield list(_lines(section.lines, width))


def _table(table: Table) -> list[str]:
    largest = sorted(table.rows, key=lambda row: -abs(row.time.difference))[:_MOST_ROWS]
    cells = [
        (f"  {printable(row.label)}", f"{row.time.before:,.3f}", f"{row.time.after:,.3f}", change)
        for row in table.rows
        if row in largest
        for change in [percent(row.time)]
    ]
    lines = _aligned([(table.title, *table.columns), *cells], labelled=True)
    more = len(table.rows) - len(cells)
    return lines + [f"  and {more:,} more, with smaller changes"] * bool(more)


def _lines(changes: Sequence[LineChange], width: int) -> Iterator[str]:
    shown = changes[:_MOST_LINES]
    cells = [(signed(each.critical), signed(each.busy), signed(each.waiting)) for each in shown]
    header, *figures = _aligned([("critical path", "busy", "waiting"), *cells], labelled=False)
    yield f"{header}    line"
    for numbers, line in zip(figures, shown, strict=True):
        head = f"{numbers}  {_MARKS[line.status]} "
        yield f"{head}{'+'.join(line.pipes)} {printable(whereabouts(line))}"
        if line.source:
            yield _clipped(" " * (len(head) + 2) + printable(line.source), width)
    if more := len(changes[_MOST_LINES:]):
        yield f"The page has {counted(more, 'more line')}, with smaller changes."


def _aligned(rows: Sequence[Sequence[str]], labelled: bool) -> list[str]:
    """To the right, but for the labels in the first column."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            set_cell_size(cell, width) if labelled and not index else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]


def _clipped(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 3) + "..."
