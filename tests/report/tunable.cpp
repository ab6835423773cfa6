// Kernels whose arguments choose between a slow form and the one that is advised.
#include "kernel_operator.h"
using namespace AscendC;

__global__ __vector__ void sums(__gm__ float* x, __gm__ float* y, int total, int tile, int buffers,
                                int padding) {
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer(x + 2 * total * GetBlockIdx());
    to.SetGlobalBuffer(y + total * GetBlockIdx());
    TPipe pipe;
    TQue<TPosition::VECIN, 2> lefts, rights;
    TQue<TPosition::VECOUT, 2> results;
    pipe.InitBuffer(lefts, buffers, 4 * tile + padding);
    pipe.InitBuffer(rights, buffers, 4 * tile + padding);
    pipe.InitBuffer(results, buffers, 4 * tile);
    for (int at = 0; at < total; at += tile) {
        auto left = lefts.AllocTensor<float>();
        auto right = rights.AllocTensor<float>();
        DataCopy(left, from[at], tile);
        DataCopy(right, from[total + at], tile);
        lefts.EnQue(left);
        rights.EnQue(right);
        left = lefts.DeQue<float>();
        right = rights.DeQue<float>();
        auto result = results.AllocTensor<float>();
        Add(result, left, right, tile);
        for (int pass = 0; pass < 4; ++pass) Exp(result, result, tile);
        results.EnQue(result);
        lefts.FreeTensor(left);
        rights.FreeTensor(right);
        result = results.DeQue<float>();
        DataCopy(to[at], result, tile);
        results.FreeTensor(result);
    }
}

template <HardEvent event>
__aicore__ void hand_over() {
    SetFlag<event>(EVENT_ID0);
    WaitFlag<event>(EVENT_ID0);
}

__global__ __vector__ void stages(__gm__ float* x, __gm__ float* y, bool narrowed) {
    constexpr int TILE = 4096;
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer(x);
    to.SetGlobalBuffer(y);
    for (int turn = 0; turn < 10; ++turn) {
        LocalTensor<float> tile(TPosition::VECCALC, turn * 4 * TILE, TILE);
        DataCopy(tile, from[turn * TILE], TILE);
        if (narrowed) {
            hand_over<HardEvent::MTE2_V>();
        } else {
            PipeBarrier<PIPE_ALL>();  // loaded
        }
        Exp(tile, tile, TILE);
        if (narrowed) {
            hand_over<HardEvent::V_MTE3>();
        } else {
            PipeBarrier<PIPE_ALL>();  // computed
        }
        DataCopy(to[turn * TILE], tile, TILE);
    }
}
