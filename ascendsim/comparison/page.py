"""A comparison as HTML: a page of its own, or a cell's output in Jupyter. It needs no script."""

import html
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from string import Template
from xml.etree.ElementTree import Element

from ascendsim.comparison.change import Change
from ascendsim.comparison.lines import LineChange
from ascendsim.comparison.outline import Outline, Section, Table, percent, signed, whereabouts
from ascendsim.diagnostics.wording import counted, inert
from ascendsim.report.markup import COLOURS, Content, prose, rendered, tag

_MOST_OPEN_LINES = 15
_ARROW = " \N{RIGHTWARDS ARROW} "


def page(outline: Outline) -> str:
    return Template(_asset("comparison.html")).substitute(
        title=html.escape(inert(outline.title.replace(" -> ", _ARROW))),
        style=_asset("page.css", "ascendsim.report.page"),
        body=fragment(outline),
    )


def fragment(outline: Outline) -> str:
    sections = (tag("section", *_section(each)) for each in outline.sections)
    classes = "ascendsim-comparison" + " of-device" * outline.against_device
    return rendered(tag("style", _asset("comparison.css")), _styled("div", classes, *sections))


def _asset(name: str, package: str = "ascendsim.comparison") -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def _styled(name: str, classes: str, *contents: Content, **attributes: object) -> Element:
    return tag(name, *contents, **{"class": classes}, **attributes)


def _prose(text: str) -> Element:
    return prose(text.replace(" -> ", _ARROW))


def _trend(difference: float) -> str:
    return "slower" if difference > 0 else "faster" if difference else "same"


def _section(section: Section) -> Iterator[Element]:
    yield _styled("h2", _trend(section.trend), _prose(section.headline))
    faults = (_styled("li", "fault", _prose(each)) for each in section.faults)
    yield tag("ul", *faults, *(tag("li", _prose(each)) for each in section.notes))
    yield _styled("div", "tables", *map(_times, section.tables))
    if not section.lines:
        return
    widest = max(abs(line.critical.difference) for line in section.lines)
    yield _lines(section.lines[:_MOST_OPEN_LINES], widest)
    if rest := section.lines[_MOST_OPEN_LINES:]:
        summary = f"{counted(len(rest), 'more line')}, with smaller changes"
        yield tag("details", tag("summary", summary), _lines(rest, widest))
    yield _styled(
        "p",
        "aside",
        "Times of lines are in cycles. Busy, waiting and issued are summed over cores. "
        f"Unchanged: {counted(section.unchanged, 'line')}.",
    )


def _table(kind: str, headings: Iterable[str], rows: Iterable[Iterable[Element]]) -> Element:
    head = tag("thead", tag("tr", *(tag("th", each) for each in headings)))
    body = tag("tbody", *(tag("tr", *cells) for cells in rows))
    return _styled("div", kind, tag("table", head, body))


def _times(table: Table) -> Element:
    longest = max(max(row.time.before, row.time.after) for row in table.rows) or 1

    def cells(label: str, time: Change) -> Iterator[Element]:
        yield from (
            tag("td", text) for text in (label, f"{time.before:,.3f}", f"{time.after:,.3f}")
        )
        yield _styled("td", _trend(time.difference), percent(time))
        colour = COLOURS.get(label, COLOURS["MTE2"])
        before = tag("i", style=f"width:{time.before / longest:.1%}")
        after = tag("i", style=f"width:{time.after / longest:.1%};background:{colour}")
        yield _styled("td", "bars", before, after)

    return _table("times", (table.title, *table.columns, ""), (cells(*row) for row in table.rows))


def _lines(lines: Sequence[LineChange], widest: float) -> Element:
    headings = ("line", "", "critical path", "busy", "waiting", "issued")
    return _table("lines", headings, (_line(each, widest) for each in lines))


def _line(line: LineChange, widest: float) -> Iterator[Element]:
    former = [tag("del", line.former_source)] * bool(line.former_source)
    status = [tag("b", f"{line.status} ")] * (line.status != "kept")
    place = tag("small", *status, f"{'+'.join(line.pipes)} {whereabouts(line)}")
    yield _styled("td", line.status, *former, tag("code", line.source), place)
    difference = line.critical.difference
    length = abs(difference) / (widest or 1) / 2
    yield _styled("td", "swing", _styled("i", _trend(difference), style=f"width:{length:.1%}"))
    yield from map(_figure, (line.critical, line.busy, line.waiting, line.instructions))


def _figure(change: Change) -> Element:
    both = f"{change.before:,}{_ARROW}" * bool(change.difference) + f"{change.after:,}"
    return tag("td", _styled("span", _trend(change.difference), signed(change)), tag("small", both))
