// The conversions to bfloat16_t that the compiler calls, and that its own library lacks.
#include <stdint.h>

extern "C" __attribute__((weak)) __bf16 __truncsfbf2(float value) {
    uint32_t bits = __builtin_bit_cast(uint32_t, value);
    // A NaN stays one. All else rounds to nearest even.
    bits = value != value ? bits | 1 << 22 : bits + 0x7FFF + (bits >> 16 & 1);
    return __builtin_bit_cast(__bf16, static_cast<uint16_t>(bits >> 16));
}

extern "C" __attribute__((weak)) __bf16 __truncdfbf2(double value) {
    // Rounding to odd first makes the two roundings give what one would.
    const float nearest = static_cast<float>(value);
    uint32_t bits = __builtin_bit_cast(uint32_t, nearest);
    if (nearest != value) bits = (bits - (__builtin_fabs(nearest) > __builtin_fabs(value))) | 1;
    return __truncsfbf2(__builtin_bit_cast(float, bits));
}
