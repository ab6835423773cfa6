// The C API's views of register words. Each starts out as its register does.
#pragma once

#include <stdint.h>

union asc_fill_value_config {
    uint64_t config = 0;
    struct {
        uint64_t repeat : 15, : 1, blk_num : 15, : 1, dst_gap : 15;
    };
};

union asc_store_atomic_config {
    uint64_t config = 0;
    struct {
        uint64_t atomic_type : 3, atomic_op : 2;
    };
};

union asc_load3d_v2_config {
    uint64_t config = 1 << 16;
    struct {
        uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1;
    };
};

union asc_l13d_fmatrix_config {
    uint64_t config = 0;
    struct {
        // The register has the width first, but the vendor names its fields in this
        // order.
        uint16_t l1_height, l1_width;
        uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
    };
};
