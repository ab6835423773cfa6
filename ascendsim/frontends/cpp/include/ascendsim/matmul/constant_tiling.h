// Constant tiling, by the rule of `GetMatmulApiTiling` in Python.
#pragma once

#include "ascendsim/helpers.h"
#include "ascendsim/matmul/globals.h"

namespace AscendC {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& mmCFG,
                                                   int32_t l1Size = 512 * 1024) {
    constexpr int32_t L0_BYTES = 64 * 1024;
    MatmulApiStaticTiling t;
    t.cfg = mmCFG;
    if (!(mmCFG.basicM && mmCFG.basicN && mmCFG.basicK)) return t;
    t.baseM = mmCFG.basicM;
    t.baseN = mmCFG.basicN;
    t.baseK = mmCFG.basicK;
    const int32_t a_bytes = t.baseM * t.baseK * SizeOfBits<typename A_TYPE::T>::value / 8;
    const int32_t b_bytes = t.baseN * t.baseK * SizeOfBits<typename B_TYPE::T>::value / 8;
    t.dbL0A = 2 * a_bytes <= L0_BYTES ? 2 : 1;
    t.dbL0B = 2 * b_bytes <= L0_BYTES ? 2 : 1;
    t.isBias = mmCFG.enableSetBias;
    if (!(mmCFG.singleCoreM && mmCFG.singleCoreN && mmCFG.singleCoreK)) return t;
    t.M = t.singleCoreM = mmCFG.singleCoreM;
    t.N = t.singleCoreN = mmCFG.singleCoreN;
    t.Ka = t.Kb = t.singleCoreK = mmCFG.singleCoreK;
    const int32_t steps = CeilDivision(t.singleCoreK, t.baseK);
    const int32_t room = (l1Size - t.isBias * 4 * t.baseN) / (a_bytes + b_bytes);
    t.stepKa = t.stepKb = steps <= room ? steps : room > 1 ? room / 2 : 1;
    t.depthA1 = t.depthB1 = steps <= room ? steps : room > 1 ? 2 * t.stepKa : 1;
    t.stepM = t.stepN = t.dbL0C = 1;
    t.iterateOrder = 0;
    return t;
}

}  // namespace AscendC
