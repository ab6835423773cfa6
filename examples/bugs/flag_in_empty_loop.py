"""The only flag sits in a loop that runs zero times.

The loads are ordered before the division only by a flag inside the loop, so the kernel is right for
every trip count but 0.

Reduced from https://github.com/hw-native-sys/PTOAS/issues/533
"""

import numpy as np

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def divide(x, y, steps, fixed):
    total, step, ratio = ubuf(0, float32), ubuf(256, float32), ubuf(512, float32)
    copy_gm_to_ubuf(total, x, 0, 1, 8, 0, 0)
    copy_gm_to_ubuf(step, x + 64, 0, 1, 8, 0, 0)
    for _ in range(steps):
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        vadd(total, total, step, 1, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)
    if fixed:
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    vdiv(ratio, total, step, 1, 1, 1, 1, 8, 8, 8)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y, ratio, 0, 1, 8, 0, 0)


def run(fixed, steps=0):
    x, y = np.repeat(np.float32([6, 2]), 64), ascendsim.empty(64, np.float32)
    return y, ascendsim.launch(divide, x, y, steps, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
