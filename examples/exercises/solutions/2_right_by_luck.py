"""Solution 2. V must not overwrite `squares` until MTE3 has stored the tile before."""

import ascendsim
from ascendsim.cce import *

TILES, TILE = 4, 1024  # float32 elements
BLOCKS, REPEATS = TILE // 8, TILE // 64


@ascendsim.kernel
def square(x, y):
    source, squares = ubuf(0, float32), ubuf(TILE * 4, float32)
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
    set_flag(PIPE_MTE3, PIPE_V, EVENT_ID0)  # added

    for i in range(TILES):
        wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        copy_gm_to_ubuf(source, x + i * TILE, 0, 1, BLOCKS, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)

        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE3, PIPE_V, EVENT_ID0)  # added
        vmul(squares, source, source, REPEATS, 1, 1, 1, 8, 8, 8)
        set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)

        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(y + i * TILE, squares, 0, 1, BLOCKS, 0, 0)
        set_flag(PIPE_MTE3, PIPE_V, EVENT_ID0)  # added

    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
    wait_flag(PIPE_MTE3, PIPE_V, EVENT_ID0)  # added
