// The bounds-checked copies of securec.h.
#pragma once

#include <stdio.h>
#include <string.h>

using errno_t = int;

#define EOK 0

namespace ascendsim {

constexpr errno_t kOutOfRange = 34;

}  // namespace ascendsim

inline errno_t memmove_s(void* to, size_t room, const void* from, size_t size) {
    if (!to || !from || size > room) return ascendsim::kOutOfRange;
    memmove(to, from, size);
    return EOK;
}

inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t size) {
    return memmove_s(to, room, from, size);
}

inline errno_t strcpy_s(char* to, size_t room, const char* from) {
    return memmove_s(to, room, from, strlen(from) + 1);
}

// Apple's C library has a function of this name, with the same meaning.
#ifndef __APPLE__
inline errno_t memset_s(void* to, size_t room, int byte, size_t size) {
    if (!to) return ascendsim::kOutOfRange;
    memset(to, byte, size < room ? size : room);
    return size > room ? ascendsim::kOutOfRange : EOK;
}
#endif

#define sprintf_s snprintf
#define snprintf_s(to, room, count, ...) snprintf(to, room, __VA_ARGS__)
