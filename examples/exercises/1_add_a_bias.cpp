// Exercise 1. Add a bias to every row: y = x + bias.
// The task and a hint are in the script that checks it: python 1_add_a_bias.py --cpp
#include "kernel_operator.h"

constexpr int ROWS = 16, COLUMNS = 64;  // of floats

__global__ __vector__ void add_bias(__gm__ float* x, __gm__ float* bias, __gm__ float* y) {
    auto tile = (__ubuf__ float*)0, row = (__ubuf__ float*)8192;
    copy_gm_to_ubuf(tile, x, 0, 1, ROWS * COLUMNS / 8, 0, 0);
    copy_gm_to_ubuf(row, bias, 0, 1, COLUMNS / 8, 0, 0);
    pipe_barrier(PIPE_ALL);
    // After the repeats come three block strides and three repeat strides: dst, src0, src1.
    vadd(tile, tile, row, ROWS, 1, 1, 1, 8, 8, 8);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(y, tile, 0, 1, ROWS * COLUMNS / 8, 0, 0);
}
