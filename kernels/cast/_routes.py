"""Which conversions lead from one element type to another, and how each one rounds."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from ascendsim.ascendc import RoundMode, bfloat16_t, int4b_t

from .._host import BLOCK_BYTES

DType: TypeAlias = np.dtype[Any]

F16, BF16, F32, S4 = (np.dtype(each) for each in ("f2", bfloat16_t, "f4", int4b_t))
S8, S16, S32, S64 = (np.dtype(each) for each in ("i1", "i2", "i4", "i8"))
U8, U16, U32, U64 = (np.dtype(each) for each in ("u1", "u2", "u4", "u8"))
FLOATS = (F16, BF16, F32)

# Pairs that one `Cast` converts.
_DIRECT = {
    F32: (F16, BF16, S16, S32, S64),
    F16: (F32, S4, S8, U8, S16, S32),
    BF16: (F32, S32),
    S4: (F16,),
    S8: (F16,),
    U8: (F16,),
    S16: (F16, F32),
    S32: (F16, F32, S16, S64),
    S64: (F32, S32),
}
# The types that a value passes through on the way, for every pair that is converted.
_MIDDLES: dict[tuple[DType, DType], tuple[DType, ...]] = {
    **{(src, dst): () for src, targets in _DIRECT.items() for dst in targets},
    **{(U8, dst): (F16,) for dst in (F32, S4, S8, S16, S32, U16, U32)},
    **{(U8, dst): (F16, F32) for dst in (BF16, S64, U64)},
    **{(S64, dst): (F32,) for dst in (F16, BF16)},
    **{(S64, dst): (F32, F16) for dst in (S4, S8, U8)},
    (S64, S16): (S32,),
    (F16, S64): (F32,),
}
# Types within which the bits are kept, unless the table above says otherwise.
_SAME_BITS = ({S8, U8}, {S16, U16}, {S32, U32}, {S64, U64}, {F16}, {BF16}, {F32})


def is_copy(src: DType, dst: DType) -> bool:
    return (src, dst) not in _MIDDLES and any({src, dst} <= types for types in _SAME_BITS)


def middle_types(src: DType, dst: DType) -> tuple[DType, ...]:
    """The types between `src` and `dst`. Raises ValueError if there is no route."""
    if (src, dst) in _MIDDLES or is_copy(src, dst):
        return _MIDDLES.get((src, dst), ())
    every_type = (*FLOATS, S4, S8, U8, S16, U16, S32, U32, S64, U64)
    targets = [str(each) for each in every_type if (src, each) in _MIDDLES or is_copy(src, each)]
    choices = f"can become {', '.join(targets)}" if targets else "is not a type of the vector unit"
    raise ValueError(f"there is no route from {src} to {dst}: {src} {choices}")


def round_mode(src: DType, dst: DType) -> RoundMode:
    """As in torch: floats are truncated to integers, and all else rounds to nearest even."""
    if src in FLOATS and dst not in FLOATS and dst != S4:
        return RoundMode.CAST_TRUNC
    if src == F32 or (src, dst) == (S64, F32):
        return RoundMode.CAST_RINT
    return RoundMode.CAST_NONE


def byte_count(elements: int, dtype: DTypeLike) -> int:
    return elements * BLOCK_BYTES // per_block(dtype)


def per_block(dtype: DTypeLike) -> int:
    """Elements in 32 bytes. Two int4 share a byte, though NumPy gives each its own."""
    return 2 * BLOCK_BYTES if dtype == S4 else BLOCK_BYTES // np.dtype(dtype).itemsize
