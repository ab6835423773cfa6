// A parameter struct's constructor takes its narrow fields wide, so that a wrap can be reported.
#pragma once

#include "ascendsim/builtins.h"

namespace ascendsim {

inline void report_wrap([[maybe_unused]] const char* owner, [[maybe_unused]] const char* field,
                        [[maybe_unused]] int64_t value, [[maybe_unused]] int bits) {
#if defined(__DAV_C220_CUBE__) || defined(__DAV_C220_VEC__)
    ASCENDSIM_FORWARD("service.field_wrapped", "- - - -", owner, field, value, bits);
#endif
}

template <class Narrow>
constexpr Narrow narrowed(int64_t value, const char* owner, const char* field) {
    if (value > static_cast<Narrow>(-1) && !__builtin_is_constant_evaluated()) {
        report_wrap(owner, field, value, 8 * sizeof(Narrow));
    }
    return static_cast<Narrow>(value);
}

}  // namespace ascendsim
