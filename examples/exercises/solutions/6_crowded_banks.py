"""Solution 6. Moved by 256 bytes, `base` lies in the eight groups that `power` does not."""

import ascendsim
from ascendsim.cce import *

COUNT = 8192  # float32 elements
BLOCKS, REPEATS = COUNT // 8, COUNT // 64


@ascendsim.kernel
def high_power(x, y):
    power, base = ubuf(0, float32), ubuf(0x10000 + 256, float32)  # changed
    copy_gm_to_ubuf(power, x, 0, 1, BLOCKS, 0, 0)
    copy_gm_to_ubuf(base, x, 0, 1, BLOCKS, 0, 0)
    pipe_barrier(PIPE_ALL)
    for _ in range(32):
        vmul(power, power, base, REPEATS, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)  # each product needs the one before
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, power, 0, 1, BLOCKS, 0, 0)
