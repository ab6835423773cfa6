// Lesson 5. Queues, and the flags they emit. Read and run: python 05_queues.py --cpp
#include "kernel_operator.h"
using namespace AscendC;

constexpr int TILES = 6;
constexpr int TILE = 8192;  // floats

__global__ __vector__ void exponential(__gm__ float* x, __gm__ float* y, int buffers) {
    GlobalTensor<float> x_gm, y_gm;
    x_gm.SetGlobalBuffer(x);
    y_gm.SetGlobalBuffer(y);

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    pipe.InitBuffer(inputs, buffers, TILE * sizeof(float));  // sized in bytes
    pipe.InitBuffer(outputs, buffers, TILE * sizeof(float));

    for (int i = 0; i < TILES; ++i) {
        // Copy in. `x_gm[n]` is no element but a view from element n onwards, like NumPy's x[n:].
        auto x_tile = inputs.AllocTensor<float>();
        DataCopy(x_tile, x_gm[i * TILE], TILE);
        inputs.EnQue(x_tile);

        // Compute.
        x_tile = inputs.DeQue<float>();
        auto y_tile = outputs.AllocTensor<float>();
        Exp(y_tile, x_tile, TILE);
        outputs.EnQue(y_tile);
        inputs.FreeTensor(x_tile);

        // Copy out.
        y_tile = outputs.DeQue<float>();
        DataCopy(y_gm[i * TILE], y_tile, TILE);
        outputs.FreeTensor(y_tile);
    }
}
