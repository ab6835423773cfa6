// BEGIN_TILING_DATA_DEF. Such a class holds nothing but its fields, in the layout that the kernel
// reads, and lists them at start-up so that a struct can be written for the kernel.
#pragma once

#include "ascendsim/operators/registry.h"
#include "ascendsim/operators/secure_c.h"

namespace ascendsim {

// `count` is 0 for a field that is no array.
bool AddTilingField(const char* owner, const char* type, const char* name, size_t count,
                    bool is_struct);
bool AddTilingClass(const char* user, const char* name);

// A class that was given a buffer is copied there when it dies, or when the tiling function ends.
void BindTiling(const void* object, size_t size, void* buffer);
void ReleaseTiling(const void* object, size_t size);

template <class Self>
struct alignas(8) TilingClass {
    size_t GetDataSize() const { return sizeof(Self); }
    void SaveToBuffer(void* buffer, size_t capacity) const {
        memcpy_s(buffer, capacity, this, sizeof(Self));
    }
    void SetDataPtr(void* buffer) { BindTiling(this, sizeof(Self), buffer); }
};

}  // namespace ascendsim

#define BEGIN_TILING_DATA_DEF(name)                      \
    class name : public ::ascendsim::TilingClass<name> { \
        static constexpr const char* kClassName = #name; \
                                                         \
    public:                                              \
        ~name() { ::ascendsim::ReleaseTiling(this, sizeof(name)); }

#define ASCENDSIM_LIST_FIELD(type, name, count, is_struct) \
    static inline const bool name##_listed_ =              \
        ::ascendsim::AddTilingField(kClassName, #type, #name, count, is_struct);

#define TILING_DATA_FIELD_DEF(type, name)            \
    ASCENDSIM_LIST_FIELD(type, name, 0, false)       \
    type name##_ = {};                               \
    void set_##name(type value) { name##_ = value; } \
    type get_##name() const { return name##_; }

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                       \
    ASCENDSIM_LIST_FIELD(type, name, count, false)                                         \
    type name##_[count] = {};                                                              \
    void set_##name(const type* values) { std::memmove(name##_, values, sizeof name##_); } \
    type* get_##name() { return name##_; }

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
    ASCENDSIM_LIST_FIELD(type, name, 0, true)    \
    alignas(8) type name;

#define END_TILING_DATA_DEF \
    }                       \
    ;

// `user` is an operator's name, and after it `_KEY` if the class is for one tiling key only.
#define REGISTER_TILING_DATA_CLASS(user, name) \
    ASCENDSIM_AT_START(bool) = ::ascendsim::AddTilingClass(#user, #name);
