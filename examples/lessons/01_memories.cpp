// Lesson 1. Memories, and a first copy. Read and run: python 01_memories.py --cpp
#include "kernel_operator.h"

// y = x[:, 8:16], where x is 4 x 32 floats. A block holds 8 of those, so a row is 4 blocks.
// `__global__` marks a kernel, `__vector__` its kind of core, and `__gm__` a pointer's memory.
__global__ __vector__ void cut_tile(__gm__ float* x, __gm__ float* y) {
    auto tile = (__ubuf__ float*)0;  // UB has no allocator: this is simply byte address 0

    // Start 8 elements in. Four times over, take one block and skip three. (`sid` is always 0.)
    copy_gm_to_ubuf(tile, x + 8, /*sid=*/0, /*nBurst=*/4, /*lenBurst=*/1, /*srcGap=*/3,
                    /*dstGap=*/0);

    // The call above only starts the copy. Wait for it; lesson 3 has a finer way.
    pipe_barrier(PIPE_ALL);

    // The four blocks now lie side by side, and leave as one burst.
    copy_ubuf_to_gm(y, tile, /*sid=*/0, /*nBurst=*/1, /*lenBurst=*/4, /*srcGap=*/0, /*dstGap=*/0);
}
