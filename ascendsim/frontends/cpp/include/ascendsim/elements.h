// Element types beyond the compiler's own, and which kind of core is being compiled for.
#pragma once

#include "ascendsim/builtins.h"

namespace AscendC {

// Two to a byte in memory.
struct int4b_t {
    int8_t storage;
    constexpr int4b_t(int value = 0) : storage(static_cast<int8_t>(value & 15)) {}
    constexpr operator int() const { return (storage ^ 8) - 8; }
};

template <class T>
struct TensorTrait {
    using LiteType = T;
};

template <class T, class = void>
struct PrimitiveOf {
    using type = T;
};
template <class T>
struct PrimitiveOf<T, decltype(void(sizeof(typename T::LiteType)))> {  // any trait
    using type = typename T::LiteType;
};
template <class T>
using PrimT = typename PrimitiveOf<T>::type;

template <class T>
class LocalTensor;
template <class T>
class GlobalTensor;

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

}  // namespace AscendC

using AscendC::int4b_t;
using AscendC::PrimT;

// The types of later chips are plain bytes on A2, so that one source can serve both.
using fp4x2_e1m2_t = uint8_t;
using fp4x2_e2m1_t = uint8_t;
using fp8_e4m3fn_t = uint8_t;
using fp8_e5m2_t = uint8_t;
using fp8_e8m0_t = uint8_t;

#if defined(__DAV_C220_CUBE__)
#define SPLIT_CORE_CUBE
constexpr int32_t g_coreType = AscendC::AIC;
#elif defined(__DAV_C220_VEC__)
#define SPLIT_CORE_VEC
constexpr int32_t g_coreType = AscendC::AIV;
#else
constexpr int32_t g_coreType = AscendC::MIX;
#endif

#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)

namespace ascendsim {

template <>
constexpr const char* element_name<int4b_t>() {
    return "int4";
}

template <>
inline constexpr const char* enum_name<pipe_t> = "pipe_t";

template <>
struct Wire<int4b_t> : Wire<int> {};

template <template <class> class Trait, class T>
struct Wire<DType<Trait<T>>> {
    static void put(DType<Trait<T>>) {
        describe("dtype", element_name<AscendC::PrimT<Trait<T>>>());
    }
};

template <class T>
constexpr int64_t element_bits = __is_same(T, int4b_t) ? 4 : 8 * sizeof(T);

}  // namespace ascendsim
