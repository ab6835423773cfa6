"""The element-wise calls of one source: their float64 references, domains and precision."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ascendsim import ascendc


class Case(NamedTuple):
    name: str
    reference: Callable
    # The largest errors, relative to the larger of the true result's magnitude and `floor`.
    single: float
    half: float = 5e-4
    floor: float = 1
    low: float = -math.inf
    high: float = math.inf
    options: tuple = ()

    @property
    def call(self):
        return partial(getattr(ascendc, self.name), **dict(self.options))

    @property
    def label(self):
        return "-".join([self.name, *(key for key, _ in self.options)])

    def scratch_sizes(self, count, dtype, reuses=False):
        """The most and the least, as the host is told."""
        size = np.dtype(dtype).itemsize
        if "Gelu" in self.name:
            return ascendc.GetGeluMaxMinTmpSize([count], size)
        if self.name == "Silu":
            return ascendc.GetSiluTmpSize([count], size, reuses)
        platform = [None] if self.name == "Round" else []
        sizes = getattr(ascendc, f"Get{self.name}MaxMinTmpSize")
        return sizes(*platform, [count], size, reuses)[-2:]


@np.vectorize
def lgamma(x):
    return math.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


@np.vectorize
def digamma(x):
    if x <= 0 and x == np.floor(x):
        return -math.inf if x == 0 else math.nan
    if x < 0:
        return digamma.pyfunc(1 - x) - math.pi / math.tan(math.pi * math.remainder(x, 1))
    far = x + 40
    return math.log(far) - 0.5 / far - 1 / (12 * far * far) - sum(1 / (x + i) for i in range(40))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def faster_gelu(x):
    return x * sigmoid(1.702 * x)


def faster_gelu_v2(x):
    return x * (
        np.sign(x) * (-0.1444 * (np.minimum(abs(0.7071 * x), 1.769) - 1.769) ** 2 + 0.5) + 0.5
    )


RELATIVE = {"floor": 0}
HALF_RANGE = {"low": -65504, "high": 65504}
FINITE = {"low": -3e38, "high": 3e38}
PRECISE, FAST = ("highPrecision", True), ("highPerformance", True)

CASES = [
    Case("Sin", np.sin, 3e-7, **HALF_RANGE),
    Case("Cos", np.cos, 3e-7, **HALF_RANGE),
    Case("Tan", np.tan, 5e-7, **HALF_RANGE),
    Case("Asin", np.arcsin, 5e-7, **RELATIVE),
    Case("Acos", np.arccos, 5e-7, **RELATIVE),
    Case("Atan", np.arctan, 5e-7, **RELATIVE),
    Case("Sinh", np.sinh, 5e-6),
    Case("Cosh", np.cosh, 5e-6),
    Case("Tanh", np.tanh, 3e-7),
    Case("Asinh", np.arcsinh, 3e-7, **HALF_RANGE),
    Case("Acosh", np.arccosh, 5e-6, low=1, high=65504),
    Case("Atanh", np.arctanh, 3e-7),
    Case("Log", np.log, 2e-7, **RELATIVE),
    Case("Log2", np.log2, 2e-7, **RELATIVE),
    Case("Log10", np.log10, 2e-7, 1.5e-3, **RELATIVE),
    Case("Exp", np.exp, 5e-7, low=-87, options=(("taylorExpandLevel", 12),), **RELATIVE),
    Case("Erf", np.vectorize(math.erf), 5e-7, **RELATIVE),
    Case("Erfc", np.vectorize(math.erfc), 1e-5, **RELATIVE),
    Case("Lgamma", lgamma, 5e-6),
    Case("Digamma", digamma, 5e-6),
    Case("Ceil", np.ceil, 0, 0),
    Case("Floor", np.floor, 0, 0),
    Case("Round", np.rint, 0, 0),
    Case("Trunc", np.trunc, 0, 0),
    Case("Frac", lambda x: x - np.trunc(x), 0, 0),
    Case("Sign", lambda x: 1.0 * (x > 0) - (x < 0), 0, 0),
    Case("Sigmoid", sigmoid, 3e-7, 1e-3),
    Case("Silu", lambda x: x * sigmoid(x), 3e-7, 1e-3),
    Case("Gelu", gelu, 3e-7, 1.5e-3, **FINITE),
    Case("Gelu", gelu, 3e-7, options=(PRECISE,), **FINITE),
    Case("Gelu", gelu, 5e-3, 5e-3, options=(FAST,), **FINITE),
    Case("FasterGelu", faster_gelu, 3e-7, 1.5e-3),
    Case("FasterGelu", faster_gelu, 3e-7, options=(PRECISE,)),
    Case("FasterGelu", faster_gelu, 5e-3, 5e-3, options=(FAST,), **FINITE),
    Case("FasterGeluV2", faster_gelu_v2, 3e-7, 1.5e-3, **FINITE),
    Case("FasterGeluV2", faster_gelu_v2, 3e-7, options=(PRECISE,), **FINITE),
]


def samples(dtype, count=8000):
    """Every half; or float32 of every magnitude, more of them where functions turn, and edges."""
    if dtype == np.float16:
        return np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    random = np.random.default_rng(0)
    part = count // 8
    anything = random.integers(0, 1 << 32, part, np.uint32).view(np.float32)
    ranges = [random.uniform(-limit, limit, part) for limit in (1, 4, 12, 90, 65504)]
    quarter_turns = random.integers(-41700, 41700, part) * (math.pi / 2)
    near_integers = random.integers(-9, 9, part) + random.normal(0, 1e-3, part)
    edges = [0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2, -2, 2.5, 1e-45, -1e-45, 3e38, -3e38]
    edges += [math.inf, -math.inf, math.nan]
    groups = anything, *ranges, quarter_turns, near_integers, edges
    return np.concatenate([np.asarray(group, np.float32) for group in groups])


def error(actual, expected, floor=1):
    """Of each element. Infinities and NaNs must be those that rounding `expected` would give."""
    with np.errstate(all="ignore"):
        rounded = expected.astype(actual.dtype)
        alike = (actual == rounded) | (np.isnan(actual) & np.isnan(rounded))
        scale = np.maximum(abs(expected), max(floor, np.finfo(actual.dtype).smallest_normal))
        distance = abs(actual.astype(np.float64) - expected) / scale
    is_special = ~np.isfinite(rounded) | ~np.isfinite(actual)
    return np.where(is_special, np.where(alike, 0, np.inf), distance)
