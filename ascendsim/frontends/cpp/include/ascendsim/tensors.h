// LocalTensor, GlobalTensor and LocalMemAllocator.
#pragma once

#include "ascendsim/intrinsics.h"

namespace AscendC {

constexpr Hardware GetPhyType(TPosition position) {
    switch (position) {
        case TPosition::GM:
        case TPosition::CO2:
            return Hardware::GM;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::SPM:
        case TPosition::TSCM:
            return Hardware::L1;
        case TPosition::A2:
            return Hardware::L0A;
        case TPosition::B2:
            return Hardware::L0B;
        case TPosition::C2:
            return Hardware::BIAS;
        case TPosition::CO1:
            return Hardware::L0C;
        case TPosition::C2PIPE2GM:
            return Hardware::FIXBUF;
        default:
            return Hardware::UB;
    }
}

using TTagType = int32_t;
using TBufHandle = uint8_t*;

// A kernel may define this as 0, to make its tensors smaller. Ours keep their room regardless.
#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

struct ShapeInfo {
    static constexpr int kMostAxes = 8;

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[kMostAxes] = {};
    uint32_t originalShape[kMostAxes] = {};
    DataFormat dataFormat = DataFormat::ND;

    constexpr ShapeInfo() = default;
    constexpr ShapeInfo(uint8_t dims, const uint32_t sizes[], uint8_t originalDims,
                        const uint32_t originalSizes[], DataFormat format)
        : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format) {
        for (int i = 0; i < kMostAxes; ++i) {
            shape[i] = i < dims ? sizes[i] : 0;
            originalShape[i] = i < originalDims ? originalSizes[i] : 0;
        }
    }
    constexpr ShapeInfo(uint8_t dims, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, sizes, dims, sizes, format) {}

    static constexpr const char* python_name = "ShapeInfo";
    template <class Visitor>
    void visit(Visitor each) {
        each("shapeDim", shapeDim);
        each("shape", shape);
        each("originalShapeDim", originalShapeDim);
        each("originalShape", originalShape);
        each("dataFormat", dataFormat);
    }
};

struct TBuffAddr {
    uint32_t dataLen = 0;
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);
    // The handle of the tensor that Python gave, if this is a view of one. `bufferAddr` then
    // counts from its start, and what is not set here is as there. So AllocTensor need not wait.
    uint32_t origin = 0;
    bool hasLength = true;
};

}  // namespace AscendC

namespace ascendsim {

// The type in which an element goes to Python and back.
template <class T>
struct NumberOf {
    using type = T;
};
template <>
struct NumberOf<AscendC::int4b_t> {
    using type = int;
};
template <class T>
using Number = typename NumberOf<__remove_cv(T)>::type;

struct Located {
    uint32_t origin, address, length, position;
};

// Where the tensor behind a handle really is. It waits for Python, so the answers are kept.
template <int = 0>
const Located& locate(uint32_t origin) {
    static Located recent[256];
    Located& found = recent[origin % 256];
    if (found.origin != origin) {
        found.origin = origin;
        ASCENDSIM_FORWARD("service.locate", "-", Object{origin}, returned(found.address),
                          returned(found.length), returned(found.position));
    }
    return found;
}

// A `TBufHandle` is Python's handle in the guise of a pointer.
inline AscendC::TBuffAddr whole_buffer(uint64_t origin) {
    AscendC::TBuffAddr address;
    address.bufferHandle = __builtin_bit_cast(AscendC::TBufHandle, origin);
    address.origin = origin;
    address.hasLength = false;
    return address;
}

class LocalView {
public:
    AscendC::TBuffAddr address_;

    void SetAddr(const AscendC::TBuffAddr& address) { address_ = address; }
    AscendC::TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    uint64_t GetPhyAddr() const {
        return address_.bufferAddr + (address_.origin ? locate(address_.origin).address : 0);
    }
    uint32_t GetLength() const {
        if (address_.hasLength) return address_.dataLen;
        uint32_t whole = locate(address_.origin).length;
        return whole > address_.bufferAddr ? whole - address_.bufferAddr : 0;
    }
    int32_t GetPosition() const {
        return address_.origin ? locate(address_.origin).position : address_.logicPos;
    }
    void SetBufferLen(uint32_t dataLen) {
        address_.dataLen = dataLen;
        address_.hasLength = true;
    }
    void SetShapeInfo(const AscendC::ShapeInfo& shapeInfo) { shapeInfo_ = shapeInfo; }
    AscendC::ShapeInfo GetShapeInfo() const { return shapeInfo_; }
    void SetUserTag(AscendC::TTagType tag) { user_tag() = tag; }
    AscendC::TTagType GetUserTag() const { return user_tag(); }

