// Lesson 4. Double buffering. Read and run: python 04_double_buffering.py --cpp
#include "kernel_operator.h"

constexpr int TILES = 6;
constexpr int TILE = 8192;  // floats
constexpr int BLOCKS = TILE / 8, REPEATS = TILE / 64;

__global__ __vector__ void exponential(__gm__ float* x, __gm__ float* y, int buffers) {
    // Each buffer has its own event id. All are free at first, so raise their flags in advance.
    for (int slot = 0; slot < buffers; ++slot) {
        set_flag(PIPE_MTE3, PIPE_MTE2, event_t(slot));
    }

    for (int i = 0; i < TILES; ++i) {
        auto slot = event_t(i % buffers);
        auto tile = (__ubuf__ float*)(slot * TILE * sizeof(float));

        wait_flag(PIPE_MTE3, PIPE_MTE2, slot);  // the buffer is free
        copy_gm_to_ubuf(tile, x + i * TILE, 0, 1, BLOCKS, 0, 0);
        set_flag(PIPE_MTE2, PIPE_V, slot);

        wait_flag(PIPE_MTE2, PIPE_V, slot);  // the tile is loaded
        vexp(tile, tile, REPEATS, 1, 1, 8, 8);
        set_flag(PIPE_V, PIPE_MTE3, slot);

        wait_flag(PIPE_V, PIPE_MTE3, slot);  // the tile is computed
        copy_ubuf_to_gm(y + i * TILE, tile, 0, 1, BLOCKS, 0, 0);
        set_flag(PIPE_MTE3, PIPE_MTE2, slot);
    }

    // A flag that is left up would let a wait in the next kernel pass too early.
    for (int slot = 0; slot < buffers; ++slot) {
        wait_flag(PIPE_MTE3, PIPE_MTE2, event_t(slot));
    }
}
