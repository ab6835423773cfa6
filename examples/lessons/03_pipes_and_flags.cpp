// Lesson 3. Pipes and flags. Read and run: python 03_pipes_and_flags.py --cpp
#include "kernel_operator.h"

__global__ __vector__ void twice(__gm__ float* x, __gm__ float* y, bool wait_for_load) {
    auto tile = (__ubuf__ float*)0;
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0);  // on MTE2: one burst of 8 blocks

    if (wait_for_load) {
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    }

    vmuls(tile, tile, 2.0f, 1, 1, 1, 8, 8);  // on V: one repeat, contiguous

    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);

    copy_ubuf_to_gm(y, tile, 0, 1, 8, 0, 0);  // on MTE3
}
