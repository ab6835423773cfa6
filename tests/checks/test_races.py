import json

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from ascendsim.cce import *
from ascendsim.checks import gm_races
from tests.checks.random_programs import Program
from tests.sync_harness import *


def zeros(count=64):
    return np.zeros(count, np.float32)


def unordered(x):
    for tile in range(5):
        load(256 * tile, x)
        absolute(4096 + 256 * tile, 256 * tile)


def test_repeats_over_iterations_and_cores_fold_into_one():
    finding = only(run(unordered, zeros(), block_dim=4))
    assert finding.count == 20
    assert [(label.core, label.pipe) for label in finding.labels] == [
        ("aiv0", "MTE2"),
        ("aiv0", "V"),
    ]


def test_a_helpers_caller_is_shown_and_the_record_is_json():
    finding = only(run(unordered, zeros()))
    assert "in `load`, called at test_races.py" in str(finding)
    record = json.loads(json.dumps(finding.to_dict()))
    assert record["locations"][0]["caller"]["file"] == __file__
    assert (record["help"], record["count"]) == (finding.help, 5)


@pytest.mark.parametrize(("offset", "severity"), [(0, "warning"), (8, "error")])
def test_loading_over_a_load_is_harmless_only_from_the_same_source(offset, severity):
    def body(x):
        copy_gm_to_ubuf(ubuf(0, float32), x, 0, 1, 1, 0, 0)
        copy_gm_to_ubuf(ubuf(0, float32), x + offset, 0, 1, 1, 0, 0)

    finding = only(run(body, zeros()))
    assert (finding.code, finding.severity) == ("race", severity)


def test_check_and_suppress():
    with pytest.raises(ascendsim.KernelError, match=r"error\[race\]") as caught:
        run(unordered, zeros(), check="raise")
    assert not caught.value.result.ok
    assert_clean(run(unordered, zeros(), check="off"))
    assert_clean(run(unordered, zeros(), check="raise", suppress=["race"]))
    assert codes(run(unordered, zeros(), data=False, trace=False)) == ["race"]


def test_two_lines_that_must_each_wait_are_one_finding_with_both_fixes():
    def body():
        fill(0)
        pipe_barrier(PIPE_V)
        for _ in range(2):
            vabs(ubuf(256, float32), ubuf(0, float32), 1, 1, 1, 8, 8)
            vabs(ubuf(0, float32), ubuf(256, float32), 1, 1, 1, 8, 8)

    (error,) = run(body).errors
    assert error.help.count("pipe_barrier(PIPE_V)") == 2


def test_a_race_that_follows_from_another_is_folded_under_it():
    def body(x):
        load(0, x)
        absolute(0, 0)
        sync(PIPE_V, PIPE_MTE3)
        store(x, 0)

    cause = only(run(body, zeros()))
    assert "set_flag(PIPE_MTE2, PIPE_V" in cause.help
    assert {each.help for each in cause.folded if each.code == "race"} == {cause.help}
    assert "= also: error[race] at sync_harness.py" in str(cause)


def test_the_help_avoids_ids_in_use_and_falls_back_on_a_barrier():
    def body(x, ids):
        for event_id in range(ids):
            sync(PIPE_MTE2, PIPE_V, event_id)
        load(0, x)
        absolute(256, 0)

    assert "EVENT_ID3" in only(run(body, zeros(), 3)).help
    assert "pipe_barrier(PIPE_ALL)" in only(run(body, zeros(), 8)).help


def test_a_race_is_found_however_far_apart_its_lines_are():
    def body(x):
        load(0, x)
        for i in range(600):
            load(256 + 32 * i, x, 1)
            fill(32768 + 256 * i)
        absolute(24576, 0)

    assert codes(run(body, zeros())) == ["race"]


def test_every_pair_is_found_among_many_different_instructions():
    def body():
        for i in range(1000):
            ubuf(64 * i, float32)[0] = 1
        for i in range(0, 1000, 2):
            fill(128 * i)  # each of the first 250 covers four of the stores

    assert only(run(body)).count == 1000


@pytest.mark.parametrize(("other", "expected"), [(set_atomic_add, []), (set_atomic_none, ["race"])])
def test_atomic_stores_race_only_with_plain_ones(other, expected):
    def body(y):
        set_atomic_f32()
        (other if get_block_idx() else set_atomic_add)()
        publish(y)
        set_atomic_none()

    assert codes(run(body, zeros(), block_dim=2)) == expected


