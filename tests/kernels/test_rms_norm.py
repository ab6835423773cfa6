import numpy as np
import pytest

from ascendsim.kernels import rms_norm
from tests.kernels.ports import (
    BF16,
    FLOAT_TYPES,
    assert_honours_launch_options,
    count_issued,
    normal,
    run_cleanly,
)

SHAPES = [(1,), (260, 7), (2, 3, 65), (19, 513), (5, 2041), (2, 8192), (2, 8193), (1, 60001)]


@pytest.mark.parametrize("dtype", FLOAT_TYPES)
@pytest.mark.parametrize("shape", SHAPES)
def test_any_row_length(shape, dtype):
    x, gamma = normal(shape, dtype), normal(shape[-1], dtype, seed=1)
    y, _ = run_cleanly(rms_norm, x, gamma, block_dim=1)
    assert rms_norm.matches(y, rms_norm.reference(x, gamma))


@pytest.mark.parametrize(("dtype", "gamma_dtype"), [(BF16, np.float32), (np.float32, np.float16)])
def test_gamma_has_its_own_type(dtype, gamma_dtype):
    x, gamma = normal((2, 9001), dtype), normal(9001, gamma_dtype, seed=1)
    y, _ = run_cleanly(rms_norm, x, gamma)
    assert y.dtype == dtype
    assert rms_norm.matches(y, rms_norm.reference(x, gamma))


def test_known_answer():
    x, gamma = np.float32([[1, -7], [0, 0]]), np.float32([3, 6])
    for y in (run_cleanly(rms_norm, x, gamma, 11)[0], rms_norm.reference(x, gamma, eps=11)):
        np.testing.assert_allclose(y, [[0.5, -7], [0, 0]], rtol=1e-6)


def test_squares_do_not_overflow_half():
    y, _ = run_cleanly(rms_norm, np.full(100, 60000, np.float16), np.ones(100, np.float16))
    assert (y == 1).all()


def test_short_rows_share_instructions():
    _, result = run_cleanly(rms_norm, normal((2000, 10), BF16), normal(10, BF16), block_dim=2)
    assert count_issued(result, "vsqrt") == 10


@pytest.mark.parametrize("shape", [(100, 77), (2, 17000)])
def test_launch_options(shape):
    x, gamma = normal(shape, np.float16), normal(shape[-1], np.float16, seed=1)
    assert_honours_launch_options(rms_norm, x, gamma, block_dim=3)


@pytest.mark.parametrize(
    ("gamma", "eps", "reason"),
    [
        (np.ones(5, "f4"), 0, r"`gamma` must have shape \(4,\)"),
        (np.ones(4, "i4"), 0, "`gamma` must be .* got int32"),
        (np.ones(4, "f4"), -1, "`eps` must be"),
        (np.ones(4, "f4"), np.nan, "`eps` must be"),
    ],
)
def test_refusals(gamma, eps, reason):
    with pytest.raises(ValueError, match=reason):
        rms_norm.run(np.ones((2, 4), "f4"), gamma, eps)
