"""Rounding, remainders, signs, clamps, `Xor`, and `Axpy` in float32."""

from ascendsim.ascendc._library._math._calls import COUNT, ONE_SOURCE, SCRATCH, elementwise
from ascendsim.ascendc._library._math._lanes import (
    Lanes,
    cast,
    clamp,
    floor,
    maximum,
    minimum,
    rint,
    trunc,
)
from ascendsim.ascendc._library._math._recipes import FLOATS, Recipe, constant
from ascendsim.ascendc._library._scratch import common_type
from ascendsim.ascendc._scalar import arithmetic as on_scalars
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector import elementwise as basic
from ascendsim.ascendc._vector.conversions import RoundMode
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, S16, S32, U16, Int, Scalar
from ascendsim.prototypes import overloads

__all__ = [
    "Axpy",
    "Ceil",
    "ClampMax",
    "ClampMin",
    "Floor",
    "Fmod",
    "Frac",
    "Round",
    "Sign",
    "Trunc",
    "Xor",
]

_COUNTED = f"{ONE_SOURCE}, {SCRATCH}, {COUNT}"
_CLAMP = f"{ONE_SOURCE}, {SCRATCH}, PrimT<T> scalar, {COUNT}"
_TWO_SOURCES = (
    "LocalTensor<T> dstTensor, LocalTensor<T> src0Tensor, LocalTensor<T> src1Tensor,"
    f" {SCRATCH}, [{COUNT}]"
)


@elementwise(_COUNTED, extends=on_scalars.Ceil)
def Ceil(x: Lanes) -> Lanes:
    """dst = src, rounded up. Given two integers instead, it returns `a / b`, rounded up."""
    return cast(x, F32, RoundMode.CAST_CEIL)


@elementwise(_COUNTED)
def Floor(x: Lanes) -> Lanes:
    """dst = src, rounded down."""
    return floor(x)


@elementwise(_COUNTED, may_overlap=True, ends_without_barrier=[F32])
def Round(x: Lanes) -> Lanes:
    """dst = src, rounded to nearest with ties to even. For float32 it ends without a barrier."""
    return rint(x)


@elementwise(may_overlap=True)
def Trunc(x: Lanes) -> Lanes:
    """dst = src, rounded towards zero."""
    return trunc(x)


@elementwise()
def Frac(x: Lanes) -> Lanes:
    """dst = src - trunc(src)."""
    return x - trunc(x)


@elementwise(widens=False)
def Sign(x: Lanes) -> Lanes:
    """dst = -1, 0 or 1, as src is negative, zero or positive. NaN gives 0."""
    # Twice `scale` lifts the smallest subnormal to 1, and an integer has no NaN or -0.
    scale, integer = (2.0**12, S16) if x.dtype == F16 else (2.0**75, S32)
    return cast(cast(clamp(x * scale * scale, 1), integer, RoundMode.CAST_RINT), x.dtype)


@elementwise(_CLAMP, widens=False, ends_without_barrier=FLOATS)
def ClampMax(x: Lanes, scalar: float) -> Lanes:
    """dst = min(src, scalar). It ends without a barrier."""
    return minimum(x, scalar)


@elementwise(_CLAMP, widens=False, ends_without_barrier=FLOATS)
def ClampMin(x: Lanes, scalar: float) -> Lanes:
    """dst = max(src, scalar). It ends without a barrier."""
    return maximum(x, scalar)


@elementwise(_TWO_SOURCES, opens_with_barrier=True)
def Fmod(a: Lanes, b: Lanes) -> Lanes:
    """dst = src0 - trunc(src0 / src1) * src1, each step rounded to float32, unlike C's `fmod`."""
    return a - trunc(a / b) * b


@elementwise(_TWO_SOURCES, types=(S16, U16))
def Xor(a: Lanes, b: Lanes) -> Lanes:
    """dst = src0 ^ src1, bit by bit."""
    return (a | b) & ~(a & b)


_AXPY = Recipe("Axpy", lambda y, x, scalar: x * scalar + y, reads_dst=True)


@overloads(
    "<T, U, bool isReuseSource = false>(LocalTensor<T> dstTensor, LocalTensor<U> srcTensor,"
    f" PrimT<U> scalarValue, LocalTensor<uint8_t> sharedTmpBuffer, {COUNT})",
    extends=basic.Axpy,
)
@internal.api("aiv")
def Axpy(
    dstTensor: LocalTensor,
    srcTensor: LocalTensor,
    scalarValue: Scalar,
    sharedTmpBuffer: LocalTensor,
    calCount: Int,
    *,
    isReuseSource: bool = False,
) -> None:
    """dst += src * scalarValue. Then come `count`, or `mask`, `repeatTime` and `repeatParams`.

    With `sharedTmpBuffer`, it is the library's call, which computes half sources in float32.

    Pipe: V. Types: half, float32, half to float32.
    """
    source = common_type("Axpy", FLOATS, srcTensor=srcTensor)
    common_type("Axpy", FLOATS if source == F16 else [F32], dstTensor=dstTensor)
    if source == F32:
        basic.Axpy(dstTensor, srcTensor, scalarValue, calCount)
    else:
        tensors = {"dstTensor": dstTensor, "srcTensor": srcTensor}
        _AXPY.run(tensors, calCount, sharedTmpBuffer, (constant(scalarValue, F16),))