    void put(const char* element) const {
        describe("local", element);
        bool has_shape = shapeInfo_.shapeDim != 0;
        send(address_.origin | uint64_t{address_.logicPos} << 32);
        send(address_.bufferAddr | uint64_t{address_.dataLen & 0x1fffffff} << 32 |
             uint64_t{address_.hasLength && address_.origin} << 61 | uint64_t{has_shape} << 62);
        if (has_shape || is_describing()) ascendsim::put(shapeInfo_);
    }
    void get() { address_ = whole_buffer(next_handle()); }

protected:
    void advance(int64_t bytes) {
        address_.bufferAddr += bytes;
        address_.dataLen = address_.dataLen > bytes ? address_.dataLen - bytes : 0;
    }

private:
    // A tag belongs to the buffer, so that it passes through a queue.
    AscendC::TTagType& user_tag() const {
        static struct {
            uint64_t buffer;
            AscendC::TTagType tag;
        } tags[64];
        uint64_t buffer = (GetPhyAddr() - (address_.origin ? address_.bufferAddr : 0)) << 8;
        buffer |= GetPosition();
        int i = 0;
        while (i < 63 && tags[i].buffer && tags[i].buffer != buffer) ++i;
        tags[i].buffer = buffer;
        return tags[i].tag;
    }

    AscendC::ShapeInfo shapeInfo_;
};

template <class Operation>
struct Deferred {
    Operation into;
};
template <class Operation>
Deferred(Operation) -> Deferred<Operation>;

}  // namespace ascendsim

namespace AscendC {

template <class T>
class LocalTensor : public ascendsim::LocalView {
public:
    using PrimType = PrimT<T>;
    using LocalView::GetPhyAddr;

    LocalTensor() = default;
    explicit LocalTensor(const TBuffAddr& address) { address_ = address; }
    LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize) {
        ASCENDSIM_FORWARD("ascendc.LocalTensor", "- - - -", dtype<T>, pos, addr, tileSize,
                          returned(*this));
    }

    LocalTensor operator[](uint32_t offset) const {
        LocalTensor view(address_);
        view.advance(bytes(static_cast<int32_t>(offset)));
        return view;
    }
    template <class U>
    LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(address_);
    }
    template <class U>
    void SetAddrWithOffset(const LocalTensor<U>& src, uint32_t offset) {
        address_ = src[offset].address_;
    }
    void InitBuffer(uint32_t bufferOffset, uint32_t bufferSize) {
        auto position = static_cast<uint8_t>(GetPosition());
        address_ = {static_cast<uint32_t>(bytes(bufferSize)), bufferOffset, nullptr, position};
    }

    uint64_t GetPhyAddr(uint32_t offset) const { return (*this)[offset].GetPhyAddr(); }
    uint32_t GetSize() const { return 8ll * GetLength() / ascendsim::element_bits<PrimType>; }
    void SetSize(uint32_t size) { SetBufferLen(bytes(size)); }

    PrimType GetValue(uint32_t index) const {
        if constexpr (__is_class(ascendsim::Number<PrimType>)) {
            return (*this)(index);
        } else {
            ascendsim::Number<PrimType> value{};
            ASCENDSIM_FORWARD("ascendc.LocalTensor.GetValue", "- -", *this, index, returned(value));
            return value;
        }
    }
    template <class S>
    void SetValue(uint32_t index, S value) const {
        if constexpr (__is_class(ascendsim::Number<PrimType>)) {
            (*this)(index) = value;
        } else {
            ASCENDSIM_FORWARD("ascendc.LocalTensor.SetValue", "- - -", *this, index,
                              static_cast<ascendsim::Number<PrimType>>(value));
        }
    }
    PrimType& operator()(uint32_t offset) const {
        return *__builtin_bit_cast(PrimType*, ascendsim::TENSOR_UB + GetPhyAddr(offset));
    }
    void Print(uint32_t len) const {
        ASCENDSIM_FORWARD("ascendc.DumpTensor", "- - -", *this, 0, len);
    }
    void Print() const { Print(GetSize()); }

    // `dst = a + b` and the like: see `tensor_operators.h`.
    template <class Operation>
    void operator=(const ascendsim::Deferred<Operation>& operation) {
        operation.into(*this);
    }

private:
    static constexpr int64_t bytes(int64_t count) {
        return count * ascendsim::element_bits<PrimType> / 8;
    }
};

template <class T>
class GlobalTensor {
public:
    using PrimType = PrimT<T>;

    PrimType* address_ = nullptr;
    uint64_t bufferSize_ = 0;
    CacheMode cacheMode_ = CacheMode::CACHE_MODE_NORMAL;

