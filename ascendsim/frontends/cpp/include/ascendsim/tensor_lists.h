// A list of tensors that a kernel gets as one pointer. Python reads its descriptor.
#pragma once

#include "ascendsim/tensors.h"

namespace AscendC {

template <class T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
    uint64_t GetDim() const { return axes_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t offset) const { return shape_[offset]; }
    T* GetDataPtr() const { return data_; }

    // As with the vendor's call, the tensor's size counts bytes.
    GlobalTensor<T> GetDataObj() const {
        uint64_t size = sizeof(T);
        for (uint32_t axis = 0; axis < axes_; ++axis) size *= shape_[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    T* data_ = nullptr;
    uint64_t* shape_ = nullptr;
    uint32_t axes_ = 0;
    uint32_t index_ = 0;
};

class ListTensorDesc : public ascendsim::Object {
public:
    ListTensorDesc() = default;
    template <int = 0>
    ListTensorDesc(const void* data, uint32_t length = ~0U, uint32_t shapeSize = ~0U) {
        Init(data, length, shapeSize);
    }

    // Each makes a new object, since copies of this one share the old.
    template <int = 0>
    void Init(const void* data, uint32_t length = ~0U, uint32_t shapeSize = ~0U) {
        ASCENDSIM_FORWARD("ascendc.ListTensorDesc", "- - -", ascendsim::pointer("GM", data), length,
                          shapeSize, returned(*this));
    }

    template <class T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        desc.data_ = GetDataPtr<T>(index);
        desc.index_ = index;
        ASCENDSIM_FORWARD("ascendc.ListTensorDesc._axis_count", "-", *this, returned(desc.axes_));
        for (uint32_t axis = 0; axis < desc.axes_; ++axis) {
            ASCENDSIM_FORWARD("ascendc.ListTensorDesc._length", "- - -", *this, index, axis,
                              returned(desc.shape_[axis]));
        }
    }
#include "generated/methods/ListTensorDesc.h"
};

}  // namespace AscendC
