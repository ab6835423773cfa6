// Lesson 11. A tiling sweep. Read and run: python 11_tiling_sweep.py --cpp
#include "kernel_operator.h"
using namespace AscendC;

constexpr int COUNT = 1 << 17;  // floats

// The kernel of lesson 5, with its tiles dealt out to the cores as in lesson 7. The settings are
// arguments, so one build serves the whole sweep.
__global__ __vector__ void exponential(__gm__ float* x, __gm__ float* y, int tile, int buffers) {
    GlobalTensor<float> x_gm, y_gm;
    x_gm.SetGlobalBuffer(x);
    y_gm.SetGlobalBuffer(y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    pipe.InitBuffer(inputs, buffers, tile * sizeof(float));
    pipe.InitBuffer(outputs, buffers, tile * sizeof(float));

    for (int at = GetBlockIdx() * tile; at < COUNT; at += GetBlockNum() * tile) {
        auto x_tile = inputs.AllocTensor<float>();
        DataCopy(x_tile, x_gm[at], tile);
        inputs.EnQue(x_tile);

        x_tile = inputs.DeQue<float>();
        auto y_tile = outputs.AllocTensor<float>();
        Exp(y_tile, x_tile, tile);
        outputs.EnQue(y_tile);
        inputs.FreeTensor(x_tile);

        y_tile = outputs.DeQue<float>();
        DataCopy(y_gm[at], y_tile, tile);
        outputs.FreeTensor(y_tile);
    }
}
