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

// The compiler's way to make a constant of recorded tiling data.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
    struct {
        uint8_t each[sizeof(T)];
    } copied{};
    for (size_t i = 0; i < sizeof(T); ++i) copied.each[i] = bytes[i];
    return __builtin_bit_cast(T, copied);
}
