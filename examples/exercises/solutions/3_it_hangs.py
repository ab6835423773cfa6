"""Solution 3. A buffer that was never used has no flag to wait for.

Raising both flags before the loop and always waiting, as in lesson 4, works too.
"""

import ascendsim
from ascendsim.cce import *

TILE = 1024  # float32 elements
BLOCKS, REPEATS = TILE // 8, TILE // 64


@ascendsim.kernel
def halve(x, tiles, y):
    for i in range(tiles):
        slot = i % 2
        tile = ubuf(0, float32) + slot * TILE

        if i >= 2:  # a buffer's first use has nothing to wait for
            wait_flag(PIPE_MTE3, PIPE_MTE2, slot)
        copy_gm_to_ubuf(tile, x + i * TILE, 0, 1, BLOCKS, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, slot)

        wait_flag(PIPE_MTE2, PIPE_V, slot)
        vmuls(tile, tile, 0.5, REPEATS, 1, 1, 8, 8)
        set_flag(PIPE_V, PIPE_MTE3, slot)

        wait_flag(PIPE_V, PIPE_MTE3, slot)
        copy_ubuf_to_gm(y + i * TILE, tile, 0, 1, BLOCKS, 0, 0)
        set_flag(PIPE_MTE3, PIPE_MTE2, slot)

    for slot in range(min(tiles, 2)):  # changed
        wait_flag(PIPE_MTE3, PIPE_MTE2, slot)
