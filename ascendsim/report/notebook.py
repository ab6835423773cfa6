"""How a result, its findings and its analysis display themselves in Jupyter."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from ascendsim.diagnostics import Finding, Label, Location
from ascendsim.diagnostics.findings import MOST_LISTED
from ascendsim.report.analysis import Analysis
from ascendsim.report.markup import COLOURS, FAINT, Content, bar, prose, rendered, table, tag
from ascendsim.report.run import KIND_NAMES, Run
from ascendsim.report.summary import UNICODE, Summary
from ascendsim.report.wording import counted, rate, size, stall_text

if TYPE_CHECKING:
    from ascendsim.report.result import Result

_COLUMNS = 100
_MOST_EMBEDDED = 50_000  # instructions: a larger report would bloat the notebook's file
_MOST_LINES, _MOST_FOLDED = 15, 3
_NOTABLE_STALL = 0.01
_STYLES = {"strong": "font-weight:bold", "faint": FAINT}
_STYLES |= {name: f"color:{colour}" for name, colour in COLOURS.items()}


def result_html(result: "Result", run: Run) -> str:
    from ascendsim.report.page import page

    spans: list[Content] = []
    for line in Summary(result, run, _COLUMNS, UNICODE).lines():
        for style, pieces in groupby(line, key=lambda piece: piece[1]):
            text = "".join(text for text, _ in pieces)
            spans.append(tag("span", text, style=_STYLES[style]) if style else text)
        spans.append("\n")
    summary = tag("pre", *spans, style="line-height:1.3")
    if not (result.timeline or run.stuck) or len(result.timeline) > _MOST_EMBEDDED:
        return rendered(summary)
    frame = tag(
        "iframe",
        srcdoc=page(result, run),
        sandbox="allow-scripts",
        title="Report",
        style="width:100%;height:760px;border:0",
    )
    return rendered(summary, tag("details", tag("summary", "Timeline and full report"), frame))


def findings_html(findings: Sequence[Finding]) -> str:
    if not findings:
        return rendered("no findings")
    rows = [
        (
            tag(
                "b",
                f"{each.severity}[{each.code}]",
                style=f"{_STYLES[each.severity]};white-space:nowrap",
            ),
            tag("div", *_explanation(each)),
            tag("div", *(_label(each, label) for label in (*each.labels, *each.related))),
            each.count,
        )
        for each in findings[:MOST_LISTED]
    ]
    more = len(findings) - len(rows)
    return rendered(
        table(("finding", "what", "where", "times"), rows), f"and {more:,} more" * bool(more)
    )


def _explanation(finding: Finding) -> Iterator[Element]:
    def remark(kind: str, text: str) -> Element:
        return tag("div", tag("b", f"{kind}: "), prose(text), style="margin-top:4px")

    yield prose(finding.message)
    if finding.help:
        yield remark("help", finding.help)
    yield from (remark("note", note) for note in finding.notes)
    for each in finding.folded[:_MOST_FOLDED]:
        lines = " and ".join(dict.fromkeys(map(str, each.locations)))
        yield remark("also", f"{each.severity}[{each.code}] at {lines}: {each.message}")
    if more := len(finding.folded[_MOST_FOLDED:]) + finding.unlisted:
        yield remark("also", f"{more:,} more")


def _label(finding: Finding, label: Label) -> Element:
    callers = "".join(f" ← {caller}" for caller in label.location.callers())
    caption = tag("span", f"{callers} ", prose(finding.caption(label)), style=FAINT)
    return tag(
        "div",
        tag("b", str(label.location)),
        caption,
        _code(label.location),
        style="margin-bottom:4px",
    )


def _code(location: Location) -> Element:
    return tag("div", tag("code", location.source, style="white-space:pre-wrap"))


def analysis_html(analysis: Analysis) -> str:
    return rendered(_pipes(analysis), _limits(analysis), *_lines(analysis))


def _pipes(analysis: Analysis) -> Element:
    rows = []
    for kind, uses in groupby(analysis.pipes, lambda use: use.kind):
        for at, use in enumerate(uses):
            notable = (stall for stall in use.stalls if stall.share >= _NOTABLE_STALL)
            stalls = ", ".join(f"{stall.share:.0%} {stall_text(stall)}" for stall in notable)
            cores = "" if at else counted(use.cores, KIND_NAMES[kind])
            rows.append(
                (cores, use.pipe, f"{use.utilisation:.0%}", bar(use.utilisation, use.pipe), stalls)
            )
    return table(("", "pipe", ">busy", "", "stalls"), rows)


def _limits(analysis: Analysis) -> Element:
    uses = [
        (each.level, rate(each.gb_per_s, "B"), rate(each.peak_gb_per_s, "B"), each.share, "MTE2")
        for each in analysis.bandwidth
    ]
    for unit in analysis.compute:
        rates = rate(unit.gflop_per_s, "FLOP"), rate(unit.peak_gflop_per_s, "FLOP")
        uses.append((unit.pipe, *rates, unit.share, unit.pipe))
    uses += [
        (each.space, size(each.peak), size(each.capacity), each.peak / (each.capacity or 1), "S")
        for each in analysis.memories
    ]
    rows = [
        (name, used, most, f"{share:.0%}", bar(share, colour))
        for name, used, most, share, colour in uses
    ]
    return table(("limit", ">used", ">of", ">share", ""), rows)


def _lines(analysis: Analysis) -> Iterator[Content]:
    if not analysis.lines:
        yield prose(str(analysis))
        return
    most = analysis.lines[0].critical or 1
    rows: list[Sequence[Content | int]] = [
        (
            str(line.location),
            _code(line.location),
            "+".join(line.pipes),
            line.critical,
            bar(line.critical / most, line.pipes[-1]),
            line.busy,
            line.waiting,
            line.instructions,
        )
        for line in analysis.lines[:_MOST_LINES]
    ]
    yield table(("line", "", "pipes", "critical", "", "busy", "waiting", "issued"), rows)
    note = "`critical` is cycles on the critical path; the others are summed over cores."
    if more := len(analysis.lines[_MOST_LINES:]):
        note += f" `.lines` has {more:,} more."
    yield tag("small", prose(note), style=FAINT)
