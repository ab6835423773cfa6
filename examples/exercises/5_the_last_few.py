"""Exercise 5, after lesson 6. Clip an array at zero: y = max(x, 0).

The length is not a multiple of 8, and the last few elements never arrive.

Repair the kernel below, or its twin in the .cpp file beside this one and run with --cpp.

Hint: rounding `count` up would write past the end of y. Which copy counts in bytes?
"""

import numpy as np
from checker import check

import ascendsim
from ascendsim.ascendc import *

COUNT, TILE = 1003, 256  # float32 elements


@ascendsim.kernel
def relu(x, y):
    InitSocState()
    x_gm, y_gm = GlobalTensor(float32), GlobalTensor(float32)
    x_gm.SetGlobalBuffer(x)
    y_gm.SetGlobalBuffer(y)
    tile = LocalTensor(float32, TPosition.VECCALC, 0, TILE)

    for at in range(0, COUNT, TILE):
        count = min(TILE, COUNT - at)
        DataCopy(tile, x_gm[at], count)
        PipeBarrier(PIPE_ALL)
        Relu(tile, tile, count)
        PipeBarrier(PIPE_ALL)
        DataCopy(y_gm[at], tile, count)
        PipeBarrier(PIPE_ALL)


if __name__ == "__main__":
    x = np.random.default_rng(0).standard_normal(COUNT, np.float32)
    check(relu, x, expected=np.maximum(x, 0))
