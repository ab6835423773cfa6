"""Whole scripts, under the command."""

import importlib.util
import sys
from types import ModuleType

import pytest

from tests.cli.command import command
from tests.examples.scripts import EXAMPLES, edited

SWISH = EXAMPLES / "pyasc_swish.py"


def test_the_example_passes_its_own_assertion_on_its_own_platform():
    outcome = command("run", SWISH, "--", "--length", "40001")
    assert outcome.exit_code == 0
    assert "swish on 910B4, 8 blocks" in outcome.output
    assert "no findings" in outcome.output


def test_the_chip_option_overrules_the_platform():
    assert "swish on 910B3" in command("run", SWISH, "--chip", "910B3").output


def test_a_race_is_at_the_scripts_lines_and_in_its_names(tmp_path):
    removed = ("inputs.enque(x_local)", "x_local = inputs.deque(x.dtype)")
    script = edited(SWISH, tmp_path, *((line, "pass") for line in removed))
    lines = enumerate(script.read_text().splitlines(), 1)
    load = next(number for number, line in lines if "data_copy_pad(x_local" in line)
    outcome = command("run", script)
    assert outcome.exit_code == 1
    assert f"pyasc_swish.py:{load}\n" in outcome.output
    assert "in `inputs[0]`" in outcome.output
    assert "asc.set_flag(asc.HardEvent.MTE2_V, 0)" in outcome.output
    assert "before enque" in outcome.output


@pytest.mark.parametrize(
    ("change", "status", "says"),
    [
        (("asc.adds(y, y, 1.0", "asc.adds(y, y, 2.0"), 1, "AssertionError"),
        (("asc.exp(", "asc.scatter("), 2, "not offered: Atlas A2 does not have it"),
        (("asc.exp(", "asc.expo("), 2, "did you mean 'exp'?"),
        (("(y, y, count)", "(y, y, counts=count)"), 2, "exp takes no `counts`"),
        (("[start:]", "[start:count]"), 2, "no stop and no step"),
    ],
)
def test_what_goes_wrong_gives_a_status_and_a_cause(tmp_path, change, status, says):
    outcome = command("run", edited(SWISH, tmp_path, change))
    assert outcome.exit_code == status
    assert says in outcome.output


def test_asc_is_there_for_imported_modules_and_only_during_the_run(tmp_path, monkeypatch):
    (tmp_path / "pyasc_helper.py").write_text("from asc import float16\nSIZE = float16.sizeof()")
    (tmp_path / "main.py").write_text("import pyasc_helper\nprint('size', pyasc_helper.SIZE)")
    before = importlib.util.find_spec("asc")
    assert "size 2" in command("run", tmp_path / "main.py").output
    del sys.modules["pyasc_helper"]
    assert importlib.util.find_spec("asc") == before

    monkeypatch.setitem(sys.modules, "asc", installed := ModuleType("asc"))
    assert command("run", SWISH).exit_code == 0
    assert sys.modules["asc"] is installed
    assert "asc.runtime" not in sys.modules


def test_a_module_of_the_authors_named_asc_is_left_alone(tmp_path):
    (tmp_path / "asc.py").write_text("WHOSE = 'mine'")
    (tmp_path / "main.py").write_text("import asc\nprint(asc.WHOSE)")
    assert "mine" in command("run", tmp_path / "main.py").output
    del sys.modules["asc"]
