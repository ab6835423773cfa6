// The patterns of ReduceSum and its like, which are types. Each has its value in ReducePattern.
#pragma once

namespace AscendC::Pattern::Reduce {

struct AR {
    static constexpr int value = 0;
};
struct RA {
    static constexpr int value = 1;
};

}  // namespace AscendC::Pattern::Reduce
