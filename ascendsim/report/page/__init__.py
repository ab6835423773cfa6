"""The HTML report: one page that carries its own style, script and data."""

import html
import json
from importlib.resources import files
from string import Template
from typing import Any

from ascendsim.report.conclusions import Conclusions
from ascendsim.report.files import Destination, replacing
from ascendsim.report.page.content import content
from ascendsim.report.summary import UNICODE, Summary

_STYLES = ("page", "panels", "source", "timeline")
_SCRIPTS = (
    "common", "places", "costs", "findings", "panels", "roofline", "source", "calls",
    "model", "painter", "overlays", "timeline", "pointer", "keys", "selection", "main",
)  # fmt: skip
_SUMMARY_COLUMNS = 100
# Within a script element, no text of the user's may look like markup.
_INERT = {ord(character): f"\\u{ord(character):04x}" for character in "<>&"}


def page(conclusions: Conclusions) -> str:
    """The timeline's data comes last, so that all else is shown while that is read."""
    panels, timeline = content(conclusions)
    summary = Summary(conclusions, _SUMMARY_COLUMNS, UNICODE).lines()
    return Template(_asset("page.html")).substitute(
        title=html.escape(conclusions.run.kernel),
        summary=html.escape("\n".join("".join(text for text, _ in line) for line in summary)),
        style="\n".join(_asset(f"{name}.css") for name in _STYLES),
        script="\n".join(_asset(f"{name}.js") for name in _SCRIPTS),
        panels=_embedded(panels),
        timeline=_embedded(timeline),
    )


def write_page(conclusions: Conclusions, path: Destination) -> None:
    with replacing(path) as file:
        file.write(page(conclusions))


def _embedded(data: dict[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":")).translate(_INERT)


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
