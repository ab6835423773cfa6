// The toolkit's atvoss library tiles for later chips. This is only what the headers that an
// operator shares with them mention.
#pragma once

#include "ascendsim/operators/helpers.h"

namespace Ops::Base {

struct ElewiseCompileInfo {
    uint64_t coreNum = 0, ubSize = 0;
};
struct BroadcastCompileInfo {
    bool isAscendC = false;
    uint64_t coreNum = 0, ubSize = 0;
};
struct ReduceOpCompileInfo {
    uint64_t vectorCoreNum = 0, ubSize = 0, cacheLineSize = 0, ubBlockSize = 0, vRegSize = 0;
};

struct EleBaseTilingData;
using EleBaseTilingDataV2 = EleBaseTilingData;
struct ReduceOpTilingData;

class __attribute__((unavailable("atvoss is not offered"))) ElewiseBaseTiling;
template <class>
class __attribute__((unavailable("atvoss is not offered"))) BroadcastBaseTiling;

}  // namespace Ops::Base
