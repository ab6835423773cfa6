"""The vocabulary of formulas. Each operator and function stands for one vector instruction,
unless its docstring says otherwise."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from ascendsim.ascendc._vector import elementwise as basic
from ascendsim.ascendc._vector.conversions import Cast, RoundMode
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.ascendc._vector.forms import dense_repeat_strides
from ascendsim.ascendc._vector.params import BinaryRepeatParams, UnaryRepeatParams
from ascendsim.memory.dtypes import BF16, F16, F32, S32, U16, U32, DType, raw_type

Term: TypeAlias = "Lanes | float"

# What follows the operands of a basic call that takes MASK as it stands.
_UNARY, _BINARY, _FILL = (0, 1, UnaryRepeatParams()), (0, 1, BinaryRepeatParams()), (0, 1, 1, 8)


class Step:
    """`call(result, *operands, *rest, isSetMask=False)`. An input of the formula has no call."""

    def __init__(
        self,
        dtype: DType,
        call: Callable[..., None] | None = None,
        operands: Sequence["Lanes"] = (),
        rest: Sequence[Any] = (),
        lane_type: DType | None = None,
    ) -> None:
        self.dtype, self.call, self.operands, self.rest = dtype, call, operands, rest
        self.lane_type = lane_type  # that the call sees, if not the type of the elements
        self.depth: int = 1 + max((each.step.depth for each in operands), default=0)


class Lanes:
    """A vector of elements: the result of `step`, read as `dtype`."""

    def __init__(self, step: Step, dtype: DType | None = None) -> None:
        self.step, self.dtype = step, step.dtype if dtype is None else dtype

    def __add__(self, other: Term) -> "Lanes":
        return _either(basic.Add, basic.Adds, self, other)

    def __sub__(self, other: Term) -> "Lanes":
        return _binary(basic.Sub, self, other) if isinstance(other, Lanes) else self + -other

    def __rsub__(self, other: float) -> "Lanes":
        """Two instructions."""
        return -self + other

    def __mul__(self, other: Term) -> "Lanes":
        return _either(basic.Mul, basic.Muls, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: "Lanes") -> "Lanes":
        return _binary(basic.Div, self, other)

    def __rtruediv__(self, other: float) -> "Lanes":
        """Two instructions."""
        return filled(other, self.dtype) / self

    def __neg__(self) -> "Lanes":
        return self * -1

    def __abs__(self) -> "Lanes":
        return _unary(basic.Abs, self)

    def __and__(self, other: "Lanes") -> "Lanes":
        return Lanes(Step(self.dtype, basic.And, (self, other), _BINARY, U16))

    def __or__(self, other: "Lanes") -> "Lanes":
        return Lanes(Step(self.dtype, basic.Or, (self, other), _BINARY, U16))

    def __invert__(self) -> "Lanes":
        return Lanes(Step(self.dtype, basic.Not, (self,), _UNARY, U16))

    def __lshift__(self, bits: int) -> "Lanes":
        """As unsigned, since the shift of a signed type keeps its sign."""
        return _unary(basic.ShiftLeft, self.view(raw_type(self.dtype)), bits).view(self.dtype)

    def __rshift__(self, bits: int) -> "Lanes":
        return _unary(basic.ShiftRight, self, bits)

    def view(self, dtype: DType) -> "Lanes":
        """The same bits as another type of the same width. No instruction."""
        return Lanes(self.step, dtype)


def _unary(call: Callable[..., None], x: Lanes, *scalar: float) -> Lanes:
    return Lanes(Step(x.dtype, call, (x,), (*scalar, *_UNARY)))


def _binary(call: Callable[..., None], a: Lanes, b: Lanes) -> Lanes:
    return Lanes(Step(a.dtype, call, (a, b), _BINARY))


def _either(call: Callable[..., None], scalar: Callable[..., None], a: Lanes, b: Term) -> Lanes:
    return _binary(call, a, b) if isinstance(b, Lanes) else _unary(scalar, a, b)


def filled(value: float, dtype: DType) -> Lanes:
    return Lanes(Step(dtype, Duplicate, (), (value, *_FILL)))


def cast(x: Lanes, dtype: DType, mode: RoundMode = RoundMode.CAST_NONE) -> Lanes:
    strides = UnaryRepeatParams(1, 1, *dense_repeat_strides(dtype, x.dtype))
    return Lanes(Step(dtype, Cast, (x,), (mode, 0, 1, strides)))


def widened(x: Lanes) -> Lanes:
    """A 16-bit float as float32. Any other type stays as it is."""
    return cast(x, F32) if x.dtype in (F16, BF16) else x


def floor(x: Lanes) -> Lanes:
    return cast(x, F32, RoundMode.CAST_FLOOR)


def rint(x: Lanes) -> Lanes:
    return cast(x, F32, RoundMode.CAST_RINT)


def trunc(x: Lanes) -> Lanes:
    return cast(x, F32, RoundMode.CAST_TRUNC)


def exp(x: Lanes) -> Lanes:
    return _unary(basic.Exp, x)


def ln(x: Lanes) -> Lanes:
    return _unary(basic.Ln, x)


def sqrt(x: Lanes) -> Lanes:
    return _unary(basic.Sqrt, x)


def reciprocal(x: Lanes) -> Lanes:
    """An estimate, good to about eight bits."""
    return _unary(basic.Reciprocal, x)


def minimum(a: Lanes, b: Term) -> Lanes:
    return _either(basic.Min, basic.Mins, a, b)


def maximum(a: Lanes, b: Term) -> Lanes:
    return _either(basic.Max, basic.Maxs, a, b)


def clamp(x: Lanes, limit: float) -> Lanes:
    """`x`, held within `-limit` and `limit`. Two instructions."""
    return maximum(minimum(x, limit), -limit)


def sign_bit(x: Lanes) -> Lanes:
    """The top bit of a 32-bit type, as an int32_t 0 or 1."""
    return (x.view(U32) >> 31).view(S32)


def sign_mask(x: Lanes) -> Lanes:
    """All ones where the top bit of a 32-bit type is set, and else zero.

    Formulas choose with masks, since a comparison would read whole repeats, past the count.
    """
    return x.view(S32) >> 31


def select(mask: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """Four instructions."""
    return (chosen & mask) | (otherwise & ~mask)


def with_sign(magnitude: Lanes, x: Lanes) -> Lanes:
    """A float32 that is not negative, with the sign of `x`. Three instructions."""
    return magnitude | (sign_bit(x) << 31)


def polynomial(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """Horner's rule, with the constant term first. Two instructions a degree."""
    total = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        total = (total + coefficient) * x
    return total + coefficients[0]


def fit(function: Callable[[float], float], low: float, high: float, degree: int) -> list[float]:
    """The coefficients of the polynomial that meets `function` at an interval's Chebyshev nodes."""
    series = Chebyshev.interpolate(np.vectorize(function), degree, (low, high))
    return [float(each) for each in series.convert(kind=Polynomial).coef]
