// Pointers into local memory. `cpp/source.py` writes the uses of this file.
//
// Such a pointer is a small number, as on the device. UB is the one local memory that a kernel can
// dereference, so a cast to `__ubuf__` adds a tag that tells it from a null or wild pointer. A cast
// back to an integer takes the tag off again.
#pragma once

namespace ascendsim {

// `cpp/addresses.py` has the whole map.
constexpr uint64_t TAGGED = 1ull << 44;
constexpr uint64_t RAW_UB = TAGGED + (1ull << 32);
constexpr uint64_t TENSOR_UB = TAGGED + (3ull << 32);  // for `tensor(i)`, which gets auto-sync
constexpr uint64_t TAGGED_END = TAGGED + (1ull << 34);
constexpr uint64_t SIMULATED_END = 1ull << 46;
constexpr uint64_t SMALL = 1ull << 32;

class InUb {
public:
    template <class T>
    explicit InUb(const T& from) {
        if constexpr (__is_array(T)) {
            value_ = __builtin_bit_cast(uint64_t, &from[0]);
        } else if constexpr (__is_pointer(T)) {
            value_ = __builtin_bit_cast(uint64_t, from);
        } else {
            value_ = (uint64_t)from;
        }
        if (value_ < SMALL) value_ += RAW_UB;
    }

    template <class T>
    operator T*() const {
        return __builtin_bit_cast(T*, value_);
    }

private:
    uint64_t value_;
};

template <class To, class From>
To ub_cast(const From& from) {
    return (To)(InUb)from;
}

// An array that is declared in a local memory. Those of one memory follow each other from 0.
template <int memory>
inline uint64_t placed_bytes = 0;

template <class Array, int memory, int declaration>
Array& place() {
    static uint64_t address = UINT64_MAX;
    if (address == UINT64_MAX) {
        constexpr uint64_t alignment = memory <= 1 ? 32 : 512;
        address = placed_bytes<memory>;
        if constexpr (!__is_unbounded_array(Array)) {
            placed_bytes<memory> += (sizeof(Array) + alignment - 1) / alignment * alignment;
        }
    }
    return *__builtin_bit_cast(Array*, address + (memory == 0 ? RAW_UB : 0));
}

}  // namespace ascendsim
