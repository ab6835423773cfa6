"""The primitive operations on each element type, under the saturation switches of CTRL.

Every result is rounded to the element type, so a compound instruction rounds at each step.
A second operand may be a zero-dimensional array, standing for a scalar.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from ascendsim.isa.numerics import halves
from ascendsim.isa.numerics.saturation import clamp, saturate
from ascendsim.isa.registers import KEEP_INF_NAN, SATURATE_INTEGERS
from ascendsim.memory.dtypes import F16, F32, F64, S64, U16, U32, Array, DType

Function = Callable[[Array], Array]


class Arithmetic:
    """NumPy's own operations, which are right for integers that wrap."""

    def add(self, a: Array, b: Array) -> Array:
        return a + b

    def subtract(self, a: Array, b: Array) -> Array:
        return a - b

    def multiply(self, a: Array, b: Array) -> Array:
        return a * b

    def divide(self, a: Array, b: Array) -> Array:
        return a / b

    def maximum(self, a: Array, b: Array) -> Array:
        return np.maximum(a, b)

    def minimum(self, a: Array, b: Array) -> Array:
        return np.minimum(a, b)

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def leaky_relu(self, x: Array, slope: Array) -> Array:
        return np.where(np.signbit(x), x * slope, x)

    def exact(self, function: Callable[..., Array], *operands: Array) -> Array:
        """Apply a function that NumPy evaluates exactly, or rounds correctly, in float32."""
        return function(*operands)

    def rounded(self, function: Function, x: Array) -> Array:
        """Evaluate a function in float64, and round once."""
        return function(x.astype(F64)).astype(x.dtype)


class _SaturatingInteger(Arithmetic):
    def add(self, a: Array, b: Array) -> Array:
        return clamp(a.astype(S64) + b, a.dtype)

    def subtract(self, a: Array, b: Array) -> Array:
        return clamp(a.astype(S64) - b, a.dtype)

    def multiply(self, a: Array, b: Array) -> Array:
        return clamp(a.astype(S64) * b, a.dtype)


class _Single(Arithmetic):
    """float32, in which -0 counts as less than +0."""

    def maximum(self, a: Array, b: Array) -> Array:
        return _settle_zeros(np.maximum(a, b), a, b, np.bitwise_and)

    def minimum(self, a: Array, b: Array) -> Array:
        return _settle_zeros(np.minimum(a, b), a, b, np.bitwise_or)

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0) + 0  # -0 + 0 is +0


def _settle_zeros(extreme: Array, a: Array, b: Array, combine_signs: np.ufunc) -> Array:
    """NumPy picks either of two equal operands, which matters if they are +0 and -0."""
    if extreme.all():
        return extreme
    return np.where(a == b, combine_signs(a.view(U32), b.view(U32)).view(F32), extreme)


class _Half(Arithmetic):
    """half. Going through float32 rounds as if once, since it has over twice the digits."""

    def __init__(self, finish: Function) -> None:
        self._finish = finish

    def add(self, a: Array, b: Array) -> Array:
        return self._finish(halves.add(a, b if b.ndim else np.full(a.shape, b)))

    def subtract(self, a: Array, b: Array) -> Array:
        return self.add(a, (b.view(U16) ^ 0x8000).view(F16))

    def multiply(self, a: Array, b: Array) -> Array:
        return self._finish(halves.multiply(a, b if b.ndim else np.full(a.shape, b)))

    def divide(self, a: Array, b: Array) -> Array:
        return self.exact(np.divide, a, b)

    def maximum(self, a: Array, b: Array) -> Array:
        return self.exact(_SINGLE.maximum, a, b)

    def minimum(self, a: Array, b: Array) -> Array:
        return self.exact(_SINGLE.minimum, a, b)

    def relu(self, x: Array) -> Array:
        return self.exact(_SINGLE.relu, x)

    def leaky_relu(self, x: Array, slope: Array) -> Array:
        return self.exact(_SINGLE.leaky_relu, x, slope)

    def exact(self, function: Callable[..., Array], *operands: Array) -> Array:
        singles = [halves.widen(x) if x.ndim else x.astype(F32) for x in operands]
        return self._finish(halves.narrow(function(*singles)))

    def rounded(self, function: Function, x: Array) -> Array:
        return self._finish(_every_half(function).take(x.view(U16)))


@cache
def _every_half(function: Function) -> Array:
    """`function` of each of the 65,536 bit patterns."""
    return _PLAIN.rounded(function, np.arange(1 << 16, dtype=U16).view(F16))


_PLAIN, _SATURATING_INTEGER, _SINGLE = Arithmetic(), _SaturatingInteger(), _Single()
_HALF, _SATURATING_HALF = _Half(lambda results: results), _Half(saturate)


def arithmetic(dtype: DType, ctrl: int) -> Arithmetic:
    """The operations on `dtype` while CTRL holds `ctrl`."""
    if dtype == F16:
        return _HALF if ctrl & KEEP_INF_NAN else _SATURATING_HALF
    if dtype == F32:
        return _SINGLE
    return _SATURATING_INTEGER if ctrl & SATURATE_INTEGERS else _PLAIN
