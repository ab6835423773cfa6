from itertools import product

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import HardEvent, PipeBarrier, SetFlag, TQueSync, WaitFlag
from ascendsim.cce import *
from tests.sync_harness import *

PIPES = {
    "S": PIPE_S,
    "V": PIPE_V,
    "M": PIPE_M,
    "MTE1": PIPE_MTE1,
    "MTE2": PIPE_MTE2,
    "MTE3": PIPE_MTE3,
    "FIX": PIPE_FIX,
}
BOTH_WAYS = {
    "AIV_ONLY": "S_V S_MTE2 S_MTE3 V_MTE2 V_MTE3 MTE2_MTE3",
    "AIC_ONLY": "M_MTE1 M_MTE2 M_FIX MTE1_MTE2 MTE1_MTE3 MTE1_FIX MTE2_MTE3 MTE2_FIX MTE3_FIX "
    "S_MTE2 S_MTE3",
}


def ones(count=64):
    return np.ones(count, np.float32)


@pytest.mark.parametrize("type", BOTH_WAYS)
def test_exactly_the_documented_pairs_exist(type):
    legal = {tuple(pair.split("_")[::way]) for pair in BOTH_WAYS[type].split() for way in (1, -1)}
    legal |= {("M", "S"), ("FIX", "S")} if type == "AIC_ONLY" else set()
    for src, dst in product(PIPES, PIPES):
        result = run(sync, PIPES[src], PIPES[dst], type=type)
        assert codes(result) == ([] if (src, dst) in legal else ["illegal-instruction"]), (src, dst)


def test_a_wait_holds_its_pipe_and_not_the_scalar_unit():
    def body(x):
        load(0, x, 2048)
        sync(PIPE_MTE2, PIPE_V)
        fill(0)
        ubuf(100_000, float32)[0] = 1

    result = run(body, ones(16384))
    (copy,), (dup,) = records(result, "copy_gm_to_ubuf"), records(result, "vector_dup")
    assert dup.start >= copy.end > records(result, "scalar_store")[0].end


@pytest.mark.parametrize("wait", [lambda: sync(PIPE_MTE2, PIPE_S), lambda: pipe_barrier(PIPE_ALL)])
def test_what_holds_the_scalar_unit_orders_all_later_work(wait):
    def body(x):
        load(0, x)
        wait()
        assert ubuf(0, float32)[63] == 1
        absolute(256, 0)

    assert_clean(run(body, ones()))


def test_a_set_neither_holds_nor_orders_its_own_pipe():
    def body(x):
        load(0, x)
        set_flag(PIPE_MTE2, PIPE_V, 0)
        load(0, x)
        wait_flag(PIPE_MTE2, PIPE_V, 0)

    result = run(body, ones())
    first, second = records(result, "copy_gm_to_ubuf")
    assert second.start < first.end
    assert "pipe_barrier(PIPE_MTE2)" in only(result).help


def test_a_round_trip_orders_a_pipe_like_a_barrier():
    def body(x):
        load(0, x)
        sync(PIPE_MTE2, PIPE_V)
        sync(PIPE_V, PIPE_MTE2)
        load(0, x)

    assert_clean(run(body, ones()))


def test_a_barrier_orders_only_its_own_pipe():
    def body(x):
        load(0, x)
        pipe_barrier(PIPE_MTE2)
        load(0, x)
        pipe_barrier(PIPE_MTE2)
        absolute(256, 0)

    assert {label.pipe for label in only(run(body, ones())).labels} == {"MTE2", "V"}


@pytest.mark.parametrize(
    ("type", "pipe"), [("AIV_ONLY", "S"), ("AIV_ONLY", "M"), ("AIC_ONLY", "V")]
)
def test_barriers_that_do_not_exist(type, pipe):
    assert codes(run(lambda: pipe_barrier(PIPES[pipe]), type=type)) == ["illegal-instruction"]


def test_one_id_on_two_pairs_is_two_flags():
    def body():
        for call in (set_flag, wait_flag):
            call(PIPE_MTE2, PIPE_V, 0)
            call(PIPE_MTE2, PIPE_MTE3, 0)

    assert_clean(run(body))


def test_id_8_acts_as_0():
    def body():
        set_flag(PIPE_MTE2, PIPE_V, 8)
        wait_flag(PIPE_MTE2, PIPE_V, 0)

    assert codes(run(body)) == ["field-overflow"]


