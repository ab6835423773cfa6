"""Small kernels, each of which can be given one performance problem or be rid of it."""

import numpy as np

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.cce import *


@ascendsim.kernel
def double(x, y):
    at = get_block_idx() * 128
    buf = ubuf(0, half)
    copy_gm_to_ubuf(buf, x + at, 0, 1, 8, 0, 0)
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    vadd(buf, buf, buf, 1, 1, 1, 1, 8, 8, 8)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y + at, buf, 0, 1, 8, 0, 0)


def run_double(blocks=2, **options):
    x, y = np.ones(128 * blocks, np.float16), ascendsim.empty(128 * blocks, np.float16)
    return ascendsim.launch(double, x, y, block_dim=blocks, **options)


@ascendsim.kernel
def exponentials(src, dst, count, tile, buffers, passes):
    pipe = ac.TPipe()
    x, y = ac.TQue(ac.TPosition.VECIN, 1), ac.TQue(ac.TPosition.VECOUT, 1)
    pipe.InitBuffer(x, buffers[0], 2 * tile)
    pipe.InitBuffer(y, buffers[1], 2 * tile)
    source, target = ac.GlobalTensor(half), ac.GlobalTensor(half)
    source.SetGlobalBuffer(src + get_block_idx() * count, count)
    target.SetGlobalBuffer(dst + get_block_idx() * count, count)
    for at in range(0, count, tile):
        loaded = x.AllocTensor(half)
        ac.DataCopy(loaded, source[at], tile)
        x.EnQue(loaded)
        loaded, computed = x.DeQue(half), y.AllocTensor(half)
        for _ in range(passes):
            ac.Exp(computed, loaded, tile)
        y.EnQue(computed)
        x.FreeTensor(loaded)
        computed = y.DeQue(half)
        ac.DataCopy(target[at], computed, tile)
        y.FreeTensor(computed)


def run_exponentials(total=1 << 18, tile=16384, buffers=(2, 2), passes=1, blocks=1, **options):
    x, y = np.zeros(total, np.float16), np.zeros(total, np.float16)
    arguments = (x, y, total // blocks, tile, buffers, passes)
    return ascendsim.launch(exponentials, *arguments, block_dim=blocks, data=False, **options)


@ascendsim.kernel(type="MIX_AIC_1_2")
def handovers(x, work, rounds, lead):
    """The cube core fills a workspace that its vector cores read, `lead` rounds ahead of them."""
    for turn in range(rounds):
        slot = work + (get_block_idx() * lead + turn % lead) * 4096
        if ASCEND_IS_AIC:
            copy_gm_to_cbuf(cbuf(0, half), x + turn * 4096, 0, 1, 256, 0, 0, 0)
            set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
            wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
            if turn >= lead:
                ac.CrossCoreWaitFlag(1)
            copy_cbuf_to_gm(slot, cbuf(0, half), 0, 1, 256, 0, 0)
            ac.CrossCoreSetFlag(2, PIPE_MTE3, 0)
            set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
            wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
        else:
            ac.CrossCoreWaitFlag(0)
            copy_gm_to_ubuf(ubuf(turn % 16 * 8192, half), slot, 0, 1, 256, 0, 0)
            if turn + lead < rounds:
                ac.CrossCoreSetFlag(2, PIPE_MTE2, 1)


def run_handovers(rounds=8, lead=1, blocks=1, **options):
    x, work = np.zeros(rounds * 4096, np.float16), np.zeros(blocks * lead * 4096, np.float16)
    return ascendsim.launch(handovers, x, work, rounds, lead, block_dim=blocks, **options)


@ascendsim.kernel
def racy(x, y):
    buf = ubuf(0, half)
    copy_gm_to_ubuf(buf, x, 0, 1, 8, 0, 0)
    vadd(buf, buf, buf, 1, 1, 1, 1, 8, 8, 8)  # </script><b>温度</b> [red]
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, buf, 0, 1, 8, 0, 0)


@ascendsim.kernel
def stuck(x, y):
    copy_gm_to_ubuf(ubuf(0, half), x, 0, 1, 8, 0, 0)
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)


@ascendsim.kernel
def early_set(x, y):
    """From its third round on, it signals before it adds."""
    for turn in range(4):
        buf = ubuf(256 * turn, half)
        copy_gm_to_ubuf(buf, x, 0, 1, 8, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        if turn >= 2:
            vadd(buf, buf, buf, 1, 1, 1, 1, 8, 8, 8)
        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(y, buf, 0, 1, 8, 0, 0)
        pipe_barrier(PIPE_ALL)


@ascendsim.kernel
def far_race(x, y):
    copy_gm_to_ubuf(ubuf(0, half), x, 0, 1, 8, 0, 0)
    pipe_barrier(PIPE_ALL)
    if get_block_idx() in (3, 40):
        copy_ubuf_to_gm(y, ubuf(0, half), 0, 1, 8, 0, 0)


@ascendsim.kernel(type="MIX_AIC_1_2")
def embrace(x, y):
    """After one good round, each kind of core waits for the other."""
    for turn in range(2):
        if ASCEND_IS_AIC:
            copy_gm_to_cbuf(cbuf(256 * turn, half), x, 0, 1, 8, 0, 0, 0)
            if turn:
                ac.CrossCoreWaitFlag(1)
            ac.CrossCoreSetFlag(2, PIPE_MTE2, 0)
        else:
            ac.CrossCoreWaitFlag(0)
            copy_gm_to_ubuf(ubuf(256 * turn, half), x, 0, 1, 8, 0, 0)


@ascendsim.kernel
def runs_over(x, y):
    for turn in range(4):
        copy_gm_to_ubuf(ubuf(0, half), x + 48 * turn, 0, 1, 3, 0, 0)
        pipe_barrier(PIPE_ALL)


@ascendsim.kernel
def outside(x, y):
    copy_gm_to_ubuf(ubuf(0, half), x + 4096, 0, 1, 8, 0, 0)


@ascendsim.kernel
def idle(x, y):
    pass


@ascendsim.kernel
def only_setup(x, y):
    set_vector_mask(-1, -1)


def run_reporting(kernel, **options):
    x, y = np.ones(128, np.float16), np.zeros(128, np.float16)
    return ascendsim.launch(kernel, x, y, check="report", **options)


# Every view must cope with each of these.
RUNS = {
    "plain": run_double,
    "queues": lambda: run_exponentials(1 << 16),
    "mixed": lambda: run_handovers(blocks=2),
    "more blocks than cores": lambda: run_double(100),
    "jittered": lambda: run_handovers(jitter_seed=3),
    "race": lambda: run_reporting(racy),
    "deadlock": lambda: run_reporting(stuck),
    "deadlock between cores": lambda: run_reporting(embrace, block_dim=2),
    "fault at once": lambda: run_reporting(outside, block_dim=60),
    "no instructions": lambda: run_reporting(only_setup),
    "empty": lambda: run_reporting(idle),
}
