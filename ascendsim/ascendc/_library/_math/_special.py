"""The error function, the gamma function and their kin."""

import math

from ascendsim.ascendc._library._math._calls import COUNT, ONE_SOURCE, SCRATCH, elementwise
from ascendsim.ascendc._library._math._lanes import (
    Lanes,
    cast,
    clamp,
    exp,
    fit,
    floor,
    ln,
    maximum,
    minimum,
    polynomial,
    rint,
    select,
    sign_bit,
    sign_mask,
    with_sign,
)
from ascendsim.memory.dtypes import F16, F32

__all__ = ["Digamma", "Erf", "Erfc", "Lgamma"]

# erf(x) / x as a ratio of polynomials in x^2: a minimax fit up to x = 4, good to 2.5e-8.
_ERF_ABOVE = 1.12837914, 0.193545932, 0.0531018645, 0.00388338335, 0.000284567149, 1.98677986e-06
_ERF_BELOW = 1.0, 0.504858172, 0.115350363, 0.0152073282, 0.00118558145, 3.74202155e-05
_ERFC_VANISHES = 10.5
# From here on, three terms of the asymptotic series give Lgamma and Digamma in full precision.
_LARGE = 4
_ALL_INTEGERS = 2.0**24


@elementwise()
def Erf(x: Lanes) -> Lanes:
    """dst = erf(src)."""
    x = clamp(x, 4)
    square = x * x
    return x * polynomial(square, _ERF_ABOVE) / polynomial(square, _ERF_BELOW)


@elementwise()
def Erfc(x: Lanes) -> Lanes:
    """dst = 1 - erf(src), without cancellation."""

    def scaled(t: float) -> float:
        a = 2 * (1 + t) / (1 - t)
        return math.erfc(a) * math.exp(a * a)

    a = minimum(abs(x), _ERFC_VANISHES)
    last = (_ERFC_VANISHES - 2) / (_ERFC_VANISHES + 2)
    tail = polynomial((a - 2) / (a + 2), fit(scaled, -1, last, 11)) * exp(-(a * a))
    return with_sign(tail, x) + cast(sign_bit(x), F32) * 2


def _positive_lgamma(a: Lanes) -> Lanes:
    middle = (_LARGE - 1) / 2

    def without_zeros(offset: float) -> float:
        z = offset + middle
        return math.lgamma(1 + z) / (z * (z - 1))

    # gamma(a) is gamma(1 + z), over `a` if that is below 1.
    z = a - minimum(floor(a), 1)
    small = polynomial(z - middle, fit(without_zeros, -middle, middle, 14)) * z * (z - 1)
    small -= ln(minimum(a, 1))
    inverse = 1 / a
    stirling = inverse * polynomial(inverse * inverse, (1 / 12, -1 / 360, 1 / 1260))
    large = stirling + (a - 0.5) * (ln(a) - 1) + (math.log(2 * math.pi) - 1) / 2
    return select(sign_mask(a - _LARGE), small, large)


@elementwise(f"{ONE_SOURCE}, {SCRATCH}, {COUNT}", ends_without_barrier=[F16])
def Lgamma(x: Lanes) -> Lanes:
    """dst = ln|gamma(src)|. For half it ends without a barrier."""

    def sinc(u: float) -> float:
        angle = math.pi * math.sqrt(u)
        return math.sin(angle) / angle

    x = maximum(x, -_ALL_INTEGERS) + 0  # which turns -0 into 0
    a = abs(x)
    positive = _positive_lgamma(a)
    offset = abs(a - rint(a))
    sine_over_pi = offset * polynomial(offset * offset, fit(sinc, 0, 0.25, 4))
    reflected = -(positive + ln(a) + ln(sine_over_pi))
    return select(sign_mask(x), reflected, positive)


def _positive_digamma(a: Lanes) -> Lanes:
    shift = _LARGE + 1
    large = a + shift
    inverse = 1 / large
    square = inverse * inverse
    total = square * polynomial(square, (-1 / 12, 1 / 120, -1 / 252)) - inverse * 0.5 + ln(large)
    for step in reversed(range(1, shift)):
        total -= 1 / (a + step)
    return total - 1 / a


@elementwise(f"{ONE_SOURCE}, {SCRATCH}, {COUNT}")
def Digamma(x: Lanes) -> Lanes:
    """dst = gamma'(src) / gamma(src). It is NaN at negative integers, and -inf at zero."""

    def without_pole(u: float) -> float:
        angle = math.pi * math.sqrt(u)
        return angle / math.tan(angle)

    x += 0  # which turns -0 into 0
    is_negative = sign_mask(x)
    offset = x - rint(x)
    nan_at_poles = offset / offset
    cotangent = polynomial(offset * offset, fit(without_pole, 0, 0.25, 7)) / offset * nan_at_poles
    return _positive_digamma(select(is_negative, 1 - x, x)) - (cotangent & is_negative)
