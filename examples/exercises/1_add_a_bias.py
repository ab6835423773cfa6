"""Exercise 1, after lesson 2. Add a bias to every row: y = x + bias.

The first row comes out right and the others do not. Change one number.

Repair the kernel below, or its twin in the .cpp file beside this one and run with --cpp.

Hint: a row is one repeat. Where does the second repeat look for its bias?
"""

import numpy as np
from checker import check

import ascendsim
from ascendsim.cce import *

ROWS, COLUMNS = 16, 64  # of float32


@ascendsim.kernel
def add_bias(x, bias, y):
    tile, row = ubuf(0, float32), ubuf(8192, float32)
    copy_gm_to_ubuf(tile, x, 0, 1, ROWS * COLUMNS // 8, 0, 0)
    copy_gm_to_ubuf(row, bias, 0, 1, COLUMNS // 8, 0, 0)
    pipe_barrier(PIPE_ALL)
    # After the repeats come three block strides and three repeat strides: dst, src0, src1.
    vadd(tile, tile, row, ROWS, 1, 1, 1, 8, 8, 8)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, tile, 0, 1, ROWS * COLUMNS // 8, 0, 0)


if __name__ == "__main__":
    x = np.random.default_rng(0).random((ROWS, COLUMNS), np.float32)
    bias = np.arange(COLUMNS, dtype=np.float32)
    check(add_bias, x, bias, expected=x + bias)
