"""How a result displays itself in Jupyter."""

import html
from itertools import groupby
from typing import TYPE_CHECKING

from ascendsim.report.page import page
from ascendsim.report.run import Run
from ascendsim.report.summary import UNICODE, Line, Summary

if TYPE_CHECKING:
    from ascendsim.report.result import Result

_COLUMNS = 100
_MOST_EMBEDDED = 50_000  # instructions: a larger report would bloat the notebook's file
_COLOURS = {
    "ok": "#2e9e6b", "warning": "#c78410", "error": "#e0433f",
    "S": "#8391a7", "V": "#2e9e6b", "M": "#2e9e6b",
    "MTE1": "#1d9db0", "MTE2": "#3d7be0", "MTE3": "#d98c1f", "FIX": "#9263d9",
}  # fmt: skip
_STYLES = {"strong": "font-weight:bold", "faint": "opacity:.6"}
_STYLES |= {name: f"color:{colour}" for name, colour in _COLOURS.items()}


def as_html(result: "Result", run: Run) -> str:
    lines = "\n".join(map(_line, Summary(result, run, _COLUMNS, UNICODE).lines()))
    summary = f'<pre style="line-height:1.3">{lines}</pre>'
    if not 0 < len(result.timeline) <= _MOST_EMBEDDED:
        return summary
    return (
        f"{summary}<details><summary>Timeline and full report</summary>"
        '<iframe sandbox="allow-scripts" title="Report" style="width:100%;height:760px;border:0" '
        f'srcdoc="{html.escape(page(result, run))}"></iframe></details>'
    )


def _line(line: Line) -> str:
    spans = []
    for style, pieces in groupby(line, key=lambda piece: piece[1]):
        text = html.escape("".join(text for text, _ in pieces))
        spans.append(f'<span style="{_STYLES[style]}">{text}</span>' if style else text)
    return "".join(spans)
