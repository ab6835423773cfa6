// Solution 1. With a repeat stride of 0, every repeat reads the same row of biases.
#include "kernel_operator.h"

constexpr int ROWS = 16, COLUMNS = 64;  // of floats

__global__ __vector__ void add_bias(__gm__ float* x, __gm__ float* bias, __gm__ float* y) {
    auto tile = (__ubuf__ float*)0, row = (__ubuf__ float*)8192;
    copy_gm_to_ubuf(tile, x, 0, 1, ROWS * COLUMNS / 8, 0, 0);
    copy_gm_to_ubuf(row, bias, 0, 1, COLUMNS / 8, 0, 0);
    pipe_barrier(PIPE_ALL);
    vadd(tile, tile, row, ROWS, 1, 1, 1, 8, 8, 0);  // changed
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(y, tile, 0, 1, ROWS * COLUMNS / 8, 0, 0);
}
