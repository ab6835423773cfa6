import io
import re

import pytest
from rich.console import Console

import ascendsim
from ascendsim.report.terminal import show
from tests.report.specimens import RUNS, run_double, run_exponentials


def shown(result, encoding="utf-8", **options):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    show(result, Console(file=stream, **{"width": 100, "_environ": {}, **options}))
    stream.flush()
    return stream.buffer.getvalue().decode(encoding)


@pytest.fixture(autouse=True)
def wide_window(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")


def test_the_summary_has_the_figures_a_bar_for_each_pipe_and_the_verdict():
    result = run_exponentials()
    text = str(result)
    assert f"{result.cycles:,} cycles, {result.duration_us:.2f} us" in text
    assert result.verdict.headline in text
    bars = re.findall(r"^  (\w+) +(#*)(\.*) +(\d+)%", text, re.MULTILINE)
    assert [bar[0] for bar in bars] == ["S", "V", "MTE2", "MTE3"]
    for pipe, filled, empty, percent in bars:
        share = result.cores[0].utilisation[pipe]
        assert int(percent) == round(100 * share)
        assert len(filled) == pytest.approx(share * len(filled + empty), abs=1)


def test_only_short_runs_get_a_timeline():
    timeline = str(run_double()).partition("a column")[2]
    tracks = dict(re.findall(r"^  (V|MTE\d) +?(.*)$", timeline.replace("V   ", "V"), re.MULTILINE))
    assert tracks["MTE2"].index("#") < tracks["V"].index("#") < tracks["MTE3"].index("#")
    assert "a column" not in str(run_exponentials(tile=2048))


@pytest.mark.parametrize("name", RUNS)
def test_every_run_prints_with_its_findings(name):
    result = RUNS[name]()
    for text in (str(result), shown(result)):
        assert "\x1b" not in text
        assert all(str(finding) in text for finding in result.findings)


@pytest.mark.parametrize("width", [24, 40, 72])
def test_narrow_windows_are_respected(width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    result = RUNS["mixed"]()
    for text in (str(result), shown(result, width=width)):
        assert max(map(len, text.splitlines())) <= width


def test_colour_is_for_terminals_without_no_color():
    colour, result = re.compile(r"\x1b\[(\d+;)*3\dm"), run_double()
    terminal = {"force_terminal": True, "color_system": "standard"}
    assert colour.search(shown(result, **terminal))
    assert not colour.search(shown(result, **terminal, _environ={"NO_COLOR": "1"}))


def test_a_terminal_without_utf8_gets_plain_bars_and_escapes():
    text = shown(RUNS["race"](), "ascii")
    assert "####" in text
    assert r"<b>\u6e29\u5ea6</b> [red]" in text


def test_a_name_is_never_markup_or_an_escape_code():
    def body():
        pass

    body.__name__ = body.__qualname__ = "[bold]:smile:\x1b[2J<i>"
    result = ascendsim.launch(ascendsim.kernel(body))
    for text in (str(result), shown(result)):
        assert text.startswith(r"[bold]:smile:\x1b[2J<i> on 910B2")
    assert "<i>" not in result._repr_html_()
