"""Each example of examples/bugs gives what its report describes, and nothing once fixed."""

import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests.sync_harness import assert_clean, codes, only, sources

BUGS = Path(__file__).parents[2] / "examples" / "bugs"
# The codes of the broken form, and the output of the fixed one.
EXPECTED = {
    "flag_in_empty_loop": ({"race"}, 3),
    "scalar_stores_feed_vector": ({"race"}, np.arange(64)),
    "flag_from_wrong_pipe": ({"race"}, np.arange(31, -1, -1)),
    "dependent_vector_instructions": ({"race"}, np.arange(128)),
    "buffer_released_too_early": ({"race"}, 2 * np.arange(512) + 1),
    "queue_against_its_direction": ({"race"}, np.arange(4096)),
    "unprimed_flag": ({"deadlock"}, 4 * 64),
    "wait_after_library_call": ({"race", "double-set"}, 7),
    "too_many_signals": ({"flag-overflow"}, 1),
    "ready_without_free": ({"race"}, 16),
    "cores_share_a_cache_line": ({"false-sharing"}, 12345),
    "mask_survives_iteration": (set(), 1000),
    "burst_gap_overflows": ({"field-overflow"}, [[1], [2]]),
    "copy_drops_tail": ({"truncated-copy?", "unwritten-output?"}, 1),
    "instruction_overruns_buffer": ({"tensor-overrun"}, 5),
    "packed_offsets_misalign": ({"misaligned"}, 0),
    "empty_instruction_past_ub": ({"out-of-bounds"}, 1),
    "unwritten_k_padding": ({"uninitialised?"}, 48),
}


@cache
def example(name):
    return runpy.run_path(str(BUGS / f"{name}.py"))


def broken(name, **arguments):
    return example(name)["run"](fixed=False, **arguments)


def test_every_example_is_listed():
    assert {path.stem for path in BUGS.glob("*.py")} == EXPECTED.keys()


@pytest.mark.parametrize("name", EXPECTED)
def test_broken_and_fixed(name):
    found, answer = EXPECTED[name]
    assert set(codes(broken(name)[1])) == found
    output, result = example(name)["run"](fixed=True)
    assert_clean(result)
    assert (output == answer).all()


@pytest.mark.parametrize("name", EXPECTED)
def test_it_runs_as_a_script_and_cites_its_report(name, capsys):
    assert (
        "https://github.com/" in runpy.run_path(str(BUGS / f"{name}.py"), {}, "__main__")["__doc__"]
    )
    before, after = capsys.readouterr().out.split("Fixed:")
    assert all(f"[{code.rstrip('?')}]" in before for code in EXPECTED[name][0])
    assert "[" not in after


@pytest.mark.parametrize(
    ("name", "pipes", "where", "fix"),
    [
        ("flag_in_empty_loop", ["MTE2", "V"], "UB bytes 256..512", "(PIPE_MTE2, PIPE_V,"),
        ("scalar_stores_feed_vector", ["S", "V"], "UB bytes", "(PIPE_S, PIPE_V,"),
        ("flag_from_wrong_pipe", ["V", "MTE3"], "UB bytes 0..128", "to `PIPE_V, PIPE_MTE3`"),
        ("dependent_vector_instructions", ["V", "V"], "256..512", "pipe_barrier(PIPE_V)"),
        ("buffer_released_too_early", ["V", "MTE2"], "UB bytes 0..1024", "early.py:28 to after"),
        ("queue_against_its_direction", ["MTE2", "V"], "`inputs`", "SetFlag(HardEvent.MTE2_V"),
        ("wait_after_library_call", ["MTE3", "MTE2"], "`outbox`", "call.py:37 to before"),
        ("ready_without_free", ["MTE2", "FIX"], "`workspace`", "ffts_cross_core_sync(PIPE_MTE2"),
    ],
)
def test_races_name_the_pipes_the_bytes_and_one_fix(name, pipes, where, fix):
    (race,) = [finding for finding in broken(name)[1].findings if finding.code == "race"]
    assert [label.pipe for label in race.labels] == pipes
    assert where in race.message
    assert fix in race.help


def test_the_sizes_that_hide_a_bug_are_clean():
    assert_clean(broken("flag_in_empty_loop", steps=1)[1])
    assert_clean(broken("buffer_released_too_early", tiles=1)[1])
    assert_clean(broken("ready_without_free", rounds=2)[1])


def test_a_wrong_flag_or_queue_is_pointed_out():
    assert "sets S_MTE3 id 0 on the wrong pipe" in str(
        broken("flag_from_wrong_pipe")[1].findings[0]
    )
    (note,) = only(broken("queue_against_its_direction")[1]).notes
    assert "VECOUT queue, which gives V_MTE3, not MTE2_V" in note


def test_the_unprimed_flag_is_traced_round_its_cycle():
    finding = only(broken("unprimed_flag")[1])
    assert "MTE1 waits for ever for flag M_MTE1 id 3" in finding.message
    assert sources(finding)[:3] == [
        "wait_flag(PIPE_M, PIPE_MTE1, event)",
        "set_flag(PIPE_M, PIPE_MTE1, event)",
        "wait_flag(PIPE_MTE1, PIPE_M, EVENT_ID0)",
    ]
    assert "`set_flag(PIPE_M, PIPE_MTE1, EVENT_ID3)` before the loop" in finding.help


def test_signals_that_only_luck_keeps_few_are_a_warning():
    assert codes(broken("too_many_signals", cube_repeats=0)[1]) == ["flag-overflow?"]
    found = codes(broken("ready_without_free", rounds=40)[1])
    assert {code.rstrip("?") for code in found} == {"flag-overflow", "race"}


def test_the_wrong_results_are_reproduced():
    assert (broken("cores_share_a_cache_line")[0] == 0).any()
    assert broken("mask_survives_iteration")[0] == 128  # lane 0 of the last chunk
    assert (broken("burst_gap_overflows")[0] == [[1], [0]]).all()
    assert (broken("instruction_overruns_buffer")[0][:496] != 5).all()
    rows = broken("copy_drops_tail")[0]
    assert (rows[:, :8] == 1).all()
    assert np.isnan(rows[:, 8:]).all()
    assert np.isnan(broken("copy_drops_tail", width=4)[0]).all()
