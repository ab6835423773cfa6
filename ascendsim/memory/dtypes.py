"""Element types, under the vendor's names, and scalars converted as C converts them."""

import math
import operator
import struct
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ascendsim.memory.placeholder import Placeholder

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Scalar: TypeAlias = SupportsFloat
Int: TypeAlias = SupportsIndex

F16, F32, F64, BF16 = (np.dtype(t) for t in ("f2", "f4", "f8", ml_dtypes.bfloat16))
S4, S8, S16, S32, S64 = (np.dtype(t) for t in (ml_dtypes.int4, "i1", "i2", "i4", "i8"))
U8, U16, U32, U64 = (np.dtype(t) for t in ("u1", "u2", "u4", "u8"))

FLOATS = frozenset({F16, BF16, F32, F64})
_NAMES: dict[DType, str] = {F16: "half", BF16: "bfloat16_t", F32: "float32", F64: "float64"}
_NAMES |= {t: f"{t.name}_t" for t in (S8, S16, S32, S64, U8, U16, U32, U64)} | {S4: "int4b_t"}
_RAW: dict[int, DType] = {1: U8, 2: U16, 4: U32, 8: U64}
# Equal dtypes need not be identical, and hot paths compare by identity.
_CANONICAL = {dtype: dtype for dtype in _NAMES} | {np.dtype(bool): U8}


def numpy_type(dtype: Any) -> DType:
    """`np.dtype(dtype)`, for torch's types too."""
    is_torch = type(dtype).__module__ == "torch"
    resolved: DType = np.dtype(str(dtype).removeprefix("torch.") if is_torch else dtype)
    return resolved


def element_type(dtype: DTypeLike) -> DType:
    """`dtype` as a NumPy dtype, if the core can hold it. `float` is C's, and `bool` a byte."""
    if isinstance(dtype, np.dtype) and (known := _CANONICAL.get(dtype)) is not None:
        return known
    try:
        resolved = F32 if dtype is float else numpy_type(dtype)
    except TypeError:
        resolved = None
    if dtype is None or resolved is None or resolved not in _CANONICAL:
        raise TypeError(f"{dtype!r} is not an element type; use {', '.join(_NAMES.values())}")
    return _CANONICAL[resolved]


def type_name(dtype: DType) -> str:
    """The name that a kernel uses for `dtype`."""
    return _NAMES[dtype]


def bit_width(dtype: DType) -> int:
    size = dtype.itemsize
    return 4 if size == 1 and dtype == S4 else 8 * size


def raw_type(dtype: DType) -> DType:
    """The unsigned type of the same size, in which bits move unchanged."""
    return _RAW[dtype.itemsize]


def to_bits(value: Any, dtype: DType) -> int:
    """The bits of `(dtype) value`: floats round to nearest even, integers truncate and wrap."""
    if type(value) is int and dtype not in FLOATS:
        return value & ((1 << bit_width(dtype)) - 1)
    if type(value) is float and dtype is F32 and -1e38 < value < 1e38:
        return int.from_bytes(struct.pack("<f", value), "little")
    if isinstance(value, Placeholder):
        return 0
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise TypeError(f"expected a number of type {type_name(dtype)}, got {value!r}")
    if dtype in FLOATS:
        with np.errstate(all="ignore"):
            return int(np.array(float(value)).astype(dtype).view(raw_type(dtype)))
    if not hasattr(value, "__index__"):
        value = int(value) if math.isfinite(value) else 0
    return operator.index(value) & ((1 << bit_width(dtype)) - 1)


def from_bits(bits: Int, dtype: DType) -> Any:
    """The NumPy scalar of type `dtype` that has these bits."""
    return np.array(bits, raw_type(dtype)).view(dtype)[()]
