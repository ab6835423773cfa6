import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import SyncAll
from ascendsim.cce import *
from ascendsim.pipes import watchdog
from tests.sync_harness import *


def hang(body, *args, **options):
    finding = only(run(body, *args, **options))
    assert (finding.code, finding.fatal) == ("deadlock", True)
    return finding


@pytest.mark.parametrize("waiter", [PIPE_V, PIPE_S])
def test_a_wait_with_no_set_is_one_finding_for_all_cores(waiter):
    def body():
        wait_flag(PIPE_MTE2, waiter, 1)

    finding = hang(body, block_dim=8)
    assert (finding.count, sources(finding)) == (8, ["wait_flag(PIPE_MTE2, waiter, 1)"])
    assert "no matching set was ever issued" in finding.notes[0]
    assert f"set_flag(PIPE_MTE2, PIPE_{waiter.name}, EVENT_ID1)" in finding.help


@pytest.mark.parametrize("meant", [(PIPE_MTE2, PIPE_V, 1), (PIPE_V, PIPE_MTE2, 0)])
def test_a_set_with_the_wrong_id_or_direction_is_pointed_out(meant):
    def body():
        set_flag(*meant)
        wait_flag(PIPE_MTE2, PIPE_V, 0)

    assert f"sets {meant[0].name}_{meant[1].name} id {meant[2]}" in hang(body).notes[0]


def test_one_wait_too_many_names_the_last_set():
    def body():
        sync(PIPE_V, PIPE_MTE2)
        wait_flag(PIPE_V, PIPE_MTE2, 0)

    assert "went to an earlier wait" in hang(body).notes[0]


def test_the_cause_is_named_and_not_the_pipes_behind_it():
    def body():
        wait_flag(PIPE_MTE2, PIPE_MTE3, 4)
        sync(PIPE_MTE3, PIPE_V)
        sync(PIPE_V, PIPE_S)

    assert hang(body).message == "aiv0 MTE3 waits for ever for flag MTE2_MTE3 id 4"


def test_a_full_queue_keeps_the_scalar_unit_from_the_set():
    def body(count):
        wait_flag(PIPE_MTE2, PIPE_V, 0)
        for i in range(count):
            fill(256 * i)
        set_flag(PIPE_MTE2, PIPE_V, 0)

    assert_clean(run(body, 4))
    assert "the V queue is full" in str(hang(body, 200))


def test_a_barrier_between_a_wait_and_its_set():
    def body():
        wait_flag(PIPE_MTE2, PIPE_V, 0)
        pipe_barrier(PIPE_ALL)
        set_flag(PIPE_MTE2, PIPE_V, 0)

    assert sources(hang(body)) == ["wait_flag(PIPE_MTE2, PIPE_V, 0)", "pipe_barrier(PIPE_ALL)"]


def test_a_cycle_across_cores():
    def body():
        if ASCEND_IS_AIC:
            wait_flag_dev(1)
            signal(2, PIPE_FIX, 0)
        else:
            wait_flag_dev(0)
            signal(2, PIPE_MTE3, 1)

    finding = hang(body, type="MIX_AIC_1_2", block_dim=3)
    assert set(sources(finding)) == {"wait_flag_dev(0)", "wait_flag_dev(1)"}
    assert finding.notes[-1] == "the cycle: aic0 S -> aiv0 S -> aic0 S"


def test_a_cross_core_set_stuck_behind_a_pipe_flag():
    def body():
        if ASCEND_IS_AIC:
            wait_flag_dev(1)
        else:
            wait_flag(PIPE_V, PIPE_MTE3, 0)
            signal(2, PIPE_MTE3, 1)

    finding = hang(body, type="MIX_AIC_1_2")
    assert finding.message == "aiv0 MTE3 waits for ever for flag V_MTE3 id 0"
    assert "wait_flag_dev(1)" in sources(finding)


