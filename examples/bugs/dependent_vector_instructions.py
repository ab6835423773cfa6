"""One vector instruction reads what the one before it wrote.

A scalar is broadcast into the destination, and the AND reads it with no barrier. V starts its
instructions in order, but does not wait for them to end.

Reduced from https://github.com/hw-native-sys/pto-isa, commit 7636d71dcead
"""

import numpy as np

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def low_bytes(x, y, fixed):
    values, masked = ubuf(0, int16_t), ubuf(256, int16_t)
    copy_gm_to_ubuf(values, x, 0, 1, 8, 0, 0)
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    vector_dup(masked, 0x00FF, 1, 1, 1, 8, 8)
    if fixed:
        pipe_barrier(PIPE_V)
    vand(masked, values, masked, 1, 1, 1, 1, 8, 8, 8)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y, masked, 0, 1, 8, 0, 0)


def run(fixed):
    x, y = np.arange(0x100, 0x180, dtype=np.int16), ascendsim.empty(128, np.int16)
    return y, ascendsim.launch(low_bytes, x, y, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
