import numpy as np
import pytest

from ascendsim.kernels import softmax
from tests.kernels.ports import (
    BF16,
    FLOAT_TYPES,
    assert_honours_launch_options,
    count_issued,
    normal,
    run_cleanly,
)

# Around a block, a repeat, the longest repeat stride and a tile.
SHAPES = [(1,), (300, 1), (9, 7), (260, 9), (70, 64), (2, 3, 65), (19, 513), (5, 2041), (2, 8192)]
LONG_SHAPES = [(2, 8193), (1, 60001)]


@pytest.mark.parametrize("dtype", FLOAT_TYPES)
@pytest.mark.parametrize("shape", SHAPES + LONG_SHAPES)
def test_any_row_length(shape, dtype):
    x = (4 * normal(shape, np.float32)).astype(dtype)
    y, _ = run_cleanly(softmax, x, block_dim=1)
    assert softmax.matches(y, softmax.reference(x))


def test_known_answer_far_beyond_the_range_of_exp():
    x = (1000 + np.log([1, 2, 5])).astype(np.float32)
    for y in (run_cleanly(softmax, x)[0], softmax.reference(x)):
        np.testing.assert_allclose(y, [1 / 8, 2 / 8, 5 / 8], rtol=1e-4)


@pytest.mark.parametrize("width", [10, 20000])
def test_minus_infinity_weighs_nothing(width):
    x = np.full((3, width), -np.inf, np.float16)
    x[0, -2:], x[1, 0] = -60000, 3
    expected = np.zeros(x.shape)
    expected[0, -2:], expected[1, 0], expected[2] = 0.5, 1, np.nan
    np.testing.assert_array_equal(run_cleanly(softmax, x)[0], expected)


def test_short_rows_share_instructions():
    _, result = run_cleanly(softmax, normal((2000, 10), np.float16), block_dim=2)
    assert count_issued(result, "vsub") == count_issued(result, "vexp") == 10


@pytest.mark.parametrize("shape", [(100, 77), (2, 17000)])
def test_launch_options(shape):
    assert_honours_launch_options(softmax, normal(shape, BF16), block_dim=3)


def test_uses_every_vector_core():
    x = normal((50, 33), np.float32)
    y, result = run_cleanly(softmax, x, chip="910B4")
    assert len(result.cores) == 40
    assert softmax.matches(y, softmax.reference(x))


def test_matches_notices_one_small_element_that_is_wrong():
    expected = softmax.reference(normal(1000, np.float32))
    wrong = expected.copy()
    wrong[expected.argmin()] *= 1.001
    assert not softmax.matches(wrong, expected)


@pytest.mark.parametrize(
    ("x", "reason"),
    [(np.ones(4), "got float64"), (np.float32(1), "an axis"), (np.ones((3, 0), "f2"), r"\(3, 0\)")],
)
def test_refusals(x, reason):
    with pytest.raises(ValueError, match=reason):
        softmax.run(x)
