"""The pages that describe the course stay in step with it."""

import re
import runpy

import pytest

from tests.examples.scripts import EXAMPLES, ROOT


def test_the_index_links_every_script_and_nothing_that_is_missing():
    links = re.findall(r"\]\((.+?)\)", (EXAMPLES / "README.md").read_text())
    linked = {EXAMPLES / link for link in links}
    assert all(path.exists() for path in linked)
    for pattern in ("*.py", "lessons/[0-9]*", "exercises/[0-9]*"):
        assert set(EXAMPLES.glob(pattern)) <= linked


def test_the_programming_model_quotes_todays_output():
    pytest.importorskip("ziglang")
    generator = runpy.run_path(str(ROOT / "docs" / "generate_timelines.py"))
    page = generator["PAGE"].read_text("utf-8")
    assert len(generator["EXCERPT"].findall(page)) == page.count("```text")
    assert generator["refreshed"](page) == page, "run: python docs/generate_timelines.py"
