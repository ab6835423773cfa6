// Lesson 7. Many cores, and the bandwidth ceiling. Read and run: python 07_many_cores.py --cpp
#include "kernel_operator.h"
using namespace AscendC;

constexpr int TILES = 192;
constexpr int TILE = 16384;  // floats

// A C++ program gives `block_dim` in its launch: copy<<<block_dim, nullptr, stream>>>(x, y).
__global__ __vector__ void copy(__gm__ float* x, __gm__ float* y) {
    GlobalTensor<float> x_gm, y_gm;
    x_gm.SetGlobalBuffer(x);
    y_gm.SetGlobalBuffer(y);
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;  // straight from MTE2 to MTE3
    pipe.InitBuffer(queue, 2, TILE * sizeof(float));

    // The tiles are dealt out like cards: block 0 of 4 takes tiles 0, 4, 8 and so on.
    for (int i = GetBlockIdx(); i < TILES; i += GetBlockNum()) {
        auto tile = queue.AllocTensor<float>();
        DataCopy(tile, x_gm[i * TILE], TILE);
        queue.EnQue(tile);

        tile = queue.DeQue<float>();
        DataCopy(y_gm[i * TILE], tile, TILE);
        queue.FreeTensor(tile);
    }
}
