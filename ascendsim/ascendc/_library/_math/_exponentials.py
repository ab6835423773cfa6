"""Logarithms, the hyperbolic functions and their inverses, and `Exp` by a series."""

import math

from ascendsim.ascendc._library._math._calls import COUNT, ONE_SOURCE, SCRATCH, elementwise
from ascendsim.ascendc._library._math._lanes import Lanes, clamp, exp, floor, ln, sqrt, with_sign
from ascendsim.ascendc._library._math._recipes import FLOATS, Recipe
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector import elementwise as basic
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, Int
from ascendsim.prototypes import overloads

__all__ = ["Acosh", "Asinh", "Atanh", "Cosh", "Exp", "Log", "Log2", "Log10", "Sinh", "Tanh"]

_LN_2 = math.log(2)


@elementwise(f"{ONE_SOURCE}, [{COUNT}]", widens=False, ends_without_barrier=FLOATS)
def Log(x: Lanes) -> Lanes:
    """dst = ln(src). It ends without a barrier."""
    return ln(x)


@elementwise(ends_without_barrier=[F32])
def Log2(x: Lanes) -> Lanes:
    """dst = log2(src). For float32 it ends without a barrier."""
    return ln(x) * (1 / _LN_2)


@elementwise(f"{ONE_SOURCE}, [{COUNT}]", widens=False, ends_without_barrier=FLOATS)
def Log10(x: Lanes) -> Lanes:
    """dst = log10(src). It ends without a barrier."""
    return ln(x) * (1 / math.log(10))


@elementwise()
def Sinh(x: Lanes) -> Lanes:
    """dst = sinh(src)."""
    return exp(x - _LN_2) - exp(-x - _LN_2)


@elementwise()
def Cosh(x: Lanes) -> Lanes:
    """dst = cosh(src)."""
    larger = exp(abs(x) - _LN_2)
    return larger + 0.25 / larger


@elementwise()
def Tanh(x: Lanes) -> Lanes:
    """dst = tanh(src)."""
    square = exp(clamp(x, 10) * 2)
    return (square - 1) / (square + 1)


@elementwise()
def Asinh(x: Lanes) -> Lanes:
    """dst = asinh(src), for src within 65504 of zero."""
    return with_sign(ln(sqrt(x * x + 1) + abs(x)), x)


@elementwise()
def Acosh(x: Lanes) -> Lanes:
    """dst = acosh(src), for src from 1 to 65504."""
    return ln(sqrt(x * x - 1) + x)


@elementwise(ends_without_barrier=[F16])
def Atanh(x: Lanes) -> Lanes:
    """dst = atanh(src), for src between -1 and 1. For half it ends without a barrier."""
    return ln((1 + x) / (1 - x)) * 0.5


def _exp_by_series(x: Lanes, degree: int) -> Lanes:
    x = clamp(x, 128)  # so that infinity has a fraction
    whole = floor(x)
    fraction = x - whole
    total = fraction * (1 / degree) + 1
    for power in reversed(range(1, degree)):
        total = total * fraction * (1 / power) + 1
    return exp(whole) * total


_EXP = Recipe("Exp", _exp_by_series)


@overloads(
    "<T, uint8_t taylorExpandLevel, bool isReuseSource = false>"
    f"(LocalTensor<T> dstLocal, LocalTensor<T> srcLocal, {SCRATCH}, {COUNT})",
    extends=basic.Exp,
)
@internal.api("aiv")
def Exp(
    dstLocal: LocalTensor,
    srcLocal: LocalTensor,
    sharedTmpBuffer: LocalTensor | None = None,
    calCount: Int | None = None,
    *,
    taylorExpandLevel: Int,
    isReuseSource: bool = False,
) -> None:
    """dst = e^src. After `dst` and `src` come `count`, or `mask`, `repeatTime` and `repeatParams`.

    With `taylorExpandLevel`, it is the library's call, which multiplies e^floor(src) by a Taylor
    series of that degree for the fraction. Level 0 is the plain instruction.

    Pipe: V. Types: half, float32.
    """
    if degree := internal.field("Exp", "taylorExpandLevel", taylorExpandLevel, 8):
        tensors = {"dstLocal": dstLocal, "srcLocal": srcLocal}
        _EXP.run(tensors, calCount, sharedTmpBuffer, (degree,), isReuseSource)
    else:
        basic.Exp(dstLocal, srcLocal, calCount)
