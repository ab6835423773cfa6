"""Arithmetic on the scalar unit: rounded divisions, bit counts and conversions."""

from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._tensors.tensors import Tensor
from ascendsim.ascendc._tensors.typed import member_of
from ascendsim.ascendc._vector.conversions import RoundMode
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import BF16, F16, S32, Int, Scalar, element_type, type_name
from ascendsim.memory.units import ceil_div
from ascendsim.prototypes import cpp

__all__ = [
    "AlignUp",
    "Ceil",
    "CeilDivision",
    "CountBitsCntSameAsSignBit",
    "CountLeadingZero",
    "DivCeil",
    "GetBitCount",
    "GetSFFValue",
    "ScalarCast",
    "ScalarCountLeadingZero",
    "ScalarGetCountOfValue",
    "ScalarGetSFFValue",
    "ToBfloat16",
    "ToFloat",
]

_CONVERSIONS = {
    (F16, RoundMode.CAST_ODD): cce.conv_f322f16o,
    (S32, RoundMode.CAST_RINT): cce.conv_f322s32r,
    (S32, RoundMode.CAST_FLOOR): cce.conv_f322s32f,
    (S32, RoundMode.CAST_CEIL): cce.conv_f322s32c,
    (S32, RoundMode.CAST_ROUND): cce.conv_f322s32a,
}


def _quotient(call: str, a: SupportsIndex, b: SupportsIndex) -> int:
    if isinstance(a, Tensor):
        raise TypeError(f"{call} here divides integers; to round a tensor up, Cast with CAST_CEIL")
    dividend, divisor = internal.integer(call, "a", a), internal.integer(call, "b", b)
    if not divisor:
        raise ValueError(f"`b` of {call} must be at least 1, got 0")
    return ceil_div(dividend, divisor)


def Ceil(a: SupportsIndex, b: SupportsIndex) -> int:
    """`a / b`, rounded up.

    Pipe: S. Types: integers.
    """
    return _quotient("Ceil", a, b)


def DivCeil(a: SupportsIndex, b: SupportsIndex) -> int:
    """`a / b`, rounded up.

    Pipe: S. Types: integers.
    """
    return _quotient("DivCeil", a, b)


def CeilDivision(a: SupportsIndex, b: SupportsIndex) -> int:
    """`(a + b - 1) / b` in C's signed arithmetic, or 0 if `b` is 0.

    Pipe: S. Types: integers.
    """
    divisor = internal.integer("CeilDivision", "b", b, signed=True)
    dividend = internal.integer("CeilDivision", "a", a, signed=True) + divisor - 1
    if not divisor:
        return 0
    return abs(dividend) // abs(divisor) * (1 if dividend * divisor > 0 else -1)


def AlignUp(a: SupportsIndex, b: SupportsIndex) -> int:
    """`a`, rounded up to a multiple of `b`.

    Pipe: S. Types: integers.
    """
    return _quotient("AlignUp", a, b) * b.__index__()


def _bit(call: str, countValue: Int) -> int:
    bit = internal.integer(call, "countValue", countValue)
    if bit > 1:
        raise ValueError(f"`countValue` of {call} must be 0 or 1, got {bit}")
    return bit


@cpp("<int countValue>(uint64_t valueIn) -> int64_t")
@internal.api()
def GetBitCount(countValue: Int, valueIn: Int) -> Any:
    """How many of the 64 bits equal `countValue`. `ScalarGetCountOfValue` is the older name.

    Pipe: S. Types: uint64_t.
    """
    return (cce.bcnt0, cce.bcnt1)[_bit("GetBitCount", countValue)](valueIn)


@cpp("<int countValue>(uint64_t valueIn) -> int64_t")
@internal.api()
def GetSFFValue(countValue: Int, valueIn: Int) -> Any:
    """The lowest bit that equals `countValue`, or -1. `ScalarGetSFFValue` is the older name.

    Pipe: S. Types: uint64_t.
    """
    return (cce.sff0, cce.sff1)[_bit("GetSFFValue", countValue)](valueIn)


@cpp("(uint64_t valueIn) -> int64_t")
@internal.api()
def CountLeadingZero(valueIn: Int) -> Any:
    """The zeros above the highest set bit. `ScalarCountLeadingZero` is the older name.

    Pipe: S. Types: uint64_t.
    """
    return cce.clz(valueIn)


@cpp("(int64_t valueIn) -> int64_t")
@internal.api()
def CountBitsCntSameAsSignBit(valueIn: Int) -> Any:
    """How many bits after the sign repeat it; -1 if all do.

    Pipe: S. Types: int64_t.
    """
    return cce.sflbits(valueIn)


ScalarGetCountOfValue = GetBitCount
ScalarGetSFFValue = GetSFFValue
ScalarCountLeadingZero = CountLeadingZero


@cpp("<T, U, RoundMode roundMode>(T valueIn) -> U")
@internal.api()
def ScalarCast(U: DTypeLike, roundMode: RoundMode | int, valueIn: Scalar) -> Any:
    """Round a float to half (CAST_ODD), or to int32_t (CAST_RINT, FLOOR, CEIL or ROUND).

    C++ also calls it `Cast`.

    Pipe: S. Types: float32 to half or int32_t.
    """
    dtype, mode = element_type(U), member_of(RoundMode, "ScalarCast", "roundMode", roundMode)
    if (dtype, mode) not in _CONVERSIONS:
        message = f"ScalarCast: there is no conversion to {type_name(dtype)} with {mode.name}"
        legal = ", ".join(f"{type_name(to)} with {how.name}" for to, how in _CONVERSIONS)
        raise Fault("illegal-instruction", message, f"use {legal}")
    return _CONVERSIONS[dtype, mode](valueIn)


def ToFloat(bVal: Any) -> Any:
    """A bfloat16_t scalar as a float, which is exact.

    Pipe: S. Types: bfloat16_t.
    """
    if not hasattr(bVal, "__float__"):
        raise TypeError(f"`bVal` of ToFloat must be a number, got {bVal!r}")
    # Without data a scalar read gives a placeholder, which survives arithmetic but not `float`.
    return float(bVal) if hasattr(bVal, "dtype") else bVal * 1.0


def ToBfloat16(fVal: Any) -> Any:
    """A float scalar as a bfloat16_t, rounded to nearest even.

    Pipe: S. Types: float32.
    """
    if not hasattr(fVal, "__float__"):
        raise TypeError(f"`fVal` of ToBfloat16 must be a number, got {fVal!r}")
    return fVal if internal.is_unknown(fVal) else BF16.type(cce.float32(fVal))
