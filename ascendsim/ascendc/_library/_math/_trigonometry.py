"""The trigonometric functions and their inverses."""

import math

from ascendsim.ascendc._library._math._calls import elementwise
from ascendsim.ascendc._library._math._lanes import (
    Lanes,
    clamp,
    fit,
    floor,
    polynomial,
    rint,
    sqrt,
)
from ascendsim.ascendc._library._math._recipes import FLOATS

__all__ = ["Acos", "Asin", "Atan", "Cos", "Sin", "Tan"]

# A little over a quarter turn: far from zero, x / pi can round to the wrong side.
_REDUCED = 1.59


def _less_half_turns(x: Lanes, turns: Lanes, pieces: int = 3) -> Lanes:
    """x - turns * pi. Pieces of pi of eight bits make the products exact, up to 2^15 turns."""
    rest = math.pi
    for _ in range(pieces):
        fraction, exponent = math.frexp(rest)
        piece = math.ldexp(round(fraction * 256), exponent - 8)
        x, rest = x - turns * piece, rest - piece
    return x - turns * (rest + math.sin(math.pi))  # the sine is what `math.pi` lacks


def _flipped_if_odd(y: Lanes, turns: Lanes) -> Lanes:
    return y * (floor(turns * 0.5) * 4 + turns * -2 + 1)


def _reduced_sin(x: Lanes) -> Lanes:
    """Within a quarter turn of zero."""
    return x * polynomial(x * x, fit(lambda u: math.sin(u**0.5) / u**0.5, 0, _REDUCED**2, 4))


def _reduced_atan(t: Lanes, scale: int) -> Lanes:
    """`scale` * atan(t), for t from -1 to 1."""
    return t * polynomial(t * t, fit(lambda u: scale * math.atan(u**0.5) / u**0.5, 0, 1, 9))


@elementwise()
def Sin(x: Lanes) -> Lanes:
    """dst = sin(src), for src within 65504 of zero."""
    turns = rint(x * (1 / math.pi))
    return _reduced_sin(_flipped_if_odd(_less_half_turns(x, turns), turns))


@elementwise()
def Cos(x: Lanes) -> Lanes:
    """dst = cos(src), for src within 65504 of zero."""
    turns = floor(x * (1 / math.pi)) + 0.5
    return clamp(_reduced_sin(_flipped_if_odd(_less_half_turns(x, turns), turns + 0.5)), 1)


@elementwise()
def Tan(x: Lanes) -> Lanes:
    """dst = tan(src), for src within 65504 of zero."""

    def without_poles(u: float) -> float:
        return math.tan(math.sqrt(u)) / math.sqrt(u) * (u - math.pi**2 / 4)

    # The distance to each pole has a reduction of its own, which keeps it exact when it is small.
    turns = rint(x * (1 / math.pi))
    angle, pole = _less_half_turns(x, turns), turns - 0.5
    numerator = angle * polynomial(angle * angle, fit(without_poles, 0, _REDUCED**2, 4))
    return numerator / _less_half_turns(x, pole, 4) / _less_half_turns(x, pole + 1, 4)


@elementwise()
def Asin(x: Lanes) -> Lanes:
    """dst = asin(src), for src from -1 to 1."""
    tan_of_half = x / (sqrt((1 - x) * (1 + x)) + 1)
    return _reduced_atan(tan_of_half, 2)


@elementwise(ends_without_barrier=FLOATS)
def Acos(x: Lanes) -> Lanes:
    """dst = acos(src), for src from -1 to 1. It ends without a barrier."""
    tan_of_quarter = sqrt(1 - x) / (sqrt(1 + x) + math.sqrt(2))
    return _reduced_atan(tan_of_quarter, 4)


@elementwise()
def Atan(x: Lanes) -> Lanes:
    """dst = atan(src)."""
    x = clamp(x, 2.0**40)
    tan_of_half = x / (sqrt(x * x + 1) + 1)
    return _reduced_atan(tan_of_half, 2)
