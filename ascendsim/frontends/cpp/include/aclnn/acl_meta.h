// The operands of aclnn calls. Each is a handle to an object of `operators/invocations.py`.
#pragma once

#include "acl/acl_op.h"

using aclnnStatus = int32_t;

constexpr aclnnStatus OK = 0;

struct aclOpExecutor : ascendsim::Object {};
struct aclTensor : ascendsim::Object {};
struct aclScalar : ascendsim::Object {};

namespace ascendsim {

constexpr aclnnStatus ACLNN_NULL = 161001, ACLNN_INVALID = 161002;

template <class T>
aclnnStatus destroy(const T* object) {
    delete object;
    return OK;
}

template <class Handle, class Item>
Handle* kept_list(const Item* items, uint64_t size) {
    return size && !items ? nullptr : kept<Handle>(list(items, size));
}

// A list of tensors or scalars. As in the vendor's library, they are destroyed with it.
template <class Item>
struct OwningList : Object {
    OwningList(const Item* const* given, uint64_t count)
        : items(new const Item*[count]), size(count) {
        auto* handles = new Object[size];
        for (uint64_t i = 0; i < size; ++i) handles[i] = handle_of(items[i] = given[i]);
        ASCENDSIM_FORWARD("service.keep", "-", list(handles, size), returned<Object>(*this));
        delete[] handles;
    }
    ~OwningList() {
        for (uint64_t i = 0; i < size; ++i) delete items[i];
        delete[] items;
    }

    const Item** items;
    uint64_t size;
};

// The first of an operator's two calls. `operands` are in the order of its parameters.
template <class... Operands>
aclnnStatus prepare(const char* call, const char* name, uint64_t* workspaceSize,
                    aclOpExecutor** executor, const Operands&... operands) {
    if (!workspaceSize || !executor) return ACLNN_NULL;
    aclOpExecutor made;
    ASCENDSIM_FORWARD("service.create_executor", "", returned(made));
    if (ASCENDSIM_ACL("prepare", call, made, name, operands...)) return ACLNN_INVALID;
    ASCENDSIM_FORWARD("service.workspace_size", "-", made, returned(*workspaceSize));
    // It is never freed, so that a second use can be reported.
    return answer(executor, new aclOpExecutor(made));
}

inline aclnnStatus execute(const char* call, void* workspace, uint64_t size,
                           aclOpExecutor* executor) {
    if (!executor) return ACLNN_NULL;
    return ASCENDSIM_ACL("execute", call, *executor, address_of(workspace), size) ? ACLNN_INVALID
                                                                                  : OK;
}

}  // namespace ascendsim

inline aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum,
                                  aclDataType dataType, const int64_t* stride, int64_t offset,
                                  aclFormat, const int64_t*, uint64_t, void* tensorData) {
    if (viewDimsNum && !viewDims) return nullptr;
    auto* made = new aclTensor;
    ASCENDSIM_FORWARD("service.create_tensor", "*", ascendsim::address_of(tensorData), dataType,
                      list(viewDims, viewDimsNum), list(stride, stride ? viewDimsNum : 0), offset,
                      returned(*made));
    return made;
}
inline aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return ascendsim::destroy(tensor); }

// The caller frees `viewDims` with `delete[]`.
inline aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims,
                                   uint64_t* viewDimsNum) {
    if (!tensor || !viewDims || !viewDimsNum) return ascendsim::ACLNN_NULL;
    int64_t dims[ascendsim::MOST_DIMS] = {};
    ASCENDSIM_FORWARD("service.view_shape", "-", *tensor, returned(*viewDimsNum), returned(dims));
    *viewDims = static_cast<int64_t*>(memcpy(new int64_t[ascendsim::MOST_DIMS], dims, sizeof dims));
    return OK;
}

inline aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
    ascendsim::Bytes bytes{value, aclDataTypeSize(dataType)};
    if (!value || !bytes.size) return nullptr;
    auto* made = new aclScalar;
    ASCENDSIM_FORWARD("service.create_scalar", "- -", bytes, dataType, returned(*made));
    return made;
}
inline aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return ascendsim::destroy(scalar); }

#define ASCENDSIM_ACLNN_ARRAY(name, Item)                                 \
    struct acl##name : ascendsim::Object {};                              \
    inline acl##name* aclCreate##name(const Item* value, uint64_t size) { \
        return ascendsim::kept_list<acl##name>(value, size);              \
    }                                                                     \
    inline aclnnStatus aclDestroy##name(const acl##name* array) {         \
        return ascendsim::destroy(array);                                 \
    }
ASCENDSIM_ACLNN_ARRAY(IntArray, int64_t)
ASCENDSIM_ACLNN_ARRAY(FloatArray, float)
ASCENDSIM_ACLNN_ARRAY(BoolArray, bool)

#define ASCENDSIM_ACLNN_LIST(name, Item)                                         \
    struct acl##name : ascendsim::OwningList<Item> {                             \
        using OwningList::OwningList;                                            \
    };                                                                           \
    inline acl##name* aclCreate##name(const Item* const* value, uint64_t size) { \
        return size && !value ? nullptr : new acl##name(value, size);            \
    }                                                                            \
    inline aclnnStatus aclDestroy##name(const acl##name* list) { return ascendsim::destroy(list); }
ASCENDSIM_ACLNN_LIST(TensorList, aclTensor)
ASCENDSIM_ACLNN_LIST(ScalarList, aclScalar)

inline aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
    if (!executor) return ascendsim::ACLNN_NULL;
    ASCENDSIM_FORWARD("service.make_repeatable", "-", *executor);
    return OK;
}
inline aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
    return ascendsim::destroy(executor);
}
