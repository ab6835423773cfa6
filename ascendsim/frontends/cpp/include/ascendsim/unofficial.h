// What the vendor's headers declare and its manual leaves out, but shipped kernels use.
#pragma once

#include "ascendsim/helpers.h"
#include "ascendsim/operators/type_codes.h"
#include "ascendsim/tensors.h"

#define UB_ADDR __ubuf__ uint8_t*
#define ASCEND_IS_AICORE constexpr(true)
#define ASCENDC_SHAPE(dims, ...) \
    dims, (const uint32_t[]) { __VA_ARGS__ }
#define PRELOAD(length) icache_preload(length)

// Notes for the vendor's build tools.
#define ENABLE_FEATURE_FOR_COMPILE(feature, value)
#define ENABLE_FEATURE_FOR_TILING(condition, type)
#define ENABLE_DETERMINISTIC()
#define ENABLE_PRINTF()
#define ENABLE_ASSERT()

template <int = 0>
void SetSysWorkSpacePtr(GM_ADDR workspace) {
    AscendC::SetSysWorkspaceForce(workspace);
}

namespace AscendC {

#ifndef DT_FLOAT  // an operator's kernel has them as macros
#define ASCENDSIM_CODE(name, number, ...) name = number,
enum { ASCENDSIM_DATA_TYPES(ASCENDSIM_CODE) };
enum { ASCENDSIM_FORMATS(ASCENDSIM_CODE) };
#undef ASCENDSIM_CODE
#endif

constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;
constexpr GatherMaskMode defaultGahterMaskMode = defaultGatherMaskMode;  // the older spelling

union NotNumUnion {
    float f;
    uint32_t i;
};

template <int = 0>
void SetSyncBaseAddr(uint64_t address) {
    set_ffts_base_addr(address);
}
// The `config` of `ffts_cross_core_sync`.
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flagId) {
    return flagId % 16 << 8 | mode % 4 << 4 | 1;
}
template <int = 0>
void PreLoad(int64_t length) {
    icache_preload(length);
}
// The whole register, where `GetAccVal<T>` gives the element in it.
template <int = 0>
int64_t GetAccVal() {
    return get_acc_val();
}

template <class T>
void DataCopyUB2GMImpl(__gm__ T* dst, __ubuf__ T* src, const DataCopyParams& bursts) {
    copy_ubuf_to_gm(dst, src, 0, bursts.blockCount, bursts.blockLen, bursts.srcStride,
                    bursts.dstStride);
}
template <class T>
void DataCopyGM2UBImpl(__ubuf__ T* dst, __gm__ T* src, const DataCopyParams& bursts) {
    copy_gm_to_ubuf(dst, src, 0, bursts.blockCount, bursts.blockLen, bursts.srcStride,
                    bursts.dstStride);
}
// It only stops the compiler from moving code across it.
inline void Barrier() {}

class AscendCUtils {
public:
    static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t bytes) { return DEFAULT_C0_SIZE / bytes; }
    static int64_t GetRsvdCnt() { return get_rsvd_cnt(); }
    static void SetOverflow(uint64_t ctrlValue) { SetCtrlSpr<48, 48>(ctrlValue); }

    template <class T, bool isSetMask = true, class... Mask>
    static void SetMask(Mask... mask) {
        if constexpr (isSetMask) SetVectorMask<T>(mask...);
    }
    template <class T>
    static void SetMaskCount() {
        AscendC::SetMaskCount();
    }
    template <class T>
    static void SetMaskNorm() {
        AscendC::SetMaskNorm();
    }
    template <int = 0>
    static void ResetMask() {
        AscendC::ResetMask();
    }
};

}  // namespace AscendC
