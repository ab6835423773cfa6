"""Where the command's output goes, when that is not a willing terminal or a new file."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.command import command, ending, finished, python, run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX descriptors")

SPEAKING = """
from ascendsim.ascendc import printf

@ascendsim.kernel
def 温度():
    printf("温度\\t%s\\n", "\\x1b[2J")
    wait_flag(PIPE_V, PIPE_S, 0)  # 等待

def measure(名称):
    return launch()

if __name__ == "__main__":
    result = ascendsim.launch(温度, check="report")
    print(result, result.analysis, *result.findings)
"""
SWEEP = "sweep main.py:measure --set 名称=甲,乙 --workers 1 --csv t.csv"
WESTERN = {"PYTHONIOENCODING": "cp1252"}


@pytest.fixture(autouse=True)
def script(write_script):
    write_script(SPEAKING)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def swept_names():
    return [row["名称"] for row in csv.DictReader(Path("t.csv").read_text("utf-8").splitlines())]


def test_what_a_terminal_cannot_spell_is_escaped_without_the_command():
    with python("main.py", env=WESTERN) as process:
        status, out, _ = ending(process)
    assert status == 0
    assert out.startswith("[aiv0] \\u6e29\\u5ea6\t\\x1b[2J\n\\u6e29\\u5ea6 on 910B2")


def test_a_sweep_on_such_a_terminal_keeps_its_text_in_the_csv():
    status, out, _ = finished(SWEEP, env=WESTERN)
    assert (status, "\\u7532" in out, swept_names()) == (0, True, ["甲", "乙"])


def test_a_sweep_into_a_closed_pipe_writes_its_csv(closed_pipe):
    status, _, errors = finished(SWEEP, stdout=closed_pipe, env={"PYTHONUNBUFFERED": "1"})
    assert (status, errors, swept_names()) == (141, "", ["甲", "乙"])


def test_printf_into_a_closed_pipe_does_not_cost_the_report(closed_pipe):
    outcome = finished(
        "run main.py --html r.html", stdout=closed_pipe, env={"PYTHONUNBUFFERED": "1"}
    )
    assert (outcome, Path("r.html").exists()) == ((141, None, ""), True)


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_change_neither_the_verdict_nor_the_files(closing):
    line = f'"{sys.executable}" -m ascendsim run main.py --json --trace t.json {closing}'
    done = subprocess.run(line, shell=True, capture_output=True, encoding="utf-8")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert done.stdout[:1] in ("", "{")
    assert Path("t.json").read_text("utf-8").startswith("{")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
def test_a_full_disk_under_standard_output_is_an_error_of_one_line():
    with open("/dev/full", "w") as full:
        outcome = finished("explain race", stdout=full)
    assert outcome == (2, None, "error: No space left on device\n")


def test_a_reused_profile_holds_only_the_new_run_and_the_users_own_files():
    run("transpose021 --shape 8,16,16 --profile p")
    Path("p/core1.veccore0/notes.txt").write_text("mine")
    assert run("transpose021 --shape 8,16,16 --profile p --block-dim 1").exit_code == 0
    assert sorted(path.as_posix() for path in Path("p").glob("*/*")) == [
        "p/core0.veccore0/core0.veccore0_code_exe.csv",
        "p/core0.veccore0/core0.veccore0_instr_exe.csv",
        "p/core1.veccore0/notes.txt",
    ]
    assert len(list(Path("p").glob("core*"))) == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--chip mine.toml --trace base.chip", "overwrite base.chip, which the command reads"),
        ("--html helper.py", "overwrite helper.py, which is a source file"),
        ("--profile p --html p/PipeUtilization.csv", "overwrite p/PipeUtilization.csv"),
        ("--profile p --output p/core0.veccore0/y.bin", "an earlier --profile writes"),
        ("--html r --trace r/t.json", "an earlier --html writes"),
        ("--html r/t.json --trace r", "an earlier --html writes"),
    ],
)
def test_an_output_never_takes_the_place_of_another_file(options, words):
    Path("base.chip").write_text('extends = "910B4"\nclock_mhz = 900')
    Path("mine.toml").write_text('extends = "base.chip"')
    Path("helper.py").write_text("mine = True")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = run(f"cast --shape 8 {options}")
    assert (outcome.exit_code, words in outcome.stderr) == (2, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_outputs_may_share_a_profiles_folder_or_the_null_device():
    assert run("cast --shape 8 --profile p --html p/r.html --output p/y.bin").exit_code == 0
    assert run(f"cast --shape 8 --html {os.devnull} --trace {os.devnull}").exit_code == 0


def test_a_numbered_report_does_not_replace_another_output(write_script):
    write_script("launch(), launch()")
    outcome = command("run", "main.py", "--html", "r.out", "--trace", "r-2.out")
    assert (outcome.exit_code, "--html would overwrite r-2.out" in outcome.stderr) == (2, True)
    assert Path("r-2.out").read_text("utf-8").startswith("{")
