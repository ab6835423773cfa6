// Solution 3. A buffer that was never used has no flag to wait for.
// Raising both flags before the loop and always waiting, as in lesson 4, works too.
#include "kernel_operator.h"

constexpr int TILE = 1024;  // floats
constexpr int BLOCKS = TILE / 8, REPEATS = TILE / 64;

__global__ __vector__ void halve(__gm__ float* x, int tiles, __gm__ float* y) {
    for (int i = 0; i < tiles; ++i) {
        auto slot = event_t(i % 2);
        auto tile = (__ubuf__ float*)(slot * TILE * sizeof(float));

        if (i >= 2) {  // a buffer's first use has nothing to wait for
            wait_flag(PIPE_MTE3, PIPE_MTE2, slot);
        }
        copy_gm_to_ubuf(tile, x + i * TILE, 0, 1, BLOCKS, 0, 0);
        set_flag(PIPE_MTE2, PIPE_V, slot);

        wait_flag(PIPE_MTE2, PIPE_V, slot);
        vmuls(tile, tile, 0.5f, REPEATS, 1, 1, 8, 8);
        set_flag(PIPE_V, PIPE_MTE3, slot);

        wait_flag(PIPE_V, PIPE_MTE3, slot);
        copy_ubuf_to_gm(y + i * TILE, tile, 0, 1, BLOCKS, 0, 0);
        set_flag(PIPE_MTE3, PIPE_MTE2, slot);
    }

    for (int slot = 0; slot < 2 && slot < tiles; ++slot) {  // changed
        wait_flag(PIPE_MTE3, PIPE_MTE2, event_t(slot));
    }
}
