"""A first kernel in CCE intrinsics: z = x + y on eight cores.

At this level you choose every address and set every flag. first_kernel_ascendc.py is the same
sum one level up, and lessons/ explains each step.
"""

import numpy as np

import ascendsim
from ascendsim.cce import *

CORES = 8
SHARE = 8192  # elements for each core
BLOCKS = SHARE * 2 // 32  # copies count blocks of 32 bytes
REPEATS = SHARE * 2 // 256  # vector instructions count repeats of 256 bytes


@ascendsim.kernel
def add(x, y, z):
    start = get_block_idx() * SHARE
    left = ubuf(0, half)
    right = left + SHARE + 128  # the gap keeps the two sources in different memory banks

    copy_gm_to_ubuf(left, x + start, 0, 1, BLOCKS, 0, 0)
    copy_gm_to_ubuf(right, y + start, 0, 1, BLOCKS, 0, 0)
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)  # the sum must wait for the loads
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)

    vadd(left, left, right, REPEATS, 1, 1, 1, 8, 8, 8)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)  # the store must wait for the sum
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)

    copy_ubuf_to_gm(z + start, left, 0, 1, BLOCKS, 0, 0)


if __name__ == "__main__":
    x, y = np.random.default_rng(0).random((2, CORES * SHARE)).astype(np.float16)
    z = ascendsim.empty(x.shape, np.float16)
    result = ascendsim.launch(add, x, y, z, block_dim=CORES)
    print(result)
    print("z equals x + y:", np.array_equal(z, x + y))
