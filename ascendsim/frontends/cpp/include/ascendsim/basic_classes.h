// The parts of the basic interface that are classes, or second spellings of a generated call.
#pragma once

#include "ascendsim/helpers.h"
#include "ascendsim/tensors.h"

namespace AscendC {

template <class T, class U, RoundMode roundMode>
U Cast(T valueIn) {
    return ScalarCast<T, U, roundMode>(valueIn);
}

template <PipeMode pipeMode>
class GroupBarrier : public ascendsim::Object {
public:
    GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSize, uint32_t waitSize) {
        ASCENDSIM_FORWARD("ascendc.GroupBarrier", "- - - -", pipeMode, groupWorkspace, arriveSize,
                          waitSize, returned(*this));
    }
#include "generated/methods/GroupBarrier.h"
};

// Each limit is a scalar, or with arguments is written to `count` elements of a tensor.
template <class T>
class NumericLimits {
    static constexpr bool is_float = ascendsim::is_float<T>;
    static_assert(is_float || __is_integral(T), "NumericLimits takes an integer, half or float");
    using Bits = typename Conditional<sizeof(T) == 2, uint16_t, uint32_t>::type;

    static constexpr uint64_t top_bit = uint64_t{1} << (8 * sizeof(T) - 1);
    static constexpr uint64_t exponent_unit = __is_same(T, half) ? 1 << 10
                                              : sizeof(T) == 2   ? 1 << 7
                                                                 : 1 << 23;
    static constexpr uint64_t infinity = top_bit - exponent_unit;

    static constexpr T of_bits(uint64_t bits) {
        static_assert(is_float, "only floating-point types have this limit");
        return __builtin_bit_cast(T, static_cast<Bits>(bits));
    }

public:
    static constexpr T Max() {
        if constexpr (is_float) {
            return of_bits(infinity - 1);
        } else {
            return static_cast<T>(~Lowest());
        }
    }
    static constexpr T Lowest() {
        if constexpr (is_float) {
            return of_bits(top_bit | (infinity - 1));
        } else {
            return static_cast<T>(__is_signed(T) ? top_bit : 0);
        }
    }
    static constexpr T Min() {
        if constexpr (is_float) {
            return of_bits(exponent_unit);
        } else {
            return Lowest();
        }
    }
    static constexpr T Infinity() { return of_bits(infinity); }
    static constexpr T NegativeInfinity() { return of_bits(top_bit | infinity); }
    static constexpr T QuietNaN() { return of_bits(infinity | exponent_unit / 2); }
    static constexpr T SignalingNaN() { return of_bits(infinity | exponent_unit / 4); }
    static constexpr T DeNormMin() { return of_bits(1); }

#define ASCENDSIM_FILL(limit) \
    static void limit(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, limit(), count); }
    ASCENDSIM_FILL(Max)
    ASCENDSIM_FILL(Lowest)
    ASCENDSIM_FILL(Min)
    ASCENDSIM_FILL(Infinity)
    ASCENDSIM_FILL(NegativeInfinity)
    ASCENDSIM_FILL(QuietNaN)
    ASCENDSIM_FILL(SignalingNaN)
    ASCENDSIM_FILL(DeNormMin)
#undef ASCENDSIM_FILL
};

}  // namespace AscendC
