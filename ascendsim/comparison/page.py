"""A comparison as HTML: a page of its own, or a cell's output in Jupyter. It needs no script."""

import html
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from string import Template

from ascendsim.comparison.change import Change
from ascendsim.comparison.lines import LineChange
from ascendsim.comparison.outline import Outline, Section, Table, percent, signed, whereabouts
from ascendsim.diagnostics.wording import inert
from ascendsim.report.run import PIPE_NAMES
from ascendsim.report.wording import counted

_MOST_OPEN_LINES = 15


def page(outline: Outline) -> str:
    shared = files("ascendsim.report.page").joinpath("page.css").read_text(encoding="utf-8")
    return Template(_asset("comparison.html")).substitute(
        title=_escaped(outline.title), style=shared, body=fragment(outline)
    )


def fragment(outline: Outline) -> str:
    sections = "".join(part for section in outline.sections for part in _section(section))
    classes = "ascendsim-comparison" + " of-device" * outline.against_device
    return f'<style>{_asset("comparison.css")}</style><div class="{classes}">{sections}</div>'


def _asset(name: str) -> str:
    return files("ascendsim.comparison").joinpath(name).read_text(encoding="utf-8")


def _escaped(text: str) -> str:
    return html.escape(inert(text, "\t"))


def _prose(text: str) -> str:
    return _escaped(text.replace(" -> ", " \N{RIGHTWARDS ARROW} "))


def _trend(difference: float) -> str:
    return "slower" if difference > 0 else "faster" if difference else "same"


def _section(section: Section) -> Iterator[str]:
    yield f'<section><h2 class="{_trend(section.trend)}">{_prose(section.headline)}</h2><ul>'
    yield from (f'<li class="fault">{_prose(fault)}</li>' for fault in section.faults)
    yield from (f"<li>{_prose(note)}</li>" for note in section.notes)
    yield '</ul><div class="tables">'
    yield from map(_times, section.tables)
    yield "</div>"
    widest = max((abs(line.critical.difference) for line in section.lines), default=0)
    if section.lines:
        yield _lines(section.lines[:_MOST_OPEN_LINES], widest)
    if rest := section.lines[_MOST_OPEN_LINES:]:
        summary = f"{counted(len(rest), 'more line')}, with smaller changes"
        yield f"<details><summary>{summary}</summary>{_lines(rest, widest)}</details>"
    if section.lines:
        yield (
            '<p class="aside">Lines are in cycles; busy, waiting and issued are summed over cores. '
            f"Unchanged: {counted(section.unchanged, 'line')}.</p>"
        )
    yield "</section>"


def _table(kind: str, headings: Iterable[str], rows: Iterable[str]) -> str:
    head = "".join(f"<th>{_escaped(each)}</th>" for each in headings)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="{kind}"><table><thead><tr>{head}</tr></thead>{body}</table></div>'


def _times(table: Table) -> str:
    longest = max(max(row.time.before, row.time.after) for row in table.rows) or 1
    rows = []
    for label, time in table.rows:
        colour = f";background:var(--{label},#72a4f2)" * (label in PIPE_NAMES)
        rows.append(
            f"<td>{_escaped(label)}</td><td>{time.before:,.3f}</td><td>{time.after:,.3f}</td>"
            f'<td class="{_trend(time.difference)}">{percent(time)}</td><td class="bars">'
            f'<i class="before" style="width:{time.before / longest:.1%}"></i>'
            f'<i style="width:{time.after / longest:.1%}{colour}"></i></td>'
        )
    return _table("times", (table.title, *table.columns, ""), rows)


def _lines(lines: Sequence[LineChange], widest: float) -> str:
    headings = ("line", "", "critical path", "busy", "waiting", "issued")
    return _table("lines", headings, ("".join(_line(each, widest)) for each in lines))


def _line(line: LineChange, widest: float) -> Iterator[str]:
    yield f'<td class="{line.status}">'
    if line.former_source:
        yield f"<del>{_escaped(line.former_source)}</del>"
    yield f"<code>{_escaped(line.source)}</code><small>"
    if line.status != "kept":
        yield f"<b>{line.status}</b> "
    yield f"{'+'.join(line.pipes)} {_escaped(whereabouts(line))}</small></td>"
    difference = line.critical.difference
    length = abs(difference) / (widest or 1) / 2
    yield f'<td class="swing"><i class="{_trend(difference)}" style="width:{length:.1%}"></i></td>'
    yield from map(_figure, (line.critical, line.busy, line.waiting, line.instructions))


def _figure(change: Change) -> str:
    both = f"{change.before:,} \N{RIGHTWARDS ARROW} " * bool(change.difference)
    return (
        f'<td><span class="{_trend(change.difference)}">{signed(change)}</span>'
        f"<small>{both}{change.after:,}</small></td>"
    )
