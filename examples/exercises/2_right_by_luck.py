"""Exercise 2, after lesson 4. Square an array: y = x * x.

The output is right, but only by luck: on a day when stores are slow it will not be. Add the
missing flags, and leave none raised at the end.

Repair the kernel below, or its twin in the .cpp file beside this one and run with --cpp.

Hint: `source` has a flag that says when it is free again. Has `squares`?
"""

import numpy as np
from checker import check

import ascendsim
from ascendsim.cce import *

TILES, TILE = 4, 1024  # float32 elements
BLOCKS, REPEATS = TILE // 8, TILE // 64


@ascendsim.kernel
def square(x, y):
    source, squares = ubuf(0, float32), ubuf(TILE * 4, float32)
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)

    for i in range(TILES):
        wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        copy_gm_to_ubuf(source, x + i * TILE, 0, 1, BLOCKS, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)

        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        vmul(squares, source, source, REPEATS, 1, 1, 1, 8, 8, 8)
        set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)

        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(y + i * TILE, squares, 0, 1, BLOCKS, 0, 0)

    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)


if __name__ == "__main__":
    x = np.random.default_rng(0).random(TILES * TILE, np.float32)
    check(square, x, expected=x * x)
