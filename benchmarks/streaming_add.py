"""One job, three ways: a double-buffered fp16 add on bare SimPy, on intrinsics and on queues.

A tile is 4096 elements: two loads, an add and a store. Each core cycles over rows of its own.
"""

import numpy as np
import simpy

import ascendsim
from ascendsim.ascendc import *
from ascendsim.cce import *

TILE = 4096
ROWS = 96


def operands():
    x, y = np.random.default_rng(0).standard_normal((2, ROWS, TILE)).astype(np.float16)
    return x, y, ascendsim.empty((ROWS, TILE), np.float16)


def bare_add(x, y, z, tiles):
    """The baseline: three processes that pass buffer numbers. No flags, checks or trace."""
    env = simpy.Environment()
    left, right, total = np.zeros((3, 2, TILE), np.float16)
    empty_inputs, full_inputs, empty_outputs, full_outputs = (simpy.Store(env) for _ in range(4))

    def loader():
        for tile in range(tiles):
            buffer = yield empty_inputs.get()
            yield env.timeout(100)
            left[buffer] = x[tile % ROWS]
            yield env.timeout(100)
            right[buffer] = y[tile % ROWS]
            full_inputs.put(buffer)

    def adder():
        for _ in range(tiles):
            buffer = yield full_inputs.get()
            yield empty_outputs.get()
            yield env.timeout(50)
            np.add(left[buffer], right[buffer], out=total[buffer])
            empty_inputs.put(buffer)
            full_outputs.put(buffer)

    def storer():
        for tile in range(tiles):
            buffer = yield full_outputs.get()
            yield env.timeout(100)
            z[tile % ROWS] = total[buffer]
            empty_outputs.put(buffer)

    for buffer in range(2):
        empty_inputs.put(buffer)
        empty_outputs.put(buffer)
    for process in (loader(), adder(), storer()):
        env.process(process)
    env.run()


@ascendsim.kernel
def raw_add(x, y, z, tiles):
    rows = ROWS // get_block_num()
    first_row = get_block_idx() * rows
    buffers = [[ubuf((3 * side + i) * 2 * TILE, half) for i in range(3)] for side in range(2)]
    for side in range(2):
        set_flag(PIPE_V, PIPE_MTE2, side)
        set_flag(PIPE_MTE3, PIPE_V, side)
    for tile in range(tiles // get_block_num()):
        side, at = tile % 2, (first_row + tile % rows) * TILE
        left, right, total = buffers[side]
        wait_flag(PIPE_V, PIPE_MTE2, side)
        copy_gm_to_ubuf(left, x + at, 0, 1, TILE // 16, 0, 0)
        copy_gm_to_ubuf(right, y + at, 0, 1, TILE // 16, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, side)
        wait_flag(PIPE_MTE2, PIPE_V, side)
        wait_flag(PIPE_MTE3, PIPE_V, side)
        vadd(total, left, right, TILE // 128, 1, 1, 1, 8, 8, 8)
        set_flag(PIPE_V, PIPE_MTE2, side)
        set_flag(PIPE_V, PIPE_MTE3, side)
        wait_flag(PIPE_V, PIPE_MTE3, side)
        copy_ubuf_to_gm(z + at, total, 0, 1, TILE // 16, 0, 0)
        set_flag(PIPE_MTE3, PIPE_V, side)
    for side in range(2):
        wait_flag(PIPE_V, PIPE_MTE2, side)
        wait_flag(PIPE_MTE3, PIPE_V, side)


@ascendsim.kernel
def queue_add(x, y, z, tiles):
    x_gm, y_gm, z_gm = (GlobalTensor(half) for _ in range(3))
    for tensor, pointer in ((x_gm, x), (y_gm, y), (z_gm, z)):
        tensor.SetGlobalBuffer(pointer)
    pipe = TPipe()
    lefts, rights = TQue(TPosition.VECIN, 1), TQue(TPosition.VECIN, 1)
    totals = TQue(TPosition.VECOUT, 1)
    for queue in (lefts, rights, totals):
        pipe.InitBuffer(queue, 2, 2 * TILE)
    for tile in range(tiles):
        at = tile % ROWS * TILE
        left, right = lefts.AllocTensor(half), rights.AllocTensor(half)
        DataCopy(left, x_gm[at], TILE)
        DataCopy(right, y_gm[at], TILE)
        lefts.EnQue(left)
        rights.EnQue(right)

        left, right, total = lefts.DeQue(half), rights.DeQue(half), totals.AllocTensor(half)
        Add(total, left, right, TILE)
        totals.EnQue(total)
        lefts.FreeTensor(left)
        rights.FreeTensor(right)

        total = totals.DeQue(half)
        DataCopy(z_gm[at], total, TILE)
        totals.FreeTensor(total)
