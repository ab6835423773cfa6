"""Lesson 5. Queues, and the flags they emit.

So far we have called CCE intrinsics, one for each instruction. Most kernels are written a level
up, in Ascend C: tensors replace pointers, counts are in elements, a TPipe hands out UB, and queues
take over the flags of lesson 4. A queue moves no data. Its four calls are those flags:

    EnQue         set:  this buffer is full        DeQue          wait until it is full
    FreeTensor    set:  this buffer is free        AllocTensor    wait until it is free

The queue's position picks the pipes: VECIN is from MTE2 to V, and VECOUT from V to MTE3.

Try: remove a FreeTensor. Or free `x_tile` before Exp has read it.
"""

import linecache

import numpy as np
from language import chosen

import ascendsim
from ascendsim.ascendc import *

TILES = 6
TILE = 8192  # float32 elements


@ascendsim.kernel
def exponential(x, y, buffers):
    x_gm, y_gm = GlobalTensor(float32), GlobalTensor(float32)
    x_gm.SetGlobalBuffer(x)
    y_gm.SetGlobalBuffer(y)

    pipe = TPipe()
    inputs, outputs = TQue(TPosition.VECIN, 1), TQue(TPosition.VECOUT, 1)
    pipe.InitBuffer(inputs, buffers, TILE * 4)  # sized in bytes
    pipe.InitBuffer(outputs, buffers, TILE * 4)

    for i in range(TILES):
        # Copy in. `x_gm[n]` is a view from element n onwards, like NumPy's x[n:].
        x_tile = inputs.AllocTensor(float32)
        DataCopy(x_tile, x_gm[i * TILE], TILE)
        inputs.EnQue(x_tile)

        # Compute.
        x_tile = inputs.DeQue(float32)
        y_tile = outputs.AllocTensor(float32)
        Exp(y_tile, x_tile, TILE)
        outputs.EnQue(y_tile)
        inputs.FreeTensor(x_tile)

        # Copy out.
        y_tile = outputs.DeQue(float32)
        DataCopy(y_gm[i * TILE], y_tile, TILE)
        outputs.FreeTensor(y_tile)


def run(x, buffers):
    y = ascendsim.empty(x.shape, np.float32)
    return y, ascendsim.launch(exponential, x, y, buffers)


def print_what_each_line_issued(result):
    issued = {(s.location.file, s.location.line, s.name, s.pipe) for s in result.timeline}
    for file, line, name, pipe in sorted(issued):
        if pipe != "S":  # leave out the scalar unit's own housekeeping
            source = linecache.getline(file, line).strip()
            print(f"  {source:<46}{name} on {pipe}")


if __name__ == "__main__":
    exponential = chosen(exponential)  # --cpp picks the C++ form
    x = np.random.default_rng(0).random(TILES * TILE, np.float32)
    y_single, single = run(x, buffers=1)
    y_double, double = run(x, buffers=2)

    print("What each line of Ascend C turned into:")
    print_what_each_line_issued(double)
    print("The TPipe's own waits come last: it lowers the flags that are still up.")

    print("\nDouble buffering is now one argument of InitBuffer:")
    print(f"  one buffer a queue:  {single.cycles:,} cycles")
    print(f"  two buffers a queue: {double.cycles:,} cycles")
