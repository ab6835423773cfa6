import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ascendsim.kernels import transpose021
from tests.cli.command import command

TUNABLE = Path(__file__).parents[1] / "tuning" / "tunable.py"

SCRIPT = """
import sys
import numpy as np
import ascendsim
from ascendsim.cce import *

@ascendsim.kernel
def copy(x, y, synchronised):
    copy_gm_to_ubuf(ubuf(0, half), x, 0, 1, 8, 0, 0)
    if synchronised:
        pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, ubuf(0, half), 0, 1, 8, 0, 0)

x = np.ones(128, np.float16)
print("the script speaks")
for word in sys.argv[1:]:
    assert word != "differs"
    if word == "interrupt":
        raise KeyboardInterrupt
    synchronised = {"clean": True, "racy": False, "shown": True}[word]
    result = ascendsim.launch(copy, x, x.copy(), synchronised)
    if word == "shown":
        print(result)
"""


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "my script.py"
    path.write_text(SCRIPT, encoding="utf-8-sig", newline="\r\n")
    return path


def test_run_says_that_a_port_matches_and_writes_every_report(tmp_path):
    files = ["--html", tmp_path / "a/r.html", "--trace", tmp_path / "t.json"]
    outcome = command("run", "transpose021", *files, "--profile", tmp_path / "profile")
    assert outcome.exit_code == 0
    for word in ("matches NumPy", "cycles", "MTE2", "MTE3"):
        assert word in outcome.stdout
    assert "\x1b" not in outcome.stdout
    assert (tmp_path / "a/r.html").read_text(encoding="utf-8").lower().startswith("<!doctype")
    assert json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert (tmp_path / "profile/PipeUtilization.csv").exists()


def test_a_wrong_output_exits_with_1(monkeypatch):
    monkeypatch.setattr(transpose021, "reference", lambda x: x)
    outcome = command("run", "transpose021", "--json")
    assert outcome.exit_code == 1
    assert json.loads(outcome.stdout)["matches"] is False


@pytest.mark.parametrize(
    ("words", "status"), [(["clean"], 0), (["clean", "racy"], 1), (["differs"], 1), (["?"], 2)]
)
def test_a_script_sets_the_exit_status(script, words, status):
    assert command("run", script, *words).exit_code == status


def test_json_holds_each_launch_and_nothing_else(script):
    outcome = command("run", script, "clean", "racy", "--json", "--chip", "ascend910b4")
    clean, racy = json.loads(outcome.stdout)
    assert (clean["findings"], clean["chip"]) == ([], "910B4")
    (finding,) = racy["findings"]
    assert finding["code"] == "race"
    assert [each["line"] for each in finding["locations"]] == [9, 12]
    assert "the script speaks" in outcome.stderr


def test_the_short_format_gives_one_line_for_each_finding(script, monkeypatch):
    monkeypatch.chdir(script.parent)
    outcome = command("run", script, "clean", "racy", "--format", "short")
    _, line = outcome.stdout.splitlines()
    assert (outcome.exit_code, "[race]" in line) == (1, True)
    assert line.startswith("my script.py:12: error: ")


def test_a_summary_that_the_script_prints_is_not_repeated(script):
    for word in ("clean", "shown"):
        assert command("run", script, word).stdout.count("copy on 910B2") == 1


def test_many_launches_are_folded(script):
    outcome = command("run", script, *["clean"] * 200, "racy")
    assert outcome.exit_code == 1
    assert "no findings (200 launches)" in outcome.stdout
    assert outcome.stdout.count("error[race]:") == 1
    assert len(outcome.stdout.splitlines()) < 30


def test_the_chip_reaches_the_workers_of_a_scripts_sweep(tmp_path):
    (tmp_path / "tune.py").write_text(
        "import ascendsim\n"
        "def measure(size):\n"
        "    raise ValueError(ascendsim.Chip.load(None).name)\n"
        "print(ascendsim.sweep(measure, {'size': [1]}))\n"
    )
    assert "910B4" in command("run", tmp_path / "tune.py", "--chip", "910B4").stdout


def test_ctrl_c_is_quiet(script):
    outcome = command("run", script, "clean", "interrupt")
    assert (outcome.exit_code, outcome.stderr.strip()) == (130, "")


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error there")
def test_a_closed_pipe_is_quiet(script):
    reader, writer = os.pipe()
    os.close(reader)
    line = [sys.executable, "-m", "ascendsim", "run", script, "clean"]
    finished = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (finished.returncode, finished.stderr) == (141, b"")


def test_each_launch_gets_a_file_of_its_own(script, tmp_path):
    command("run", script, "clean", "clean", "--trace", tmp_path / "t.json")
    assert sorted(path.name for path in tmp_path.glob("t*.json")) == ["t-2.json", "t.json"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "rop"], "did you mean 'rope'"),
        (["run", "absent.py"], "no script absent.py"),
        (["run", "rope", "--chip", "910B9"], "910B9"),
        (["run", "rope", "--html", "."], "--html needs a file"),
        (
            ["sweep", f"{TUNABLE}:measure", "--set", "tile=8", "--csv", TUNABLE / "t"],
            "not a folder",
        ),
        (["run", "rope", "--format", "long"], "full or short"),
        (["run", "rope", "--format", "short", "--json"], "not both"),
        (["explain", "rase"], "race"),
        (["sweep", TUNABLE, "--set", "tile=8"], "FILE:FUNCTION"),
        (["sweep", f"{TUNABLE}:mesure", "--set", "tile=8"], "did you mean 'measure'"),
        (["sweep", f"{TUNABLE}:measure", "--set", "tile"], "NAME=V1,V2"),
        (["sweep", f"{TUNABLE}:measure", "--set", "tile=8", "--set", "size=1"], "size"),
    ],
)
def test_wrong_use_exits_with_2_and_names_the_cause(arguments, words):
    outcome = command(*arguments)
    assert outcome.exit_code == 2
    assert words in outcome.stderr


def test_list_and_explain():
    listing = command("list").stdout
    for name in ("rope", "cast", "fft", "flash_attention", "910B4"):
        assert name in listing
    assert "set_flag" in command("explain", "race").stdout


def test_help_does_not_load_the_simulator():
    code = "import sys, ascendsim.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_sweep_prints_a_ranked_table_and_writes_csv(tmp_path):
    axes = ["--set", "tile=512,2048,7", "--set", "chip=910B1,910B4"]
    outcome = command("sweep", f"{TUNABLE}:measure", *axes, "--csv", tmp_path / "t.csv")
    header, best, *rest = (line.split() for line in outcome.stdout.splitlines())
    assert (outcome.exit_code, header[:3], best[:2]) == (0, ["rank", "tile", "chip"], ["1", "2048"])
    assert ["illegal" in row for row in rest] == [False] * 3 + [True] * 2
    assert len((tmp_path / "t.csv").read_text().splitlines()) == 7


def test_sweep_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None
    ) as cluster:
        where = ["--scheduler", cluster.scheduler_address]
        outcome = command(
            "sweep", f"{TUNABLE}:measure", "--set", "tile=512,7,2048", *where, "--json"
        )
        tasks_run = cluster.scheduler.n_tasks
    rows = json.loads(outcome.stdout)["rows"]
    assert [(row["settings"]["tile"], row["rank"]) for row in rows] == [
        (2048, 1),
        (512, 2),
        (7, None),
    ]
    assert tasks_run == 3
