"""Element-wise activations and gated linear units. Softmax has a family of its own."""

import math

from ascendsim.ascendc._library._math._calls import COUNT, SCRATCH, elementwise
from ascendsim.ascendc._library._math._lanes import (
    Lanes,
    exp,
    maximum,
    minimum,
    reciprocal,
    widened,
)
from ascendsim.memory.dtypes import BF16, F16, F32

__all__ = [
    "FasterGelu",
    "FasterGeluV2",
    "GeGLU",
    "Gelu",
    "ReGlu",
    "Sigmoid",
    "Silu",
    "SwiGLU",
    "Swish",
]

_LOCALS = "LocalTensor<T> dstLocal, LocalTensor<T> srcLocal"
_GATED = "LocalTensor<T> dstTensor, LocalTensor<T> srcTensor0, LocalTensor<T> srcTensor1"
# The usual approximation: gelu(x) = x * sigmoid(_GELU_SCALE * (x + _GELU_CUBIC * x^3)).
_GELU_SCALE, _GELU_CUBIC = math.sqrt(8 / math.pi), 0.044715

_gelu = elementwise(
    f"{_LOCALS}, {SCRATCH}, uint32_t dataSize",
    "<T, bool highPrecision = false, bool highPerformance = false>",
    widens=False,
    may_overlap=True,
)


def _swish(x: Lanes, beta: float) -> Lanes:
    return x / (exp(x * -beta) + 1)


def _quotient(a: Lanes, b: Lanes, estimates: bool) -> Lanes:
    return a * reciprocal(b) if estimates else a / b


@elementwise(widens=False, opens_with_barrier=True)
def Sigmoid(x: Lanes) -> Lanes:
    """dst = 1 / (1 + e^-src)."""
    return 1 / (exp(-x) + 1)


@elementwise(f"{_LOCALS}, uint32_t dataSize", widens=False)
def Silu(x: Lanes) -> Lanes:
    """dst = src / (1 + e^-src)."""
    return _swish(x, 1)


@elementwise(f"{_LOCALS}, uint32_t dataSize, PrimT<T> scalarValue", widens=False)
def Swish(x: Lanes, beta: float) -> Lanes:
    """dst = src / (1 + e^(-scalarValue * src))."""
    return _swish(x, beta)


@elementwise(f"{_GATED}, float scalarValue, {SCRATCH}, [{COUNT}]")
def SwiGLU(x: Lanes, gate: Lanes, beta: float) -> Lanes:
    """dst = src0 * src1 / (1 + e^(-scalarValue * src1))."""
    return x * _swish(gate, beta)


@elementwise(f"{_GATED}, {SCRATCH}, [{COUNT}]")
def GeGLU(x: Lanes, gate: Lanes) -> Lanes:
    """dst = src0 * gelu(src1), approximated as by `Gelu`."""
    cubic = (gate * gate + 1 / _GELU_CUBIC) * gate
    return x * (gate / (exp(cubic * (-_GELU_SCALE * _GELU_CUBIC)) + 1))


@elementwise(f"{_GATED}, {SCRATCH}, {COUNT}", types=(F16, BF16, F32))
def ReGlu(x: Lanes, gate: Lanes) -> Lanes:
    """dst = src0 * max(src1, 0)."""
    return x * maximum(gate, 0)


@_gelu
def Gelu(x: Lanes, highPrecision: bool, highPerformance: bool) -> Lanes:
    """dst = src / (1 + e^(-1.5957691 * (src + 0.044715 * src^3))).

    `highPrecision` computes half in float32. `highPerformance` estimates the reciprocal.
    """
    x = widened(x) if highPrecision else x
    y = (x * x * x * _GELU_CUBIC + x) * _GELU_SCALE
    # Neither exponential can overflow.
    return exp(minimum(y, 0)) * _quotient(x, exp(-abs(y)) + 1, highPerformance)


@_gelu
def FasterGelu(x: Lanes, highPrecision: bool, highPerformance: bool) -> Lanes:
    """dst = src / (1 + e^(-1.702 * src)). Its options are those of `Gelu`."""
    x = widened(x) if highPrecision else x
    return _quotient(x, exp(x * -1.702) + 1, highPerformance)


@_gelu
def FasterGeluV2(x: Lanes, highPrecision: bool, highPerformance: bool) -> Lanes:
    """dst = src / 2 + |src| * (0.5 - 0.1444 * (min(0.7071 * |src|, 1.769) - 1.769)^2).

    `highPrecision` computes half in float32. `highPerformance` changes nothing.
    """
    x = widened(x) if highPrecision else x
    shortfall = minimum(abs(x * 0.7071), 1.769) - 1.769
    return (shortfall * shortfall * -0.1444 + 0.5) * abs(x) + x * 0.5
