// Solution 4. Larger tiles, two buffers a queue, and no barrier: the queues already sync.
#include "kernel_operator.h"
using namespace AscendC;

constexpr int COUNT = 1 << 16;  // floats
constexpr int TILE = 8192;      // changed

__global__ __vector__ void root(__gm__ float* x, __gm__ float* y) {
    GlobalTensor<float> x_gm, y_gm;
    x_gm.SetGlobalBuffer(x);
    y_gm.SetGlobalBuffer(y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    constexpr int buffers = 2;  // changed
    pipe.InitBuffer(inputs, buffers, TILE * sizeof(float));
    pipe.InitBuffer(outputs, buffers, TILE * sizeof(float));

    for (int at = 0; at < COUNT; at += TILE) {
        auto x_tile = inputs.AllocTensor<float>();
        DataCopy(x_tile, x_gm[at], TILE);
        inputs.EnQue(x_tile);

        x_tile = inputs.DeQue<float>();
        auto y_tile = outputs.AllocTensor<float>();
        Sqrt(y_tile, x_tile, TILE);
        outputs.EnQue(y_tile);
        inputs.FreeTensor(x_tile);

        y_tile = outputs.DeQue<float>();
        DataCopy(y_gm[at], y_tile, TILE);
        outputs.FreeTensor(y_tile);
        // removed: the barrier
    }
}
