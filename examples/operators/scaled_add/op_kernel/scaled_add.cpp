#include "kernel_operator.h"

using namespace AscendC;
using T = DTYPE_X;

extern "C" __global__ __aicore__ void scaled_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                                 GM_ADDR tiling) {
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<T> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    zGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z));

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> sums;
    pipe.InitBuffer(inputs, 2, 2 * plan.tile * sizeof(T));
    pipe.InitBuffer(sums, 2, plan.tile * sizeof(T));

    uint64_t first = GetBlockIdx() * plan.perCore;
    for (uint64_t at = first; at < first + plan.perCore && at < plan.total; at += plan.tile) {
        int32_t count = plan.total - at < plan.tile ? plan.total - at : plan.tile;
        DataCopyExtParams burst{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        DataCopyPadExtParams<T> noPadding{false, 0, 0, 0};

        LocalTensor<T> pair = inputs.AllocTensor<T>();
        DataCopyPad(pair, xGm[at], burst, noPadding);
        DataCopyPad(pair[plan.tile], yGm[at], burst, noPadding);
        inputs.EnQue(pair);

        pair = inputs.DeQue<T>();
        LocalTensor<T> sum = sums.AllocTensor<T>();
        if (TILING_KEY_IS(1)) {
            Add(sum, pair, pair[plan.tile], count);
        } else if (TILING_KEY_IS(2)) {
            Muls(sum, pair[plan.tile], static_cast<T>(plan.alpha), count);
            PipeBarrier<PIPE_V>();
            Add(sum, pair, sum, count);
        }
        inputs.FreeTensor(pair);
        sums.EnQue(sum);

        sum = sums.DeQue<T>();
        DataCopyPad(zGm[at], sum, burst);
        sums.FreeTensor(sum);
    }
}
