// Lesson 2. Repeats, strides and masks. Read and run: python 02_repeats_strides_masks.py --cpp
#include "kernel_operator.h"

__global__ __vector__ void capitalise(__gm__ int32_t* x, __gm__ int32_t* y, uint16_t block_stride,
                                      uint16_t repeat_stride, uint64_t mask) {
    auto src = (__ubuf__ int32_t*)0, dst = (__ubuf__ int32_t*)1024;
    copy_gm_to_ubuf(src, x, /*sid=*/0, /*nBurst=*/1, /*lenBurst=*/26, /*srcGap=*/0, /*dstGap=*/0);
    copy_gm_to_ubuf(dst, y, /*sid=*/0, /*nBurst=*/1, /*lenBurst=*/16, /*srcGap=*/0, /*dstGap=*/0);
    pipe_barrier(PIPE_ALL);

    set_vector_mask(/*high=*/0, /*low=*/mask);  // a bit for each lane; `high` holds lanes 64 to 127
    vadds(dst, src, -32, /*repeat=*/2,
          /*dstBlockStride=*/1, /*srcBlockStride=*/block_stride,
          /*dstRepeatStride=*/8, /*srcRepeatStride=*/repeat_stride);
    set_vector_mask(~0ULL, ~0ULL);  // leave every lane on for whatever comes next
    pipe_barrier(PIPE_ALL);

    copy_ubuf_to_gm(y, dst, /*sid=*/0, /*nBurst=*/1, /*lenBurst=*/16, /*srcGap=*/0, /*dstGap=*/0);
}
