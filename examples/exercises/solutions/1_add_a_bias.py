"""Solution 1. With a repeat stride of 0, every repeat reads the same row of biases."""

import ascendsim
from ascendsim.cce import *

ROWS, COLUMNS = 16, 64  # of float32


@ascendsim.kernel
def add_bias(x, bias, y):
    tile, row = ubuf(0, float32), ubuf(8192, float32)
    copy_gm_to_ubuf(tile, x, 0, 1, ROWS * COLUMNS // 8, 0, 0)
    copy_gm_to_ubuf(row, bias, 0, 1, COLUMNS // 8, 0, 0)
    pipe_barrier(PIPE_ALL)
    vadd(tile, tile, row, ROWS, 1, 1, 1, 8, 8, 0)  # changed
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, tile, 0, 1, ROWS * COLUMNS // 8, 0, 0)
