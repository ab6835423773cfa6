"""Solution 4. Larger tiles, two buffers a queue, and no barrier: the queues already sync."""

import ascendsim
from ascendsim.ascendc import *

COUNT = 2**16  # float32 elements
TILE = 8192  # changed


@ascendsim.kernel
def root(x, y):
    x_gm, y_gm = GlobalTensor(float32), GlobalTensor(float32)
    x_gm.SetGlobalBuffer(x)
    y_gm.SetGlobalBuffer(y)
    pipe = TPipe()
    inputs, outputs = TQue(TPosition.VECIN, 1), TQue(TPosition.VECOUT, 1)
    for queue in (inputs, outputs):
        pipe.InitBuffer(queue, 2, TILE * 4)  # changed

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
        # removed: the barrier
