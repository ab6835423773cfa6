import re
import runpy

import pytest

from ascendsim.checks.explain import explain
from ascendsim.diagnostics import CODES


def run_example(code, heading, directory):
    source = re.search(rf"## {heading}\n.*?```python\n(.*?)```", explain(code), re.DOTALL)[1]
    script = directory / "example.py"
    script.write_text(source)
    return runpy.run_path(str(script))["result"]


@pytest.mark.parametrize("code", CODES)
def test_the_broken_example_gives_just_that_finding(code, tmp_path, capsys):
    findings = run_example(code, "Broken", tmp_path).findings
    assert [finding.code for finding in findings] == [code]
    assert findings[0].help
    assert {location.file for location in findings[0].locations} == {str(tmp_path / "example.py")}
    assert f"[{code}]" in capsys.readouterr().out


@pytest.mark.parametrize("code", CODES)
def test_the_fixed_example_gives_none(code, tmp_path):
    assert run_example(code, "Fixed", tmp_path).findings == []


@pytest.mark.parametrize("code", CODES)
def test_every_explanation_has_the_same_outline(code):
    headings = re.findall(r"^#+ (.*)", explain(code), re.MULTILINE)
    assert headings == [code, "What it finds", "Why it matters", "Broken", "Fixed"]


@pytest.mark.parametrize(
    ("word", "hint"),
    [("uninitialized", "did you mean 'uninitialised'"), ("../race", "race"), ("", "use one of")],
)
def test_an_unknown_code_is_refused_with_the_nearest(word, hint):
    with pytest.raises(ValueError, match=hint):
        explain(word)
