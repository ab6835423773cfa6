// BEGIN_TILING_DATA_DEF. Such a class holds nothing but its fields, in the layout that the kernel
// reads, and lists them at start-up so that a struct can be written for the kernel.
#pragma once

#include <cstring>
#include <map>
#include <vector>

#include "ascendsim/operators/secure_c.h"

namespace ascendsim {

// What the tiling classes of a program have said of themselves.
struct Tilings {
    struct Field {
        const char *owner, *type, *name;
        size_t count;  // 0 if it is no array
        bool is_struct;
    };
    struct Bound {
        size_t size;
        void* buffer;
    };
    std::vector<Field> fields;
    std::vector<std::pair<const char*, const char*>> users;
    // A class that was given a buffer is copied there when it dies, or when tiling ends.
    std::map<const void*, Bound> bound;
};

inline Tilings& TheTilings() {
    static Tilings tilings;
    return tilings;
}

inline bool AddTilingField(Tilings::Field field) {
    TheTilings().fields.push_back(field);
    return true;
}

inline bool AddTilingClass(const char* user, const char* name) {
    TheTilings().users.emplace_back(user, name);
    return true;
}

inline void ReleaseTiling(const void* object, size_t size) {
    auto& bound = TheTilings().bound;
    auto found = bound.find(object);
    if (found == bound.end() || found->second.size != size) return;
    std::memcpy(found->second.buffer, object, size);
    bound.erase(found);
}

template <class Self>
struct alignas(8) TilingClass {
    size_t GetDataSize() const { return sizeof(Self); }
    void SaveToBuffer(void* buffer, size_t capacity) const {
        memcpy_s(buffer, capacity, this, sizeof(Self));
    }
    void SetDataPtr(void* buffer) { TheTilings().bound[this] = {sizeof(Self), buffer}; }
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
        ::ascendsim::AddTilingField({kClassName, #type, #name, count, is_struct});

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
#define REGISTER_TILING_DATA_CLASS(user, name)                 \
    [[maybe_unused]] static const bool user##_tiling_listed_ = \
        ::ascendsim::AddTilingClass(#user, #name);
