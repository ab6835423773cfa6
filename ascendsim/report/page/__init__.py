"""The HTML report: one page that carries its own style, script and data."""

import html
import json
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING

from ascendsim.report.files import Destination, replacing
from ascendsim.report.page.content import content
from ascendsim.report.run import Run

if TYPE_CHECKING:
    from ascendsim.report.result import Result

_STYLES = ("page", "timeline", "panels")
_SCRIPTS = ("common", "model", "painter", "timeline", "source", "roofline", "panels", "main")
# Within a script element, no text of the user's may look like markup.
_INERT = {ord(character): f"\\u{ord(character):04x}" for character in "<>&"}


def page(result: "Result", run: Run) -> str:
    return Template(_asset("page.html")).substitute(
        title=html.escape(run.kernel),
        style="\n".join(_asset(f"{name}.css") for name in _STYLES),
        script="\n".join(_asset(f"{name}.js") for name in _SCRIPTS),
        data=json.dumps(content(result, run), separators=(",", ":")).translate(_INERT),
    )


def write_page(result: "Result", run: Run, path: Destination) -> None:
    with replacing(path) as file:
        file.write(page(result, run))


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
