"""How a result displays itself in Jupyter."""

from itertools import groupby

from ascendsim.report.conclusions import Conclusions
from ascendsim.report.markup import COLOURS, FAINT, Content, rendered, tag
from ascendsim.report.page import page
from ascendsim.report.summary import UNICODE, Summary
from ascendsim.report.timeline import Timeline

_COLUMNS = 100
_MOST_EMBEDDED = 50_000  # instructions: a larger report would bloat the notebook's file
_STYLES = {"strong": "font-weight:bold", "faint": FAINT}
_STYLES |= {name: f"color:{colour}" for name, colour in COLOURS.items()}


def result_html(conclusions: Conclusions) -> str:
    spans: list[Content] = []
    for line in Summary(conclusions, _COLUMNS, UNICODE).lines():
        for style, pieces in groupby(line, key=lambda piece: piece[1]):
            text = "".join(text for text, _ in pieces)
            spans.append(tag("span", text, style=_STYLES[style]) if style else text)
        spans.append("\n")
    summary = tag("pre", *spans, style="line-height:1.3")
    instructions = len(Timeline(conclusions.run))
    if not (instructions or conclusions.run.stuck) or instructions > _MOST_EMBEDDED:
        return rendered(summary)
    frame = tag(
        "iframe",
        srcdoc=page(conclusions),
        sandbox="allow-scripts",
        title="Report",
        style="width:100%;height:760px;border:0",
    )
    return rendered(summary, tag("details", tag("summary", "Timeline and full report"), frame))
