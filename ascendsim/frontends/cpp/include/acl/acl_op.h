// Running an operator by its name. `operators/invocations.py` serves it.
#pragma once

#include "acl/acl_rt.h"

namespace ascendsim {

constexpr size_t MOST_DIMS = 128;

// A new handle to Python's copy of `value`.
template <class Handle, class Value>
Handle* kept(const Value& value) {
    auto* made = new Handle;
    ASCENDSIM_FORWARD("service.keep", "-", value, returned(*made));
    return made;
}

// Python sees a null handle as None.
inline Object handle_of(const Object* object) { return object ? *object : Object{}; }

}  // namespace ascendsim

enum aclopEngineType { ACL_ENGINE_SYS, ACL_ENGINE_AICORE, ACL_ENGINE_VECTOR };
enum aclopCompileType { ACL_COMPILE_SYS, ACL_COMPILE_UNREGISTERED };

struct aclDataBuffer {
    void* data;
    size_t size;
};

struct aclTensorDesc {
    aclDataType type;
    aclFormat format;
    size_t rank;
    int64_t dims[ascendsim::MOST_DIMS];
};

struct aclopAttr : ascendsim::Object {};

inline size_t aclDataTypeSize(aclDataType dataType) {
    size_t size = 0;
    ASCENDSIM_FORWARD("service.type_size", "-", dataType, returned(size));
    return size;
}

inline aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
    return new aclDataBuffer{data, size};
}
inline aclError aclDestroyDataBuffer(const aclDataBuffer* buffer) {
    delete buffer;
    return ACL_SUCCESS;
}
inline aclError aclUpdateDataBuffer(aclDataBuffer* buffer, void* data, size_t size) {
    return ascendsim::answer(buffer, aclDataBuffer{data, size});
}
inline void* aclGetDataBufferAddr(const aclDataBuffer* buffer) {
    return buffer ? buffer->data : nullptr;
}
inline size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer) {
    return buffer ? buffer->size : 0;
}

inline aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims,
                                          aclFormat format) {
    size_t rank = numDims;
    if (rank > ascendsim::MOST_DIMS || (rank && !dims)) return nullptr;
    auto* made = new aclTensorDesc{dataType, format, rank, {}};
    for (size_t i = 0; i < rank; ++i) made->dims[i] = dims[i];
    return made;
}
inline void aclDestroyTensorDesc(const aclTensorDesc* desc) { delete desc; }
inline aclDataType aclGetTensorDescType(const aclTensorDesc* desc) { return desc->type; }
inline aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) { return desc->format; }
inline size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) { return desc->rank; }
inline aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
    if (index >= desc->rank) return ACL_ERROR_INVALID_PARAM;
    return ascendsim::answer(dimSize, desc->dims[index]);
}
inline size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
    size_t count = 1;
    for (size_t i = 0; i < desc->rank; ++i) count *= desc->dims[i];
    return count;
}
inline size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
    return aclGetTensorDescElementCount(desc) * aclDataTypeSize(desc->type);
}

inline aclopAttr* aclopCreateAttr() {
    auto* made = new aclopAttr;
    ASCENDSIM_FORWARD("service.create_attributes", "", returned(*made));
    return made;
}
inline void aclopDestroyAttr(const aclopAttr* attr) { delete attr; }

namespace ascendsim {

template <class Value>
aclError set_attribute(aclopAttr* attr, const char* name, const Value& value) {
    if (!attr || !name) return ACL_ERROR_INVALID_PARAM;
    ASCENDSIM_FORWARD("service.set_attribute", "*", *attr, name, value);
    return ACL_SUCCESS;
}

// A list of tensors, with None for an optional one that is absent.
inline Object described_tensors(int count, const aclTensorDesc* const* descs,
                                const aclDataBuffer* const* buffers) {
    Object tensors;
    ASCENDSIM_FORWARD("service.keep", "-", list<Object>(nullptr, 0), returned(tensors));
    for (int i = 0; i < count; ++i) {
        ASCENDSIM_FORWARD("service.append_tensor", "*", tensors,
                          address_of(aclGetDataBufferAddr(buffers[i])), descs[i]->type,
                          list(descs[i]->dims, descs[i]->rank));
    }
    return tensors;
}

}  // namespace ascendsim

#define ASCENDSIM_ATTRIBUTE_SETTERS(name, Type)                                                  \
    inline aclError aclopSetAttr##name(aclopAttr* attr, const char* attrName, Type value) {      \
        return ascendsim::set_attribute(attr, attrName, value);                                  \
    }                                                                                            \
    inline aclError aclopSetAttrList##name(aclopAttr* attr, const char* attrName, int numValues, \
                                           Type const* values) {                                 \
        if (numValues < 0) return ACL_ERROR_INVALID_PARAM;                                       \
        return ascendsim::set_attribute(attr, attrName, ascendsim::list(values, numValues));     \
    }
ASCENDSIM_ATTRIBUTE_SETTERS(Bool, uint8_t)
ASCENDSIM_ATTRIBUTE_SETTERS(Int, int64_t)
ASCENDSIM_ATTRIBUTE_SETTERS(Float, float)
ASCENDSIM_ATTRIBUTE_SETTERS(String, const char*)

// An operator comes from its project's folder, so there are no compiled models to find.
inline aclError aclopSetModelDir(const char*) { return ACL_SUCCESS; }

inline aclError aclopExecuteV2(const char* opType, int numInputs,
                               const aclTensorDesc* const* inputDesc,
                               const aclDataBuffer* const* inputs, int numOutputs,
                               const aclTensorDesc* const* outputDesc,
                               aclDataBuffer* const* outputs, const aclopAttr* attr, aclrtStream) {
    auto read = ascendsim::described_tensors(numInputs, inputDesc, inputs);
    auto written = ascendsim::described_tensors(numOutputs, outputDesc, outputs);
    return ASCENDSIM_ACL("execute_named", "aclopExecuteV2", opType, read, written,
                         ascendsim::handle_of(attr));
}

inline aclError aclopCompileAndExecuteV2(const char* opType, int numInputs,
                                         const aclTensorDesc* const* inputDesc,
                                         const aclDataBuffer* const* inputs, int numOutputs,
                                         const aclTensorDesc* const* outputDesc,
                                         aclDataBuffer* const* outputs, const aclopAttr* attr,
                                         aclopEngineType, aclopCompileType, const char*,
                                         aclrtStream stream) {
    return aclopExecuteV2(opType, numInputs, inputDesc, inputs, numOutputs, outputDesc, outputs,
                          attr, stream);
}

inline constexpr auto aclopExecute = aclopExecuteV2;
inline constexpr auto aclopCompileAndExecute = aclopCompileAndExecuteV2;
