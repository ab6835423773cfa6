// Namespace `Ops::Base`: the host helpers of the toolkit's op_common folder.
#pragma once

#include "ascendsim/operators/host.h"
#include "ascendsim/operators/log.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

template <class T>
using IfInteger = std::enable_if_t<std::is_integral_v<T>, T>;

// Dividing by zero changes nothing, and aligning to zero gives zero.
template <class T>
IfInteger<T> FloorDiv(T value, T divisor) {
    return divisor ? value / divisor : value;
}
template <class T>
IfInteger<T> CeilDiv(T value, T divisor) {
    return FloorDiv(value, divisor) + (divisor && value % divisor && (value > 0) == (divisor > 0));
}
template <class T>
IfInteger<T> FloorAlign(T value, T unit) {
    return FloorDiv(value, unit) * unit;
}
template <class T>
IfInteger<T> CeilAlign(T value, T unit) {
    return CeilDiv(value, unit) * unit;
}

template <class T>
bool IsFloatEqual(T left, T right) {
    return left == right || std::abs(left - right) <= std::numeric_limits<T>::epsilon();
}

template <class Native>
struct HalfFloat {
    HalfFloat(float value = 0) : val(__builtin_bit_cast(uint16_t, static_cast<Native>(value))) {}
    operator float() const { return __builtin_bit_cast(Native, val); }

    uint16_t val;
};
using fp16_t = HalfFloat<_Float16>;
using bfloat16 = HalfFloat<__bf16>;

inline platform_ascendc::PlatformAscendC Platform() {
    return platform_ascendc::PlatformAscendC(&ascendsim::platform);
}
inline uint32_t GetAivCoreNum(const void*) { return Platform().GetCoreNumAiv(); }
inline uint32_t GetAicCoreNum(const void*) { return Platform().GetCoreNumAic(); }
inline uint32_t GetWorkspaceSize(const gert::ExtendedKernelContext*) {
    return Platform().GetLibApiWorkSpaceSize();
}
uint32_t GetUbSize(const void*);
inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline uint32_t GetVRegSize(const void*) { return 256; }
inline uint32_t GetCacheLineSize(const void*) { return 256; }
inline uint32_t GetSectorCacheLineSize(const void*) { return 128; }
inline bool IsRegbaseSocVersion(const void*) { return false; }

inline bool CheckAxisBounds(int64_t rank, int64_t axis) {
    return rank ? -rank <= axis && axis < rank : axis == 0;
}
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);
bool IsUnknownRank(const gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);
void SetUnknownRank(gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result);
inline bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result) {
    return BroadcastShape({left, right}, result);
}
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs);
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

ge::graphStatus ReduceShape(gert::Shape shape, const std::vector<int64_t>& axes, bool keep,
                            gert::Shape* result);
template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                       gert::Shape* result) {
    return ReduceShape(*shape, {axes, axes + count}, true, result);
}
template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                          gert::Shape* result) {
    return ReduceShape(*shape, {axes, axes + count}, false, result);
}

template <class T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    const T* values = tensor->GetData<T>();
    if (!values) return false;
    shape.SetScalar();
    for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) shape.AppendDim(values[i]);
    return true;
}
bool IntegersToShape(const gert::Tensor* tensor, gert::Shape& shape);
template <class Context>
bool GetConstIntToShape(const Context* context, int64_t input, gert::Shape& shape) {
    return IntegersToShape(context->GetInputTensor(input), shape);
}
template <class Context, class T>
bool GetConstInt(const Context* context, int64_t input, T& value) {
    gert::Shape values;
    if (!GetConstIntToShape(context, input, values) || values.IsScalar()) return false;
    value = static_cast<T>(values[0]);
    return true;
}

}  // namespace Ops::Base
