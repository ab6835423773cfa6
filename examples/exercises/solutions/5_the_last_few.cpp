// Solution 5. DataCopyPad moves any number of bytes, and both copies need it.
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
        DataCopyExtParams one_burst(1, count * sizeof(float), 0, 0, 0);         // added
        DataCopyPad(tile, x_gm[at], one_burst, DataCopyPadExtParams<float>());  // changed
        PipeBarrier<PIPE_ALL>();
        Relu(tile, tile, count);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(y_gm[at], tile, one_burst);  // changed
        PipeBarrier<PIPE_ALL>();
    }
}
