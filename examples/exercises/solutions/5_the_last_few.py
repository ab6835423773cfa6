"""Solution 5. DataCopyPad moves any number of bytes, and both copies need it."""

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
        one_burst = DataCopyExtParams(blockCount=1, blockLen=count * 4)  # added
        DataCopyPad(tile, x_gm[at], one_burst, DataCopyPadExtParams())  # changed
        PipeBarrier(PIPE_ALL)
        Relu(tile, tile, count)
        PipeBarrier(PIPE_ALL)
        DataCopyPad(y_gm[at], tile, one_burst)  # changed
        PipeBarrier(PIPE_ALL)
