"""Hand-written signals through GM, and the slots of the library's own."""

import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.cce import *
from tests.sync_harness import assert_clean, codes, fill, load, only, publish, run, sources, store

WORD = ubuf(1024, int32_t)


def dawdle(turns=1):
    for _ in range(12 * turns):
        pipe_barrier(PIPE_ALL)
        fill(32768, repeats=255)
    pipe_barrier(PIPE_ALL)


def put_word(value):
    for index in range(8):
        WORD[index] = value


def by_copy(flag, fence, value=1):
    put_word(value)
    dsb()
    fence(PIPE_MTE3)
    store(flag, 1024, 1)


def by_atomic(flag, fence):
    set_atomic_s32()
    set_atomic_add()
    by_copy(flag, fence)
    set_atomic_none()


def by_cached_store(flag, fence):
    fence(PIPE_ALL)
    flag[0] = 1
    dcci(flag, SINGLE_CACHE_LINE)


def by_uncached_store(flag, fence):
    fence(PIPE_ALL)
    ac.WriteGmByPassDCache(flag, 1)


def poll_cached(flag, count=1):
    while flag[0] < count:
        dcci(flag, SINGLE_CACHE_LINE)


def poll_uncached(flag, count=1):
    while True:
        value = ac.ReadGmByPassDCache(flag)
        if value >= count:
            break


def fetch(flag):
    load(1024, flag, 1)
    pipe_barrier(PIPE_ALL)
    return WORD[0]


def poll_by_copy(flag, count=1):
    is_ready = False
    while not is_ready:
        is_ready = fetch(flag) >= count
        pipe_barrier(PIPE_ALL)


def poll_through_v(flag, count=1):
    while True:
        load(1024, flag, 1)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_ubuf(WORD + 64, WORD, 0, 1, 1, 0, 0)
        pipe_barrier(PIPE_ALL)
        if WORD[64] >= count:
            return
        pipe_barrier(PIPE_ALL)


SIGNALS = [by_copy, by_atomic, by_cached_store, by_uncached_store]
POLLS = [poll_cached, poll_uncached, poll_by_copy, poll_through_v]


def hand_over(data, flag, signal, wait, late, fence=pipe_barrier):
    """Block 0 stores `data` and signals. A `late` reader finds the flag up at its first try."""
    if get_block_idx() == 0:
        if not late:
            dawdle()
        publish(data)
        signal(flag, fence)
        return
    if late:
        dawdle()
    wait(flag)
    load(0, data)


def launch(kernel, *args, flag=None, blocks=2, **options):
    flag = np.zeros(64, int32_t) if flag is None else flag
    return run(kernel, np.zeros(256, float32), flag, *args, block_dim=blocks, **options)


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("wait", POLLS)
@pytest.mark.parametrize("signal", SIGNALS)
def test_a_signal_gives_order_only_if_it_waits_for_its_data(signal, wait, late):
    assert_clean(launch(hand_over, signal, wait, late))
    finding = only(launch(hand_over, signal, wait, late, lambda pipe: None))
    assert finding.code == "race"
    assert "of `data`" in finding.message and "can overtake the write" in finding.message
    assert f"(PIPE_{'MTE3' if signal in (by_copy, by_atomic) else 'ALL'})`" in finding.help


def read_once(flag):
    if flag[0] != 1:
        return


def copy_once_then_loop(flag):
    copy_gm_to_ubuf(WORD, flag, 0, 1, 1, 0, 0)
    pipe_barrier(PIPE_ALL)
    while not WORD[0]:
        pass


def never_refresh(flag):
    while not flag[0]:
        pass


def search(flag):
    index = 0
    while ac.ReadGmByPassDCache(flag + index) != 1:
        index += 1


def read_in_a_counted_loop(flag):
    turn = 0
    while turn < 3:
        if ac.ReadGmByPassDCache(flag):
            dsb()
        turn += 1


@pytest.mark.parametrize(
    "wait", [read_once, copy_once_then_loop, never_refresh, search, read_in_a_counted_loop]
)
def test_a_lucky_read_is_no_poll(wait):
    assert codes(launch(hand_over, by_copy, wait, True)) == ["race", "race"]


@pytest.mark.parametrize("read", [ac.ReadGmByPassDCache, fetch])
def test_any_loop_is_a_poll_once_it_has_spun(read):
    def wait(flag):
        for _ in range(10_000):
            if read(flag):
                break
            pipe_barrier(PIPE_ALL)

    assert_clean(launch(hand_over, by_copy, wait, False))


