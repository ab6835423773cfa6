"""A loop waits for a flag that nobody primed.

L0A is double-buffered under two M_MTE1 ids, and only one of them is set before the loop. The kernel
hangs in its second iteration.

Reduced from https://github.com/hw-native-sys/PTOAS/issues/428
"""

import numpy as np

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel(type="AIC_ONLY")
def accumulate(a, b, c, fixed):
    staged, right, total = cbuf(0, half), cb(0, half), cc(0, float32)
    copy_gm_to_cbuf(staged, a, 0, 1, 256, 0, 0, PAD_NONE)
    load_gm_to_cb(right, b, 0, 16, 1, 0, 0)
    pipe_barrier(PIPE_ALL)

    set_flag(PIPE_M, PIPE_MTE1, EVENT_ID2)
    if fixed:
        set_flag(PIPE_M, PIPE_MTE1, EVENT_ID3)
    for k in range(4):
        left, event = ca(8192 * (k % 2), half), 2 + k % 2
        wait_flag(PIPE_M, PIPE_MTE1, event)
        load_cbuf_to_ca(left, staged, 0, 16, 1, 0, 0, False, inc)
        set_flag(PIPE_MTE1, PIPE_M, EVENT_ID0)
        wait_flag(PIPE_MTE1, PIPE_M, EVENT_ID0)
        mad(total, left, right, 64, 64, 64, 0, False, False, k == 0)
        set_flag(PIPE_M, PIPE_MTE1, event)
    wait_flag(PIPE_M, PIPE_MTE1, EVENT_ID2)
    wait_flag(PIPE_M, PIPE_MTE1, EVENT_ID3)

    set_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
    wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
    copy_matrix_cc_to_gm(c, total, 0, 64, 64, 128, 64, 0, NoQuant, False, False, False)
    pipe_barrier(PIPE_ALL)


def run(fixed):
    a, c = np.ones((64, 64), np.float16), ascendsim.empty((64, 64), np.float32)
    return c, ascendsim.launch(accumulate, a, a, c, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
