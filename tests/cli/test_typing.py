"""Paths and values as people type them, and files as they save them."""

import json
from pathlib import Path

import numpy as np
import pytest

from ascendsim.cli.values import literal, parse_shape
from tests.cli.command import command, run

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.mark.parametrize(
    ("file", "typed"),
    [
        ("lr=0.1/x.npy", "lr=0.1/x.npy"),
        ("lr=0.1/x.npy", "lr=0.1/x.npy:float32"),
        ("lr=0.1/x.npy", "x=lr=0.1/x.npy"),
        ("x=1/x.npy", "x=1/x.npy"),
        ("home/x.npy", "x=~/x.npy"),
        ("home/x.npy", "~/x.npy"),
        ("~/x.npy", "~/x.npy"),
    ],
)
def test_an_input_is_found(file, typed):
    Path(file).parent.mkdir(exist_ok=True)
    np.save(file, X)
    assert run(f"transpose021 --input {typed} --output y.npy").exit_code == 0
    assert (np.load("y.npy") == X.transpose(0, 2, 1)).all()


def test_every_path_may_start_at_home():
    Path("home/base.toml").write_text('extends = "910B4"\nclock_mhz = 900')
    Path("home/mine.toml").write_text('extends = "~/base.toml"')
    files = "--html=~/r.html --trace=~/t.json --profile=~/p --output=~/y.npy"
    outcome = run(f"cast --shape 8 --chip=~/mine.toml --json {files}")
    assert json.loads(outcome.stdout)["chip_constants"]["clock_mhz"] == 900
    assert run("cast --shape 8 --golden=~/y.npy").exit_code == 0
    assert [path.name for path in Path().iterdir()] == ["home"]
    assert len(list(Path("home").iterdir())) == 6


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("TRUE", True),
        ("False", False),
        ("NONE", None),
        ("010", 10),
        ("0x10", 16),
        ("1E-5", 1e-5),
        ("-inf", -np.inf),
        ("3, 5", (3, 5)),
        ("3\N{FULLWIDTH COMMA}5", (3, 5)),
        ("(3,)", (3,)),
        ("[8]", [8]),
        ("[]", []),
        ("[[1, 2], [TRUE, half]]", [[1, 2], [True, "half"]]),
        ("'1,(2'", "1,(2"),
        ("910_9362", "910_9362"),
        ("1_024", 1024),
    ],
)
def test_a_value_is_read_as_it_was_meant(text, value):
    assert repr(literal(text)) == repr(value)


@pytest.mark.parametrize(
    "text", ["8*16", "8 \N{MULTIPLICATION SIGN} 16", "8\N{FULLWIDTH COMMA}16", "[8, 16]"]
)
def test_a_shape_is_read_as_it_was_meant(text):
    assert parse_shape(text) == (8, 16)


def test_a_switch_in_capitals():
    assert "causal=true" in run("flash_attention --shape 4x16 --set causal=TRUE").stdout


@pytest.mark.parametrize(
    ("values", "points"),
    [("[1,2]", [1, 2]), ("[1, 2],[3]", ["[1, 2]", "[3]"]), ("(8,16)", ["(8, 16)"])],
)
def test_a_sweep_splits_its_values_outside_brackets(values, points, write_script):
    write_script("def measure(n): return launch()")
    outcome = command("sweep", "main.py:measure", "--set", f"n={values}", "--workers=1", "--json")
    assert [row["settings"]["n"] for row in json.loads(outcome.stdout)["rows"]] == points


@pytest.mark.parametrize("values", ["[1,2", "1,2]", "[]", "1,,2"])
def test_a_sweep_refuses_values_that_are_cut_short(values):
    outcome = command("sweep", "main.py:measure", "--set", f"n={values}")
    assert (outcome.exit_code, values in outcome.stderr) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("a.toml", "run cast --chip a.toml"),
        ("a.py", "run a.py"),
        ("a.py", "sweep a.py:f --set n=1"),
    ],
)
def test_a_file_in_another_encoding_is_to_be_saved_as_utf8(file, line, encoding):
    Path(file).write_text("# 慢速\nclock_mhz = 900\n", encoding)
    outcome = command(*line.split())
    assert outcome.exit_code == 2
    assert file in outcome.stderr
    assert "save it as UTF-8" in outcome.stderr


@pytest.mark.parametrize("space", ["\N{IDEOGRAPHIC SPACE}", "\N{NO-BREAK SPACE}", "\u200d"])
def test_wide_spaces_fixed_spaces_and_joiners_are_text(space, write_script):
    write_script(
        "@ascendsim.kernel\n"
        f"def stuck(): wait_flag(PIPE_V, PIPE_S, 0)  # 等待{space}标志\n"
        "ascendsim.launch(stuck)\n"
    )
    Path(f"慢速{space}芯片.toml").write_text('extends = "910B4"\nclock_mhz = 900')
    shown = command("run", "main.py", "--chip", f"慢速{space}芯片.toml").stdout
    assert f"on 慢速{space}芯片" in shown
    assert f"# 等待{space}标志" in shown
