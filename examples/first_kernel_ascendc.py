"""A first kernel in Ascend C: z = x + y on eight cores, a tile at a time.

At this level a TPipe hands out the memory and queues set the flags. first_kernel_cce.py is the
same sum one level down, and lessons/ explains each step.
"""

import numpy as np

import ascendsim
from ascendsim.ascendc import *

CORES = 8
TILE = 8192  # elements
SHARE = 4 * TILE  # elements for each core


@ascendsim.kernel
def add(x, y, z):
    start = GetBlockIdx() * SHARE
    x_gm, y_gm, z_gm = GlobalTensor(half), GlobalTensor(half), GlobalTensor(half)
    x_gm.SetGlobalBuffer(x + start, SHARE)
    y_gm.SetGlobalBuffer(y + start, SHARE)
    z_gm.SetGlobalBuffer(z + start, SHARE)

    pipe = TPipe()
    x_queue, y_queue = TQue(TPosition.VECIN, 1), TQue(TPosition.VECIN, 1)
    z_queue = TQue(TPosition.VECOUT, 1)
    for queue in (x_queue, y_queue, z_queue):
        pipe.InitBuffer(queue, 2, TILE * 2)  # two buffers each, sized in bytes

    for at in range(0, SHARE, TILE):
        # Copy in.
        x_tile, y_tile = x_queue.AllocTensor(half), y_queue.AllocTensor(half)
        DataCopy(x_tile, x_gm[at], TILE)
        DataCopy(y_tile, y_gm[at], TILE)
        x_queue.EnQue(x_tile)
        y_queue.EnQue(y_tile)

        # Compute.
        x_tile, y_tile = x_queue.DeQue(half), y_queue.DeQue(half)
        z_tile = z_queue.AllocTensor(half)
        Add(z_tile, x_tile, y_tile, TILE)
        z_queue.EnQue(z_tile)
        x_queue.FreeTensor(x_tile)
        y_queue.FreeTensor(y_tile)

        # Copy out.
        z_tile = z_queue.DeQue(half)
        DataCopy(z_gm[at], z_tile, TILE)
        z_queue.FreeTensor(z_tile)


if __name__ == "__main__":
    x, y = np.random.default_rng(0).random((2, CORES * SHARE)).astype(np.float16)
    z = ascendsim.empty(x.shape, np.float16)
    result = ascendsim.launch(add, x, y, z, block_dim=CORES)
    print(result)
    print("z equals x + y:", np.array_equal(z, x + y))
