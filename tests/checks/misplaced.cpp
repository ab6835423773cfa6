#include "kernel_operator.h"
using namespace AscendC;

#define SET_FLAG(from, to, id) SetFlag<HardEvent::from##_##to>(id)
#define WAIT_FLAG(from, to, id) WaitFlag<HardEvent::from##_##to>(id)

template <HardEvent EVENT>
__aicore__ inline void HandOver() {
    SetFlag<EVENT>(0);
    WaitFlag<EVENT>(0);
}

__aicore__ inline void Load(LocalTensor<float> tile, __gm__ float* from) {
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer(from);
    DataCopy(tile, gm, 64);
}

__global__ __vector__ void early_macro(__gm__ float* x) {
    LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
    SET_FLAG(MTE2, V, 0);  // @set
    Load(tile, x);         // @load
    WAIT_FLAG(MTE2, V, 0);
    Abs(tile, tile, 64);
}

__global__ __vector__ void wrong_wrapper(__gm__ float* x) {
    LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
    HandOver<HardEvent::MTE3_MTE2>();
    Load(tile, x);
    HandOver<HardEvent::MTE3_V>();  // @wrong
    Abs(tile, tile, 64);
}

__global__ __vector__ void no_flag(__gm__ float* x) {
    LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
    Duplicate(tile, 1.0f, 64);
    Load(tile, x);  // @caller
}
