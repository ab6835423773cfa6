// Each form of the element-wise calls, over rows of 64 floats. Row 0 is a, and row 1 is b.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int ROW = 64;
constexpr int ROWS = 12;

template <typename T, typename Body>
__aicore__ inline void OnRows(GM_ADDR rows, Body body) {
    GlobalTensor<T> gm;
    gm.SetGlobalBuffer((__gm__ T*)rows);
    LocalTensor<T> ub(TPosition::VECCALC, 0, ROWS * ROW);
    DataCopy(ub, gm, ROWS * ROW);
    PipeBarrier<PIPE_ALL>();
    body(ub);
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm, ub, ROWS * ROW);
}

__global__ __vector__ void tensor_forms(GM_ADDR rows) {
    OnRows<float>(rows, [](LocalTensor<float> a) {
        LocalTensor<float> b = a[ROW];
        uint64_t even[2] = {0x5555555555555555, 0};
        Add(a[2 * ROW], a, b, ROW);
        Sub(a[3 * ROW], a, b, 10, 1, {1, 1, 1, 8, 8, 8});
        Mul(a[4 * ROW], a, b, even, 1, BinaryRepeatParams());
        Muls<float, false>(a[5 * ROW], a, 3, MASK_PLACEHOLDER, 1, {1, 1, 8, 8});
        Adds<float, float, true>(a[6 * ROW], a, 0.5f, ROW);
        Axpy(a[7 * ROW], b, 2.0f, ROW);
        MulAddDst<float, float>(a[8 * ROW], a, b, ROW);
        Abs(a[9 * ROW], a, ROW);
        LocalTensor<half> narrow(TPosition::VECCALC, 8192, ROW);
        AddReluCast(narrow, a, b, ROW);
        Muls(narrow, narrow, half(0.5), ROW);
        Cast(a[10 * ROW], narrow, RoundMode::CAST_NONE, ROW);
    });
}

__global__ __vector__ void raw_forms(GM_ADDR rows) {
    OnRows<int32_t>(rows, [](LocalTensor<int32_t> ub) {
        auto a = (__ubuf__ int32_t*)ub.GetPhyAddr();
        constexpr uint64_t once = 1ULL << 56;
        vadd(a + 2 * ROW, a, a + ROW, 1, 1, 1, 1, 8, 8, 8);
        vmax(a + 3 * ROW, a, a + ROW, once | 0x010101);
        vmuls(a + 4 * ROW, a, -3, 1, 1, 1, 8, 8, false, false);
        vrelu(a + 5 * ROW, a, once | 0x00010001);
        vshr(a + 6 * ROW, a, 2, 1, 1, 1, 8, 8, true);
        vshl(a + 7 * ROW, a + ROW, 3, 1, 1, 1, 8, 8);
        ShiftRight(ub[8 * ROW], ub, 1, ROW);
        ShiftRight(ub[9 * ROW], ub, 1, ROW, 1, {1, 1, 8, 8}, true);
    });
}

__aicore__ inline void Double(LocalTensor<float> values) { Add(values, values, values, ROW); }

__global__ __vector__ void forgets_a_flag(GM_ADDR rows) {
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer((__gm__ float*)rows);
    LocalTensor<float> ub(TPosition::VECCALC, 0, ROW);
    DataCopy(ub, gm, ROW);
    Double(ub);
}
