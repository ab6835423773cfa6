"""Conversion between element types, in each of the hardware's rounding modes.

A mode is the suffix of an intrinsic's name. int4 values travel as pairs in uint8 arrays.
"""

from collections.abc import Callable

import numpy as np

from ascendsim.isa import nibbles
from ascendsim.isa.numerics import halves
from ascendsim.isa.numerics.saturation import clamp, integer_range, saturate
from ascendsim.isa.registers import KEEP_INF_NAN, WRAP_CONVERSIONS
from ascendsim.memory.dtypes import (
    BF16,
    F16,
    F32,
    F64,
    FLOATS,
    S4,
    S8,
    S64,
    U16,
    U32,
    Array,
    DType,
    raw_type,
)

NEAREST_EVEN, FLOOR, CEILING, NEAREST_AWAY, TOWARD_ZERO, ODD = "rfcazo"


def converter(src: DType, dst: DType, mode: str, ctrl: int) -> Callable[[Array], Array]:
    """The conversion while CTRL holds `ctrl`. No mode means nearest even."""
    mode = mode or NEAREST_EVEN
    wraps = bool(ctrl & WRAP_CONVERSIONS)
    if src == S4:
        return lambda pairs: nearest(nibbles.unpack(pairs), dst)
    if dst not in FLOATS:
        if src not in FLOATS:
            return (lambda x: x.astype(dst)) if wraps else (lambda x: clamp(x.astype(S64), dst))
        return lambda x: _to_integer(_INTEGRAL[mode](nearest(x, F32)), dst, wraps)
    if src == dst:
        return lambda x: _INTEGRAL[mode](x) + 0  # -0 + 0 is +0

    def to_float(x: Array) -> Array:
        return nearest(x, dst) if mode == NEAREST_EVEN else _directed(x, dst, mode)

    return to_float if dst == F32 or ctrl & KEEP_INF_NAN else lambda x: saturate(to_float(x))


def nearest(x: Array, dst: DType) -> Array:
    """To a float type, with ties to even. The 16-bit float types go only to float32."""
    if x.dtype == F16:
        return halves.widen(x)
    if x.dtype == BF16:
        return (x.view(U16).astype(U32) << 16).view(F32)
    if dst == F16:
        return halves.narrow(x.astype(F32, copy=False))
    return (_as_double(x) if x.dtype == S64 else x).astype(dst, copy=False)


def _directed(x: Array, dst: DType, mode: str) -> Array:
    """To a float type, by choosing between the two neighbours of each value."""
    exact, closest = _as_double(x), nearest(x, dst)
    magnitude = np.abs(exact)

    def magnitude_of(bits: Array) -> Array:
        return np.abs(nearest(bits.view(dst), F32)).astype(F64)

    # Whatever the sign, the next value away from zero has the next bit pattern.
    bits = closest.view(raw_type(dst))
    inner = bits - (magnitude_of(bits) > magnitude)
    below = magnitude_of(inner)
    inexact = below < magnitude
    if mode == NEAREST_AWAY:
        tie = inexact & (below + magnitude_of(inner + 1) == 2 * magnitude)
        bits = np.where(tie, inner + 1, bits)
    elif mode == ODD:
        bits = inner | inexact
    elif mode == TOWARD_ZERO:
        bits = inner
    else:
        bits = inner + (inexact & (exact < 0 if mode == FLOOR else exact > 0))
    return bits.view(dst)


def _as_double(x: Array) -> Array:
    """`x` as float64. An int64 too long for it is rounded to odd, so a later rounding is right."""
    if x.dtype == S64:
        sticky = (x & ~0x7FF) | (((x & 0x7FF) != 0) * 0x800)
        x = np.where((x >= (1 << 53)) | (x <= (-1 << 53)), sticky, x)
    return x.astype(F64)


def _round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    step: Array = np.copysign(np.abs(x - whole) >= 0.5, x)
    return whole + step


_INTEGRAL: dict[str, Callable[[Array], Array]] = {
    NEAREST_EVEN: np.rint,
    FLOOR: np.floor,
    CEILING: np.ceil,
    NEAREST_AWAY: _round_half_away,
    TOWARD_ZERO: np.trunc,
}


def _to_integer(whole: Array, dst: DType, wraps: bool) -> Array:
    """Integral float32 values. NaN gives 0 and ±Inf the ends of the range, wrapping or not."""
    low, high = integer_range(dst)
    holder = S8 if dst == S4 else dst
    beyond = float(high + 1)  # a power of two, so exact where `high` itself is not
    if low <= whole.min() and whole.max() < beyond:
        result = whole.astype(holder)
    else:
        result = np.where((whole >= low) & (whole < beyond), whole, 0).astype(holder)
        result[whole < low], result[whole >= beyond] = low, high
        if wraps:
            result = np.where(np.isfinite(whole), _low_bits(whole).astype(holder), result)
    return nibbles.pack(result) if dst == S4 else result


def _low_bits(whole: Array) -> Array:
    """The int64 that is congruent to each value."""
    turn = 2.0**64
    rest = np.fmod(whole.astype(F64), turn)
    centred: Array = rest - turn * (rest >= turn / 2) + turn * (rest < -turn / 2)
    return centred.astype(S64)
