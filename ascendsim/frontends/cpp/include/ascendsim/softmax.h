// The tiling that a kernel makes for SoftmaxFlashV2, which may be a constant expression.
#pragma once

namespace AscendC {

// As SoftMaxFlashV2TilingFunc, but the scratch is counted in floats. Shipped kernels call it too.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t height, uint32_t width,
                                                     uint32_t dataSize, uint32_t statisticSize,
                                                     uint32_t floats, bool /* isUpdate */ = false,
                                                     bool isBasicBlock = false, bool isNz = false,
                                                     bool isPacked = false) {
    const uint32_t block = 32 / statisticSize;
    const bool isBasic = isBasicBlock && !isNz && height % 8 == 0 && width % 64 == 0;
    const uint32_t halfCopy = dataSize == 2 ? width + (isBasic ? 0 : block) : 0;
    uint32_t step = floats / (isNz ? width + 48 : halfCopy + block + 64);
    if (step > height) step = height;
    if (isBasic && step > 8) {
        while (step % 8 != 0 || height % step != 0) --step;
        while (step > 1 && step * width >= 256 * 64) step /= 2;
    }
    const uint32_t group = isPacked ? 32 / dataSize : 8;
    if (group < step && step < height) step -= step % group;

    SoftMaxTiling tiling{};
    tiling.srcM = tiling.outMaxM = height;
    tiling.srcK = tiling.splitK = width;
    tiling.outMaxK = tiling.reduceK = block;
    tiling.splitM = tiling.reduceM = step;
    tiling.rangeM = step ? height / step : 0;
    tiling.tailM = step ? height % step : 0;
    tiling.srcSize = height * width;
    tiling.outMaxSize = height * block;
    tiling.splitSize = step * width;
    tiling.reduceSize = step * block;
    tiling.tailSplitSize = tiling.tailM * width;
    tiling.tailReduceSize = tiling.tailM * block;
    return tiling;
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shapeInfo,
                                                 uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                                 uint32_t localWorkSpaceSize, bool isUpdate = false,
                                                 bool isBasicBlock = false,
                                                 bool isDataFormatNZ = false,
                                                 bool isFlashOutputBrc = false) {
    return SoftMaxFlashV2TilingFuncImpl(shapeInfo.srcM, shapeInfo.srcK, dataTypeSize1,
                                        dataTypeSize2, localWorkSpaceSize / 4, isUpdate,
                                        isBasicBlock, isDataFormatNZ, isFlashOutputBrc);
}

}  // namespace AscendC
