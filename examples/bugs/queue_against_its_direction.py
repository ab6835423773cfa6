"""A queue is used against its direction.

A VECOUT queue receives a load. Queues never look at which pipes touch a buffer, so it emits V_MTE3
where MTE2_V is needed, and auto-sync does not cover that pair.

Reduced from https://github.com/hicann/ops-math, commit 9edcfa3337cf
"""

import numpy as np

import ascendsim
from ascendsim.ascendc import *


@ascendsim.kernel
def absolute(x, y, fixed):
    source, target = GlobalTensor(float32), GlobalTensor(float32)
    source.SetGlobalBuffer(x)
    target.SetGlobalBuffer(y)
    pipe = TPipe()
    inputs = TQue(TPosition.VECIN if fixed else TPosition.VECOUT, 1)
    outputs = TQue(TPosition.VECOUT, 1)
    pipe.InitBuffer(inputs, 1, 16384)
    pipe.InitBuffer(outputs, 1, 16384)

    tile = inputs.AllocTensor(float32)
    DataCopy(tile, source, 4096)
    inputs.EnQue(tile)
    tile, out = inputs.DeQue(float32), outputs.AllocTensor(float32)
    Abs(out, tile, 4096)
    outputs.EnQue(out)
    out = outputs.DeQue(float32)
    DataCopy(target, out, 4096)
    inputs.FreeTensor(tile)
    outputs.FreeTensor(out)


def run(fixed):
    x, y = -np.arange(4096, dtype=np.float32), ascendsim.empty(4096, np.float32)
    return y, ascendsim.launch(absolute, x, y, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
