"""The quicker kernels of the accuracy benchmark, held to its targets."""

import sys

import pytest

from benchmarks import accuracy
from benchmarks.silicon import cube_kernels, scoring
from benchmarks.silicon.cases import CASES

SLOW = ("add_scalar", "add_1c", "copy_ub_1x64", "q_1c", "q_8c_t10240", "mm_")


@pytest.fixture(scope="module")
def outcomes():
    quick = [case for case in CASES if not case.name.startswith(SLOW)]
    return [scoring.Outcome(case, case.predict()) for case in quick]


def test_exact_kernels_meet_the_targets(outcomes):
    exact = [outcome for outcome in outcomes if outcome.case.fidelity == "exact"]
    scores = list(scoring.kernel_scores(exact))
    assert len(scores) == 3
    assert [score for score in scores if not score.met] == []


def test_variants_rank_as_on_silicon(outcomes):
    pairs = list(scoring.rankings(outcomes))
    assert len(pairs) > 20
    assert [(fast, slow) for fast, slow, agrees in pairs if not agrees] == []


def test_a_wrong_ranking_and_a_missed_target_are_seen(outcomes):
    flat = [scoring.Outcome(outcome.case, {"task": 100.0}) for outcome in outcomes]
    assert not any(agrees for _, _, agrees in scoring.rankings(flat))
    assert not next(scoring.kernel_scores(flat)).met


def test_a_matmul_tile_takes_as_long_as_on_silicon():
    def first(count):
        return cube_kernels.matmul(tiles=lambda: cube_kernels.output_tiles()[:count], chip="910B1")

    tile_us = (first(3).duration_us - first(1).duration_us) / 2
    assert tile_us == pytest.approx(4121.16 / 96, rel=0.1)


@pytest.mark.parametrize(("measured", "status"), [(10, 0), (20, 1)])
def test_the_command_scores_a_folder_of_tables(tmp_path, monkeypatch, capsys, measured, status):
    shared = "id,chip,quality,cycles_per_instr"
    (tmp_path / "vector.csv").write_text(
        f"{shared},op,src_dtype,dst_dtype,repeat\n"
        f"a,910B1,ok,{measured},vadd,fp32,fp32,5\nb,910B1,outlier,999,vadd,fp32,fp32,5\n"
    )
    (tmp_path / "dma.csv").write_text(
        f"{shared},table,src,dst,bytes,regime\nc,910B1,ok,16,l1_bt_b1,L1,BT,512,stream\n"
    )
    (tmp_path / "mmad.csv").write_text(f"{shared},m,k,n,regime\nd,910B3,ok,26,16,16,48,latency\n")
    monkeypatch.setattr(sys, "argv", ["accuracy.py", str(tmp_path), "--only", "bank_clean"])
    assert accuracy.main() == status
    assert "| all instructions | 3 | 0.0% |" in capsys.readouterr().out
