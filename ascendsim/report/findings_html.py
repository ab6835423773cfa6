"""Findings as a table, for Jupyter."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from ascendsim.diagnostics import Finding, Label
from ascendsim.diagnostics.findings import MOST_LISTED
from ascendsim.report.markup import (
    COLOURS,
    FAINT,
    prose,
    rendered,
    source_line,
    table,
    tag,
)

_MOST_FOLDED = 3


def findings_html(findings: Sequence[Finding]) -> str:
    if not findings:
        return rendered("no findings")
    rows = [
        (
            tag(
                "b",
                f"{each.severity}[{each.code}]",
                style=f"color:{COLOURS[each.severity]};white-space:nowrap",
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
        source_line(label.location),
        style="margin-bottom:4px",
    )
