"""A flag comes from the wrong source pipe.

V produces the data, but the store waits for S_MTE3, which rises as soon as the vector work has been
issued. Now and then the store took the buffer one instruction early.

Reduced from https://github.com/hw-native-sys/PTOAS/issues/1532
"""

import numpy as np

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def mirror(x, y, fixed):
    buf = ubuf(0, int32_t)
    set_vector_mask(0, (1 << 32) - 1)
    copy_gm_to_ubuf(buf, x, 0, 1, 4, 0, 0)
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    vmuls(buf, buf, -1, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_V)
    vadds(buf, buf, 62, 1, 1, 1, 8, 8)
    source = PIPE_V if fixed else PIPE_S
    set_flag(source, PIPE_MTE3, EVENT_ID0)
    wait_flag(source, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y, buf, 0, 1, 4, 0, 0)


def run(fixed):
    x, y = np.arange(31, 63, dtype=np.int32), ascendsim.empty(32, np.int32)
    return y, ascendsim.launch(mirror, x, y, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
