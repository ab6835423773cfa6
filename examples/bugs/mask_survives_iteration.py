"""A narrow mask survives into the next iteration.

The loop narrows the mask to merge a maximum, and the next reduction then sees one lane. No rule is
broken, so there is no finding; the simulator gives the same wrong answer as a device.

Reduced from https://github.com/hicann/ascend-transformer-boost, commit e18acdd6fb25
"""

import numpy as np

import ascendsim
from ascendsim.cce import *

ONLY_VALUE = 2


@ascendsim.kernel
def row_maximum(x, y, fixed):
    row, partial, best = ubuf(0, float32), ubuf(1024, float32), ubuf(2048, float32)
    copy_gm_to_ubuf(row, x, 0, 1, 24, 0, 0)
    vector_dup(best, -np.inf, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    for chunk in range(3):
        vcmax(partial, row + 64 * chunk, 1, 1, 1, 8, ONLY_VALUE)
        pipe_barrier(PIPE_V)
        set_vector_mask(0, 1)
        vmax(best, best, partial, 1, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)
        if fixed:
            set_vector_mask(-1, -1)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm_align_b32(y, best, 0, 1, 4, 0, 0, 0, 0)


def run(fixed):
    x, y = np.arange(192, dtype=np.float32), ascendsim.empty(1, np.float32)
    x[2 * 64 + 40] = 1000
    return y, ascendsim.launch(row_maximum, x, y, fixed, check="report")


if __name__ == "__main__":
    print("Broken: the maximum is", *run(fixed=False)[0])
    print("Fixed: the maximum is", *run(fixed=True)[0])
