// `min`, `max`, `abs` and `sqrt` of scalars, which device code has without
// including anything.
#pragma once

#if defined(__DAV_C220_CUBE__) || defined(__DAV_C220_VEC__)

// Plain overloads, so that they win over the templates that `using namespace
// std` brings in.
#define ASCENDSIM_EXTREMES(T)                           \
    constexpr T min(T a, T b) { return b < a ? b : a; } \
    constexpr T max(T a, T b) { return a < b ? b : a; }
#define ASCENDSIM_INTEGER_MATH(T)                  \
    ASCENDSIM_EXTREMES(T)                          \
    ASCENDSIM_EXTREMES(unsigned T)                 \
    template <class = void>                        \
    int64_t sqrt(T x) {                            \
        return (int64_t)__builtin_sqrt((double)x); \
    }

ASCENDSIM_INTEGER_MATH(char)
ASCENDSIM_INTEGER_MATH(short)
ASCENDSIM_INTEGER_MATH(int)
ASCENDSIM_INTEGER_MATH(long)
ASCENDSIM_INTEGER_MATH(long long)
ASCENDSIM_EXTREMES(float)
ASCENDSIM_EXTREMES(half)

#undef ASCENDSIM_INTEGER_MATH
#undef ASCENDSIM_EXTREMES

// Templates, so that they do not clash with those of <cmath>.
template <class = void>
float sqrt(float x) {
    return __builtin_sqrtf(x);
}
template <class = void>
half sqrt(half x) {
    return (half)__builtin_sqrtf((float)x);
}

// A template, so that it yields to the C library's own where that is included
// too.
template <class T, class = decltype(-T() < T())>
constexpr T abs(T x) {
    return x <= T() ? T() - x : x;
}

#endif
