"""What IPython and Jupyter display."""

import json
import pickle
import re
from xml.etree.ElementTree import fromstring

import pytest

import ascendsim
from ascendsim.diagnostics import sources
from ascendsim.tuning.points import Row
from ascendsim.tuning.table import Sweep, ranked
from tests.report.specimens import RUNS, run_exponentials

InteractiveShell = pytest.importorskip("IPython.core.interactiveshell").InteractiveShell

HELPER = """
def double(buf):
    vadd(buf, buf, buf, 1, 1, 1, 1, 8, 8, 8)
""".lstrip()
KERNEL = """
@ascendsim.kernel
def racy(x):
    copy_gm_to_ubuf(ubuf(0, half), x, 0, 1, 8, 0, 0)
    double(ubuf(0, half))
""".lstrip()


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setattr(sources, "_CELLS", {})
    shell = InteractiveShell.instance()
    yield shell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def displayed(shell, value):
    formats = shell.display_formatter.format(value)[0]
    return formats["text/plain"], fromstring(formats.get("text/html", "<none/>"))


def cells(table):
    return [["".join(cell.itertext()) for cell in row] for row in table.iter("tr")]


def widths(table):
    styles = (bar.get("style", "") for bar in table.iter("div"))
    return [float(found[1]) for style in styles if (found := re.match(r"width:(.*?)%", style))]


def test_locations_name_the_cell(shell):
    imports = "import ascendsim, numpy as np\nfrom ascendsim.cce import *"
    launch = "ascendsim.launch(racy, np.ones(128, np.float16), check='report')"
    *_, result = (shell.run_cell(cell, True).result for cell in (imports, HELPER, KERNEL, launch))
    (race,) = result.findings
    assert list(map(str, race.locations)) == ["In[3]:3", "In[2]:2"]
    assert race.help.endswith("before In[3]:4")
    assert "--> In[2]:2\n    2 | vadd(buf" in str(race)
    stored = json.loads(json.dumps(result.to_dict()))
    assert stored["sources"]["In[2]"]["1"] == "def double(buf):"


def test_findings_stay_a_list():
    result = RUNS["race"]()
    loaded = ascendsim.Result.from_dict(result.to_dict())
    for findings in (result.findings, result.errors, loaded.findings):
        assert isinstance(findings, list)
        assert findings == [result.findings[0]] == pickle.loads(pickle.dumps(findings))
        assert repr(findings) == repr(list(findings))
    assert (result.warnings, json.dumps(result.warnings)) == ([], "[]")


def test_findings_are_a_table_in_which_source_stays_text(shell):
    result = RUNS["race"]()
    (race,) = result.findings
    text, html = displayed(shell, result.findings)
    assert text == str(race) == displayed(shell, race)[0]
    _, (title, what, where, times) = cells(html)
    assert (title, times) == ("error[race]", "1")
    assert race.help.replace("`", "") in what
    assert "# </script><b>温度</b>" in where
    assert "".join(displayed(shell, result.warnings)[1].itertext()) == "no findings"


def test_the_analysis_is_tables_with_bars(shell):
    analysis = run_exponentials().analysis
    text, html = displayed(shell, analysis)
    pipes, _, lines = html.iter("table")
    assert text == str(analysis)
    assert widths(pipes) == pytest.approx(
        [100 * use.utilisation for use in analysis.pipes], abs=0.1
    )
    first = analysis.lines[0]
    assert cells(lines)[1][:4] == [
        str(first.location),
        first.location.source,
        "MTE2",
        f"{first.critical:,}",
    ]


@pytest.mark.parametrize("name", RUNS)
def test_every_run_displays(name, shell):
    result = RUNS[name]()
    assert len(cells(displayed(shell, result.findings)[1])[1:]) == len(result.findings)
    assert "MTE2" in "".join(displayed(shell, result.analysis)[1].itertext())


def test_a_sweep_is_a_table_and_a_plot_for_each_setting_that_varies(shell):
    times = {(512, "a"): 8.0, (64, "a"): 4.0, (64, "<b>"): 2.0}
    rows = [
        Row({"tile": t, "kind": k, "n": 1}, "ok", "", us, 9, "V") for (t, k), us in times.items()
    ]
    rows.append(Row({"tile": 1, "kind": "a", "n": 1}, "illegal", "too <i>small"))
    _, html = displayed(shell, Sweep(ranked(rows)))
    assert [row[:3] + row[-2:] for row in cells(html)[1::3]] == [
        ["1", "64", "<b>", "ok", ""],
        ["", "1", "a", "illegal", "too <i>small"],
    ]
    assert widths(html) == [25, 50, 100]
    by_tile, _ = html.iter("svg")
    slowest, middle, fastest = (
        [float(dot.get(c)) for c in ("cx", "cy")] for dot in by_tile.iter("circle")
    )
    assert fastest[0] == middle[0] < slowest[0]
    assert middle[1] - slowest[1] == pytest.approx(2 * (fastest[1] - middle[1]))
    assert not list(displayed(shell, Sweep(rows[-1:]))[1].iter("svg"))
