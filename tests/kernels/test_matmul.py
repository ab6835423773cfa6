"""The hand-pipelined matmul."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ascendsim.kernels import matmul
from tests.cube_harness import exact_product, small_integers

TYPES = [np.float16, ml_dtypes.bfloat16, np.float32, np.int8]


def inputs(m, k, n, dtype=np.float16):
    return small_integers((m, k), dtype, 1), small_integers((k, n), dtype, 2)


@given(
    st.tuples(st.integers(1, 300), st.integers(1, 1200), st.integers(1, 300)),
    st.sampled_from(TYPES),
    st.sampled_from([{}, {"block_dim": 2}, {"jitter_seed": 3}, {"block_dim": 1, "jitter_seed": 4}]),
)
@example((129, 2100, 40), np.int8, {"block_dim": 1})
@example((1, 1100, 70), np.float16, {})
@example((2, 70001, 3), np.float16, {})
@example((2, 3, 65600), np.int8, {})
@example((641, 530, 600), np.float32, {"block_dim": 3, "jitter_seed": 5})
def test_any_shape_is_exact_on_small_integers(shape, dtype, options):
    a, b = inputs(*shape, dtype)
    c, result = matmul.run(a, b, **options)
    assert not result.findings
    assert c.dtype == (np.int32 if dtype is np.int8 else np.float32)
    assert (c == a.astype(np.float64) @ b.astype(np.float64)).all()


@pytest.mark.parametrize("out_dtype", [None, np.float16, ml_dtypes.bfloat16])
def test_real_values_match_the_reference(out_dtype):
    rng = np.random.default_rng(0)
    a, b = (rng.standard_normal(shape).astype(np.float16) for shape in ((70, 900), (900, 90)))
    c, _ = matmul.run(a, b, out_dtype=out_dtype)
    assert matmul.matches(c, matmul.reference(a, b, out_dtype=out_dtype))
    assert not matmul.matches(c, matmul.reference(a[:, 1:], b[1:], out_dtype=out_dtype))


def test_the_reference_is_the_product():
    a, b = inputs(5, 7, 3, np.int8)
    assert (matmul.reference(a, b) == exact_product(a, b)).all()


def test_a_large_product_keeps_every_cube_busy():
    a, b = np.zeros((1024, 2048), np.float16), np.zeros((2048, 1536), np.float16)
    _, result = matmul.run(a, b, data=False, check="off", l2="warm")
    assert len(result.cores) == result.chip.aic_count
    assert min(core.utilisation["M"] for core in result.cores) > 0.7


def test_timing_is_the_same_without_data():
    a, b = inputs(130, 300, 270)
    assert matmul.run(a, b, data=False)[1].cycles == matmul.run(a, b)[1].cycles


@pytest.mark.parametrize(
    ("a", "b", "options", "words"),
    [
        (np.ones((2, 3), "f2"), np.ones((4, 2), "f2"), {}, r"\[M, K\] and \[K, N\]"),
        (np.ones((2, 0), "f2"), np.ones((0, 2), "f2"), {}, "at least 1"),
        (np.ones((2, 2), "f2"), np.ones((2, 2), "f4"), {}, "must share one of"),
        (np.ones((2, 2)), np.ones((2, 2)), {}, "got float64"),
        (np.ones((2, 2), "i1"), np.ones((2, 2), "i1"), {"out_dtype": "f2"}, "`out_dtype`"),
    ],
)
def test_what_it_cannot_do(a, b, options, words):
    with pytest.raises(ValueError, match=words):
        matmul.run(a, b, **options)
