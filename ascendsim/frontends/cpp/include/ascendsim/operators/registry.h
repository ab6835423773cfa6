// IMPL_OP and its relatives, which attach host functions to an operator's name.
#pragma once

#include "ascendsim/operators/contexts.h"

namespace ascendsim {

template <class Context>
using HostFunction = ge::graphStatus (*)(Context*);

struct HostFunctions {
    HostFunction<gert::InferShapeContext> infer_shape = nullptr;
    HostFunction<gert::InferDataTypeContext> infer_type = nullptr;
    HostFunction<gert::TilingContext> tiling = nullptr;
    HostFunction<gert::TilingParseContext> parse = nullptr;
    void* (*new_compile_info)() = nullptr;
    std::vector<int32_t> value_inputs, computed_outputs;
};

HostFunctions& FunctionsOf(const char* type);

}  // namespace ascendsim

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
    using Self = OpImplRegisterV2;
    using Indices = std::initializer_list<int32_t>;

public:
    using InferShapeKernelFunc = ascendsim::HostFunction<InferShapeContext>;
    using InferShapeRangeKernelFunc = ascendsim::HostFunction<InferShapeRangeContext>;
    using InferDataTypeKernelFunc = ascendsim::HostFunction<InferDataTypeContext>;
    using TilingKernelFunc = ascendsim::HostFunction<TilingContext>;
    using TilingParseFunc = ascendsim::HostFunction<TilingParseContext>;

    explicit OpImplRegisterV2(const char* type) : functions_(&ascendsim::FunctionsOf(type)) {}

    Self& InferShape(InferShapeKernelFunc function) {
        return Set(functions_->infer_shape, function);
    }
    Self& InferShapeRange(InferShapeRangeKernelFunc) { return *this; }
    Self& InferDataType(InferDataTypeKernelFunc function) {
        return Set(functions_->infer_type, function);
    }
    Self& InferOutDataTypeSameWithFirstInput();
    Self& Tiling(TilingKernelFunc function, size_t = 0) {
        return Set(functions_->tiling, function);
    }
    template <class CompileInfo>
    Self& TilingParse(TilingParseFunc function) {
        functions_->new_compile_info = []() -> void* { return new CompileInfo(); };
        return Set(functions_->parse, function);
    }
    Self& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, char*)) { return *this; }
    template <class... Default>
    Self& PrivateAttr(const char*, const Default&...) {
        return *this;
    }
    Self& InputsDataDependency(Indices inputs);
    Self& TilingInputsDataDependency(Indices inputs, std::initializer_list<TilingPlacement> = {}) {
        return InputsDataDependency(inputs);
    }
    Self& HostInputs(Indices inputs) { return InputsDataDependency(inputs); }
    Self& OutputShapeDependOnCompute(Indices outputs);

private:
    template <class T>
    Self& Set(T& slot, T function) {
        slot = function;
        return *this;
    }

    ascendsim::HostFunctions* functions_;
};

}  // namespace gert

#define ASCENDSIM_PASTE_(left, right) left##right
#define ASCENDSIM_PASTE(left, right) ASCENDSIM_PASTE_(left, right)
#define ASCENDSIM_AT_START(type) \
    [[maybe_unused]] static type ASCENDSIM_PASTE(ascendsim_registered_, __COUNTER__)

#define IMPL_OP(type) ASCENDSIM_AT_START(::gert::OpImplRegisterV2) = ::gert::OpImplRegisterV2(#type)
#define IMPL_OP_INFERSHAPE IMPL_OP
#define IMPL_OP_OPTILING IMPL_OP
#define DEVICE_IMPL_OP_OPTILING IMPL_OP
