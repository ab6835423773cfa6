import csv
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from ascendsim.host.watching import strictly
from tests.tuning.tunable import measure


def on_threads(grid, function=measure):
    with ThreadPoolExecutor(2) as executor:
        return ascendsim.sweep(function, grid, executor=executor)


def test_rows_are_ranked_by_time_and_equal_direct_launches():
    table = on_threads({"tile": [256, 4096, 1024]})
    # Each tile pays GM's latency twice, so fewer tiles are faster.
    assert [(row.rank, row.settings["tile"]) for row in table] == [(1, 4096), (2, 1024), (3, 256)]
    direct = measure(4096)
    assert (table.best.cycles, table.best.duration_us) == (direct.cycles, direct.duration_us)
    assert table.best.bottleneck in ("MTE2", "MTE3")


def test_a_racy_point_is_never_best_although_it_is_faster():
    best, racy = on_threads({"tile": [1024], "synchronised": [False, True]})
    assert racy.cycles < best.cycles
    assert (racy.status, racy.rank, best.rank) == ("racy", None, 1)
    assert on_threads({"tile": [1024], "synchronised": [False]}).best is None


def test_bad_points_are_rows_with_their_reasons():
    table = on_threads({"tile": [7, 1 << 16, None, 1024]})
    assert [row.status for row in table] == ["ok", "illegal", "illegal", "failed"]
    assert "whole blocks" in table[1].reason
    assert table[2].reason.startswith("out-of-bounds")
    assert table[3].reason.startswith("TypeError")


def test_tables_keep_text_as_text(tmp_path):
    table = on_threads({"tile": np.array([7, 1024]), "chip": [ascendsim.Chip.load("910B4")]})
    table.write_csv(tmp_path / "table.csv")
    table.write_json(tmp_path / "table.json")
    with open(tmp_path / "table.csv", newline="", encoding="utf-8") as file:
        best, illegal = csv.DictReader(file)
    assert (best["rank"], best["tile"], best["chip"]) == ("1", "1024", "910B4")
    assert illegal["reason"].startswith("'=tile 7")
    rows = json.loads((tmp_path / "table.json").read_text())["rows"]
    assert rows[0]["settings"] == {"tile": 1024, "chip": "910B4"}
    assert "\x1b" not in str(table) + illegal["reason"]


@ascendsim.kernel
def copy_in_tiles(x, y, tile):
    source, target = GlobalTensor(float32), GlobalTensor(float32)
    source.SetGlobalBuffer(x)
    target.SetGlobalBuffer(y)
    buffer = LocalTensor(float32, TPosition.VECIN, 0, 512)
    for at in range(0, 2000, tile):
        DataCopy(buffer, source[at], tile)
        PipeBarrier(PIPE_ALL)
        DataCopy(target[at], buffer, tile)
        PipeBarrier(PIPE_ALL)


@pytest.mark.parametrize("data", [True, False])
def test_a_point_that_leaves_its_output_unwritten_is_not_ranked(data, tmp_path):
    def copied(tile):
        x, y = np.ones(2000, np.float32), ascendsim.empty(2000, np.float32)
        return ascendsim.launch(copy_in_tiles, x, y, tile, data=data)

    # 500 floats are 62.5 blocks of 32 B, so each copy drops its last four.
    best, short = table = on_threads({"tile": [500, 400]}, copied)
    assert short.cycles < best.cycles
    assert (best.rank, best.warnings) == (1, ())
    assert (short.rank, short.status, short.settings) == (None, "incomplete", {"tile": 500})
    assert short.reason.startswith("unwritten-output: ")
    table.write_csv(tmp_path / "table.csv")
    for view in (table, table.to_dict(), (tmp_path / "table.csv").read_text()):
        assert "truncated-copy" in str(view)


def test_a_point_with_a_warning_is_ranked_unless_the_sweep_is_strict():
    def copied(tile):
        return ascendsim.launch(copy_in_tiles, *np.ones((2, 2000), np.float32), tile)

    (row,) = on_threads({"tile": [500]}, copied)
    assert (row.rank, row.warnings[0].partition(":")[0]) == (1, "truncated-copy")
    with strictly(True):
        assert on_threads({"tile": [500]}, copied)[0].status == "error"


@pytest.mark.parametrize(
    ("grid", "error", "words"),
    [
        ({"tile": []}, ValueError, "no values for `tile`"),
        ({"tile": [8], "tyle": [8]}, TypeError, "tyle"),
        ([8], TypeError, "must map"),
    ],
)
def test_a_wrong_grid_is_refused_before_any_work(grid, error, words):
    with pytest.raises(error, match=words):
        ascendsim.sweep(measure, grid)


def test_a_dead_worker_loses_only_its_own_point():
    table = ascendsim.sweep(measure, {"tile": [1024, "die", 2048, 4096]}, workers=2)
    assert [row.status for row in table] == ["ok", "ok", "ok", "failed"]
    assert "died" in table[3].reason


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_keeps_the_finished_rows():
    table = ascendsim.sweep(measure, {"tile": [1024, "interrupt", 2048]}, workers=1)
    assert table.interrupted
    assert [row.status for row in table] == ["ok", "cancelled", "cancelled"]


def test_a_closure_over_an_ascend_c_kernel_reaches_the_workers():
    @ascendsim.kernel
    def fill(count):
        tensor = LocalTensor(half, TPosition.VECCALC, 0, count)
        if ASCEND_IS_AIV:
            Duplicate(tensor, 1, count)
            Add(tensor, tensor, tensor, count)

    table = ascendsim.sweep(lambda count: ascendsim.launch(fill, count), {"count": [256]})
    assert table.best.cycles == ascendsim.launch(fill, 256).cycles
