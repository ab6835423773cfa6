"""Sweeps over a C++ program's macros and an operator's tiling."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ascendsim
from ascendsim.cli import sweeping
from ascendsim.frontends.cpp.tilings import with_fields
from tests.cli.command import command

PROGRAM = Path(__file__).with_name("scale.asc")
OPERATOR = Path(__file__).parents[2] / "examples/operators/scaled_add"


@pytest.fixture
def in_this_process(monkeypatch):
    """Workers take seconds to start."""
    monkeypatch.setattr(sweeping, "_cluster", lambda _: ThreadPoolExecutor(1))


def rows(*arguments):
    table = json.loads(command("sweep", "--json", *arguments).stdout)["rows"]
    return {tuple(row["settings"].values()): row for row in table}


def test_a_programs_points_are_built_in_parallel_and_marked():
    table = rows(PROGRAM, "-D", "TILE=1024,4096,3000,1001", "--workers", 2, "--", 2)
    # Each tile pays GM's latency twice, so fewer tiles are faster.
    assert [table[tile,]["rank"] for tile in (4096, 1024, 3000, 1001)] == [1, 2, None, None]
    launches = json.loads(command("run", PROGRAM, "-D", "TILE=4096", "--json", "--", 2).stdout)
    assert table[4096,]["cycles"] == launches[0]["cycles"] + launches[1]["cycles"]
    assert table[3000,]["reason"] == "the program exited with status 1: 2192 numbers are wrong"
    assert table[1001,]["reason"].startswith("does not compile: scale.asc:12: error: static")


def test_a_macro_may_be_left_undefined_and_chips_are_an_axis(in_this_process):
    table = rows(PROGRAM, "-D", "FORGET_FLAG=-,1", "-D", "TILE=4096", "--chip", "910B1,910B4")
    assert [table[flag, "910B1"]["status"] for flag in ("-", 1)] == ["ok", "racy"]
    assert table["-", "910B1"]["duration_us"] < table["-", "910B4"]["duration_us"]


def test_a_macro_without_effect_is_pointed_out(in_this_process):
    outcome = command("sweep", PROGRAM, "-D", "TLIE=1,2", "-D", "TILE=1024,4096")
    assert "TLIE changed nothing" in outcome.stderr
    assert "TILE changed" not in outcome.stderr


def test_a_program_from_python(capsys):
    first, _ = ascendsim.run_program(PROGRAM, [2], define={"TILE": 4096}, chip="910B4")
    assert (first.kernel, first.chip.name) == ("scale", "910B4")
    assert capsys.readouterr().out == "0 numbers are wrong\n"
    with pytest.raises(ChildProcessError, match="launched no kernel"):
        ascendsim.run_program(PROGRAM, [0], define={"TILE": 4096})
    with pytest.raises(ascendsim.KernelError, match="race"):
        ascendsim.run_program(PROGRAM, define={"FORGET_FLAG": 1, "TILE": 4096})


def test_an_operators_tiling_from_python():
    operator, x = ascendsim.load_operator(OPERATOR), np.arange(2048, dtype=np.float16)
    tiling = {"tile": 256, "perCore": 512, "block_dim": 4}
    (z,), result = operator.run(x, x, tiling=tiling)
    assert (z == 2 * x).all()
    assert result.tiling.fields == {"total": 2048, "perCore": 512, "tile": 256, "alpha": 1}
    assert sum(each.name == "vadd" for each in result.timeline) == 8
    (z,), _ = operator.run(x, x, tiling={"tiling_key": 2, "alpha": -1})
    assert not z.any()

    def measure(tile):
        return operator.run(x, x, tiling={"tile": tile})

    table = ascendsim.sweep(measure, {"tile": [128, 2048, -1]}, workers=1)
    assert [(row.settings["tile"], row.status) for row in table] == [
        (2048, "ok"), (128, "ok"), (-1, "illegal"),
    ]  # fmt: skip


def test_a_tiling_that_gives_another_output_is_not_ranked(in_this_process):
    table = rows(OPERATOR, "--shape", 2048, "--tiling", "tile=512", "--tiling", "perCore=1024,2048")
    assert [table[size,]["status"] for size in (1024, 2048)] == ["incomplete", "ok"]
    table = rows(OPERATOR, "--shape", 2048, "--tiling", "tiling_key=2", "--tiling", "alpha=1,3")
    assert (table[1,]["status"], table[3,]["status"]) == ("ok", "failed")
    assert "differs from that of the operator's own tiling" in table[3,]["reason"]


def test_attributes_are_axes_and_golden_files_judge(in_this_process, tmp_path):
    x, golden = tmp_path / "x.npy", tmp_path / "z.npy"
    np.save(x, np.ones(256, np.float16))
    np.save(golden, np.full(256, 3, np.float16))
    table = rows(OPERATOR, "--input", x, "--input", x, "--golden", golden, "--set", "alpha=1,2")
    assert (table[1,]["status"], table[2,]["status"]) == ("failed", "ok")


def test_run_takes_the_winning_tiling():
    outcome = command("run", OPERATOR, "--shape", 2048, "--tiling", "tile=512")
    assert (outcome.exit_code, "tile=512" in outcome.stdout) == (0, True)
    assert (
        "did you mean 'tile'" in command("run", OPERATOR, "--shape", 8, "--tiling", "tiel=8").stderr
    )


def test_nested_fields_and_items_are_set_in_place():
    layout = np.dtype([("n", "u1"), ("cube", [("m", "u1"), ("k", "u1")]), ("sizes", "u1", 3)])
    assert with_fields(b"abcdef", [layout], {"cube.k": 1, "sizes[1]": 2}) == b"ab\1d\2f"
    assert with_fields(b"abcdef", [layout], {"sizes": [7]}) == b"abc\7\0\0"
    for path in ("cube.n", "sizes[3]", "n.m", "n[0]", ""):
        with pytest.raises(ValueError, match="has no field"):
            with_fields(b"abcdef", [layout], {path: 1})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([PROGRAM, "-D", "TILE=8"], "nothing to vary"),
        ([PROGRAM, "-D", "TILE=8,16", "-D", "TILE=32"], "named twice"),
        ([PROGRAM, "--set", "TILE=8,16"], "--set is not for C++ programs"),
        ([PROGRAM, "--tiling", "tile=8,16"], "--tiling is not for C++ programs"),
        ([PROGRAM, "--chip", "910B2,910X"], "910X"),
        (["absent.asc", "-D", "TILE=8,16"], "there is no source file"),
        ([PROGRAM.parent, "-D", "TILE=8,16"], "op_host"),
        ([OPERATOR, "--tiling", "tile"], "NAME=V1,V2"),
        (["tune.py:measure", "-D", "TILE=8,16"], "takes only --set"),
    ],
)
def test_what_is_wrong_for_every_point_is_refused_at_once(arguments, words):
    outcome = command("sweep", *arguments)
    assert (outcome.exit_code, words in outcome.stderr) == (2, True), outcome.stderr
