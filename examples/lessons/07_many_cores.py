"""Lesson 7. Many cores, and the bandwidth ceiling.

`block_dim=n` runs the same kernel n times, on as many cores as the chip has. Each run learns its
number from GetBlockIdx() and picks its own share of the work. (These "blocks" have nothing to do
with the 32-byte ones.)

Every core has its own UB and pipes, but all share the path to GM. A kernel that does little with
each byte stops gaining long before the cores run out. Only data that is already in the chip's L2
cache comes faster. Each core also takes time to start, so too many make the whole launch slower.

Try: chip="910B4", which has slower memory. Or 49 blocks on the 48 cores.
"""

import numpy as np
from language import chosen

import ascendsim
from ascendsim.ascendc import *

TILES = 192
TILE = 16384  # float32 elements


@ascendsim.kernel
def copy(x, y):
    x_gm, y_gm = GlobalTensor(float32), GlobalTensor(float32)
    x_gm.SetGlobalBuffer(x)
    y_gm.SetGlobalBuffer(y)
    pipe = TPipe()
    queue = TQueBind(TPosition.VECIN, TPosition.VECOUT, 1)  # straight from MTE2 to MTE3
    pipe.InitBuffer(queue, 2, TILE * 4)

    # The tiles are dealt out like cards: block 0 of 4 takes tiles 0, 4, 8 and so on.
    for i in range(GetBlockIdx(), TILES, GetBlockNum()):
        tile = queue.AllocTensor(float32)
        DataCopy(tile, x_gm[i * TILE], TILE)
        queue.EnQue(tile)

        tile = queue.DeQue(float32)
        DataCopy(y_gm[i * TILE], tile, TILE)
        queue.FreeTensor(tile)


if __name__ == "__main__":
    copy = chosen(copy)  # --cpp picks the C++ form
    x = np.arange(TILES * TILE, dtype=np.float32)
    y = ascendsim.empty(x.shape, np.float32)
    cold = {n: ascendsim.launch(copy, x, y, block_dim=n) for n in (1, 2, 4, 8, 16, 32, 48)}

    print("cores  us, with launch   cycles  speed-up in cycles")
    for cores, result in cold.items():
        speed_up = cold[1].cycles / result.cycles
        times = f"{result.duration_us:>16.1f} {result.cycles:>8,}"
        print(f"{cores:>5} {times} {speed_up:>5.1f} {'#' * round(speed_up)}")

    print("\nThe verdict on 48 cores:")
    print(cold[48].verdict)

    warm = ascendsim.launch(copy, x, y, block_dim=48, l2="warm")
    print(f"\nWith the data already in L2, 48 cores take {warm.cycles:,} cycles.")
