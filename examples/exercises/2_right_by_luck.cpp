// Exercise 2. Square an array: y = x * x.
// The task and a hint are in the script that checks it: python 2_right_by_luck.py --cpp
#include "kernel_operator.h"

constexpr int TILES = 4, TILE = 1024;  // floats
constexpr int BLOCKS = TILE / 8, REPEATS = TILE / 64;

__global__ __vector__ void square(__gm__ float* x, __gm__ float* y) {
    auto source = (__ubuf__ float*)0, squares = (__ubuf__ float*)(TILE * sizeof(float));
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);

    for (int i = 0; i < TILES; ++i) {
        wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
        copy_gm_to_ubuf(source, x + i * TILE, 0, 1, BLOCKS, 0, 0);
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);

        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
        vmul(squares, source, source, REPEATS, 1, 1, 1, 8, 8, 8);
        set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);

        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
        copy_ubuf_to_gm(y + i * TILE, squares, 0, 1, BLOCKS, 0, 0);
    }

    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
}
