"""Refresh the lesson output that programming-model.md quotes: python docs/generate_timelines.py"""

import contextlib
import io
import os
import re
import runpy
import sys
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "programming-model.md"
LESSONS = ROOT / "examples" / "lessons"

# A comment in the page names a lesson, and the words that pick paragraphs from its output.
EXCERPT = re.compile(r'(<!-- from (\S+), with "(.+?)" -->\n```text\n)(?s:.*?)(```)')


def output_of(lesson: str) -> str:
    """What the lesson prints when it runs its C++ kernels."""
    output = io.StringIO()
    with (
        contextlib.redirect_stdout(output),
        mock.patch.dict(os.environ, COLUMNS="90"),
        mock.patch.object(sys, "argv", [lesson, "--cpp"]),
        mock.patch.object(sys, "path", [str(LESSONS), *sys.path]),
    ):
        runpy.run_path(str(LESSONS / lesson), run_name="__main__")
    return output.getvalue().replace(f"{ROOT}{os.sep}", "").replace(os.sep, "/")


def excerpt(match: re.Match[str]) -> str:
    opening, lesson, words, closing = match.groups()
    paragraphs = [part.strip("\n") for part in output_of(lesson).split("\n\n") if words in part]
    if not paragraphs:
        raise ValueError(f"{lesson} no longer prints {words!r}")
    return opening + "\n\n".join(paragraphs) + "\n" + closing


def refreshed(page: str) -> str:
    return EXCERPT.sub(excerpt, page)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text("utf-8")), "utf-8")
