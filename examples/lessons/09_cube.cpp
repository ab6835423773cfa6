// Lesson 9. The cube, and fractal layouts. Read and run: python 09_cube.py --cpp
#include "kernel_operator.h"
using namespace AscendC;

constexpr int FRACTAL = 16 * 16;  // elements

template <class T>
__aicore__ inline GlobalTensor<T> in_gm(__gm__ T* pointer) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(pointer);
    return tensor;
}

template <HardEvent event>
__aicore__ inline void hand_over() {
    SetFlag<event>(EVENT_ID0);
    WaitFlag<event>(EVENT_ID0);
}

// From row-major ("ND") to "NZ": strips of 16 columns, one after the other.
__aicore__ inline void load_as_fractals(const LocalTensor<half>& dst, __gm__ half* src, int rows,
                                        int columns) {
    Nd2NzParams layout;
    layout.ndNum = 1;
    layout.nValue = layout.dstNzC0Stride = rows;
    layout.dValue = layout.srcDValue = columns;
    layout.dstNzNStride = 1;
    DataCopy(dst, in_gm(src), layout);
}

__global__ __cube__ void linear(__gm__ half* a, __gm__ half* w, __gm__ float* c,
                                __gm__ half* l1_copy, int m, int k, int n) {
    InitSocState();
    LocalTensor<half> a_l1(TPosition::A1, 0, m * k);
    LocalTensor<half> w_l1(TPosition::B1, m * k * sizeof(half), n * k);
    LocalTensor<half> a_l0(TPosition::A2, 0, m * k);
    LocalTensor<half> w_l0(TPosition::B2, 0, n * k);
    LocalTensor<float> c_l0(TPosition::CO1, 0, m * n);

    load_as_fractals(a_l1, a, m, k);
    load_as_fractals(w_l1, w, n, k);
    hand_over<HardEvent::MTE2_MTE1>();

    // L0A wants the fractals row by row, so pick one from each strip. L0B takes them as they are.
    LoadData2DParams across, straight;
    across.repeatTimes = k / 16;
    across.srcStride = m / 16;
    for (int row = 0; row < m / 16; ++row) {
        across.startIndex = row;
        LoadData(a_l0[row * 16 * k], a_l1, across);
    }
    straight.repeatTimes = n * k / FRACTAL;
    straight.srcStride = 1;
    LoadData(w_l0, w_l1, straight);
    hand_over<HardEvent::MTE1_M>();

    MmadParams shape;
    shape.m = m;
    shape.n = n;
    shape.k = k;
    Mmad(c_l0, a_l0, w_l0, shape);
    hand_over<HardEvent::M_FIX>();

    // The product is in fractals too, of floats. The fixpipe turns them back into rows.
    FixpipeParamsV220 as_rows(n, m, /*srcStride=*/m, /*dstStride=*/n, /*reluEn=*/false);
    Fixpipe(in_gm(c), c_l0, as_rows);

    // Only for the lesson: copy `a` out of L1 byte for byte, to see how it lies there.
    hand_over<HardEvent::MTE2_MTE3>();
    DataCopy(in_gm(l1_copy), a_l1, m * k);
}