def test_arguments_that_share_memory_race():
    def body(a, b):
        publish(a)
        load(1024, b)

    whole = zeros(128)
    assert codes(run(body, whole[:64], whole[32:96])) == ["race"]
    assert_clean(run(body, whole[:64], whole[64:]))


def shared_table(table, value, reads=False):
    publish(table, value(get_block_idx()))
    if reads:
        sync(PIPE_MTE3, PIPE_MTE2)
        load(1024, table)


@pytest.mark.parametrize("jitter_seed", [None, 1, 2])
@pytest.mark.parametrize("reads", [False, True])
def test_equal_bytes_from_one_line_are_a_warning(reads, jitter_seed):
    def verdict(value, **options):
        options |= {"block_dim": 4, "jitter_seed": jitter_seed}
        return set(codes(run(shared_table, zeros(), value, reads, **options)))

    assert verdict(lambda block: 3) == {"race?"}
    assert verdict(lambda block: block == 2) == {"race"}
    assert verdict(lambda block: 3, data=False) == {"race"}


@pytest.mark.parametrize(("at", "expected"), [(0, "race"), (32, "race?")])
def test_a_race_on_what_a_comparison_reads_past_its_buffer_is_a_warning(at, expected):
    def body(x):
        values = LocalTensor(float32, TPosition.VECCALC, 0, 8)
        bits = LocalTensor(uint8_t, TPosition.VECCALC, 512, 32)
        CompareScalar(bits, values, 0.0, CMPMODE.EQ, 8, 1, UnaryRepeatParams())
        load(at, x, 1)

    result = run(body, zeros())
    assert codes(result) == [expected, "tensor-overrun?"]
    race = next(each for each in result.findings if each.code == "race")
    assert (" in `" in race.message) == (at == 0)


def test_equal_scalar_stores_are_a_warning_too():
    def body(y, step):
        for i in range(300):
            y[i] = i + step * get_block_idx()

    assert codes(run(body, zeros(300), 0, block_dim=3, jitter_seed=1)) == ["race?"]
    assert codes(run(body, zeros(300), 1, block_dim=3)) == ["race"]


def test_equal_bytes_excuse_nothing_else():
    def two_lines(y):
        fill(0)
        sync(PIPE_V, PIPE_MTE3)
        if get_block_idx():
            copy_ubuf_to_gm(y, ubuf(0, float32), 0, 1, 8, 0, 0)
        else:
            copy_ubuf_to_gm(y, ubuf(0, float32), 0, 1, 8, 0, 0)

    def one_core(y):
        publish(y)
        store(y, 0)

    def reader_never_wrote(y):
        publish(y) if get_block_idx() else load(0, y)

    assert codes(run(two_lines, zeros(), block_dim=2)) == ["race"]
    assert codes(run(one_core, zeros())) == ["race"]
    assert codes(run(reader_never_wrote, np.ones(64, np.float32), block_dim=3)) == ["race", "race?"]


@pytest.mark.parametrize("jitter_seed", [None, 1, 2, 3])
def test_between_cores_the_reader_is_told_to_wait_whoever_came_first(jitter_seed):
    def body(x):
        publish(x) if get_block_idx() else load(0, x)

    finding = only(run(body, zeros(), block_dim=2, jitter_seed=jitter_seed))
    assert [label.pipe for label in finding.labels] == ["MTE3", "MTE2"]
    assert 'type="MIX_AIV_1_0"' in finding.help


def test_replaying_gm_in_batches_changes_no_verdict(monkeypatch):
    def verdicts():
        results = [Program(seed).launch() for seed in range(25)]
        return [{(f.code, f.severity, *f.locations, f.count) for f in r.findings} for r in results]

    at_the_end = verdicts()
    monkeypatch.setattr(gm_races, "_BATCH", 2)
    assert verdicts() == at_the_end


def test_source_text_cannot_drive_the_terminal(tmp_path):
    script = tmp_path / "kernel.py"
    script.write_text("def body():\n    set_flag(1, 4, 0)  # \x1b[2J\n")
    names = {"set_flag": set_flag}
    exec(compile(script.read_text(), script, "exec"), names)
    assert "# \\x1b[2J" in str(only(run(names["body"])))
