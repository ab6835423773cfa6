// Namespace `ge`: statuses, element types and formats.
#pragma once

#include <cstdint>
#include <string>

#include "ascendsim/operators/type_codes.h"

#define ASCENDSIM_C_ENUMERATOR(name, number, ...) C_##name = number,
enum C_DataType { ASCENDSIM_DATA_TYPES(ASCENDSIM_C_ENUMERATOR) };
enum C_Format { ASCENDSIM_FORMATS(ASCENDSIM_C_ENUMERATOR) };

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;

#define ASCENDSIM_ENUMERATOR(name, number, ...) name = number,
enum DataType { ASCENDSIM_DATA_TYPES(ASCENDSIM_ENUMERATOR) DT_MAX };
enum Format { ASCENDSIM_FORMATS(ASCENDSIM_ENUMERATOR) FORMAT_MAX = 0xff };

// Bytes; for a type narrower than a byte, its bits plus kDataTypeSizeBitOffset; or -1.
int GetSizeByDataType(DataType type);
int64_t GetSizeInBytes(int64_t count, DataType type);
const char* GetFormatName(Format format);
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }

class AscendString {
public:
    AscendString(const char* text = "") : text_(text ? text : "") {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }

private:
    std::string text_;
};

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t& length);
    static std::string DataTypeToSerialString(DataType type);
    static std::string FormatToSerialString(Format format);
    static AscendString DataTypeToAscendString(DataType type) {
        return DataTypeToSerialString(type).c_str();
    }
    static AscendString FormatToAscendString(Format format) {
        return FormatToSerialString(format).c_str();
    }
};

// Only the graph compiler's callbacks take one, and those are never called.
class Operator {};

}  // namespace ge
