"""Comparisons, which give one bit a lane, and selection by such bits."""

from collections.abc import Iterator
from enum import IntEnum
from numbers import Integral
from typing import Any

from ascendsim import cce
from ascendsim.ascendc._tensors.tensors import LocalTensor, Tensor, pointer_of
from ascendsim.ascendc._tensors.typed import member_of
from ascendsim.ascendc._vector.forms import (
    Mask,
    binary_strides,
    is_count_form,
    set_mask,
    unary_strides,
)
from ascendsim.ascendc._vector.params import BinaryParams, UnaryParams
from ascendsim.ascendc._vector.selection import SELMODE, Select
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Problem
from ascendsim.memory.dtypes import U8, Int, Scalar
from ascendsim.memory.units import REPEAT_BYTES
from ascendsim.prototypes import cpp, cpp_enum

__all__ = [
    "CMPMODE",
    "SELMODE",
    "Compare",
    "CompareScalar",
    "Compares",
    "GetCmpMask",
    "Select",
    "SetCmpMask",
]

# The most repeats whose bits end on a block boundary for both types.
_ALIGNED_REPEATS = 252


@cpp_enum(base="uint8_t")
class CMPMODE(IntEnum):
    """The relation that a comparison tests."""

    LT = 0
    GT = 1
    EQ = 2
    LE = 3
    GE = 4
    NE = 5


_VCMPV, _VCMPVS, _VCMP = (
    [getattr(cce, f"{family}_{mode.name.lower()}") for mode in CMPMODE]
    for family in ("vcmpv", "vcmpvs", "vcmp")
)


