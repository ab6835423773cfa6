// The bodies of the toolkit's host interface, kept out of its headers so that projects compile
// fast.
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "ascendsim/operators/host.h"
#include "ascendsim/operators/log.h"
#include "ascendsim/operators/template_keys.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascendsim {

Json::Json(double value) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.17g", value);
    text = std::isnan(value)   ? "NaN"
           : std::isinf(value) ? (value < 0 ? "-Infinity" : "Infinity")
                               : digits;
}

Json::Json(const char* value) : text("\"") {
    for (; value && *value; ++value) {
        if (*value == '"' || *value == '\\') text += '\\';
        text += *value;
    }
    text += '"';
}

Json Json::List() { return std::vector<Json>(); }

Json Json::Object() {
    Json object;
    object.text = "{}";
    return object;
}

void Json::Append(const Json& item) {
    text.insert(text.size() - 1, (text.size() > 2 ? "," : "") + item.text);
}

Json& Json::Set(const char* key, const Json& value) {
    Json member(key);
    member.text += ":" + value.text;
    Append(member);
    return *this;
}

void Log(const char* file, int line, const char* format, ...) {
    va_list values;
    va_start(values, format);
    std::fprintf(stderr, "%s:%d: ", file, line);
    std::vfprintf(stderr, format, values);
    std::fputc('\n', stderr);
    va_end(values);
}

void LogInvalid(const char* file, int line, const char* what, const char* link,
                const std::string& name, const std::string& found, const std::string& detail) {
    Log(file, line, "invalid %s of %s, %s%s%s", what, name.c_str(), found.c_str(), link,
        detail.c_str());
}

gert::Tensor* Ports::At(size_t index) { return index < tensors.size() ? &tensors[index] : nullptr; }

gert::Tensor* Ports::At(size_t ir, size_t member) {
    return Anchor(ir) && member < anchors[ir].count ? At(anchors[ir].start + member) : nullptr;
}

const gert::AnchorInstanceInfo* Ports::Anchor(size_t ir) const {
    return ir < anchors.size() ? &anchors[ir] : nullptr;
}

namespace {

template <class Items>
Json NotesOf(const Items& items) {
    Json list = Json::List();
    for (const auto& item : items) list.Append(item.notes);
    return list;
}

// Lists are as they are written; the other notations begin with a count of inclusive ranges.
int64_t PositionOf(int64_t value, const std::vector<int64_t>& written) {
    constexpr int64_t kList = 1;
    const int64_t* next = written.data() + 1;
    int64_t position = 0;
    for (int64_t ranges = written[0] == kList ? 0 : *next++; ranges; --ranges, next += 2) {
        if (next[0] <= value && value <= next[1]) return position + value - next[0];
        position += next[1] - next[0] + 1;
    }
    const int64_t *end = written.data() + written.size(), *found = std::find(next, end, value);
    return found == end ? -1 : position + (found - next);
}

}  // namespace

Signature::Signature() = default;
ops::OpParamDef& Signature::Input(const char* name) {
    return inputs_.emplace_back().Note("name", name);
}
ops::OpParamDef& Signature::Output(const char* name) {
    return outputs_.emplace_back().Note("name", name);
}
Json Signature::Describe() const {
    return Json::Object().Set("inputs", NotesOf(inputs_)).Set("outputs", NotesOf(outputs_));
}

uint64_t PackKey(const std::vector<KeyField>& fields, std::initializer_list<uint64_t> arguments) {
    uint64_t key = 0;
    int shift = 0;
    for (size_t i = 0; i < std::min(fields.size(), arguments.size()); shift += fields[i++].bits) {
        int64_t value = arguments.begin()[i];
        int64_t code = fields[i].unsigned_values.empty()
                           ? value
                           : PositionOf(value, fields[i].unsigned_values);
        if (code < 0) {
            std::fprintf(stderr, "GET_TPL_TILING_KEY: %s is %" PRId64 ", which is not declared\n",
                         fields[i].name, value);
            return INVALID_TILING_KEY;
        }
        key |= static_cast<uint64_t>(code) << shift;
    }
    return key;
}

}  // namespace ascendsim

