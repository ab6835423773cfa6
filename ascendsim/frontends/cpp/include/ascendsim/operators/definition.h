// Namespace `ops`: an operator's definition. These classes only take notes, which Python reads.
#pragma once

#include <deque>

#include "ascendsim/operators/json.h"
#include "ascendsim/operators/registry.h"

namespace ascendsim {

template <class Self>
struct Notes {
    Self& Note(const char* key, const Json& value) {
        notes.Set(key, value);
        return static_cast<Self&>(*this);
    }

    Json notes = Json::Object();
};

}  // namespace ascendsim

// A setting that changes nothing here.
#define ASCENDSIM_IGNORED(setting)    \
    template <class... Values>        \
    auto& setting(const Values&...) { \
        return *this;                 \
    }

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType {
    UINT64,
    INT64,
    UINT32,
    INT32,
    UINT16,
    INT16,
    UINT8,
    INT8,
    FLOAT32,
    FLOAT16
};

struct ScalarVar : ascendsim::Json {
    template <class T>
    ScalarVar(ScalarType, T value) : Json(value) {}
};

class OpParamDef : public ascendsim::Notes<OpParamDef> {
    using Types = std::vector<ge::DataType>;
    using Formats = std::vector<ge::Format>;

public:
    OpParamDef& ParamType(Option option) { return Note("option", option); }
    OpParamDef& DataType(const Types& types);
    OpParamDef& DataTypeList(const Types& types);
    OpParamDef& Format(const Formats& formats);
    OpParamDef& FormatList(const Formats& formats);
    OpParamDef& UnknownShapeFormat(const Formats&) { return *this; }
    OpParamDef& DataTypeForBinQuery(const Types&) { return *this; }
    OpParamDef& FormatForBinQuery(const Formats&) { return *this; }
    OpParamDef& ValueDepend(Option, DependScope = DependScope::ALL) {
        return Note("on_host", true).Note("passed_as", "Array");
    }
    OpParamDef& Scalar() { return Note("on_host", true).Note("passed_as", "Scalar"); }
    OpParamDef& ScalarList() { return Note("on_host", true).Note("passed_as", "ScalarList"); }
    OpParamDef& InitValue(uint64_t value) { return Note("initial", value); }
    OpParamDef& InitValue(const ScalarVar& value) { return Note("initial", value); }
    OpParamDef& InitValue(const std::vector<ScalarVar>& values) { return Note("initial", values); }
    OpParamDef& OutputShapeDependOnCompute() { return Note("computed_shape", true); }
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
        return Note("follows", input).Note("follows_in", what);
    }
    ASCENDSIM_IGNORED(AutoContiguous)
    ASCENDSIM_IGNORED(IgnoreContiguous)
    ASCENDSIM_IGNORED(To)
    ASCENDSIM_IGNORED(Version)
    ASCENDSIM_IGNORED(Comment)
};

class OpAttrDef : public ascendsim::Notes<OpAttrDef> {
public:
    OpAttrDef& AttrType(Option option) { return Note("option", option); }
#define ASCENDSIM_ATTRIBUTE_TYPE(name, ...)           \
    OpAttrDef& name() { return Note("type", #name); } \
    OpAttrDef& name(__VA_ARGS__ value) { return name().Note("default", value); }
    ASCENDSIM_ATTRIBUTE_TYPE(Bool, bool)
    ASCENDSIM_ATTRIBUTE_TYPE(Int, int64_t)
    ASCENDSIM_ATTRIBUTE_TYPE(Float, float)
    ASCENDSIM_ATTRIBUTE_TYPE(String, const char*)
    ASCENDSIM_ATTRIBUTE_TYPE(ListBool, const std::vector<bool>&)
    ASCENDSIM_ATTRIBUTE_TYPE(ListInt, const std::vector<int64_t>&)
    ASCENDSIM_ATTRIBUTE_TYPE(ListFloat, const std::vector<float>&)
    ASCENDSIM_ATTRIBUTE_TYPE(ListListInt, const std::vector<std::vector<int64_t>>&)
    ASCENDSIM_IGNORED(Version)
    ASCENDSIM_IGNORED(Comment)
};

}  // namespace ops

namespace ascendsim {

// An operator's inputs and outputs, or what one chip's configuration changes about them.
class Signature {
public:
    Signature();
    ops::OpParamDef& Input(const char* name);
    ops::OpParamDef& Output(const char* name);
    Json Describe() const;

protected:
    std::deque<ops::OpParamDef> inputs_, outputs_;
};

}  // namespace ascendsim

namespace ops {

class OpAICoreConfig : public ascendsim::Signature, public ascendsim::Notes<OpAICoreConfig> {
public:
    OpAICoreConfig(const char* = nullptr) {}
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) { return Note(key, value); }
    ASCENDSIM_IGNORED(DynamicCompileStaticFlag)
    ASCENDSIM_IGNORED(DynamicFormatFlag)
    ASCENDSIM_IGNORED(DynamicRankSupportFlag)
    ASCENDSIM_IGNORED(DynamicShapeSupportFlag)
    ASCENDSIM_IGNORED(NeedCheckSupportFlag)
    ASCENDSIM_IGNORED(PrecisionReduceFlag)
};

class OpAICoreDef : public ascendsim::Notes<OpAICoreDef> {
public:
    explicit OpAICoreDef(const char* type) : functions_(type) {}
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
        functions_.Tiling(function);
        return *this;
    }
    OpAICoreDef& AddConfig(const char* chip);
    OpAICoreDef& AddConfig(const char* chip, const OpAICoreConfig& config);
    ASCENDSIM_IGNORED(SetCheckSupport)
    ASCENDSIM_IGNORED(SetOpSelectFormat)
    ASCENDSIM_IGNORED(SetOpSupportInfo)
    ASCENDSIM_IGNORED(SetOpSpecInfo)
    ASCENDSIM_IGNORED(SetParamGeneralize)

private:
    gert::OpImplRegisterV2 functions_;
};

class OpDef : public ascendsim::Signature {
public:
    explicit OpDef(const char* type);
    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore() { return cores_; }
    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function);
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function);
    ASCENDSIM_IGNORED(SetInferShapeRange)
    ASCENDSIM_IGNORED(FormatMatchMode)
    ASCENDSIM_IGNORED(EnableFallBack)
    ASCENDSIM_IGNORED(Comment)
    ascendsim::Json Describe() const;

private:
    std::string type_;
    std::deque<OpAttrDef> attributes_;
    OpAICoreDef cores_;
};

}  // namespace ops

namespace ascendsim {

// The definition is made once `main` has begun, when the statics that it uses are ready.
bool AddOperator(const char* file, const ops::OpDef* (*define)());

}  // namespace ascendsim

#define OP_ADD(type, ...)                                \
    ASCENDSIM_AT_START(bool) = ::ascendsim::AddOperator( \
        __FILE__, []() -> const ::ops::OpDef* { return new type(#type); })
