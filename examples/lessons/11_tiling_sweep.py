"""Lesson 11. A tiling sweep.

How large should a tile be? Small tiles pay the start-up of a copy again and again. Large ones
leave the pipes little to overlap, and in the end do not fit in UB. Rather than guess, try them
all: `ascendsim.sweep` calls a function with every combination of settings and ranks the results.

The command does the same for the Python kernel, from this folder:

    ascendsim sweep 11_tiling_sweep.py:measure --set tile=512,2048,8192,16384 --set buffers=1,2

Try: add `cores` to the sweep. Does the best tile stay the same?
"""

import numpy as np
from language import chosen

import ascendsim
from ascendsim.ascendc import *

COUNT = 2**17  # float32 elements


@ascendsim.kernel
def exponential(x, y, tile, buffers):
    """The kernel of lesson 5, with its tiles dealt out to the cores as in lesson 7."""
    x_gm, y_gm = GlobalTensor(float32), GlobalTensor(float32)
    x_gm.SetGlobalBuffer(x)
    y_gm.SetGlobalBuffer(y)
    pipe = TPipe()
    inputs, outputs = TQue(TPosition.VECIN, 1), TQue(TPosition.VECOUT, 1)
    pipe.InitBuffer(inputs, buffers, tile * 4)
    pipe.InitBuffer(outputs, buffers, tile * 4)

    for at in range(GetBlockIdx() * tile, COUNT, GetBlockNum() * tile):
        x_tile = inputs.AllocTensor(float32)
        DataCopy(x_tile, x_gm[at], tile)
        inputs.EnQue(x_tile)

        x_tile, y_tile = inputs.DeQue(float32), outputs.AllocTensor(float32)
        Exp(y_tile, x_tile, tile)
        outputs.EnQue(y_tile)
        inputs.FreeTensor(x_tile)

        y_tile = outputs.DeQue(float32)
        DataCopy(y_gm[at], y_tile, tile)
        outputs.FreeTensor(y_tile)


def measure(tile, buffers, cores=1):
    x, y = np.zeros(COUNT, np.float32), ascendsim.empty(COUNT, np.float32)
    # data=False skips the arithmetic. The cycles are the same, and races are still found.
    return ascendsim.launch(exponential, x, y, tile, buffers, block_dim=cores, data=False)


if __name__ == "__main__":
    exponential = chosen(exponential)  # --cpp picks the C++ form
    grid = {"tile": [512, 2048, 8192, 16384], "buffers": [1, 2]}
    table = ascendsim.sweep(measure, grid, workers=2)
    print(table)
    print("\nThe fastest is", table.best.settings)

    # A sweep ranks by time alone, so run the winner on real data before you trust it.
    x = np.random.default_rng(0).random(COUNT, np.float32)
    y = ascendsim.empty(COUNT, np.float32)
    ascendsim.launch(exponential, x, y, table.best.settings["tile"], table.best.settings["buffers"])
    print("Its y matches exp(x):", np.allclose(y, np.exp(x)))