namespace ops {

OpParamDef& OpParamDef::DataType(const Types& types) {
    return Note("types", types).Note("any_type", false);
}
OpParamDef& OpParamDef::DataTypeList(const Types& types) {
    return Note("types", types).Note("any_type", true);
}
OpParamDef& OpParamDef::Format(const Formats& formats) {
    return Note("formats", formats).Note("any_format", false);
}
OpParamDef& OpParamDef::FormatList(const Formats& formats) {
    return Note("formats", formats).Note("any_format", true);
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* chip) { return AddConfig(chip, {}); }
OpAICoreDef& OpAICoreDef::AddConfig(const char* chip, const OpAICoreConfig& config) {
    return Note(chip, config.Describe().Set("settings", config.notes));
}

OpDef::OpDef(const char* type) : type_(type), cores_(type) {}
OpAttrDef& OpDef::Attr(const char* name) { return attributes_.emplace_back().Note("name", name); }

OpDef& OpDef::SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
    ascendsim::FunctionsOf(type_.c_str()).infer_shape = function;
    return *this;
}

OpDef& OpDef::SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
    ascendsim::FunctionsOf(type_.c_str()).infer_type = function;
    return *this;
}

ascendsim::Json OpDef::Describe() const {
    return Signature::Describe()
        .Set("name", type_)
        .Set("attributes", ascendsim::NotesOf(attributes_))
        .Set("chips", cores_.notes);
}

}  // namespace ops

namespace ge {
namespace {

int BitsOf(DataType type) {
#define BITS(name, number, bits) \
    if (type == name) return bits;
    ASCENDSIM_DATA_TYPES(BITS)
    return 0;
}

}  // namespace

int GetSizeByDataType(DataType type) {
    int bits = BitsOf(type);
    return !bits ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t count, DataType type) {
    return count < 0 || !BitsOf(type) ? -1 : (count * BitsOf(type) + 7) / 8;
}

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& length) {
    if (BitsOf(type)) length = GetSizeByDataType(type);
    return BitsOf(type);
}

std::string TypeUtils::DataTypeToSerialString(DataType type) {
#define TYPE_NAME(name, ...) \
    if (type == name) return #name;
    ASCENDSIM_DATA_TYPES(TYPE_NAME)
    return "UNDEFINED";
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }

const char* GetFormatName(Format format) {
#define FORMAT_NAME(name, ...) \
    if (format == name) return &#name[sizeof "FORMAT"];
    ASCENDSIM_FORMATS(FORMAT_NAME)
    return "RESERVED";
}

}  // namespace ge

namespace gert {

int64_t Shape::GetShapeSize() const {
    int64_t size = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
        if (__builtin_mul_overflow(size, dims_[axis], &size)) return kInvalidDimValue;
    }
    return size;
}

bool Shape::operator==(const Shape& other) const {
    return std::equal(dims_, dims_ + rank_, other.dims_, other.dims_ + other.rank_);
}

const void* Tensor::GetAddr() const {
    if (on_host) return values.data();
    std::fprintf(stderr,
                 "the values of `%s` are on the device, so GetData gives null; host code can read "
                 "them only if the definition says ValueDepend\n",
                 name.c_str());
    return nullptr;
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType type) {
    Tensor* output = node_.outputs.At(index);
    if (output) output->type = type;
    return output ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

void* TilingData::Expand(size_t size) {
    if (size_ + size > GetCapacity()) return nullptr;
    return bytes_ + std::exchange(size_, size_ + size);
}

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
    if (count > std::size(chosen_.workspaces)) return nullptr;
    chosen_.workspace_count = count;
    return chosen_.workspaces;
}

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) {
        for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i)
            context->SetOutputDataType(i, context->GetInputDataType(0));
        return ge::GRAPH_SUCCESS;
    });
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(Indices inputs) {
    functions_->value_inputs.insert(functions_->value_inputs.end(), inputs);
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::OutputShapeDependOnCompute(Indices outputs) {
    functions_->computed_outputs = outputs;
    return *this;
}

}  // namespace gert

namespace fe {

using platform_ascendc::PlatformAscendC;

uint32_t PlatFormInfos::GetCoreNum() const {
    return PlatformAscendC(&ascendsim::platform).GetCoreNum();
}

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& type) const {
    PlatformAscendC platform(&ascendsim::platform);
    return type == "VectorCore" ? platform.GetCoreNumAiv() : platform.GetCoreNumAic();
}

void PlatFormInfos::GetLocalMemSize(LocalMemType memory, uint64_t& size) const {
    PlatformAscendC(&ascendsim::platform)
        .GetCoreMemSize(static_cast<platform_ascendc::CoreMemType>(memory), size);
}

}  // namespace fe
