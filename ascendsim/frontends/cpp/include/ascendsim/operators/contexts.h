// Namespace `gert`: what shape inference and tiling functions are called with.
//
// An `index` counts the tensors that are present. An `ir` index counts the definition's inputs,
// each of which has one tensor, none if it is absent, or several if it is dynamic.
#pragma once

#include <cstring>

#include "ascendsim/operators/platform.h"
#include "ascendsim/operators/tensors.h"

namespace gert {

struct AnchorInstanceInfo {
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }

    size_t start, count;
};

}  // namespace gert

namespace ascendsim {

// The inputs of one call, or its outputs.
struct Ports {
    gert::Tensor* At(size_t index);
    gert::Tensor* At(size_t ir, size_t member);
    const gert::AnchorInstanceInfo* Anchor(size_t ir) const;

    std::vector<gert::Tensor> tensors;
    std::vector<gert::AnchorInstanceInfo> anchors;
};

}  // namespace ascendsim

namespace gert {

struct ComputeNodeInfo {
    const char* GetNodeType() const { return type.c_str(); }
    const char* GetNodeName() const { return type.c_str(); }
    size_t GetInputsNum() const { return inputs.tensors.size(); }
    size_t GetOutputsNum() const { return outputs.tensors.size(); }
    size_t GetIrInputsNum() const { return inputs.anchors.size(); }
    size_t GetIrOutputsNum() const { return outputs.anchors.size(); }
    auto GetInputInstanceInfo(size_t ir) const { return inputs.Anchor(ir); }
    auto GetOutputInstanceInfo(size_t ir) const { return outputs.Anchor(ir); }
    const RuntimeAttrs* GetAttrs() const { return &attributes; }

    std::string type;
    ascendsim::Ports inputs, outputs;
    RuntimeAttrs attributes;
};

class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(ComputeNodeInfo& node) : node_(node) {}

    const ComputeNodeInfo* GetComputeNodeInfo() const { return &node_; }
    const char* GetNodeType() const { return node_.GetNodeType(); }
    const char* GetNodeName() const { return node_.GetNodeName(); }
    size_t GetComputeNodeInputNum() const { return node_.GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return node_.GetOutputsNum(); }
    auto GetIrInputInstanceInfo(size_t ir) const { return node_.inputs.Anchor(ir); }
    auto GetIrOutputInstanceInfo(size_t ir) const { return node_.outputs.Anchor(ir); }
    const RuntimeAttrs* GetAttrs() const { return node_.GetAttrs(); }

    const Tensor* GetInputTensor(size_t index) const { return node_.inputs.At(index); }
    const Tensor* GetDynamicInputTensor(size_t ir, size_t member) const {
        return node_.inputs.At(ir, member);
    }
    const Tensor* GetOptionalInputTensor(size_t ir) const { return node_.inputs.At(ir, 0); }
    const Tensor* GetRequiredInputTensor(size_t ir) const { return node_.inputs.At(ir, 0); }

