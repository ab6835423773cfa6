// Lesson 6. Tails and alignment. Read and run: python 06_tails_and_alignment.py --cpp
#include "kernel_operator.h"
using namespace AscendC;

__aicore__ inline GlobalTensor<float> in_gm(__gm__ float* pointer) {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(pointer);
    return tensor;
}

__aicore__ inline DataCopyExtParams one_burst(uint32_t count) {
    DataCopyExtParams burst;
    burst.blockCount = 1;
    burst.blockLen = count * sizeof(float);
    return burst;
}

__aicore__ inline LocalTensor<float> negated(__gm__ float* x, uint32_t count) {
    InitSocState();  // with no TPipe to do it, reset the mask and modes that another kernel left
    LocalTensor<float> tile(TPosition::VECCALC, 0, 16);  // in UB, leave room for whole blocks
    DataCopyPad(tile, in_gm(x), one_burst(count), DataCopyPadExtParams<float>());
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, -1.0f, count);
    PipeBarrier<PIPE_ALL>();
    return tile;
}

__global__ __vector__ void rounded_down(__gm__ float* x, __gm__ float* y, uint32_t count) {
    DataCopy(in_gm(y), negated(x, count), count);
}

__global__ __vector__ void rounded_up(__gm__ float* x, __gm__ float* y, uint32_t count) {
    DataCopy(in_gm(y), negated(x, count), 16);
}

__global__ __vector__ void last_eight_again(__gm__ float* x, __gm__ float* y, uint32_t count) {
    auto tile = negated(x, count);
    DataCopy(in_gm(y), tile, 8);
    PipeBarrier<PIPE_MTE3>();
    DataCopy(in_gm(y)[count - 8], tile[count - 8], 8);
}

__global__ __vector__ void exact(__gm__ float* x, __gm__ float* y, uint32_t count) {
    DataCopyPad(in_gm(y), negated(x, count), one_burst(count));
}
