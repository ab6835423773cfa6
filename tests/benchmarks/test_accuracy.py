"""The accuracy benchmark: its quicker cases guard the presets, and its fit leaves cases out."""

import sys
from functools import cache

import attrs
import pytest

from benchmarks import accuracy
from benchmarks.silicon import cube_kernels, fitting, scoring
from benchmarks.silicon.cases import CASES

SLOW = ("add_scalar", "add_48c_t4096", "copy_ub_1x64", "mm_")
QUICK = [case for case in CASES if not case.name.startswith(SLOW)]
BY_NAME = {case.name: case for case in CASES}
LATENCY = "gm.miss_latency_cycles"


@cache
def predicted(case):
    return case.predict()


def test_the_presets_stay_close_to_silicon():
    (score,) = scoring.kernel_scores([scoring.Outcome(c, predicted(c), False) for c in QUICK])
    assert score.median < 4
    assert score.ninetieth < 12


def test_variants_rank_as_on_silicon():
    pairs = list(scoring.rankings(QUICK, lambda case: predicted(case)[case.time]))
    assert len(pairs) > 100
    assert [(fast, slow) for fast, slow, agrees in pairs if not agrees] == []


def test_a_wrong_ranking_is_seen():
    assert not any(agrees for _, _, agrees in scoring.rankings(QUICK, lambda _: 100))


def test_a_matmul_tile_takes_as_long_as_on_silicon():
    def first(count):
        return cube_kernels.matmul(tiles=lambda: cube_kernels.output_tiles()[:count], chip="910B1")

    tile_us = (first(3).duration_us - first(1).duration_us) / 2
    assert tile_us == pytest.approx(4121.16 / 96, rel=0.1)


def test_the_fit_finds_the_constant_of_the_families_that_it_keeps():
    (latency,) = (each for each in fitting.constants() if each.key == LATENCY)
    truths = {"add_1c_t4096": 1.15 * latency.value, "q_1c_t2048": 0.9 * latency.value}
    cases = [
        attrs.evolve(case, measured=case.predict(fitting.chip_with(case.chip, {latency: truth})))
        for name, truth in truths.items()
        for case in [BY_NAME[name]]
    ]
    fit = fitting.Fit(cases, [latency])
    assert fit.values("q")[latency] == pytest.approx(truths["add_1c_t4096"], rel=0.02)
    assert fit.values("add")[latency] == pytest.approx(truths["q_1c_t2048"], rel=0.02)
    assert truths["q_1c_t2048"] < fit.values()[latency] < truths["add_1c_t4096"]


def test_a_case_that_alone_gives_a_constant_is_not_left_out():
    fit = fitting.Fit(CASES, fitting.constants())
    assert fit.anchored_by(BY_NAME["cv_pingpong"]) == ["sync.cross_core_latency_cycles"]
    assert fit.anchored_by(BY_NAME["micro_fixpipe"]) == ["paths.l0c_to_gm.latency_cycles"]
    assert fit.anchored_by(BY_NAME["q_1c_t2048"]) == []


def test_the_command_scores_a_folder_of_tables(tmp_path, monkeypatch, capsys):
    shared = "id,chip,quality,cycles_per_instr"
    (tmp_path / "vector.csv").write_text(
        f"{shared},op,src_dtype,dst_dtype,repeat\n"
        "a,910B1,ok,20,vadd,fp32,fp32,5\nb,910B1,outlier,999,vadd,fp32,fp32,5\n"
    )
    (tmp_path / "dma.csv").write_text(
        f"{shared},table,src,dst,bytes,regime\nc,910B1,ok,16,l1_bt_b1,L1,BT,512,stream\n"
    )
    (tmp_path / "mmad.csv").write_text(f"{shared},m,k,n,regime\nd,910B3,ok,26,16,16,48,latency\n")
    monkeypatch.setattr(sys, "argv", ["accuracy.py", str(tmp_path), "--only", "bank", "--presets"])
    assert accuracy.main() == 0
    printed = capsys.readouterr().out
    assert "| vector.csv | 1 | 50.0% | 50.0% | -50.0%, a |" in printed
    assert "| dma.csv | 1 | 0.0% |" in printed
    assert "| mmad.csv | 1 | 0.0% |" in printed
