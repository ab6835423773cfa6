// Exercise 5. Clip an array at zero: y = max(x, 0).
// The task and a hint are in the script that checks it: python 5_the_last_few.py --cpp
#include "kernel_operator.h"
using namespace AscendC;

constexpr int COUNT = 1003, TILE = 256;  // floats

__global__ __vector__ void relu(__gm__ float* x, __gm__ float* y) {
    InitSocState();
    GlobalTensor<float> x_gm, y_gm;
    x_gm.SetGlobalBuffer(x);
    y_gm.SetGlobalBuffer(y);
    LocalTensor<float> tile(TPosition::VECCALC, 0, TILE);

    for (int at = 0; at < COUNT; at += TILE) {
        int count = COUNT - at < TILE ? COUNT - at : TILE;
        DataCopy(tile, x_gm[at], count);
        PipeBarrier<PIPE_ALL>();
        Relu(tile, tile, count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(y_gm[at], tile, count);
        PipeBarrier<PIPE_ALL>();
    }
}
