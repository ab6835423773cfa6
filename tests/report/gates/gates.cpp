#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048, TILES = 4;

#include "stages.h"

__global__ __vector__ void gates(GM_ADDR x, GM_ADDR gate, GM_ADDR y) {
    GlobalTensor<float> xGm, gateGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    gateGm.SetGlobalBuffer((__gm__ float*)gate);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    TBuf<TPosition::VECCALC> scratch;
    pipe.InitBuffer(inputs, 2, 2 * TILE * sizeof(float));
    pipe.InitBuffer(outputs, 2, TILE * sizeof(float));
    pipe.InitBuffer(scratch, 2 * TILE * sizeof(float));

    for (uint32_t at = 0; at < TILES * TILE; at += TILE) {
        LocalTensor<float> pair = inputs.AllocTensor<float>();
        Load(pair, xGm[at]);
        Load(pair[TILE], gateGm[at]);
        inputs.EnQue(pair);
        pair = inputs.DeQue<float>();
        LocalTensor<float> gated = outputs.AllocTensor<float>();
        Gate(gated, pair, pair[TILE], scratch.Get<uint8_t>());
        inputs.FreeTensor(pair);
        outputs.EnQue(gated);
        gated = outputs.DeQue<float>();
        DataCopy(yGm[at], gated, TILE);
        outputs.FreeTensor(gated);
    }
}
