"""A ring of slots has a "ready" flag, but no "free" flag.

The cube core fills two workspace slots in turn and announces each, but never waits for one to come
back. It can overwrite a slot that the vector cores have not read.

Reduced from https://github.com/tile-ai/tilelang-ascend/pull/1809
"""

import numpy as np

import ascendsim
from ascendsim.cce import *

READY, FREE = 0, 2


def signal(pipe, flag_id):
    ffts_cross_core_sync(pipe, 1 | 2 << 4 | flag_id << 8)


@ascendsim.kernel(type="MIX_AIC_1_2")
def ring(ones, workspace, rounds, fixed):
    product = cc(0, float32)
    if ASCEND_IS_AIC:
        load_gm_to_ca(ca(0, half), ones, 0, 2, 1, 0, 0)
        load_gm_to_cb(cb(0, half), ones, 0, 2, 1, 0, 0)
        set_flag(PIPE_MTE2, PIPE_M, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_M, EVENT_ID0)
        mad(product, ca(0, half), cb(0, half), 32, 16, 32, 0, False, False, True)
        set_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
        wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
    for n in range(rounds):
        slot = workspace + 1024 * (n % 2)
        if ASCEND_IS_AIC:
            if fixed and n >= 2:
                wait_flag_dev(FREE + n % 2)
            copy_matrix_cc_to_gm(slot, product, 0, 32, 32, 64, 32, 0, NoQuant, False, False, False)
            signal(PIPE_FIX, READY + n % 2)
            pipe_barrier(PIPE_FIX)
        else:
            wait_flag_dev(READY + n % 2)
            copy_gm_to_ubuf(ubuf(2048 * n, float32), slot + 512 * get_subblockid(), 0, 1, 64, 0, 0)
            if fixed and n < rounds - 2:
                signal(PIPE_MTE2, FREE + n % 2)


def run(fixed, rounds=16):
    ones, workspace = np.ones(512, np.float16), ascendsim.empty(2048, np.float32, scratch=True)
    return workspace, ascendsim.launch(ring, ones, workspace, rounds, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
