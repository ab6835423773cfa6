// The bodies of namespace `Ops::Base`.
#include "ascendsim/operators/tiling_steps.h"

namespace Ops::Base {
namespace {

std::vector<int64_t> DimsOf(const gert::Shape& shape) {
    return {&shape[0], &shape[0] + shape.GetDimNum()};
}

template <class Items, class Spell>
std::string Listed(const Items& items, Spell spell) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : ", ") + spell(item);
    return "[" + text + "]";
}

ge::graphStatus StatusOf(bool succeeded) {
    return succeeded ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

}  // namespace

std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
std::string ToString(const gert::Shape& shape) {
    return Listed(DimsOf(shape), [](int64_t dim) { return std::to_string(dim); });
}
std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    return Listed(shapes, [](auto* shape) { return ToString(*shape); });
}

uint32_t GetUbSize(const void*) {
    uint64_t size = 0;
    ascendsim::platform.GetLocalMemSize(fe::LocalMemType::UB, size);
    return size;
}

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one_element{1};
    return shape.IsScalar() ? one_element : shape;
}

bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

bool IsUnknownShape(const gert::Shape& shape) {
    std::vector<int64_t> dims = DimsOf(shape);
    return std::count(dims.begin(), dims.end(), ge::UNKNOWN_DIM);
}

void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    shape.SetScalar();
    while (rank-- > 0) shape.AppendDim(ge::UNKNOWN_DIM);
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
    std::vector<int64_t> dims;
    for (const gert::Shape* shape : shapes) {
        size_t rank = shape->GetDimNum();
        if (rank > dims.size()) dims.insert(dims.begin(), rank - dims.size(), 1);
        for (size_t axis = 0; axis < rank; ++axis) {
            int64_t size = shape->GetDim(axis), &common = dims[dims.size() - rank + axis];
            if (common == 1) common = size;
            if (size != 1 && size != common) {
                std::cerr << "the shapes " << ToString(shapes) << " cannot be broadcast together\n";
                return false;
            }
        }
    }
    result->SetScalar();
    for (int64_t size : dims) result->AppendDim(size);
    return true;
}

ge::graphStatus ReduceShape(gert::Shape shape, const std::vector<int64_t>& axes, bool keep,
                            gert::Shape* result) {
    int64_t rank = shape.GetDimNum();
    std::set<int64_t> reduced;
    for (int64_t axis : axes) {
        if (!CheckAxisBounds(rank, axis)) {
            std::cerr << "the shape " << ToString(shape) << " has no axis " << axis << "\n";
            return ge::GRAPH_FAILED;
        }
        reduced.insert(axis < 0 ? axis + rank : axis);
    }
    result->SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) {
        if (keep || !reduced.count(axis)) result->AppendDim(reduced.count(axis) ? 1 : shape[axis]);
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 1);
}
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 2);
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
    if (inputs > context->GetComputeNodeInputNum()) return ge::GRAPH_FAILED;
    std::vector<const gert::Shape*> shapes;
    for (size_t i = 0; i < inputs; ++i) shapes.push_back(context->GetInputShape(i));
    return StatusOf(BroadcastShape(shapes, context->GetOutputShape(0)));
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    gert::Shape axes;
    const bool* keep = context->GetAttrs()->GetBool(0);
    if (!keep || !GetConstIntToShape(context, 1, axes)) return ge::GRAPH_FAILED;
    return ReduceShape(*context->GetInputShape(0), DimsOf(axes), *keep, context->GetOutputShape(0));
}

bool IntegersToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    switch (tensor ? tensor->GetDataType() : ge::DT_UNDEFINED) {
        case ge::DT_INT32:
            return GetValueToShape<int32_t>(tensor, shape);
        case ge::DT_UINT32:
            return GetValueToShape<uint32_t>(tensor, shape);
        case ge::DT_INT64:
        case ge::DT_UINT64:
            return GetValueToShape<int64_t>(tensor, shape);
        default:
            std::cerr << "an input whose values are read must hold 32-bit or 64-bit integers\n";
            return false;
    }
}

ge::graphStatus TilingBaseClass::DoTiling() {
    using Self = TilingBaseClass;
    for (auto step : {&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo}) {
        if (ge::graphStatus failure = (this->*step)()) return failure;
    }
    if (!IsCapable()) return ge::GRAPH_PARAM_INVALID;
    for (auto step :
         {&Self::DoOpTiling, &Self::DoLibApiTiling, &Self::GetWorkspaceSize, &Self::PostTiling}) {
        if (ge::graphStatus failure = (this->*step)()) return failure;
    }
    return context_->SetTilingKey(GetTilingKey());
}

}  // namespace Ops::Base