@pytest.mark.parametrize("signal", [by_copy, by_cached_store, by_uncached_store])
def test_a_flag_that_was_up_already_orders_nothing(signal):
    result = launch(hand_over, signal, poll_uncached, True, flag=np.ones(64, int32_t))
    assert "of `data`" in only(result).message


@pytest.mark.parametrize("late", [False, True])
def test_a_flag_that_nothing_zeroed(late):
    flag = ascendsim.empty(64, int32_t, scratch=True)
    result = launch(hand_over, by_copy, poll_uncached, late, flag=flag)
    assert codes(result) == ["unzeroed-workspace"]


@pytest.mark.parametrize("wait", POLLS)
@pytest.mark.parametrize("jitter_seed", [None, 1])
def test_an_atomic_counter_joins_all_its_cores(wait, jitter_seed):
    def barrier(data, counter):
        publish(data + 64 * get_block_idx())
        by_atomic(counter, pipe_barrier)
        pipe_barrier(PIPE_ALL)
        wait(counter, 4)
        load(2048, data, 32)

    assert_clean(launch(barrier, blocks=4, jitter_seed=jitter_seed))


def test_a_copy_of_many_slots_orders_only_those_that_are_looked_at():
    def kernel(data, flags, looked_at):
        block = get_block_idx()
        if block < 2:
            publish(data + 64 * block)
            by_copy(flags + 8 * block, pipe_barrier)
            return
        dawdle()
        while True:
            load(1024, flags, 2)
            pipe_barrier(PIPE_ALL)
            if all(WORD[8 * slot] for slot in looked_at):
                break
        load(0, data, 16)

    assert_clean(launch(kernel, (0, 1), blocks=3))
    assert only(launch(kernel, (0,), blocks=3)).message.startswith("aiv1 writes")


@pytest.mark.parametrize("wait", POLLS)
@pytest.mark.parametrize(("is_acknowledged", "races"), [(True, []), (False, ["race"])])
def test_rounds_through_one_buffer_need_an_answer(wait, is_acknowledged, races):
    def kernel(data, flags):
        ready, free = flags, flags + 16
        for turn in range(1, 4):
            if get_block_idx() == 0:
                publish(data, turn)
                by_copy(ready, pipe_barrier, turn)
                pipe_barrier(PIPE_ALL)
                wait(free, turn) if is_acknowledged else dawdle()
            else:
                wait(ready, turn)
                load(0, data)
                pipe_barrier(PIPE_ALL)
                by_copy(free, pipe_barrier, turn)
            pipe_barrier(PIPE_ALL)

    assert codes(launch(kernel)) == races


@pytest.mark.parametrize("signal", SIGNALS)
@pytest.mark.parametrize("clear", [lambda flag: by_copy(flag, pipe_barrier, 0), None])
def test_the_reader_may_clear_the_flag(signal, clear):
    def wait(flag):
        poll_uncached(flag)
        clear(flag) if clear else ac.WriteGmByPassDCache(flag, 0)

    assert_clean(launch(hand_over, signal, wait, False))


@pytest.mark.parametrize(
    ("at", "flushed", "found"), [(16, True, []), (1, False, []), (16, False, ["stale-cache"])]
)
def test_scalar_data_needs_its_own_dcci_unless_it_shares_the_line(at, flushed, found):
    def kernel(_, flag):
        if get_block_idx() == 0:
            flag[at] = 7
            if flushed:
                dcci(flag + at, SINGLE_CACHE_LINE)
            flag[0] = 1
            dcci(flag, ENTIRE_DATA_CACHE)
        else:
            poll_cached(flag)
            assert flag[at] == 7

    assert codes(launch(kernel)) == found


def test_data_in_the_copy_that_carries_the_flag_is_not_ordered():
    def kernel(_, flag):
        if get_block_idx() == 0:
            vector_dup(WORD, 1, 1, 1, 1, 8, 8)
            pipe_barrier(PIPE_ALL)
            store(flag, 1024, 8)
        else:
            poll_uncached(flag + 56)
            load(0, flag, 7)

    assert codes(launch(kernel)) == ["race"]


