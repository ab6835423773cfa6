#define K_MAX_SHAPE_DIM 0
#include "kernel_operator.h"

using namespace AscendC;

constexpr __gm__ int32_t kSquares[] = {0, 1, 4, 9, 16, 25, 36, 49};

template <class T>
struct Tables {
    constexpr static __gm__ T halves[2] = {0.5, 1.5};
};

#if defined(ORIG_DTYPE_PARTS) && ORIG_DTYPE_PARTS == DT_COMPLEX64 && FORMAT_TOTAL_REF == FORMAT_ND
extern "C" __global__ __aicore__ void say_again(GM_ADDR parts, GM_ADDR absent, GM_ADDR count,
                                                GM_ADDR total, GM_ADDR totalRef, GM_ADDR seen,
                                                GM_ADDR shapes, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(all, tiling);
    GET_TILING_DATA_MEMBER(EchoTiling, inner, inner, tiling);
    GET_TILING_DATA_PTR_WITH_STRUCT(EchoTiling, inGm, tiling);
    COPY_TILING_WITH_ARRAY(int64_t, 3, inGm->sizes, sizes);
    auto* words = reinterpret_cast<__gm__ int32_t*>(seen);
    if (TILING_KEY_IS(1)) {
        *reinterpret_cast<__gm__ DTYPE_TOTAL_REF*>(totalRef) +=
            ListTensorDesc(parts).GetDataPtr<float>(1)[1];
        words[0] = inner.flag + 10 * inGm->letter;
        words[1] = (*sizes)[2];
        words[2] = (absent == nullptr) + (workspace == GetUserWorkspace(workspace)) +
                   (workspace - GetSysWorkSpacePtr());
    } else if (TILING_KEY_IS(2)) {
        words[0] = reinterpret_cast<__gm__ int32_t*>(workspace)[inner.flag * 1000];
    } else if (TILING_KEY_IS(5)) {
        SetSysWorkspace(workspace);
        __ubuf__ int32_t squares[8];
        copy_gm_to_ubuf(squares, (__gm__ int32_t*)kSquares, 0, 1, 1, 0, 0);
        PipeBarrier<PIPE_ALL>();
        words[0] = squares[7];
        words[1] = 10 * Tables<float32_t>::halves[all.members - 1];
        words[2] = GetUserWorkspace(workspace) == workspace;
    } else if (TILING_KEY_IS(6)) {
#ifdef HIGH_PERFORMANCE
        words[0] = HIGH_PERFORMANCE;
#endif
#ifdef HIGH_PRECISION
        words[1] = HIGH_PRECISION;
#endif
        words[2] = DETERMINISTIC_MODE;
    } else if (TILING_KEY_IS(4)) {
        TPipe pipe;
        pipe.Init();
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 64);
        LocalTensor<float> block = buffer.Get<float>()[8];
        Duplicate(block, 1.0f, GetScalarBitcodeValue(all.count) - 1);
        PipeBarrier<PIPE_ALL>();
        DataCopyUB2GMImpl((__gm__ float*)totalRef, (__ubuf__ float*)block.GetPhyAddr(),
                          {1, 1, 0, 0});
    }
    reinterpret_cast<__gm__ uint64_t*>(shapes)[0] = 1;
    reinterpret_cast<__gm__ uint64_t*>(shapes)[1] = all.count;
}
#endif

struct Plain {
    int32_t unused;
};

template <int mode>
__global__ __aicore__ void faulty(GM_ADDR x) {
    Barrier();
}

extern "C" __global__ __aicore__ void faulty(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                             GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AIC_1_2);
    GET_TILING_DATA_WITH_STRUCT(Plain, plain, tiling);
    if (int32_t index = *reinterpret_cast<__gm__ int32_t*>(x)) z[index] = 0;
}
