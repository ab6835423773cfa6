// The C API. `ascendsim/_capi` gives its calls their meaning.
#pragma once

#include "ascendsim/intrinsics.h"
#include "c_api/utils_intf.h"
#include "generated/c_api.h"

#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_NOT_AIC ASCEND_IS_NOT_AIC
#define ASC_IS_NOT_AIV ASCEND_IS_NOT_AIV

constexpr uint8_t ASC_VDEQ_SIZE = 16;
constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4;

inline int64_t asc_get_block_idx() { return get_block_idx(); }
inline int64_t asc_get_block_num() { return get_block_num(); }
inline int64_t asc_get_sub_block_id() { return get_subblockid(); }
inline int64_t asc_get_sub_block_num() { return get_subblockdim(); }
inline uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }

inline void asc_get_store_atomic_config(asc_store_atomic_config& config) {
    config.config = get_st_atomic_cfg();
}

inline void asc_get_vms4_sr(uint16_t sorted_num[4]) {
    if ASC_IS_AIV {
        const uint64_t counts = get_vms4_sr();
        for (int queue = 0; queue < 4; ++queue) sorted_num[queue] = counts >> 16 * queue;
    }
}
