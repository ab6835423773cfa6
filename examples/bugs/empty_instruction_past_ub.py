"""An instruction with no active lane sits one past the end of UB.

A tile ends at the top of UB and has nothing to pad, so the padding step runs with mask 0 at the
first address beyond. A 910B2 faulted all the same.

Reduced from https://github.com/hw-native-sys/pto-isa/issues/291
"""

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def pad_tile(y, valid, fixed):
    tile, capacity = ubuf(0x20000, float32), 0x10000 // 4
    for half_tile in (tile, tile + capacity // 2):
        vector_dup(half_tile, 1.0, 128, 1, 1, 8, 8)
    pipe_barrier(PIPE_V)
    if valid < capacity or not fixed:
        set_vector_mask(0, (1 << capacity - valid) - 1)
        vector_dup(tile + valid, 0.0, 1, 1, 1, 8, 8)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y, tile, 0, 1, capacity // 8, 0, 0)


def run(fixed):
    y = ascendsim.empty(16384, float32)
    return y, ascendsim.launch(pad_tile, y, y.size, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
