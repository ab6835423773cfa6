"""Exercise 6, after lesson 8. Raise an array to a high power: y = x ** 33.

V takes nearly twice as long over these multiplications as it should. Keep the instructions as
they are, and change one address.

Repair the kernel below, or its twin in the .cpp file beside this one and run with --cpp.

Hint: which bank groups does the first repeat read from `power`, and which from `base`?
"""

import numpy as np
from checker import check

import ascendsim
from ascendsim.cce import *

COUNT = 8192  # float32 elements
BLOCKS, REPEATS = COUNT // 8, COUNT // 64


@ascendsim.kernel
def high_power(x, y):
    power, base = ubuf(0, float32), ubuf(0x10000, float32)
    copy_gm_to_ubuf(power, x, 0, 1, BLOCKS, 0, 0)
    copy_gm_to_ubuf(base, x, 0, 1, BLOCKS, 0, 0)
    pipe_barrier(PIPE_ALL)
    for _ in range(32):
        vmul(power, power, base, REPEATS, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)  # each product needs the one before
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, power, 0, 1, BLOCKS, 0, 0)


if __name__ == "__main__":
    x = np.random.default_rng(0).uniform(0.9, 1.1, COUNT).astype(np.float32)
    check(high_power, x, expected=x**33, timed=True)
