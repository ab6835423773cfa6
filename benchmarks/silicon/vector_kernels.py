"""The measured kernels that run on vector cores. Each host function returns a Result."""

from contextlib import contextmanager

import numpy as np

import ascendsim
from ascendsim import ascendc
from ascendsim.cce import *

from .launching import bypassing_l2, hand_over, launch, tensor

SIDE = 8192
ONE_SET = ((0x0, 0x8000, 0x10000),)
TWO_SETS = (*ONE_SET, (0x18000, 0x20000, 0x28000))
STAGGERED_SETS = ((0x0, 0x7F00, 0x20000), (0x10000, 0x17F00, 0x27F00))


@contextmanager
def counter_mask(count):
    set_mask_count()
    set_vector_mask(0, count)
    yield
    set_mask_norm()
    set_vector_mask(-1, -1)


@contextmanager
def free_buffers(sets):
    """Raise the flags that say each buffer set is free, and lower them at the end."""
    for s in range(sets):
        set_flag(PIPE_V, PIPE_MTE2, s)
        set_flag(PIPE_MTE3, PIPE_V, s)
    yield
    for s in range(sets):
        wait_flag(PIPE_V, PIPE_MTE2, s)
        wait_flag(PIPE_MTE3, PIPE_V, s)
    pipe_barrier(PIPE_ALL)


def _add_by_vector(z, x, y, count):
    with counter_mask(count):
        vadd(z, x, y, 1, 1, 1, 1, 8, 8, 8)


def _add_by_scalar(z, x, y, count):
    hand_over(PIPE_MTE2, PIPE_S)
    for i in range(count):
        z[i] = x[i] + y[i]


