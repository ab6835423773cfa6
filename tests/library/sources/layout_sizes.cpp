// A host program for test_layouts_in_cpp.py.
#include <cstdio>

#include "tiling/tiling_api.h"

using namespace AscendC;

void Litter() {
    volatile uint32_t words[16];
    for (auto& word : words) word = 7;
}

uint32_t Unset() {
    uint32_t words[16];
    return words[5];
}

int main() {
    uint32_t most = 0, least = 0;
    GetDropOutMaxMinTmpSize(ge::Shape({4, 64}), 2, false, most, least);
    optiling::PadTiling pad;
    PadTilingFunc(ge::Shape({16, 32}), ge::Shape({16, 29}), 1024, 2, pad);
    std::printf("sizes %u %u, pad %u\n", most, least, pad.get_srcOriWidth());
    std::printf("bytes %zu %zu %zu %zu\n", sizeof(tiling::PadTiling), sizeof(tiling::UnPadTiling),
                sizeof(tiling::TopkTiling), sizeof(tiling::ConfusionTransposeTiling));
    Litter();
    std::printf("unset %u\n", Unset());
}
