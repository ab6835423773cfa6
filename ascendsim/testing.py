"""Comparing a kernel's output with what it should be."""

import math
import numbers
from typing import Any

import numpy as np

from ascendsim.host.tensors import from_torch, is_torch_tensor
from ascendsim.memory.dtypes import BF16, S4, Array

__all__ = ["assert_close"]

# (rtol, atol), as in torch.testing. Integers have none.
_TOLERANCES = {
    "bfloat16": (1.6e-2, 1e-5),
    "float16": (1e-3, 1e-5),
    "float32": (1.3e-6, 1e-5),
    "complex64": (1.3e-6, 1e-5),
    "float64": (1e-7, 1e-7),
    "complex128": (1e-7, 1e-7),
}


def assert_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    max_mismatch: float = 0.0,
) -> None:
    """Raise an `AssertionError` that says how many elements differ, and which is the worst.

    Both are arrays or CPU torch tensors, of one shape and any numeric types. An element differs
    if `abs(actual - expected) > atol + rtol * abs(expected)`. A NaN matches only a NaN, and an
    infinity only itself.

    rtol: by default that of the coarser type: 1.6e-2 for bfloat16, 1e-3 for float16, 1.3e-6 for
        float32, 1e-7 for float64 and 0 for integers.
    atol: by default 1e-5, but 1e-7 for float64 and 0 for integers.
    max_mismatch: the share of elements that may differ, from 0 to 1.
    """
    __tracebackhide__ = True
    actual, expected = _numbers("actual", actual), _numbers("expected", expected)
    usual = max(_TOLERANCES.get(each.dtype.name, (0, 0)) for each in (actual, expected))
    rtol = _limit("rtol", usual[0] if rtol is None else rtol)
    atol = _limit("atol", usual[1] if atol is None else atol)
    if _limit("max_mismatch", max_mismatch) > 1:
        raise ValueError(f"`max_mismatch` is a share from 0 to 1, got {max_mismatch}")
    if actual.shape != expected.shape:
        raise AssertionError(f"the shape is {list(actual.shape)}, expected {list(expected.shape)}")

    got, wanted = _widened(actual), _widened(expected)
    with np.errstate(all="ignore"):
        error = _distance(got, wanted)
        close = np.isfinite(error) & (error <= atol + rtol * np.abs(wanted * 1.0))
        differs = ~(close | (error == 0) | _same_special(got, wanted))
    count = np.count_nonzero(differs)
    if not count or count / got.size <= max_mismatch:
        return

    worst = np.argmax(np.where(differs, error, -1))  # a NaN counts as the largest
    index = [int(each) for each in np.unravel_index(worst, actual.shape)]
    allowed = f", and at most {100 * max_mismatch:.3g}% may" if max_mismatch else ""
    raise AssertionError(
        f"{count:,} of {got.size:,} elements ({100 * count / got.size:.3g}%) "
        f"{'differs' if count == 1 else 'differ'} beyond rtol={rtol:g}, atol={atol:g}{allowed}\n"
        f"the worst is at {index}: got {actual.flat[worst]!s}, expected {expected.flat[worst]!s}, "
        f"off by {error[worst]:.3g}"
    )


def _numbers(name: str, value: Any) -> Array:
    if is_torch_tensor(value):
        value = from_torch(value.resolve_conj().resolve_neg())
    array = np.asarray(value)
    if array.dtype.kind not in "biufc" and array.dtype not in (BF16, S4):
        raise TypeError(f"`{name}` must hold numbers, got {type(value).__name__} of {array.dtype}")
    return array


def _limit(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"`{name}` must be a number, got {value!r}")
    if not 0 <= float(value) < math.inf:
        raise ValueError(f"`{name}` must be finite and at least 0, got {value}")
    return float(value)


def _widened(array: Array) -> Array:
    """Flat, and in the widest type of its kind."""
    kind = "i" if array.dtype == S4 else array.dtype.kind
    widest = {"b": "u8", "u": "u8", "i": "i8", "c": "c16"}.get(kind, "f8")
    with np.errstate(invalid="ignore"):  # a signalling NaN
        return array.astype(widest).ravel()


def _distance(got: Array, wanted: Array) -> Array:
    if got.dtype.kind in "iu" and wanted.dtype.kind in "iu":
        # In halves, which float64 holds exactly and which cannot overflow.
        high = (got >> 32).astype(float) - (wanted >> 32).astype(float)
        low = (got & 0xFFFFFFFF).astype(float) - (wanted & 0xFFFFFFFF).astype(float)
        return np.asarray(np.abs(high * 2**32 + low))
    return np.asarray(np.abs(got - wanted))


def _same_special(got: Array, wanted: Array) -> Array:
    same: Array = (np.isnan(got) & np.isnan(wanted)) | (np.isinf(wanted) & (got == wanted))
    return same
