// `dst = a + b` and the like, which work on all of `dst`.
#pragma once

#define ASCENDSIM_TENSOR_OPERATOR(symbol, ...)                                \
    template <class T>                                                        \
    auto operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) {  \
        return ascendsim::Deferred{[a, b](const auto& dst) { __VA_ARGS__; }}; \
    }

namespace AscendC {

ASCENDSIM_TENSOR_OPERATOR(+, Add(dst, a, b, dst.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(-, Sub(dst, a, b, dst.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(*, Mul(dst, a, b, dst.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(/, Div(dst, a, b, dst.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(&, And(dst, a, b, dst.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(|, Or(dst, a, b, dst.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(<, Compare(dst, a, b, CMPMODE::LT, a.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(>, Compare(dst, a, b, CMPMODE::GT, a.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(<=, Compare(dst, a, b, CMPMODE::LE, a.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(>=, Compare(dst, a, b, CMPMODE::GE, a.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(==, Compare(dst, a, b, CMPMODE::EQ, a.GetSize()))
ASCENDSIM_TENSOR_OPERATOR(!=, Compare(dst, a, b, CMPMODE::NE, a.GetSize()))

}  // namespace AscendC

#undef ASCENDSIM_TENSOR_OPERATOR
