// The Matmul tilers. Each is a handle to the Python object of the same name.
#pragma once

#include "tiling/platform/platform_ascendc.h"
#include "ascendsim/matmul/globals.h"
#include "generated/host_structs.h"

namespace matmul_tiling {

using ::CubeFormat, ::ScheduleType, AscendC::TPosition;

constexpr int32_t C0_SIZE = 16, C0_BYTE_SIZE = 32, BITS_PER_BYTE = 8;
constexpr int32_t UINT8_BYTES = 1, INT8_BYTES = 1, FP16_BYTES = 2, FP32_BYTES = 4;

class MatmulApiTilingBase : public ascendsim::Object {
public:
#include "generated/methods/MatmulApiTiling.h"
};

#define ASCENDSIM_TILER_CONSTRUCTORS(name)                                   \
    name() { ASCENDSIM_FORWARD("ascendc." #name, "", returned(*this)); }     \
    explicit name(const platform_ascendc::PlatformAscendC& platform) {       \
        ASCENDSIM_FORWARD("ascendc." #name, "-", platform, returned(*this)); \
    }                                                                        \
    explicit name(const PlatformInfo& platform) {                            \
        ASCENDSIM_FORWARD("ascendc." #name, "-", platform, returned(*this)); \
    }

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    ASCENDSIM_TILER_CONSTRUCTORS(MatmulApiTiling)
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    ASCENDSIM_TILER_CONSTRUCTORS(MultiCoreMatmulTiling)
#include "generated/methods/MultiCoreMatmulTiling.h"
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    ASCENDSIM_TILER_CONSTRUCTORS(BatchMatmulTiling)
#include "generated/methods/BatchMatmulTiling.h"
};

#undef ASCENDSIM_TILER_CONSTRUCTORS

}  // namespace matmul_tiling
