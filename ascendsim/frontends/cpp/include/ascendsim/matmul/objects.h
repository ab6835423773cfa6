// MatmulImpl and the client's Matmul. Each is a handle to the Python object of that name.
#pragma once

#include "ascendsim/matmul/config.h"
#include "ascendsim/matmul/types.h"
#include "ascendsim/queues.h"

#define ASCENDSIM_MATMUL_TEMPLATE                                                           \
    template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE,           \
              const auto& MM_CFG = CFG_NORM, class MM_CB = ::AscendC::MatmulCallBackFunc<>, \
              template <const auto&, class...> class MATMUL_POLICY =                        \
                  ::AscendC::Impl::Detail::MatmulPolicy>
#define ASCENDSIM_MATMUL_ARGUMENTS A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY

namespace ascendsim {

// A tiling is given by a pointer, which may be null or point into GM.
struct GivenTiling : Object {
    GivenTiling(const TCubeTiling* tiling) {
        if (!tiling) return;
        const TCubeTiling copied = *tiling;
        ASCENDSIM_FORWARD("service.keep", "-", copied, returned(*this));
    }
};

ASCENDSIM_MATMUL_TEMPLATE
struct MatmulObject : Object {
    using AType = A_TYPE;
    using BType = B_TYPE;
    using CType = C_TYPE;
    using BiasType = BIAS_TYPE;
    using CallBack = MM_CB;

    explicit MatmulObject(bool is_cube_only) {
        const Object a = A_TYPE::in_python(), b = B_TYPE::in_python(), c = C_TYPE::in_python();
        const Object bias = BIAS_TYPE::in_python(), callbacks = MM_CB::in_python();
        const Policy policy = MATMUL_POLICY<MM_CFG>::policy;
        ASCENDSIM_FORWARD("ascendc.Matmul", "- - - - - - - ASCENDC_CUBE_ONLY", a, b, c, bias,
                          MM_CFG, callbacks, policy, is_cube_only, returned(*this));
    }
};

}  // namespace ascendsim

#define ASCENDSIM_MATMUL_ELEMENTS     \
    using SrcAT = typename A_TYPE::T; \
    using SrcBT = typename B_TYPE::T; \
    using DstT = typename C_TYPE::T;  \
    using BiasT = typename BIAS_TYPE::T

namespace AscendC {

ASCENDSIM_MATMUL_TEMPLATE
class MatmulImplBase : public ascendsim::MatmulObject<ASCENDSIM_MATMUL_ARGUMENTS> {
    ASCENDSIM_MATMUL_ELEMENTS;

public:
    static constexpr bool has_server = false;

    MatmulImplBase() : MatmulImplBase::MatmulObject(true) {}
#include "generated/methods/MatmulImpl.h"
};

// With callbacks, the methods that copy must listen for them.
ASCENDSIM_MATMUL_TEMPLATE
class MatmulImplWithCallbacks : public MatmulImplBase<ASCENDSIM_MATMUL_ARGUMENTS> {
public:
    template <bool sync = true, class... Operands>
    bool Iterate(const Operands&... operands) {
        return ascendsim::call_with_callbacks("MatmulImpl.Iterate", *this, operands...);
    }
    template <bool sync = true, class... Operands>
    void GetTensorC(const Operands&... operands) {
        ascendsim::call_with_callbacks("MatmulImpl.GetTensorC", *this, operands...);
    }
    template <bool sync = true, class Tensor, class... Unused>
    void IterateAll(const Tensor& gm, uint8_t enAtomic = 0, Unused...) {
        ascendsim::call_with_callbacks("MatmulImpl.IterateAll", *this, gm, enAtomic);
    }
    template <class... Operands>
    void IterateBatch(const Operands&... operands) {
        ascendsim::call_with_callbacks("MatmulImpl.IterateBatch", *this, operands...);
    }
};

ASCENDSIM_MATMUL_TEMPLATE
class MatmulImpl
    : public Conditional<MM_CB::is_used, MatmulImplWithCallbacks<ASCENDSIM_MATMUL_ARGUMENTS>,
                         MatmulImplBase<ASCENDSIM_MATMUL_ARGUMENTS>>::type {};

ASCENDSIM_MATMUL_TEMPLATE
class MatmulClient : public ascendsim::MatmulObject<ASCENDSIM_MATMUL_ARGUMENTS> {
    ASCENDSIM_MATMUL_ELEMENTS;
    static_assert(!(MM_CB::is_used && ToMatmulConfig(MM_CFG).enableMixDualMaster),
                  "callbacks are not simulated together with enableMixDualMaster");

public:
    static constexpr bool has_server = true;

    MatmulClient() : MatmulClient::MatmulObject(false) {}
#include "generated/methods/Matmul.h"
};

}  // namespace AscendC

namespace matmul = AscendC;
