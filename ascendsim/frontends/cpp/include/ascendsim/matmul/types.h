// The template arguments of a Matmul object, and the helpers that come with its header.
#pragma once

#include "ascendsim/callbacks.h"
#include "ascendsim/helpers.h"
#include "ascendsim/tensors.h"
#include "ascendsim/matmul/globals.h"

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false,
          TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION, srcPos = SRCPOS;
    static constexpr CubeFormat format = FORMAT;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool isTrans = ISTRANS, ibShare = IBSHARE;

    static ascendsim::Object in_python() {
        ascendsim::Object type;
        ASCENDSIM_FORWARD("ascendc.MatmulType", "- - - - - -", pos, format, dtype<T>, isTrans,
                          layout, ibShare, returned(type));
        return type;
    }
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, class TYPE,
          bool ISTRANS = false, LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
    static constexpr TPosition indexPosition = INDEX_POSITION;

    static ascendsim::Object in_python() {
        ascendsim::Object type;
        ASCENDSIM_FORWARD("ascendc.SparseMatmulType", "- - - - -", POSITION, INDEX_POSITION, FORMAT,
                          dtype<TYPE>, ISTRANS, returned(type));
        return type;
    }
};

template <void (*DataCopyOut)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t,
                              uint64_t) = nullptr,
          void (*CopyA1)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t,
                         uint64_t) = nullptr,
          void (*CopyB1)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t,
                         uint64_t) = nullptr>
struct MatmulCallBackFunc {
    static constexpr auto DataCopyOutPtr = DataCopyOut;
    static constexpr auto CopyA1Ptr = CopyA1, CopyB1Ptr = CopyB1;
    static constexpr bool is_used = !__is_same(MatmulCallBackFunc, MatmulCallBackFunc<>);

    static ascendsim::Object in_python() {
        using Copy = ascendsim::Callback<LocalTensor<int8_t>, const void*, int, int, int, int,
                                         uint64_t, uint64_t>;
        using CopyOut = ascendsim::Callback<const void*, LocalTensor<int8_t>, DataCopyOutParams,
                                            uint64_t, uint64_t>;
        ascendsim::Object functions;
        ASCENDSIM_FORWARD("ascendc.MatmulCallBackFunc", "- - -",
                          CopyOut::template to<copy_out>(DataCopyOut),
                          Copy::template to<CopyA1>(CopyA1), Copy::template to<CopyB1>(CopyB1),
                          returned(functions));
        return functions;
    }

private:
    static void copy_out(const void* gm, const LocalTensor<int8_t>& sums, DataCopyOutParams params,
                         uint64_t tilingPtr, uint64_t dataPtr) {
        auto function = DataCopyOut;
        function(gm, sums, &params, tilingPtr, dataPtr);
    }
};

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1;

namespace Detail {

#define ASCENDSIM_POLICY(name)                                    \
    template <const auto& MM_CFG, class...>                       \
    struct name {                                                 \
        static constexpr auto policy = ::ascendsim::Policy::name; \
    }
ASCENDSIM_POLICY(MatmulPolicy);
ASCENDSIM_POLICY(TrianUpperMatmulPolicy);
ASCENDSIM_POLICY(TrianLowerMatmulPolicy);
ASCENDSIM_POLICY(NBuffer33MatmulPolicy);
#undef ASCENDSIM_POLICY

}  // namespace Detail
}  // namespace Impl

template <class T>
struct GetMmDstType {
    using Type = typename Conditional<ascendsim::is_float<T>, float, int32_t>::type;
};
template <class T>
using GetDstType = GetMmDstType<T>;

constexpr bool PhyPosIsGM(TPosition position) { return position == TPosition::GM; }
constexpr bool PhyPosIsL1(TPosition position) { return GetPhyType(position) == Hardware::L1; }
constexpr bool PhyPosIsUB(TPosition position) { return GetPhyType(position) == Hardware::UB; }
constexpr bool PhyPosIsL0C(TPosition position) { return position == TPosition::CO1; }

template <class T>
constexpr T Ceil(T dividend, T divisor) {
    return (dividend + divisor - 1) / divisor;
}
constexpr uint16_t CeilDiv(uint16_t dividend, uint16_t divisor) { return Ceil(dividend, divisor); }
constexpr uint16_t CeilAlign(uint16_t value, uint16_t multiple) {
    return CeilDiv(value, multiple) * multiple;
}
template <class T>
constexpr T CeilAlign(T value, T multiple) {
    return Ceil<T>(value, multiple) * multiple;
}

template <class T>
constexpr T Align(T value, T multiple) {
    return CeilAlign<T>(value, multiple);
}
template <class T>
constexpr T AlignDown(T value, T multiple) {
    return multiple ? value / multiple * multiple : 0;
}
template <class T>
constexpr int32_t AuxGetC0Size() {
    return 8 * DEFAULT_C0_SIZE / ascendsim::element_bits<T>;
}
template <class T, class U>
constexpr bool IsSameTypeV = __is_same(T, U);
template <class T, class... Others>
constexpr bool IsTypeOneOfV = SupportType<T, Others...>();

}  // namespace AscendC
