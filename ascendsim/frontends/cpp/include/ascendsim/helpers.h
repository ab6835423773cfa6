// What Ascend C computes at compile time, or with the scalar unit's plain arithmetic.
#pragma once

#include "ascendsim/constants.h"
#include "ascendsim/elements.h"

#ifndef likely
#define likely(condition) (condition)
#endif
#ifndef unlikely
#define unlikely(condition) (condition)
#endif

namespace AscendC {

template <bool truth>
struct BoolInst {
    using Type = BoolInst;
    static constexpr bool value = truth;
};
using TrueType = BoolInst<true>;
using FalseType = BoolInst<false>;

template <class T, class U>
struct IsSameType : BoolInst<__is_same(T, U)> {};

template <bool condition, class IfTrue, class IfFalse>
struct Conditional {
    using type = IfFalse;
};
template <class IfTrue, class IfFalse>
struct Conditional<true, IfTrue, IfFalse> {
    using type = IfTrue;
};

template <class... Types>
struct Tuple {};

template <class T, class... Supported>
constexpr bool SupportType() {
    return (__is_same(T, Supported) || ...);
}

template <auto value, auto... supported>
constexpr bool SupportEnum() {
    return ((value == supported) || ...);
}

template <class T, int... sizes>
constexpr bool SupportBytes() {
    return ((sizeof(T) == sizes) || ...);
}

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value = ascendsim::element_bits<T>;
};

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (a + b - 1) / b : 0; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

constexpr float ToFloat(bfloat16_t value) { return static_cast<float>(value); }
constexpr bfloat16_t ToBfloat16(float value) { return static_cast<bfloat16_t>(value); }
constexpr float Cast(bfloat16_t value) { return ToFloat(value); }
constexpr bfloat16_t Cast(float value) { return ToBfloat16(value); }

// The low bytes of `value`, as a `U`.
template <class T, class U = uint64_t>
constexpr U GetScalarBitcodeValue(T value) {
    if constexpr (sizeof(T) == sizeof(U)) {
        return __builtin_bit_cast(U, value);
    } else {
        U result{};
        __builtin_memcpy(&result, &value, sizeof(T) < sizeof(U) ? sizeof(T) : sizeof(U));
        return result;
    }
}

enum class EngineType : int32_t { AIC = AscendC::AIC, AIV = AscendC::AIV };

// Call `function` on one kind of core only.
template <EngineType engine, auto function, class... Arguments>
void Async(Arguments... arguments) {
    if constexpr (g_coreType == static_cast<int32_t>(engine)) function(arguments...);
}

}  // namespace AscendC
