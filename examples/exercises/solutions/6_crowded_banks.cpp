// Solution 6. Moved by 256 bytes, `base` lies in the eight groups that `power` does not.
#include "kernel_operator.h"

constexpr int COUNT = 8192;  // floats
constexpr int BLOCKS = COUNT / 8, REPEATS = COUNT / 64;

__global__ __vector__ void high_power(__gm__ float* x, __gm__ float* y) {
    auto power = (__ubuf__ float*)0, base = (__ubuf__ float*)(0x10000 + 256);  // changed
    copy_gm_to_ubuf(power, x, 0, 1, BLOCKS, 0, 0);
    copy_gm_to_ubuf(base, x, 0, 1, BLOCKS, 0, 0);
    pipe_barrier(PIPE_ALL);
    for (int i = 0; i < 32; ++i) {
        vmul(power, power, base, REPEATS, 1, 1, 1, 8, 8, 8);
        pipe_barrier(PIPE_V);  // each product needs the one before
    }
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(y, power, 0, 1, BLOCKS, 0, 0);
}
