// `ge::Shape`, in which the library's host functions take a tensor's shape.
#pragma once

#include <cstdint>
#include <vector>

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    uint32_t SetDim(size_t index, int64_t value) {
        if (index >= dims_.size()) return UINT32_MAX;
        dims_[index] = value;
        return 0;
    }
    // 0 for a scalar, and -1 if an axis is unknown.
    int64_t GetShapeSize() const {
        int64_t size = !dims_.empty();
        for (int64_t dim : dims_) {
            if (dim < 0) return -1;
            size *= dim;
        }
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge

namespace AscendC {
using TensorShape = ge::Shape;
}