@ascendsim.kernel
def _add(x, y, z, rows, tile, buffer_sets, bypass, compute):
    if bypass:
        x, y = bypassing_l2(x), bypassing_l2(y)
    block, (each, spare) = get_block_idx(), divmod(rows, get_block_num())
    first = (block * each + min(block, spare)) * SIDE
    stop = first + (each + (block < spare)) * SIDE
    buffers = [[ubuf(address, half) for address in addresses] for addresses in buffer_sets]
    with free_buffers(len(buffers)):
        for number, at in enumerate(range(first, stop, tile)):
            s, count = number % len(buffers), min(tile, stop - at)
            x_local, y_local, z_local = buffers[s]
            wait_flag(PIPE_V, PIPE_MTE2, s)
            copy_gm_to_ubuf(x_local, x + at, 0, 1, count // 16, 0, 0)
            copy_gm_to_ubuf(y_local, y + at, 0, 1, count // 16, 0, 0)
            hand_over(PIPE_MTE2, PIPE_V, s)
            wait_flag(PIPE_MTE3, PIPE_V, s)
            compute(z_local, x_local, y_local, count)
            set_flag(PIPE_V, PIPE_MTE2, s)
            hand_over(PIPE_V, PIPE_MTE3, s)
            copy_ubuf_to_gm(z + at, z_local, 0, 1, count // 16, 0, 0)
            set_flag(PIPE_MTE3, PIPE_V, s)


def add(tile, buffer_sets=ONE_SET, *, rows=SIDE, bypass=False, scalar=False, **options):
    """z = x + y on `rows` rows of 8192 halves, with hand-written flags."""
    compute = _add_by_scalar if scalar else _add_by_vector
    arrays = [tensor(rows, SIDE) for _ in "xyz"]
    return launch(_add, *arrays, rows, tile, buffer_sets, bypass, compute, **options)


@ascendsim.kernel
def _queued_add(x, b, y, elements, tile, buffers, adds):
    pipe = ascendc.TPipe()
    positions = (ascendc.TPosition.VECIN, ascendc.TPosition.VECIN, ascendc.TPosition.VECOUT)
    x_queue, b_queue, y_queue = queues = [ascendc.TQue(at, buffers) for at in positions]
    x_gm, b_gm, y_gm = tensors = [ascendc.GlobalTensor(half) for _ in range(3)]
    each = elements // ascendc.GetBlockNum()
    for queue, gm_tensor, pointer in zip(queues, tensors, (x, b, y), strict=True):
        pipe.InitBuffer(queue, buffers, 2 * tile)
        gm_tensor.SetGlobalBuffer(pointer + each * ascendc.GetBlockIdx(), each)
    for at in range(0, each, tile):
        x_local, b_local = x_queue.AllocTensor(half), b_queue.AllocTensor(half)
        ascendc.DataCopy(x_local, x_gm[at], tile)
        ascendc.DataCopy(b_local, b_gm[at], tile)
        x_queue.EnQue(x_local)
        b_queue.EnQue(b_local)

        x_local, b_local = x_queue.DeQue(half), b_queue.DeQue(half)
        y_local = y_queue.AllocTensor(half)
        for _ in range(adds):
            ascendc.Add(y_local, x_local, b_local, tile)
        y_queue.EnQue(y_local)
        x_queue.FreeTensor(x_local)
        b_queue.FreeTensor(b_local)

        y_local = y_queue.DeQue(half)
        ascendc.DataCopy(y_gm[at], y_local, tile)
        y_queue.FreeTensor(y_local)


def queued_add(elements, tile, buffers=1, adds=1, **options):
    """y = x + b through three TQues, with the add repeated `adds` times a tile."""
    arrays = [tensor(elements) for _ in "xby"]
    return launch(_queued_add, *arrays, elements, tile, buffers, adds, **options)


@ascendsim.kernel
def _queued_mul(x, y, z, tiling, tiles):
    pipe, tile = ascendc.TPipe(), 8192
    positions = (ascendc.TPosition.VECIN, ascendc.TPosition.VECIN, ascendc.TPosition.VECOUT)
    x_queue, y_queue, z_queue = queues = [ascendc.TQue(at, 2) for at in positions]
    x_gm, y_gm, z_gm = tensors = [ascendc.GlobalTensor(half) for _ in range(3)]
    for field in range(4):
        tiling[field]  # read for its time alone, as a run without data has no values
    for queue, gm_tensor, pointer in zip(queues, tensors, (x, y, z), strict=True):
        pipe.InitBuffer(queue, 2, 2 * tile)
        gm_tensor.SetGlobalBuffer(pointer)
    each = -(-tiles // ascendc.GetBlockNum())
    first = each * ascendc.GetBlockIdx()
    whole, unpadded = ascendc.DataCopyExtParams(1, 2 * tile, 0, 0, 0), (False, 0, 0, 0)
    for at in range(first * tile, min(first + each, tiles) * tile, tile):
        for queue, source in (x_queue, x_gm), (y_queue, y_gm):
            local = queue.AllocTensor(half)
            ascendc.DataCopyPad(local, source[at], whole, ascendc.DataCopyPadExtParams(*unpadded))
            queue.EnQue(local)

        x_local, y_local = x_queue.DeQue(half), y_queue.DeQue(half)
        z_local = z_queue.AllocTensor(half)
        ascendc.Mul(z_local, x_local, y_local, tile)
        z_queue.EnQue(z_local)
        x_queue.FreeTensor(x_local)
        y_queue.FreeTensor(y_local)

        z_local = z_queue.DeQue(half)
        ascendc.DataCopyPad(z_gm[at], z_local, whole)
        z_queue.FreeTensor(z_local)


def queued_mul(tiles, **options):
    """z = x y in tiles of 8192 halves, double-buffered. The last block takes what is left."""
    arrays = [tensor(tiles, 8192) for _ in "xyz"]
    return launch(_queued_mul, *arrays, tensor(4, dtype=np.int32), tiles, **options)


@ascendsim.kernel
def _bank_loop(addresses, src0_strides, adds):
    src0, src1, dst = (ubuf(address, float32) for address in addresses)
    block_stride, repeat_stride = src0_strides
    for _ in range(adds):
        set_vector_mask(0, -1)
        vadd(dst, src0, src1, 64, 1, block_stride, 1, 8, repeat_stride, 8)
        pipe_barrier(PIPE_V)
    pipe_barrier(PIPE_ALL)


def bank_loop(src0, src1, dst, src0_strides=(1, 8), adds=1000, **options):
    """Dependent float32 adds of 64 repeats, at these UB addresses."""
    return launch(_bank_loop, (src0, src1, dst), src0_strides, adds, **options)


@ascendsim.kernel
def _nd_to_nz(nd, nz, block_stride, nz_addresses):
    tile_rows, tile_columns = 144, 128
    row_group, column_group = divmod(get_block_idx(), 8)
    first_tile_row = 9 * row_group + min(row_group, 3)
    tiles = [
        (tile_rows * (first_tile_row + i), tile_columns * (8 * column_group + j))
        for i in range(10 if row_group < 3 else 9)
        for j in range(8)
    ]
    with free_buffers(2):
        for number, (row, column) in enumerate(tiles):
            s, rows = number % 2, min(tile_rows, SIDE - row)
            source, target = ubuf(0x9000 * s, np.int16), ubuf(nz_addresses[s], np.int16)
            wait_flag(PIPE_V, PIPE_MTE2, s)
            copy_gm_to_ubuf(source, nd + row * SIDE + column, 0, rows, 8, SIDE // 16 - 8, 0)
            hand_over(PIPE_MTE2, PIPE_V, s)
            wait_flag(PIPE_MTE3, PIPE_V, s)
            vcopy(target, source, rows, block_stride, 1, 1, 8)
            set_flag(PIPE_V, PIPE_MTE2, s)
            hand_over(PIPE_V, PIPE_MTE3, s)
            at = 16 * row + SIDE * column
            copy_ubuf_to_gm(nz + at, target, 0, 8, rows, block_stride - rows, SIDE - rows)
            set_flag(PIPE_MTE3, PIPE_V, s)


def nd_to_nz(block_stride, nz_addresses, **options):
    """A matrix of 8192 x 8192 rewritten as NZ in UB, by 48 cores."""
    arrays = [tensor(SIDE, SIDE, dtype=np.int16) for _ in range(2)]
    return launch(_nd_to_nz, *arrays, block_stride, nz_addresses, block_dim=48, **options)
