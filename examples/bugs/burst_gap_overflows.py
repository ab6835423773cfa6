"""A burst gap overflows its 16 bits.

The gap between two bursts is 65536 blocks, which wraps to 0. Every address stays in bounds, and on
a 910B1 the load gave the wrong data with no error.

Reduced from https://github.com/hw-native-sys/pto-isa/issues/317
"""

import numpy as np

import ascendsim
from ascendsim.cce import *

BURST, GAP = 128, 65536  # in blocks of 16 elements


@ascendsim.kernel(type="AIC_ONLY")
def two_bursts(x, y, fixed):
    tile = cbuf(0, int16_t)
    if fixed:
        for i in range(2):
            copy_gm_to_cbuf(tile + 16 * BURST * i, x + 16 * (BURST + GAP) * i, 0, 1, BURST, 0, 0, 0)
    else:
        copy_gm_to_cbuf(tile, x, 0, 2, BURST, GAP, 0, 0)
    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    copy_cbuf_to_gm(y, tile, 0, 1, 2 * BURST, 0, 0)


def run(fixed):
    x, y = np.zeros(16 * (2 * BURST + GAP), np.int16), ascendsim.empty((2, 16 * BURST), np.int16)
    x[: 16 * BURST], x[-16 * BURST :] = 1, 2
    return y, ascendsim.launch(two_bursts, x, y, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
