"""Operands and comparisons for the calls that work on rows."""

import numpy as np

TYPES = [np.float16, np.float32]


def block(dtype):
    return 32 // np.dtype(dtype).itemsize


def normal(shape, dtype, seed=0, scale=2.0, offset=0.0):
    return (np.random.default_rng(seed).normal(offset, scale, shape)).astype(dtype)


def padded(array, fill=0, unit=None):
    """With its last axis filled up to whole blocks."""
    extra = -array.shape[-1] % (unit or block(array.dtype))
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, extra)], constant_values=fill)


def blank(shape, dtype):
    """An output. What a call leaves unwritten stays NaN."""
    return np.full(shape, np.nan, dtype)


def assert_close(actual, expected, scale=1.0):
    """Within the rounding of a half result, or what a few float steps lose on terms of `scale`."""
    rtol = 1e-3 if actual.dtype == np.float16 else 2e-5
    atol = scale * (1e-5 if actual.dtype == np.float16 else 2e-6)
    expected = np.broadcast_to(expected, actual.shape)
    np.testing.assert_allclose(actual.astype(np.float64), expected, rtol, atol, equal_nan=True)