def test_a_loop_that_runs_until_it_converges_is_no_poll():
    def kernel(_, state):
        while True:
            load(1024, state, 2)
            pipe_barrier(PIPE_ALL)
            if (value := WORD[0]) >= 3:
                break
            by_copy(state + 8 * get_block_idx(), pipe_barrier, value + 1)
            pipe_barrier(PIPE_ALL)

    assert codes(launch(kernel)) == ["race"]


@pytest.mark.parametrize(("waits", "found"), [(True, []), (False, ["race"])])
def test_a_poll_must_wait_for_its_own_clearing_of_the_flag(waits, found):
    def kernel(_, flag):
        if get_block_idx():
            ac.SyncAll()
            dawdle(2)
            by_copy(flag, pipe_barrier)
            return
        by_copy(flag, pipe_barrier, 0)
        ac.CrossCoreSetFlag(0, PIPE_MTE3, 14)
        if waits:
            pipe_barrier(PIPE_ALL)
        scalar_work(integer_ops=3000)
        poll_uncached(flag)
        wait_flag_dev(14)

    assert codes(launch(kernel, flag=np.ones(64, int32_t), type="MIX_AIV_1_0")) == found


def test_checks_do_not_change_the_cycles_of_a_poll():
    runs = (launch(hand_over, by_copy, poll_by_copy, False, check=c) for c in ("report", "off"))
    assert len({result.cycles for result in runs}) == 1


def tensor(pointer):
    window = ac.GlobalTensor(int32_t)
    window.SetGlobalBuffer(pointer)
    return window


def local():
    return ac.LocalTensor(int32_t, ac.TPosition.VECCALC, 16384, 64)


def barrier(slots):
    ac.SyncAll(tensor(slots), local())


def mailbox(slots):
    if get_block_idx() < 2:
        (ac.IBWait if get_block_idx() else ac.IBSet)(tensor(slots), local(), 0, 0)


def group(slots):
    gate = ac.GroupBarrier(ac.PipeMode.MTE3_MODE, slots, 1, 2)
    gate.Wait(get_block_idx() - 1) if get_block_idx() else gate.Arrive(0)


def zero(slots):
    ac.InitOutput(tensor(slots), 256, 0)
    pipe_barrier(PIPE_ALL)


def with_slots(*steps, slots=None, **options):
    def kernel(slots):
        ac.TPipe()
        for step in steps:
            step(slots)

    slots = ascendsim.empty(256, int32_t, scratch=True) if slots is None else slots
    return run(kernel, slots, type="MIX_AIV_1_0", block_dim=3, **options)


def on_block_0(step):
    return lambda slots: get_block_idx() or step(slots)


@pytest.mark.parametrize("data", [True, False])
@pytest.mark.parametrize("use", [barrier, mailbox, group])
def test_slots_must_start_at_zero(use, data):
    assert_clean(with_slots(use, slots=np.zeros(256, int32_t), data=data))
    assert "nothing has written" in with_slots(use, data=data).findings[0].message
    finding = only(with_slots(use, slots=np.int32([3] + [0] * 255), data=data))
    assert finding.code == "unzeroed-workspace" and "at byte 0 holds 3" in finding.message


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("use", [barrier, mailbox, group])
def test_zeroing_must_come_first_on_every_schedule(use, late):
    assert_clean(with_slots(on_block_0(zero), lambda _: ac.SyncAll(), use))
    finding = only(
        with_slots(on_block_0(zero), lambda _: late and get_block_idx() and dawdle(), use)
    )
    assert finding.code == "unzeroed-workspace"
    assert sources(finding)[1].startswith("ac.InitOutput")


def test_every_core_may_zero_a_barrier_before_its_first_round_only():
    def stagger(_):
        dawdle(get_block_idx())

    assert_clean(with_slots(stagger, zero, barrier, barrier))
    assert "unzeroed-workspace" in codes(with_slots(zero, barrier, zero, barrier))
    assert "unzeroed-workspace" in codes(with_slots(zero, mailbox))


def test_slots_may_be_cleared_only_when_every_core_has_stopped_polling():
    def cleared(*between):
        return with_slots(barrier, *between, on_block_0(zero), slots=np.zeros(256, int32_t))

    assert codes(cleared()) == ["unzeroed-workspace"]
    assert_clean(cleared(lambda _: ac.SyncAll()))


def test_a_barrier_may_be_launched_again_on_what_it_left():
    slots = np.zeros(256, int32_t)
    for _ in range(2):
        assert_clean(with_slots(barrier, slots=slots))
    assert slots[0] == 2
