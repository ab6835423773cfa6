"""An int8 mad consumes K padding that nobody wrote.

By this one report, the cube takes K in whole groups of 32 for int8. With k = 48 it then sums 16
rows of L0B that the kernel never wrote.

Reduced from https://github.com/tile-ai/tilelang-ascend/pull/1723
"""

import numpy as np

import ascendsim
from ascendsim.cce import *

M, K, N = 16, 48, 32


@ascendsim.kernel(type="AIC_ONLY")
def product(a, b, c, fixed):
    """`a` is in fractals and `b` in rows. Only `b` is padded with zeros from K = 48 to 64."""
    left, right, total = ca(0, int8_t), cb(0, int8_t), cc(0, int32_t)
    staged = cbuf(0, int8_t)
    load_gm_to_ca(left, a, 0, 2, 1, 0, 0)
    k = 64 if fixed else K
    copy_gm_to_cbuf(staged, b, 0, 1, k, 0, 0, PAD_NONE)
    set_flag(PIPE_MTE2, PIPE_MTE1, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE1, EVENT_ID0)
    load_cbuf_to_cb_transpose(right, staged, 0, 2, 1, 1, inc, 0)
    set_flag(PIPE_MTE1, PIPE_M, EVENT_ID0)
    wait_flag(PIPE_MTE1, PIPE_M, EVENT_ID0)
    mad(total, left, right, M, k, N, 0, False, False, True)
    set_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
    wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
    copy_matrix_cc_to_gm(c, total, 0, N, M, 32, M, 0, NoQuant, False, False, False)


def run(fixed):
    a, b = np.ones((2, M, 32), np.int8), np.ones((64, N), np.int8)
    b[K:] = 0
    c = ascendsim.empty(M * N, np.int32)
    return c, ascendsim.launch(product, a, b, c, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
