"""Half precision at SIMD speed. NumPy's is scalar code, ten to twenty times slower.

The results are NumPy's bit for bit, apart from the payload of a NaN. numkong has other code for
each kind of processor, so each function is tried on awkward values first, and NumPy's takes its
place if they differ.
"""

from collections.abc import Callable

import numkong
import numpy as np

from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.memory.dtypes import F16, F32, Array

_MAGNITUDES = np.array([0, 2**-24, 2**-14, 2**-11, 1 / 3, 1, 1 + 2**-10, 65504, np.inf, np.nan])
_AWKWARD = np.concatenate([_MAGNITUDES, -_MAGNITUDES]).astype(F16)
_PAIRS = np.repeat(_AWKWARD, _AWKWARD.size), np.tile(_AWKWARD, _AWKWARD.size)


def _add(a: Array, b: Array) -> Array:
    out = np.empty(a.shape, F16)
    numkong.add(a, b, out=out)
    return out


def _multiply(a: Array, b: Array) -> Array:
    out = np.empty(a.shape, F16)
    numkong.multiply(a, b, out=out)
    return out


def _widen(values: Array) -> Array:
    """half to float32, which is exact."""
    out = np.empty(values.shape, F32)
    numkong.astype(values, "float32", out=out)
    return out


def _narrow(values: Array) -> Array:
    """float32 to half, rounded to nearest even."""
    out = np.empty(values.shape, F16)
    numkong.astype(values, "float16", out=out)
    return out


def vetted(
    fast: Callable[..., Array], plain: Callable[..., Array], *probes: Array
) -> Callable[..., Array]:
    """`fast` if it gives the same bits for `probes` as `plain` does, or else `plain`."""
    got, wanted = (np.where(np.isnan(x), np.nan, x) for x in (fast(*probes), plain(*probes)))
    return fast if got.tobytes() == wanted.tobytes() else plain


class _Switched:
    def __init__(
        self, fast: Callable[..., Array], plain: Callable[..., Array], *probes: Array
    ) -> None:
        self.best, self._plain = vetted(fast, plain, *probes), plain

    def __call__(self, *arrays: Array) -> Array:
        return self.best(*arrays) if SHORTCUTS.simd_halves else self._plain(*arrays)


with np.errstate(all="ignore"):
    add = _Switched(_add, np.add, *_PAIRS)
    multiply = _Switched(_multiply, np.multiply, *_PAIRS)
    widen = _Switched(_widen, lambda x: x.astype(F32, order="C"), _AWKWARD)
    narrow = _Switched(_narrow, lambda x: x.astype(F16, order="C"), np.add(*_PAIRS, dtype=F32))
