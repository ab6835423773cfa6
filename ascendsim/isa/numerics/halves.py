"""Half precision at SIMD speed. NumPy's is scalar code, ten to twenty times slower.

The results are NumPy's bit for bit, apart from the payload of a NaN.
"""

import numkong
import numpy as np

from ascendsim.memory.dtypes import F16, F32, Array


def add(a: Array, b: Array) -> Array:
    out = np.empty(a.shape, F16)
    numkong.add(a, b, out=out)
    return out


def multiply(a: Array, b: Array) -> Array:
    out = np.empty(a.shape, F16)
    numkong.multiply(a, b, out=out)
    return out


def widen(values: Array) -> Array:
    """half to float32, which is exact."""
    out = np.empty(values.shape, F32)
    numkong.astype(values, "float32", out=out)
    return out


def narrow(values: Array) -> Array:
    """float32 to half, rounded to nearest even."""
    out = np.empty(values.shape, F16)
    numkong.astype(values, "float16", out=out)
    return out