def test_sets_are_judged_in_program_order_however_slow_the_waiter():
    def body():
        fill(0, repeats=255)
        pipe_barrier(PIPE_V)
        for _ in range(4):
            sync(PIPE_MTE2, PIPE_V)

    result = run(body)
    assert records(result, "set_flag")[3].end < records(result, "vector_dup")[0].end
    assert_clean(result)


def test_a_double_set_shows_both_sets_with_checks_off_too():
    def body():
        set_flag(PIPE_V, PIPE_S, 1)  # first
        fill(0)
        set_flag(PIPE_V, PIPE_S, 1)  # second
        for _ in range(2):
            wait_flag(PIPE_V, PIPE_S, 1)

    finding = only(run(body, check="off"))
    assert finding.code == "double-set"
    assert [line.split("# ")[1] for line in sources(finding)] == ["second", "first"]


def test_a_wait_may_be_issued_before_its_set():
    def body(x):
        wait_flag(PIPE_MTE2, PIPE_V, 0)
        absolute(256, 0)
        load(0, x)
        set_flag(PIPE_MTE2, PIPE_V, 0)

    assert_clean(run(body, ones()))


def test_a_leftover_flag_is_a_warning_at_the_set():
    def body():
        set_flag(PIPE_V, PIPE_MTE2, 2)

    result = run(body, block_dim=3, check="raise")
    assert (codes(result), only(result).count) == (["leftover-flag?"], 3)
    assert sources(only(result)) == ["set_flag(PIPE_V, PIPE_MTE2, 2)"]


def test_a_full_queue_stalls_the_scalar_unit_but_orders_nothing():
    def body():
        for i in range(100):
            fill(1024 * i, repeats=4)
        ubuf(0, float32)[0]

    result = run(body)
    assert records(result, "scalar_load")[0].start > records(result, "vector_dup")[0].end
    assert codes(result) == ["race"]


def test_a_missing_flag_gives_a_wrong_result():
    def body(x, y):
        load(0, x)
        store(y, 0)

    y = ascendsim.empty(64, np.float32)
    assert codes(run(body, ones(), y)) == ["race"]
    assert np.isnan(y).all()


def test_jitter_is_repeatable_and_finds_the_unlucky_schedule():
    def body(y):
        fill(0)
        fill(1024, repeats=255)
        sync(PIPE_MTE2, PIPE_S)
        for _ in range(500):
            get_sys_cnt()
        store(y, 0)

    def outcome(seed):
        y = np.zeros(64, np.float32)
        result = run(body, y, jitter_seed=seed)
        assert codes(result) == ["race"]
        return bool((y == 1).all()), result.cycles

    assert outcome(None)[0]
    outcomes = [outcome(seed) for seed in range(24)]
    assert {right for right, _ in outcomes} == {True, False}
    assert outcomes[:3] == [outcome(seed) for seed in range(3)]


@pytest.mark.parametrize(
    ("type", "event", "emitted"),
    [
        ("AIV_ONLY", "MTE2_V", ["set_flag", "wait_flag"]),
        ("AIV_ONLY", "V_V", ["pipe_barrier"]),
        ("AIV_ONLY", "MTE1_M", []),
        ("AIC_ONLY", "FIX_FIX", ["pipe_barrier"] * 2),
        ("AIC_ONLY", "V_S", []),
        ("AIC_ONLY", "MTE3_MTE2", ["set_flag", "wait_flag"]),
    ],
)
def test_what_a_hard_event_emits(type, event, emitted):
    def body():
        SetFlag(HardEvent[event], 0)
        WaitFlag(int(HardEvent[event]), 0)

    result = run(body, type=type)
    assert_clean(result)
    assert sorted(record.name for record in result.timeline) == emitted


def test_the_interfaces_name_the_same_flags():
    def body():
        TQueSync(PIPE_MTE2, PIPE_V).SetFlag(np.int64(3))
        wait_flag(4, 1, EVENT_ID3)
        set_flag(PIPE_V, PIPE_S, 0)
        WaitFlag(HardEvent.V_S, 0)

    assert_clean(run(body))
    assert_clean(run(lambda: PipeBarrier(PIPE_V), type="AIC_ONLY"))
    assert codes(run(lambda: SetFlag(HardEvent.M_V, 0))) == ["illegal-instruction"]
