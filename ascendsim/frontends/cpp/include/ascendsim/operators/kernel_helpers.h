// Namespace `Ops::Base`: the kernel helpers of the toolkit's op_common folder.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

constexpr uint32_t GetUbBlockSize() { return 32; }
constexpr uint32_t GetVRegSize() { return 256; }

template <class T>
T FloorDiv(T value, T divisor) {
    return value / divisor;
}
template <class T>
T CeilDiv(T value, T divisor) {
    return value / divisor + (value % divisor != 0);
}
template <class T>
T FloorAlign(T value, T unit) {
    return FloorDiv(value, unit) * unit;
}
template <class T>
T CeilAlign(T value, T unit) {
    return CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
