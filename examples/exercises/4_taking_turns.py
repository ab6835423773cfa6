"""Exercise 4, after lesson 5. Take square roots, and be quick about it.

The output is right, but the kernel takes many times as long as it should. There are three things
to change. Stay on one core.

Repair the kernel below, or its twin in the .cpp file beside this one and run with --cpp.

Hint: follow the advice under the verdict, and run again after each change.
"""

import numpy as np
from checker import check

import ascendsim
from ascendsim.ascendc import *

COUNT = 2**16  # float32 elements
TILE = 512


@ascendsim.kernel
def root(x, y):
    x_gm, y_gm = GlobalTensor(float32), GlobalTensor(float32)
    x_gm.SetGlobalBuffer(x)
    y_gm.SetGlobalBuffer(y)
    pipe = TPipe()
    inputs, outputs = TQue(TPosition.VECIN, 1), TQue(TPosition.VECOUT, 1)
    for queue in (inputs, outputs):
        pipe.InitBuffer(queue, 1, TILE * 4)

    for at in range(0, COUNT, TILE):
        x_tile = inputs.AllocTensor(float32)
        DataCopy(x_tile, x_gm[at], TILE)
        inputs.EnQue(x_tile)

        x_tile, y_tile = inputs.DeQue(float32), outputs.AllocTensor(float32)
        Sqrt(y_tile, x_tile, TILE)
        outputs.EnQue(y_tile)
        inputs.FreeTensor(x_tile)

        y_tile = outputs.DeQue(float32)
        DataCopy(y_gm[at], y_tile, TILE)
        outputs.FreeTensor(y_tile)
        PipeBarrier(PIPE_ALL)  # just to be safe


if __name__ == "__main__":
    x = np.random.default_rng(0).random(COUNT, np.float32)
    check(root, x, expected=np.sqrt(x), timed=True)
