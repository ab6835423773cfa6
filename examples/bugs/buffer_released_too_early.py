"""A buffer is released while an alias still uses it.

A temporary shares the input tile's bytes, but the tile is handed back to MTE2 before the
temporary's last use. It takes a second tile to show.

Reduced from https://github.com/vllm-project/vllm-ascend/pull/5808
"""

import numpy as np

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def scale(x, y, tiles, fixed):
    tile = doubled = ubuf(0, float32)
    magnitude = ubuf(1024, float32)
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
    for t in range(tiles):
        out = ubuf(4096 + 1024 * t, float32)
        wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        copy_gm_to_ubuf(tile, x + 256 * t, 0, 1, 32, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        vabs(magnitude, tile, 4, 1, 1, 8, 8)
        if not fixed:
            set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        pipe_barrier(PIPE_V)
        vmuls(doubled, magnitude, 2.0, 4, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)
        vadds(out, doubled, 1.0, 4, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)
        if fixed:
            set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(y + 256 * t, out, 0, 1, 32, 0, 0)
    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)


def run(fixed, tiles=2):
    x = -np.arange(256 * tiles, dtype=np.float32)
    y = ascendsim.empty(x.shape, np.float32)
    return y, ascendsim.launch(scale, x, y, tiles, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
