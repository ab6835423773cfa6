"""What happens to a result that its type cannot hold."""

import numpy as np

from ascendsim.memory.dtypes import BF16, F16, S4, U16, Array, DType, bit_width

_MAGNITUDE = np.uint16(0x7FFF)
# The bits of +Inf. Those of the largest finite value are one less, and those of NaN are more.
_INFINITY = {F16: 0x7C00, BF16: 0x7F80}


def saturate(values: Array) -> Array:
    """half or bfloat16_t results in saturation mode: ±Inf becomes ±MAX, and NaN becomes +0."""
    bits, infinity = values.view(U16), _INFINITY[values.dtype]
    magnitude = bits & _MAGNITUDE
    if magnitude.max() < infinity:
        return values
    finite = bits - (magnitude == infinity)
    return np.where(magnitude > infinity, np.uint16(0), finite).view(values.dtype)


def integer_range(dtype: DType) -> tuple[int, int]:
    bits = bit_width(dtype)
    if dtype.kind == "i" or dtype == S4:
        return -(1 << (bits - 1)), (1 << (bits - 1)) - 1
    return 0, (1 << bits) - 1


def clamp(values: Array, dtype: DType) -> Array:
    """Integers of a wider type as `dtype`, held at the ends of its range."""
    low, high = integer_range(dtype)
    clamped: Array = np.minimum(np.maximum(values, low), high).astype(dtype)
    return clamped