@pytest.mark.parametrize(("mode", "flag_id", "went_to"), [(2, 3, "3 of aic0"), (0, 4, "4 of aiv0")])
def test_a_cross_core_set_with_the_wrong_id_or_mode_is_pointed_out(mode, flag_id, went_to):
    def body():
        wait_flag_dev(4) if ASCEND_IS_AIC else signal(mode, PIPE_MTE3, flag_id)

    assert f"went to flag {went_to}" in hang(body, type="MIX_AIC_1_2").notes[0]


def test_a_core_that_skips_a_barrier():
    def body():
        if get_block_idx() != 2:
            SyncAll()

    assert "aiv2 ended without" in hang(body, type="MIX_AIV_1_0", block_dim=4).notes[0]


@pytest.mark.parametrize("check", ["raise", "off"])
def test_a_hang_raises_and_keeps_the_timeline(check):
    def body():
        fill(0)
        wait_flag(PIPE_V, PIPE_S, 0)

    with pytest.raises(ascendsim.KernelError, match="deadlock") as caught:
        run(body, check=check, suppress=["deadlock"])
    assert records(caught.value.result, "vector_dup")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(watchdog, "_INTERVAL", 101)


def poll_cached(x):
    while not x[0]:
        pass


def poll_cleaning(x):
    while not x[0]:
        dcci(x, SINGLE_CACHE_LINE)


def poll_by_copy(x):
    while True:
        pipe_barrier(PIPE_ALL)
        load(0, x, 1)
        pipe_barrier(PIPE_ALL)
        if ubuf(0, int32_t)[0]:
            return


def poll_into_ub(x):
    while not x[0]:
        ubuf(0, int32_t)[0], ubuf(0, int32_t)[1] = x[1], x[2]


def test_looking_values_up_in_a_small_table_is_not_polling(impatient):
    @ascendsim.kernel
    def look_up(table):
        for i in range(6000):
            ubuf(0, int32_t)[i] = table[i % 8]

    assert ascendsim.launch(look_up, np.zeros(8, np.int32)).findings == []


@pytest.mark.parametrize("poll", [poll_cached, poll_cleaning, poll_by_copy, poll_into_ub])
def test_polling_unchanged_gm(poll, impatient):
    finding = hang(poll, np.zeros(8, np.int32), block_dim=2)
    assert "polls GM" in finding.message


def late_answer(x, poll):
    if get_block_idx():
        poll(x)
        return
    for _ in range(20):
        fill(0, repeats=255)
        pipe_barrier(PIPE_V)
    pipe_barrier(PIPE_ALL)
    x[0] = 1


@pytest.mark.parametrize("poll", [poll_cleaning, poll_by_copy])
def test_polling_ends_when_a_busy_core_answers(poll, impatient):
    result = run(late_answer, np.zeros(8, np.int32), poll, block_dim=2)
    assert codes(result) == []


def test_polling_a_cached_line_misses_the_answer(impatient):
    x = np.zeros(8, np.int32)
    result = run(late_answer, x, poll_cached, block_dim=2)
    assert "dcci" in next(f for f in result.findings if f.code == "deadlock").help


def test_a_loop_that_gives_up_is_no_deadlock(impatient):
    def body(x):
        for _ in range(1000):
            if x[0]:
                break

    assert_clean(run(body, np.zeros(8, np.int32)))


@pytest.mark.parametrize(
    "step", [lambda: fill(0), lambda: sync(PIPE_V, PIPE_S), get_sys_cnt, lambda: set_mask_norm()]
)
def test_a_loop_that_issues_for_ever(step):
    def body():
        while True:
            step()

    result = run(body, block_dim=2, max_instructions=500, suppress=["race"])
    assert codes(result) == ["runaway"]
    assert "max_instructions=500" in only(result).message


def test_the_limit_is_exact_and_counts_scalar_accesses():
    def body(count):
        for i in range(count):
            ubuf(0, half)[i] = 0

    assert_clean(run(body, 50, block_dim=2, max_instructions=100))
    assert codes(run(body, 101, max_instructions=100)) == ["runaway"]