    void SetGlobalBuffer(const PrimType* buffer, uint64_t bufferSize = 0) {
        address_ = const_cast<PrimType*>(buffer);
        bufferSize_ = bufferSize;
    }
    void SetAddr(uint64_t offset) { address_ = GetPhyAddr(offset); }
    PrimType* GetPhyAddr(uint64_t offset = 0) const {
        return address_ + (__is_same(PrimType, int4b_t) ? offset / 2 : offset);
    }
    uint64_t GetSize() const { return bufferSize_; }

    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor view;
        view.SetGlobalBuffer(GetPhyAddr(offset), bufferSize_ > offset ? bufferSize_ - offset : 0);
        view.cacheMode_ = cacheMode_;
        return view;
    }
    template <class U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> view;
        view.SetGlobalBuffer(
            reinterpret_cast<PrimT<U>*>(address_),
            bufferSize_ * ascendsim::element_bits<PrimType> / ascendsim::element_bits<PrimT<U>>);
        view.cacheMode_ = cacheMode_;
        return view;
    }

    __remove_cv(PrimType) GetValue(uint64_t offset) const {
        if constexpr (__is_class(ascendsim::Number<PrimType>)) {
            return address_[offset];
        } else {
            ascendsim::Number<PrimType> value{};
            ASCENDSIM_FORWARD("ascendc.GlobalTensor.GetValue", "- -", *this,
                              static_cast<int64_t>(offset), returned(value));
            return value;
        }
    }
    void SetValue(uint64_t offset, PrimType value) const {
        if constexpr (__is_class(ascendsim::Number<PrimType>)) {
            address_[offset] = value;
        } else {
            ASCENDSIM_FORWARD("ascendc.GlobalTensor.SetValue", "- - -", *this,
                              static_cast<int64_t>(offset),
                              static_cast<ascendsim::Number<PrimType>>(value));
        }
    }
    PrimType& operator()(uint64_t offset) const { return address_[offset]; }

    template <CacheRwMode rwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) {
        cacheMode_ = mode;
    }
    void SetShapeInfo(const ShapeInfo& shapeInfo) { shapeInfo_ = shapeInfo; }
    ShapeInfo GetShapeInfo() const { return shapeInfo_; }

    ShapeInfo shapeInfo_;
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
public:
    LocalMemAllocator() {
        ASCENDSIM_FORWARD("ascendc.LocalMemAllocator", "-", hard, returned(allocator_));
    }
    uint32_t GetCurAddr() const {
        uint32_t address = 0;
        ASCENDSIM_FORWARD("ascendc.LocalMemAllocator.GetCurAddr", "-", allocator_,
                          returned(address));
        return address;
    }

    template <TPosition pos, class T>
    LocalTensor<T> Alloc(uint32_t tileSize) {
        return allocate<T>(tileSize, pos);
    }
    template <TPosition pos, class T, uint32_t tileSize>
    LocalTensor<T> Alloc() {
        return allocate<T>(tileSize, pos);
    }
    template <class T>
    LocalTensor<T> Alloc(uint32_t tileSize) {
        return allocate<T>(tileSize, nullptr);
    }
    template <class T, uint32_t tileSize>
    LocalTensor<T> Alloc() {
        return allocate<T>(tileSize, nullptr);
    }

private:
    template <class T, class Position>
    LocalTensor<T> allocate(uint32_t tileSize, Position pos) {
        LocalTensor<T> tensor;
        ASCENDSIM_FORWARD("ascendc.LocalMemAllocator.Alloc", "- - - pos", allocator_, dtype<T>,
                          tileSize, pos, returned(tensor));
        return tensor;
    }

    ascendsim::Object allocator_;
};

}  // namespace AscendC

namespace ascendsim {

template <class T>
struct Wire<AscendC::LocalTensor<T>> {
    static void put(const LocalView& tensor) { tensor.put(element_name<AscendC::PrimT<T>>()); }
    static void get(LocalView& tensor) { tensor.get(); }
};

template <class T>
struct Wire<AscendC::GlobalTensor<T>> {
    static void put(const AscendC::GlobalTensor<T>& tensor) {
        describe("global", element_name<AscendC::PrimT<T>>());
        bool has_shape = tensor.shapeInfo_.shapeDim != 0;
        bool bypasses_l2 = tensor.cacheMode_ == AscendC::CacheMode::CACHE_MODE_DISABLE;
        send(__builtin_bit_cast(uint64_t, tensor.address_));
        send(tensor.bufferSize_ << 3 >> 1 | has_shape << 1 | bypasses_l2);
        if (has_shape || is_describing()) ascendsim::put(tensor.shapeInfo_);
    }
    static void get(AscendC::GlobalTensor<T>& tensor) {
        tensor.address_ = reinterpret_cast<AscendC::PrimT<T>*>(receive());
        tensor.bufferSize_ = receive();
    }
};

}  // namespace ascendsim
