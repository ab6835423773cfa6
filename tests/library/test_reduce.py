import numpy as np
import pytest

from ascendsim.ascendc import *
from tests.library.harness import only_finding, reserve, run, scratch
from tests.library.matrices import TYPES, assert_close, blank, normal, padded

AR, RA = Pattern.Reduce.AR, Pattern.Reduce.RA
CALLS = {
    "Sum": (ReduceSum, GetReduceSumMaxMinTmpSize, np.sum),
    "Mean": (ReduceMean, GetReduceMeanMaxMinTmpSize, np.mean),
    "Prod": (ReduceProd, GetReduceProdMaxMinTmpSize, np.prod),
    "Max": (ReduceMax, GetReduceMaxMaxMinTmpSize, np.max),
    "Min": (ReduceMin, GetReduceMinMaxMinTmpSize, np.min),
    "Any": (ReduceAny, GetReduceAnyMaxMinTmpSize, np.any),
    "All": (ReduceAll, GetReduceAllMaxMinTmpSize, np.all),
}
CASES = [(name, np.float32) for name in CALLS]
CASES += [("Max", np.float16), ("Any", np.uint8), ("All", np.uint8)]


def operand(name, shape, dtype, reduced):
    if name in ("Any", "All"):
        is_rare = np.random.default_rng(0).random(shape) < 0.6 / reduced
        return (is_rare == (name == "Any")).astype(dtype)
    return normal(shape, dtype, scale=0.05, offset=1)


@pytest.mark.parametrize(("name", "dtype"), CASES)
@pytest.mark.parametrize("pattern", [AR, RA])
@pytest.mark.parametrize("reuses", [False, True])
def test_patterns_in_the_least_scratch(name, dtype, pattern, reuses):
    call, sizes, expected = CALLS[name]
    axis = 1 if pattern is AR else 0
    for shape in (1, 1), (3, 7), (16, 64), (9, 131), (2, 2100), (260, 20):
        x = operand(name, shape, dtype, shape[axis])
        _, nbytes = sizes(shape, dtype, pattern, True, reuses)

        def body(y, x, tmp, shape=shape):
            call(y, x, tmp, shape, True, pattern=pattern, isReuseSource=reuses)

        source, kept = padded(x, 77 * (name != "Min")), shape[1 - axis]
        y, after, _ = run(body, padded(np.full(kept, 9, dtype)), source, scratch(nbytes))
        assert_close(y[:kept], expected(x.astype(np.float64), axis=axis))
        assert reuses or (after == source).all()


def test_a_pattern_may_come_first_and_use_the_stack():
    x = normal((5, 200), np.float32)

    def body(y, x):
        reserve(y, x)
        ReduceMax(AR, y, x, x_shape, True)

    x_shape = x.shape
    assert (run(body, blank(5, np.float32), x)[0] == x.max(axis=1)).all()


def tree(values):
    """The sum of neighbours, rounded at each node, as the manual describes it."""
    while len(values) > 1:
        values = padded(values, unit=2).reshape(-1, 2)
        values = values[:, 0] + values[:, 1]
    return values[0]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("width", [3, 128, 1000, 9000])
def test_sum_adds_as_a_tree(dtype, width):
    x = normal((3, width), dtype)
    source, (_, nbytes) = padded(x, np.nan), GetSumMaxMinTmpSize(width, x.itemsize, False)
    params = SumParams(*source.shape, width)
    y, *_ = run(lambda *tensors: Sum(*tensors, params), blank(3, dtype), source, scratch(nbytes))
    assert y.tolist() == [tree(row) for row in x]


@pytest.mark.parametrize(("dtype", "accumulator"), [(np.float16, np.float32), (np.float32, None)])
@pytest.mark.parametrize("width", [5, 300, 2000])
def test_mean_fits_the_vendors_scratch(dtype, accumulator, width):
    x = normal((3, width), dtype, scale=50, offset=900)  # a half sum would overflow
    source, (_, nbytes) = padded(x, np.nan), GetMeanMaxMinTmpSize(width, x.itemsize, 4, False)

    def body(*tensors):
        Mean(*tensors, (*source.shape, width), accType=accumulator)

    y, *_ = run(body, blank(3, dtype), source, scratch(nbytes))
    assert_close(y, x.astype(np.float64).mean(axis=1))


@pytest.mark.parametrize(("count", "low", "high"), [(5, -99, 99), (333, -99, 99), (200, 0, 30000)])
@pytest.mark.parametrize("reuses", [False, True])
def test_xor_sum_saturates(count, low, high, reuses):
    a, b = np.random.default_rng(0).integers(low, high, (2, count), np.int16)
    _, nbytes = GetReduceXorSumMaxMinTmpSize([count], 2, reuses)

    def body(*tensors):
        ReduceXorSum(*tensors, count, isReuseSource=reuses)

    y, *_ = run(body, np.zeros(1, np.int16), a, b, scratch(nbytes))
    assert y[0] == min((a ^ b).sum(), 32767)


def test_an_output_inside_the_source_is_reported():
    def body(x, tmp):
        Sum(x[8], x, tmp, (1, 16, 8))

    assert only_finding(body, np.ones(16, np.float32), scratch(32)).code == "illegal-overlap"


def test_a_type_that_the_chip_lacks_is_refused():
    def body(y, x):
        ReduceSum(AR, y, x, (1, 16), True)

    x = np.ones(16, np.float16)
    assert only_finding(body, x, x).code == "illegal-instruction"


def test_the_pattern_of_one_axis_is_refused():
    with pytest.raises(ValueError, match="must be AR or RA"):
        GetReduceSumMaxMinTmpSize([64], float32, ReducePattern.R, True, False)
