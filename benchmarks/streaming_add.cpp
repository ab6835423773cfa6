// The kernels of streaming_add.py, call for call.
#include <initializer_list>

#include "kernel_operator.h"
using namespace AscendC;

constexpr int TILE = 4096, ROWS = 96;

__global__ __vector__ void raw_add(__gm__ half* x, __gm__ half* y, __gm__ half* z, int tiles) {
    int rows = ROWS / block_num, first_row = block_idx * rows;
    for (event_t side : {EVENT_ID0, EVENT_ID1}) {
        set_flag(PIPE_V, PIPE_MTE2, side);
        set_flag(PIPE_MTE3, PIPE_V, side);
    }
    for (int tile = 0; tile < tiles / block_num; ++tile) {
        auto side = static_cast<event_t>(tile % 2);
        int at = (first_row + tile % rows) * TILE;
        auto *left = (__ubuf__ half*)get_imm(3 * side * 2 * TILE), *right = left + TILE;
        auto* total = right + TILE;
        wait_flag(PIPE_V, PIPE_MTE2, side);
        copy_gm_to_ubuf(left, x + at, 0, 1, TILE / 16, 0, 0);
        copy_gm_to_ubuf(right, y + at, 0, 1, TILE / 16, 0, 0);
        set_flag(PIPE_MTE2, PIPE_V, side);
        wait_flag(PIPE_MTE2, PIPE_V, side);
        wait_flag(PIPE_MTE3, PIPE_V, side);
        vadd(total, left, right, TILE / 128, 1, 1, 1, 8, 8, 8);
        set_flag(PIPE_V, PIPE_MTE2, side);
        set_flag(PIPE_V, PIPE_MTE3, side);
        wait_flag(PIPE_V, PIPE_MTE3, side);
        copy_ubuf_to_gm(z + at, total, 0, 1, TILE / 16, 0, 0);
        set_flag(PIPE_MTE3, PIPE_V, side);
    }
    for (event_t side : {EVENT_ID0, EVENT_ID1}) {
        wait_flag(PIPE_V, PIPE_MTE2, side);
        wait_flag(PIPE_MTE3, PIPE_V, side);
    }
}

__global__ __vector__ void queue_add(__gm__ half* x, __gm__ half* y, __gm__ half* z, int tiles) {
    GlobalTensor<half> x_gm, y_gm, z_gm;
    x_gm.SetGlobalBuffer(x);
    y_gm.SetGlobalBuffer(y);
    z_gm.SetGlobalBuffer(z);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> lefts, rights;
    TQue<TPosition::VECOUT, 1> totals;
    pipe.InitBuffer(lefts, 2, 2 * TILE);
    pipe.InitBuffer(rights, 2, 2 * TILE);
    pipe.InitBuffer(totals, 2, 2 * TILE);
    for (int tile = 0; tile < tiles; ++tile) {
        int at = tile % ROWS * TILE;
        auto left = lefts.AllocTensor<half>(), right = rights.AllocTensor<half>();
        DataCopy(left, x_gm[at], TILE);
        DataCopy(right, y_gm[at], TILE);
        lefts.EnQue(left);
        rights.EnQue(right);

        left = lefts.DeQue<half>();
        right = rights.DeQue<half>();
        auto total = totals.AllocTensor<half>();
        Add(total, left, right, TILE);
        totals.EnQue(total);
        lefts.FreeTensor(left);
        rights.FreeTensor(right);

        total = totals.DeQue<half>();
        DataCopy(z_gm[at], total, TILE);
        totals.FreeTensor(total);
    }
}

// The worst case: each load waits for Python's answer.
__global__ __vector__ void scalar_sum(__gm__ half* x, __gm__ half*, __gm__ half*, int count) {
    [[maybe_unused]] float total = 0;
    for (int i = 0; i < count; ++i) total += x[i];
}
