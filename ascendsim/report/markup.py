"""HTML for notebooks. It has no script, suits light and dark themes, and escapes every text."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias
from xml.etree.ElementTree import Element, tostring

from ascendsim.diagnostics import Location
from ascendsim.diagnostics.wording import inert

Content: TypeAlias = Element | str

COLOURS = {
    "ok": "#2e9e6b", "warning": "#c78410", "error": "#e0433f",
    "S": "#8391a7", "V": "#2e9e6b", "M": "#7ba62b",
    "MTE1": "#1d9db0", "MTE2": "#3d7be0", "MTE3": "#d98c1f", "FIX": "#9263d9",
}  # fmt: skip
FAINT = "opacity:.75;font-weight:normal"
_BAR_PIXELS = 140
_CELL = "padding:3px 8px;vertical-align:top;text-align:"


def tag(name: str, *contents: Content, **attributes: object) -> Element:
    """Underscores in the names of attributes stand for hyphens."""
    node = Element(name, {key.replace("_", "-"): str(value) for key, value in attributes.items()})
    for content in contents:
        if not isinstance(content, str):
            node.append(content)
        elif len(node):
            node[-1].tail = (node[-1].tail or "") + inert(content, "\n")
        else:
            node.text = (node.text or "") + inert(content, "\n")
    return node


def rendered(*contents: Content) -> str:
    """The classes keep Jupyter from taking what is between dollar signs for a formula."""
    root = tag("div", *contents, **{"class": "tex2jax_ignore mathjax_ignore"})
    return tostring(root, "unicode", "html")


def table(titles: Sequence[str], rows: Iterable[Sequence[Content | int]]) -> Element:
    """Columns of integers, and those whose title begins with ">", are aligned to the right."""
    rows = list(rows)
    sides = [
        "right;white-space:nowrap"
        if title.startswith(">") or any(isinstance(row[at], int) for row in rows)
        else "left"
        for at, title in enumerate(titles)
    ]

    def line(name: str, cells: Iterable[Content | int]) -> Element:
        texts = (f"{cell:,}" if isinstance(cell, int) else cell for cell in cells)
        pairs = zip(texts, sides, strict=True)
        return tag("tr", *(tag(name, text, style=_CELL + side) for text, side in pairs))

    head = tag("thead", line("th", (title.removeprefix(">") for title in titles)))
    body = tag("tbody", *(line("td", row) for row in rows))
    return tag(
        "table", head, body, style="margin:0 0 1em;border-collapse:collapse;table-layout:auto"
    )


def bar(share: float, colour: str) -> Element:
    """`colour` is a key of `COLOURS`."""
    width = f"{min(max(share, 0), 1):.1%}"
    fill = tag("div", style=f"width:{width};height:10px;background:{COLOURS[colour]}")
    return tag("div", fill, style=f"width:{_BAR_PIXELS}px;margin-top:3px;background:#8883")


def prose(text: str) -> Element:
    """Messages put code between backticks."""
    parts = enumerate(text.split("`"))
    return tag("span", *(tag("code", part) if at % 2 else part for at, part in parts))


def source_line(location: Location) -> Element:
    return tag("div", tag("code", location.source, style="white-space:pre-wrap"))
