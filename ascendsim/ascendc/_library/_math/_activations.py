"""Element-wise activations and gated linear units. Softmax has a family of its own."""

import math
from collections.abc import Callable
from typing import Any

from attrs import evolve

from ascendsim.ascendc._library._math._lanes import Lanes, exp, maximum, minimum, reciprocal
from ascendsim.ascendc._library._math._recipes import (
    SCRATCH,
    TEMPLATE,
    Call,
    Formula,
    Recipe,
    constant,
    publish,
    unary,
)
from ascendsim.ascendc._tensors import LocalTensor
from ascendsim.cce import _door as door
from ascendsim.memory.dtypes import BF16, F16, F32, Int, Scalar
from ascendsim.prototypes import overloads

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


@unary(widens=False, opens_with_barrier=True)
def Sigmoid(x: Lanes) -> Lanes:
    """dst = 1 / (1 + e^-src)."""
    return 1 / (exp(-x) + 1)


def _swish(x: Lanes, beta: float) -> Lanes:
    return x / (exp(x * -beta) + 1)


_SILU, _SWISH = (Recipe(call, _swish, widens=False) for call in ("Silu", "Swish"))
_SWIGLU = Recipe("SwiGLU", lambda x, gate, beta: x * _swish(gate, beta))


@overloads(f"{TEMPLATE}({_LOCALS}, uint32_t dataSize)")
@door.api("aiv")
def Silu(
    dstLocal: LocalTensor, srcLocal: LocalTensor, dataSize: Int, *, isReuseSource: bool = False
) -> None:
    """dst = src / (1 + e^-src).

    Pipe: V. Types: half, float32.
    """
    _SILU.run({"dstLocal": dstLocal, "srcLocal": srcLocal}, dataSize, constants=(1.0,))


@overloads(f"{TEMPLATE}({_LOCALS}, uint32_t dataSize, PrimT<T> scalarValue)")
@door.api("aiv")
def Swish(
    dstLocal: LocalTensor,
    srcLocal: LocalTensor,
    dataSize: Int,
    scalarValue: Scalar,
    *,
    isReuseSource: bool = False,
) -> None:
    """dst = src / (1 + e^(-scalarValue * src)).

    Pipe: V. Types: half, float32.
    """
    tensors = {"dstLocal": dstLocal, "srcLocal": srcLocal}
    _SWISH.run(tensors, dataSize, constants=(constant(scalarValue, F32),))


@overloads(f"{TEMPLATE}({_GATED}, float scalarValue, {SCRATCH}, [uint32_t calCount])")
@door.api("aiv")
def SwiGLU(
    dstTensor: LocalTensor,
    srcTensor0: LocalTensor,
    srcTensor1: LocalTensor,
    scalarValue: Scalar,
    sharedTmpBuffer: LocalTensor | None = None,
    calCount: Int | None = None,
    *,
    isReuseSource: bool = False,
) -> None:
    """dst = src0 * src1 / (1 + e^(-scalarValue * src1)).

    Pipe: V. Types: half, float32.
    """
    tensors = {"dstTensor": dstTensor, "srcTensor0": srcTensor0, "srcTensor1": srcTensor1}
    _SWIGLU.run(tensors, calCount, sharedTmpBuffer, (constant(scalarValue, F32),))


def _gated(count: str, **manners: Any) -> Callable[[Formula], Call]:
    def decorate(formula: Formula) -> Call:
        recipe = Recipe(formula.__name__, formula, **manners)

        def call(
            dstTensor: LocalTensor,
            srcTensor0: LocalTensor,
            srcTensor1: LocalTensor,
            sharedTmpBuffer: LocalTensor | None = None,
            calCount: Int | None = None,
            *,
            isReuseSource: bool = False,
        ) -> None:
            tensors = {"dstTensor": dstTensor, "srcTensor0": srcTensor0, "srcTensor1": srcTensor1}
            recipe.run(tensors, calCount, sharedTmpBuffer)

        return publish(call, recipe, f"{TEMPLATE}({_GATED}, {SCRATCH}, {count})")

    return decorate


@_gated("[uint32_t calCount]")
def GeGLU(x: Lanes, gate: Lanes) -> Lanes:
    """dst = src0 * gelu(src1), approximated as by `Gelu`."""
    cubic = (gate * gate + 1 / _GELU_CUBIC) * gate
    return x * (gate / (exp(cubic * (-_GELU_SCALE * _GELU_CUBIC)) + 1))


@_gated("uint32_t calCount", types=(F16, BF16, F32))
def ReGlu(x: Lanes, gate: Lanes) -> Lanes:
    """dst = src0 * max(src1, 0)."""
    return x * maximum(gate, 0)


def _gelu(formula: Formula) -> Call:
    native = Recipe(formula.__name__, formula, widens=False, may_overlap=True)
    precise = evolve(native, widens=True)

    def call(
        dstLocal: LocalTensor,
        srcLocal: LocalTensor,
        sharedTmpBuffer: LocalTensor | None = None,
        dataSize: Int | None = None,
        *,
        highPrecision: bool = False,
        highPerformance: bool = False,
    ) -> None:
        tensors = {"dstLocal": dstLocal, "srcLocal": srcLocal}
        recipe = precise if highPrecision else native
        recipe.run(tensors, dataSize, sharedTmpBuffer, (bool(highPerformance),))

    template = "<T, bool highPrecision = false, bool highPerformance = false>"
    return publish(call, native, f"{template}({_LOCALS}, {SCRATCH}, uint32_t dataSize)")


def _quotient(a: Lanes, b: Lanes, estimates: bool) -> Lanes:
    return a * reciprocal(b) if estimates else a / b


@_gelu
def Gelu(x: Lanes, estimates: bool) -> Lanes:
    """dst = src / (1 + e^(-1.5957691 * (src + 0.044715 * src^3))).

    `highPrecision` computes half in float32. `highPerformance` estimates the reciprocal.
    """
    y = (x * x * x * _GELU_CUBIC + x) * _GELU_SCALE
    # Neither exponential can overflow.
    return exp(minimum(y, 0)) * _quotient(x, exp(-abs(y)) + 1, estimates)


@_gelu
def FasterGelu(x: Lanes, estimates: bool) -> Lanes:
    """dst = src / (1 + e^(-1.702 * src)). Its options are those of `Gelu`."""
    return _quotient(x, exp(x * -1.702) + 1, estimates)


@_gelu
def FasterGeluV2(x: Lanes, _estimates: bool) -> Lanes:
    """dst = src / 2 + |src| * (0.5 - 0.1444 * (min(0.7071 * |src|, 1.769) - 1.769)^2).

    `highPrecision` computes half in float32.
    """
    shortfall = minimum(abs(x * 0.7071), 1.769) - 1.769
    return (shortfall * shortfall * -0.1444 + 0.5) * abs(x) + x * 0.5
