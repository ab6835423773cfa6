// What host code expects of tiling data, for the library's own tiling structs.
#pragma once

#define ASCENDSIM_TILING_FIELD(name)                        \
    void set_##name(decltype(name) value) { name = value; } \
    constexpr auto get_##name() const { return name; }

#define ASCENDSIM_TILING_DATA                                                       \
    constexpr size_t GetDataSize() const { return sizeof *this; }                   \
    void SaveToBuffer(void* buffer, size_t capacity) const {                        \
        if (capacity >= sizeof *this) __builtin_memcpy(buffer, this, sizeof *this); \
    }
