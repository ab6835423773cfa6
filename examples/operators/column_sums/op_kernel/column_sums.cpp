// Each core sums its share of the rows, and adds that to the output atomically.
#include "column_sums_tiling.h"
#include "kernel_operator.h"

using namespace AscendC;

template <typename T, bool weighted>
__global__ __aicore__ void column_sums(GM_ADDR x, GM_ADDR weights, GM_ADDR sums, GM_ADDR workspace,
                                       GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ColumnSumsTiling);
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<T> xGm, weightsGm, sumsGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    weightsGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(weights));
    sumsGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(sums));

    uint32_t rowBytes = plan.columns * sizeof(T);
    DataCopyExtParams burst{1, rowBytes, 0, 0, 0};
    TPipe pipe;
    TQue<TPosition::VECIN, 1> rows;
    TQue<TPosition::VECOUT, 1> totals;
    pipe.InitBuffer(rows, 2, rowBytes);
    pipe.InitBuffer(totals, 1, rowBytes);

    LocalTensor<T> total = totals.AllocTensor<T>();
    Duplicate(total, T(0), plan.columns);
    uint32_t first = GetBlockIdx() * plan.rowsPerCore;
    for (uint64_t i = first; i < first + plan.rowsPerCore && i < plan.rows; ++i) {
        LocalTensor<T> row = rows.AllocTensor<T>();
        DataCopyPad(row, xGm[i * plan.columns], burst, DataCopyPadExtParams<T>{false, 0, 0, 0});
        rows.EnQue(row);

        row = rows.DeQue<T>();
        if constexpr (weighted) Muls(row, row, weightsGm.GetValue(i), plan.columns);
        PipeBarrier<PIPE_V>();
        Add(total, total, row, plan.columns);
        rows.FreeTensor(row);
    }
    totals.EnQue(total);

    total = totals.DeQue<T>();
    SetAtomicAdd<T>();
    DataCopyPad(sumsGm, total, burst);
    SetAtomicNone();
    totals.FreeTensor(total);
}