@cpp(
    "<T, U>(LocalTensor<U> dst, LocalTensor<T> src0, LocalTensor<T> src1, CMPMODE cmpMode,"
    " uint32_t count)",
    "<T, U, bool isSetMask = true>(LocalTensor<U> dst, LocalTensor<T> src0, LocalTensor<T> src1,"
    " CMPMODE cmpMode, Mask mask, uint8_t repeatTime, BinaryRepeatParams repeatParams)",
    "<T, bool isSetMask = true>(LocalTensor<T> src0, LocalTensor<T> src1, CMPMODE cmpMode,"
    " Mask mask, BinaryRepeatParams repeatParams)",
)
@internal.api("aiv")
def Compare(
    dst: LocalTensor | None = None,
    src0: LocalTensor | None = None,
    src1: LocalTensor | CMPMODE | int | None = None,
    cmpMode: Mask | None = None,
    count: Mask | BinaryParams | None = None,
    repeatTime: Int | None = None,
    repeatParams: BinaryParams | None = None,
    *,
    mask: Mask | None = None,
    isSetMask: bool = True,
) -> None:
    """Compare two tensors, lane by lane, into bits. Any comparison with a NaN is false.

    `(dst, src0, src1, cmpMode, count)` and `(..., cmpMode, mask, repeatTime, repeatParams)` pack
    the bits in `dst`. They ignore the mask, and drop what `count` has beyond whole repeats of
    256 B. `(src0, src1, cmpMode, mask, repeatParams)` compares one repeat into CMPMASK.

    Pipe: V. Types: half, float32; int32_t for EQ into a tensor.
    """
    call = "Compare"
    if dst is None or not isinstance(src1, Tensor):
        # Without `dst`, what was given by position lies one place early.
        given = (dst, src0, src1, cmpMode, count, mask, repeatTime, repeatParams)
        _compare_into_cmpmask([value for value in given if value is not None], isSetMask)
        return
    intrinsic = _VCMPV[member_of(CMPMODE, call, "cmpMode", cmpMode)]
    bits, a, b = _bits(call, dst), pointer_of(call, "src0", src0), src1.GetPhyAddr()
    if is_count_form(call, count, mask, repeatTime, repeatParams):
        for at, repeats in _whole_repeats(call, a, count):
            intrinsic(bits + at // 8, a + at, b + at, repeats, 1, 1, 1, 8, 8, 8)
    else:
        intrinsic(bits, a, b, repeatTime, *binary_strides(call, repeatParams))


def _compare_into_cmpmask(arguments: list[Any], isSetMask: bool) -> None:
    call = "Compare"
    if len(arguments) != 5 or isinstance(arguments[-1], Integral):
        raise TypeError(
            "Compare takes `dst, src0, src1, cmpMode` and a count or a mask form, or else "
            "`src0, src1, cmpMode, mask, repeatParams`; to compare with a scalar, use Compares"
        )
    src0, src1, cmpMode, mask, repeatParams = arguments
    a, b = pointer_of(call, "src0", src0), pointer_of(call, "src1", src1)
    intrinsic = _VCMP[member_of(CMPMODE, call, "cmpMode", cmpMode)]
    strides = binary_strides(call, repeatParams)
    if isSetMask:
        set_mask(call, a.dtype, mask)
    intrinsic(a, b, 1, *strides)


@cpp(
    "<T, U>(LocalTensor<U> dst, LocalTensor<T> src0, PrimT<T> src1Scalar, CMPMODE cmpMode,"
    " uint32_t count)",
    "<T, U, bool isSetMask = true>(LocalTensor<U> dst, LocalTensor<T> src0, PrimT<T> src1Scalar,"
    " CMPMODE cmpMode, Mask mask, uint8_t repeatTime, UnaryRepeatParams repeatParams)",
)
@internal.api("aiv", src="src0", scalar="src1Scalar")
def Compares(
    dst: LocalTensor,
    src0: LocalTensor,
    src1Scalar: Scalar,
    cmpMode: CMPMODE | int,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    repeatParams: UnaryParams | None = None,
    *,
    mask: Mask | None = None,
    isSetMask: bool = True,
) -> None:
    """Compare with a scalar, into bits packed in `dst`. Any comparison with a NaN is false.

    It takes `count`, or `(mask, repeatTime, repeatParams)`. The mask is ignored, and what `count`
    has beyond whole repeats of 256 B is dropped. `CompareScalar` is the older name.

    Pipe: V. Types: half, float32; int32_t for EQ.
    """
    call = "Compares"
    intrinsic = _VCMPVS[member_of(CMPMODE, call, "cmpMode", cmpMode)]
    bits, values = _bits(call, dst), pointer_of(call, "src0", src0)
    if is_count_form(call, count, mask, repeatTime, repeatParams):
        for at, repeats in _whole_repeats(call, values, count):
            intrinsic(bits + at // 8, values + at, src1Scalar, repeats, 1, 1, 8, 8)
    else:
        intrinsic(bits, values, src1Scalar, repeatTime, *unary_strides(call, repeatParams))


CompareScalar = Compares


@cpp("<T>(LocalTensor<T> dst)")
@internal.api("aiv")
def GetCmpMask(dst: LocalTensor) -> None:
    """Store the 128 bits of CMPMASK.

    Pipe: V. Types: any.
    """
    cce.get_cmpmask(pointer_of("GetCmpMask", "dst", dst))


@cpp("<T>(LocalTensor<T> src)")
@internal.api("aiv")
def SetCmpMask(src: LocalTensor) -> None:
    """Load the 128 bits of CMPMASK.

    Pipe: V. Types: any.
    """
    cce.set_cmpmask(pointer_of("SetCmpMask", "src", src))


def _bits(call: str, dst: LocalTensor) -> Pointer:
    """Any integer tensor may hold bits; the intrinsic refuses the rest."""
    pointer = pointer_of(call, "dst", dst)
    return pointer.cast(U8) if pointer.dtype.kind in "iu" else pointer


def _whole_repeats(call: str, src: Pointer, count: Any) -> Iterator[tuple[int, int]]:
    """The first element and the repeats of each instruction."""
    width = REPEAT_BYTES // src.dtype.itemsize
    repeats, rest = divmod(internal.field(call, "count", count, 32), width)
    if rest:
        message = (
            f"{call} leaves out the last {rest} of its {count} elements, "
            "because it rounds `count` down to a multiple of 256 bytes"
        )
        help = f"round `count` up to a multiple of {width}"
        internal.report(Problem("truncated-copy", message, help, "warning"))
    for first in range(0, max(repeats, 1), _ALIGNED_REPEATS):
        yield first * width, min(repeats - first, _ALIGNED_REPEATS)
