"""Exercise 3, after lesson 4. Halve an array: y = x / 2.

This kernel passed its tests on large arrays. On an array of a single tile it hangs the device.
Make it work for any number of tiles.

Repair the kernel below, or its twin in the .cpp file beside this one and run with --cpp.

Hint: count the sets and the waits of each backward flag, for one tile.
"""

import numpy as np
from checker import check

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

    for slot in range(2):
        wait_flag(PIPE_MTE3, PIPE_MTE2, slot)


if __name__ == "__main__":
    for tiles in (5, 2, 1):
        print(f"tiles = {tiles}")
        x = np.random.default_rng(0).random(tiles * TILE, np.float32)
        check(halve, x, tiles, expected=x / 2)
