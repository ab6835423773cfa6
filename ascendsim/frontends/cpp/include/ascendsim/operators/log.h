// log/log.h. Errors and warnings go to standard error, and into the message if the call fails.
#pragma once

#include <cinttypes>

#include "ascendsim/operators/tensors.h"

namespace ascendsim {

void Log(const char* file, int line, const char* format, ...);
void LogInvalid(const char* file, int line, const char* what, const char* link,
                const std::string& name, const std::string& found, const std::string& detail);
inline void LogInvalid(const char* file, int line, const char* what, const char* link,
                       const std::string& name, int64_t found, const std::string& detail) {
    LogInvalid(file, line, what, link, name, std::to_string(found), detail);
}

template <class... Arguments>
void Ignore(const Arguments&...) {}

}  // namespace ascendsim

namespace Ops::Base {

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

}  // namespace Ops::Base

#define OP_LOGE(who, ...) \
    (false ? ::ascendsim::Ignore(who) : ::ascendsim::Log(__FILE__, __LINE__, __VA_ARGS__))
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OP_LOGW OP_LOGE
#define OP_LOGI(...) (false ? ::ascendsim::Ignore(__VA_ARGS__) : void())
#define OP_LOGD OP_LOGI

#define unlikely(condition) (condition)
#define likely(condition) (condition)

#define OP_CHECK_IF(condition, log, leave) \
    do {                                   \
        if (condition) {                   \
            log;                           \
            leave;                         \
        }                                  \
    } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                            \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), \
                return ge::GRAPH_FAILED)

#define ASCENDSIM_EXPECTED(what, who, ...) \
    ::ascendsim::LogInvalid(__FILE__, __LINE__, what, "; expected ", __VA_ARGS__)
#define ASCENDSIM_BECAUSE(what, who, ...) \
    ::ascendsim::LogInvalid(__FILE__, __LINE__, what, ": ", __VA_ARGS__)

#define OP_LOGE_FOR_INVALID_SHAPE(...) ASCENDSIM_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) ASCENDSIM_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) ASCENDSIM_BECAUSE("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) ASCENDSIM_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) ASCENDSIM_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) ASCENDSIM_BECAUSE("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) ASCENDSIM_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) ASCENDSIM_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) ASCENDSIM_BECAUSE("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) ASCENDSIM_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) ASCENDSIM_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) ASCENDSIM_BECAUSE("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) ASCENDSIM_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) ASCENDSIM_BECAUSE("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) ASCENDSIM_BECAUSE("types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) ASCENDSIM_EXPECTED("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) \
    ASCENDSIM_BECAUSE("tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) ASCENDSIM_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) ASCENDSIM_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) ASCENDSIM_BECAUSE("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) ASCENDSIM_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) ASCENDSIM_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) ASCENDSIM_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_WITH_INVALID_ATTR_SIZE OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(who, index, ...) \
    OP_LOGE_FOR_INVALID_SHAPE(who, "input " + std::to_string(index), __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(who, index, ...) \
    OP_LOGE_FOR_INVALID_SHAPESIZE(who, "input " + std::to_string(index), __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(who, name) \
    OP_LOGE(who, "%s is missing", std::string(name).c_str())
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(who, name, reason) \
    OP_LOGE(who, "%s is invalid: %s", std::string(name).c_str(), std::string(reason).c_str())
