"""Cores that take turns: WaitPreBlock, NotifyNextBlock and GroupBarrier."""

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from tests.copying import global_tensor
from tests.sync_harness import assert_clean, codes, only, run


def ub(at, count=8):
    return LocalTensor(int32_t, TPosition.VECCALC, at, count)


def append_digit(number, digit):
    """Read a number in GM, and write it back with one more decimal digit."""
    DataCopy(ub(0), number, 8)
    PipeBarrier(PIPE_ALL)
    Muls(ub(0), ub(0), 10, 8)
    Adds(ub(0), ub(0), digit, 8)
    PipeBarrier(PIPE_ALL)
    DataCopy(number, ub(0), 8)


def in_order(y, slots, waits=True, notifies=True):
    spaces = global_tensor(slots), ub(256, 40)
    InitDetermineComputeWorkspace(*spaces)
    for _ in range(2):
        if waits:
            WaitPreBlock(*spaces)
        append_digit(global_tensor(y), GetBlockIdx() + 1)
        if notifies:
            NotifyNextBlock(*spaces)


@pytest.mark.parametrize("jitter_seed", [None, 1])
def test_blocks_take_turns_in_order(jitter_seed):
    y, slots = np.zeros(8, int32_t), ascendsim.empty(32, int32_t, scratch=True)
    assert_clean(run(in_order, y, slots, block_dim=4, jitter_seed=jitter_seed))
    assert (y[0], slots.any()) == (12341234, False)


def test_a_missing_half_of_a_turn_is_found():
    arrays = np.zeros(8, int32_t), np.zeros(32, int32_t)
    assert "race" in codes(run(in_order, *arrays, False, True, block_dim=4))
    hang = only(run(in_order, *arrays, True, False, block_dim=4))
    assert hang.code == "deadlock"
    assert "NotifyNextBlock" in str(hang)


def relay(x, y, counters, rounds, arrives=True):
    """Two cores publish a number each round, and three others add both up."""
    block, barrier = GetBlockIdx(), GroupBarrier(PipeMode.MTE3_MODE, counters, 2, 3)
    x, y = global_tensor(x), global_tensor(y)
    for turn in range(rounds):
        if block < 2:
            Duplicate(ub(0), 10 * turn + block, 8)
            PipeBarrier(PIPE_ALL)
            DataCopy(x[16 * turn + 8 * block], ub(0), 8)
            if arrives or block:
                barrier.Arrive(block)
        else:
            barrier.Wait(block - 2)
            DataCopy(ub(0, 16), x[16 * turn], 16)
            PipeBarrier(PIPE_ALL)
            Add(ub(64), ub(0), ub(32), 8)
            PipeBarrier(PIPE_ALL)
            DataCopy(y[24 * turn + 8 * (block - 2)], ub(64), 8)


@pytest.mark.parametrize("jitter_seed", [None, 1])
def test_a_group_waits_for_another_every_round(jitter_seed):
    x, y, counters = ascendsim.empty(48, "i4"), ascendsim.empty((3, 24), "i4"), np.zeros(384, "i4")
    assert_clean(run(relay, x, y, counters, 3, block_dim=5, jitter_seed=jitter_seed))
    assert y.tolist() == [[1] * 24, [21] * 24, [41] * 24]
    assert counters.reshape(3, 128)[:, [0, 16]].tolist() == [[6, 9]] * 3


def test_a_group_that_is_one_short_hangs():
    arrays = np.zeros(16, "i4"), np.zeros(24, "i4"), np.zeros(384, "i4")
    assert codes(run(relay, *arrays, 1, False, block_dim=5)) == ["deadlock"]


def test_cube_cores_meet_in_the_default_sync_all():
    def kernel(x):
        if GetBlockIdx() == 0:
            WriteGmByPassDCache(x, 1)
        SyncAll()
        assert ReadGmByPassDCache(x) == 1

    assert_clean(run(kernel, np.zeros(64, int32_t), type="MIX_AIC_1_0", block_dim=2))


@pytest.mark.parametrize(
    ("barrier", "polls", "races"), [(True, True, 0), (False, True, 1), (True, False, 1)]
)
def test_a_flag_stored_after_a_barrier_orders_its_poller(barrier, polls, races):
    def kernel(x):
        if GetBlockIdx() == 0:
            WriteGmByPassDCache(x + 1, 7)
            if barrier:
                DataSyncBarrier(MemDsbT.DDR)
            WriteGmByPassDCache(x, 1)
            return
        while polls and not ReadGmByPassDCache(x):
            pass
        ReadGmByPassDCache(x + 1)

    assert codes(run(kernel, np.zeros(8, int32_t), block_dim=2)) == ["race"] * races


@pytest.mark.parametrize(
    ("waits", "spins", "races"), [(True, True, 0), (False, True, 1), (True, False, 1)]
)
def test_a_spinning_load_follows_what_preceded_its_flag(waits, spins, races):
    def kernel(x):
        data, flag = global_tensor(x), global_tensor(x + 16)
        if GetBlockIdx() == 0:
            Duplicate(ub(0), 7, 8)
            PipeBarrier(PIPE_ALL)
            DataCopy(data, ub(0), 8)
            if waits:
                PipeBarrier(PIPE_ALL)
            flag.SetValue(0, 1)
            DataCacheCleanAndInvalid(CacheLine.SINGLE_CACHE_LINE, flag)
            return
        while not flag.GetValue(0) and spins:
            DataCacheCleanAndInvalid(CacheLine.SINGLE_CACHE_LINE, flag)
        DataCopy(ub(0), data, 8)

    assert (
        codes(run(kernel, np.zeros(32, int32_t), block_dim=2, auto_sync=False)) == ["race"] * races
    )


def test_a_token_may_be_passed_down_a_chain_and_cleared():
    def kernel(y, tokens):
        block = GetBlockIdx()
        if block:
            while not ReadGmByPassDCache(tokens + 16 * block):
                pass
            WriteGmByPassDCache(tokens + 16 * block, 0)
        append_digit(global_tensor(y), block + 1)
        PipeBarrier(PIPE_ALL)
        WriteGmByPassDCache(tokens + 16 * (block + 1), 1)

    y = np.zeros(8, int32_t)
    assert_clean(run(kernel, y, np.zeros(80, int32_t), block_dim=4))
    assert y[0] == 1234