    using Desc = const CompileTimeTensorDesc*;
    Desc GetInputDesc(size_t index) const { return node_.inputs.At(index); }
    Desc GetDynamicInputDesc(size_t ir, size_t member) const { return node_.inputs.At(ir, member); }
    Desc GetOptionalInputDesc(size_t ir) const { return node_.inputs.At(ir, 0); }
    Desc GetRequiredInputDesc(size_t ir) const { return node_.inputs.At(ir, 0); }
    Desc GetOutputDesc(size_t index) const { return node_.outputs.At(index); }

protected:
    ComputeNodeInfo& node_;
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    const Shape* GetInputShape(size_t index) const { return ShapeOf(node_.inputs.At(index)); }
    const Shape* GetDynamicInputShape(size_t ir, size_t member) const {
        return ShapeOf(node_.inputs.At(ir, member));
    }
    const Shape* GetOptionalInputShape(size_t ir) const { return GetDynamicInputShape(ir, 0); }
    const Shape* GetRequiredInputShape(size_t ir) const { return GetDynamicInputShape(ir, 0); }
    Shape* GetOutputShape(size_t index) { return ShapeOf(node_.outputs.At(index)); }

private:
    static Shape* ShapeOf(Tensor* tensor) {
        return tensor ? &tensor->shape.MutableOriginShape() : nullptr;
    }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    ge::DataType GetInputDataType(size_t index) const { return TypeOf(node_.inputs.At(index)); }
    ge::DataType GetDynamicInputDataType(size_t ir, size_t member) const {
        return TypeOf(node_.inputs.At(ir, member));
    }
    ge::DataType GetOptionalInputDataType(size_t ir) const {
        return GetDynamicInputDataType(ir, 0);
    }
    ge::DataType GetRequiredInputDataType(size_t ir) const {
        return GetDynamicInputDataType(ir, 0);
    }
    ge::DataType GetOutputDataType(size_t index) const { return TypeOf(node_.outputs.At(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type);

private:
    static ge::DataType TypeOf(const Tensor* tensor) {
        return tensor ? tensor->type : ge::DT_UNDEFINED;
    }
};

// Shapes are always known here, so functions that infer ranges compile but are never called.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    const Range<Shape>* GetInputShapeRange(size_t) const { return nullptr; }
    const Range<Shape>* GetOptionalInputShapeRange(size_t) const { return nullptr; }
    const Range<Shape>* GetDynamicInputShapeRange(size_t, size_t) const { return nullptr; }
    const TensorRange* GetInputTensorRange(size_t) const { return nullptr; }
    Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

class TilingParseContext : public ExtendedKernelContext {
public:
    TilingParseContext(ComputeNodeInfo& node, void* info)
        : ExtendedKernelContext(node), info_(info) {}
    const char* GetCompiledJson() const { return "{}"; }
    fe::PlatFormInfos* GetPlatformInfo() const { return &ascendsim::platform; }
    template <class T>
    T* GetCompiledInfo() {
        return static_cast<T*>(info_);
    }

private:
    void* info_;
};

class TilingData {
public:
    size_t GetCapacity() const { return sizeof bytes_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return bytes_; }
    const void* GetData() const { return bytes_; }
    void* Expand(size_t size);
    template <class T>
    ge::graphStatus Append(const T* items, size_t count) {
        void* room = Expand(count * sizeof(T));
        if (room) std::memcpy(room, items, count * sizeof(T));
        return room ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
    template <class T>
    ge::graphStatus Append(const T& item) {
        return Append(&item, 1);
    }

private:
    size_t size_ = 0;
    alignas(64) uint8_t bytes_[1 << 18] = {};
};

}  // namespace gert

namespace ascendsim {

// What a tiling function decides.
struct TilingChoices {
    uint64_t key = 0;
    uint32_t block_dim = 0, schedule_mode = 0, local_memory_size = 0;
    bool need_atomic = false;
    size_t workspace_count = 0, workspaces[16] = {};
    gert::TilingData data;
};

}  // namespace ascendsim

namespace gert {

class TilingContext : public ExtendedKernelContext {
public:
    TilingContext(ComputeNodeInfo& node, const void* info, ascendsim::TilingChoices& chosen)
        : ExtendedKernelContext(node), info_(info), chosen_(chosen) {}

    const StorageShape* GetInputShape(size_t index) const {
        return ShapeOf(node_.inputs.At(index));
    }
    const StorageShape* GetDynamicInputShape(size_t ir, size_t member) const {
        return ShapeOf(node_.inputs.At(ir, member));
    }
    const StorageShape* GetOptionalInputShape(size_t ir) const {
        return GetDynamicInputShape(ir, 0);
    }
    const StorageShape* GetRequiredInputShape(size_t ir) const {
        return GetDynamicInputShape(ir, 0);
    }
    const StorageShape* GetOutputShape(size_t index) const {
        return ShapeOf(node_.outputs.At(index));
    }

    template <class T = void>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(info_);
    }
    fe::PlatFormInfos* GetPlatformInfo() const { return &ascendsim::platform; }
    int32_t GetDeterministic() const { return 0; }

    ge::graphStatus SetTilingKey(uint64_t key) { return Set(chosen_.key, key); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return Set(chosen_.block_dim, blocks); }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(chosen_.schedule_mode, mode); }
    ge::graphStatus SetLocalMemorySize(uint32_t size) {
        return Set(chosen_.local_memory_size, size);
    }
    ge::graphStatus SetNeedAtomic(bool needed) { return Set(chosen_.need_atomic, needed); }
    uint64_t GetTilingKey() const { return chosen_.key; }
    uint32_t GetBlockDim() const { return chosen_.block_dim; }
    uint32_t GetSimdNumBlocks() const { return chosen_.block_dim; }
    uint32_t GetScheduleMode() const { return chosen_.schedule_mode; }
    uint32_t GetLocalMemorySize() const { return chosen_.local_memory_size; }
    bool NeedAtomic() const { return chosen_.need_atomic; }

    size_t* GetWorkspaceSizes(size_t count);
    size_t GetWorkspaceNum() const { return chosen_.workspace_count; }
    TilingData* GetRawTilingData() { return &chosen_.data; }
    template <class T>
    T* GetTilingData() {
        if (sizeof(T) > chosen_.data.GetCapacity()) return nullptr;
        chosen_.data.SetDataSize(sizeof(T));
        return static_cast<T*>(chosen_.data.GetData());
    }

private:
    static const StorageShape* ShapeOf(const Tensor* tensor) {
        return tensor ? &tensor->shape : nullptr;
    }
    template <class T>
    static ge::graphStatus Set(T& choice, T value) {
        choice = value;
        return ge::GRAPH_SUCCESS;
    }

    const void* info_;
    ascendsim::TilingChoices& chosen_;
};

}  // namespace gert
