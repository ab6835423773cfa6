"""Lesson 4. Double buffering.

An array that is larger than UB goes through it a tile at a time. A buffer cannot be refilled
until its last tile has been stored, so a third flag runs backwards, from MTE3 to MTE2. With one
buffer the pipes then take turns. With two, one tile is loaded while the other is worked on.

Try: three buffers, then four. Which pipe sets the limit?
"""

import numpy as np
from language import chosen

import ascendsim
from ascendsim.cce import *

TILES = 6
TILE = 8192  # float32 elements
BLOCKS, REPEATS = TILE // 8, TILE // 64


@ascendsim.kernel
def exponential(x, y, buffers):
    # Each buffer has its own event id. All are free at first, so raise their flags in advance.
    for slot in range(buffers):
        set_flag(PIPE_MTE3, PIPE_MTE2, slot)

    for i in range(TILES):
        slot = i % buffers
        tile = ubuf(0, float32) + slot * TILE

        wait_flag(PIPE_MTE3, PIPE_MTE2, slot)  # the buffer is free
        copy_gm_to_ubuf(tile, x + i * TILE, 0, 1, BLOCKS, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, slot)

        wait_flag(PIPE_MTE2, PIPE_V, slot)  # the tile is loaded
        vexp(tile, tile, REPEATS, 1, 1, 8, 8)
        set_flag(PIPE_V, PIPE_MTE3, slot)

        wait_flag(PIPE_V, PIPE_MTE3, slot)  # the tile is computed
        copy_ubuf_to_gm(y + i * TILE, tile, 0, 1, BLOCKS, 0, 0)
        set_flag(PIPE_MTE3, PIPE_MTE2, slot)

    # A flag that is left up would let a wait in the next kernel pass too early.
    for slot in range(buffers):
        wait_flag(PIPE_MTE3, PIPE_MTE2, slot)


def run(x, buffers):
    y = ascendsim.empty(x.shape, np.float32)
    return y, ascendsim.launch(exponential, x, y, buffers)


def draw(result, cycles_per_column):
    """Print a line for each pipe, with the number of the tile that it is working on."""
    for pipe in ("MTE2", "V", "MTE3"):
        work = [s for s in result.timeline if s.pipe == pipe and not s.name.endswith("_flag")]
        line = ""
        for number, step in enumerate(work):
            line = line.ljust(step.start // cycles_per_column)
            line = line.ljust(step.end // cycles_per_column, str(number))
        print(f"  {pipe:<5}|{line}")


if __name__ == "__main__":
    exponential = chosen(exponential)  # --cpp picks the C++ form
    x = np.random.default_rng(0).random(TILES * TILE, np.float32)
    y_single, single = run(x, buffers=1)
    y_double, double = run(x, buffers=2)
    scale = single.cycles // 80

    print(f"One buffer, {single.cycles:,} cycles. Only one pipe works at a time:")
    draw(single, scale)
    print(f"\nTwo buffers, {double.cycles:,} cycles. The tiles overlap:")
    draw(double, scale)

    print(f"\nThe same answer, {single.cycles / double.cycles:.1f} times as fast.")
    print("\nThe verdict on the first run would have told you:")
    print(single.verdict)
