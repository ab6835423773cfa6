// Lesson 10. Cube and vector together. Read and run: python 10_cube_and_vector.py --cpp
#include "kernel_operator.h"
using namespace AscendC;

constexpr int TILES = 4;
// One tile. With K = 16 there is one strip, so rows are fractals already.
constexpr int M = 128, K = 16, N = 128;
constexpr int TILE_READY = 0;         // the id of a cross-core flag
constexpr int AIC_WITH_ITS_AIVS = 2;  // the flag's mode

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

__aicore__ inline void load_fractals(const LocalTensor<half>& dst, __gm__ half* src, int count) {
    LoadData2DParams straight;
    straight.repeatTimes = count;
    straight.srcStride = 1;
    LoadData(dst, in_gm(src), straight);
}

__aicore__ inline void multiply(__gm__ half* a, __gm__ half* w, GlobalTensor<float> products) {
    LocalTensor<half> a_l0(TPosition::A2, 0, TILES * M * K);
    LocalTensor<half> w_l0(TPosition::B2, 0, N * K);
    LocalTensor<float> c_l0(TPosition::CO1, 0, M * N);
    load_fractals(a_l0, a, TILES * M / 16);
    load_fractals(w_l0, w, N / 16);
    hand_over<HardEvent::MTE2_M>();

    MmadParams shape;
    shape.m = M;
    shape.n = N;
    shape.k = K;
    FixpipeParamsV220 as_rows(N, M, /*srcStride=*/M, /*dstStride=*/N, /*reluEn=*/false);
    for (int i = 0; i < TILES; ++i) {
        Mmad(c_l0, a_l0[i * M * K], w_l0, shape);
        hand_over<HardEvent::M_FIX>();
        Fixpipe(products[i * M * N], c_l0, as_rows);
        CrossCoreSetFlag<AIC_WITH_ITS_AIVS, PIPE_FIX>(TILE_READY);  // sent once FIX has stored it
        hand_over<HardEvent::FIX_M>();                              // the next product reuses c_l0
    }
}

__aicore__ inline void activate(GlobalTensor<float> products, GlobalTensor<float> y,
                                bool wait_for_cube) {
    constexpr int share = M * N / 2;
    for (int i = 0; i < TILES; ++i) {
        int at = i * M * N + GetSubBlockIdx() * share;  // GetSubBlockIdx() is 0 or 1
        LocalTensor<float> tile(TPosition::VECCALC, i * share * sizeof(float), share);

        if (wait_for_cube) {
            CrossCoreWaitFlag(TILE_READY);  // the flag counts, so the cube core may run ahead
        }
        DataCopy(tile, products[at], share);
        hand_over<HardEvent::MTE2_V>();
        Exp(tile, tile, share);
        hand_over<HardEvent::V_MTE3>();
        DataCopy(y[at], tile, share);
    }
}

// One cube core to two vector cores. The source is compiled once for each kind.
__global__ __mix__(1, 2) void exp_of_product(__gm__ half* a, __gm__ half* w, __gm__ float* products,
                                             __gm__ float* y, bool wait_for_cube) {
    InitSocState();
    if ASCEND_IS_AIC {
        multiply(a, w, in_gm(products));
    }
    if ASCEND_IS_AIV {
        activate(in_gm(products), in_gm(y), wait_for_cube);
    }
}
