"""The mathematical calls and activations that take a second source, a scalar or a shape."""

import itertools

import ml_dtypes
import numpy as np
import pytest

from ascendsim import ascendc
from tests.harness import assert_same_bits, run_in_ub
from tests.library.formulas import error, gelu, sigmoid
from tests.library.harness import only_finding, reserve, run, scratch

each_float = pytest.mark.parametrize("dtype", [np.float16, np.float32])
COUNT = 333


def uniform(dtype, limit, shape=(2, COUNT)):
    return np.random.default_rng(1).uniform(-limit, limit, shape).astype(dtype)


def of_two(call, a, b, least):
    """`call(dst, a, b, tmp)`, in the least scratch that the host allows."""

    def body(dst, a, b, tmp):
        tmp.SetSize(least)
        call(dst, a, b, tmp)

    return run(body, np.zeros_like(a), a, b, scratch(least + 32))[0]


def least_for(name, x):
    return getattr(ascendc, f"Get{name}MaxMinTmpSize")([x.size], x.itemsize, False)[1]


def assert_close(actual, expected, single, half=5e-4, floor=1):
    assert error(actual, expected, floor).max() <= (half if actual.itemsize == 2 else single)


def power(x, y):
    shapes = [[np.size(each)] for each in (x, y)]
    tensor = x if np.ndim(x) else y
    is_int = tensor.dtype == np.int32
    _, least = ascendc.GetPowerMaxMinTmpSize(*shapes, is_int, tensor.itemsize, False)

    def call(dst, a, b, tmp):
        ascendc.Power(dst, a if np.ndim(x) else x, b if np.ndim(y) else y, tmp)

    return of_two(call, *(each if np.ndim(each) else tensor for each in (x, y)), least)


@each_float
def test_power_of_floats(dtype):
    x, y = uniform(dtype, 30)
    y[::2] = np.rint(y[::2])
    for a, b in (x, y), (x, 3), (x, -0.5), (-2, y), (1.5, y):
        with np.errstate(all="ignore"):
            expected = np.power(np.float64(a), np.float64(b))
        assert_close(power(a, b), expected, 1e-5, floor=0)


@each_float
def test_power_has_the_special_values_of_c(dtype):
    sizes = [0, 0.5, 1, 2, 3, 2.5, 2047, 60000, np.inf, np.nan]
    sizes += [2**24 - 1, 2**24, 3e38] if dtype == np.float32 else []
    values = sizes + [-float(size) for size in sizes]
    x, y = np.array(list(itertools.product(values, values)), dtype).T.copy()
    with np.errstate(all="ignore"):
        expected = np.power(np.float64(x), np.float64(y))
    actual = power(x, y)
    assert_close(actual, expected, 1e-5, floor=0)
    assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(expected)].all()


def integer_power(x, y):
    if y < 0:
        return x ** (y % 2) if abs(x) == 1 else 0
    return (pow(x, y, 2**32) + 2**31) % 2**32 - 2**31


def test_power_of_integers():
    bases = [0, 1, -1, 2, -2, 3, -7, 46341, 2**31 - 1, -(2**31)]
    exponents = [0, 1, 2, 5, 19, 31, 32, 2**30 + 1, -1, -2, -(2**31)]
    x, y = np.array(list(itertools.product(bases, exponents)), np.int32).T.copy()
    for a, b in (x, y), (x, 0), (x, 5), (x, -3), (-3, y):
        expected = [integer_power(int(i), int(j)) for i, j in np.broadcast(a, b)]
        assert power(a, b).tolist() == expected


@each_float
def test_fmod(dtype):
    a, b = uniform(dtype, 100)
    actual = of_two(ascendc.Fmod, a, b, least_for("Fmod", a))
    assert_close(actual, np.fmod(np.float64(a), np.float64(b)), 1e-5, 0)


@pytest.mark.parametrize("dtype", [np.int16, np.uint16])
def test_xor(dtype):
    a, b = np.random.default_rng(1).integers(0, 1 << 16, (2, COUNT)).astype(dtype)
    assert_same_bits(of_two(ascendc.Xor, a, b, least_for("Xor", a)), a ^ b)


@each_float
@pytest.mark.parametrize(
    ("name", "reference"), [("ClampMax", np.minimum), ("ClampMin", np.maximum)]
)
def test_clamps(name, reference, dtype):
    x = np.array([-np.inf, -3, 0.2, 0.25, 9, np.inf, np.nan], dtype)
    dst, _ = run(lambda dst, src: getattr(ascendc, name)(dst, src, 0.25, x.size), x, x)
    assert_same_bits(dst, reference(x, 0.25))


@pytest.mark.parametrize(("wide", "narrow"), [("f2", "f2"), ("f4", "f2"), ("f4", "f4")])
def test_axpy_computes_in_float32(wide, narrow):
    y, x = uniform(narrow, 100)
    y, scalar = y.astype(wide), np.dtype(narrow).type(1.7)
    dst, *_ = run(lambda y, x, tmp: ascendc.Axpy(y, x, 1.7, tmp, COUNT), y, x, scratch(1024))
    assert_same_bits(dst, np.float32(x) * np.float32(scalar) + np.float32(y))


def test_axpy_cannot_narrow():
    def body(y, x, tmp):
        ascendc.Axpy(y, x, 2, tmp, 8)

    finding = only_finding(body, np.ones(8, "f2"), np.ones(8, "f4"), scratch(1024))
    assert "Axpy: `dstTensor` cannot be half" in finding.message


@each_float
def test_swish(dtype):
    x, _ = uniform(dtype, 12)
    dst, _ = run(lambda dst, src: ascendc.Swish(dst, src, COUNT, 1.5), x, x)
    assert_close(dst, x * sigmoid(1.5 * np.float64(x)), 3e-7, 1e-3)


def test_a_scalar_may_be_unknown_without_data():
    def body(dst, src):
        ascendc.Swish(dst, src, 8, src.GetValue(0))

    assert run_in_ub(body, *np.ones((2, 8), np.float32), data=False).codes == []


@each_float
def test_swiglu(dtype):
    x, gate = uniform(dtype, 12)

    def call(dst, x, gate, tmp):
        ascendc.SwiGLU(dst, x, gate, 1.5, tmp)

    expected = np.float64(x) * gate * sigmoid(1.5 * np.float64(gate))
    assert_close(of_two(call, x, gate, least_for("SwiGLU", x)), expected, 5e-7)


@each_float
def test_geglu(dtype):
    x, gate = uniform(dtype, 6)
    actual = of_two(ascendc.GeGLU, x, gate, least_for("GeGLU", x))
    assert_close(actual, x * gelu(np.float64(gate)), 5e-7)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32])
def test_reglu(dtype):
    x, gate = uniform(dtype, 12)
    actual = of_two(lambda *tensors: ascendc.ReGlu(*tensors, COUNT), x, gate, least_for("ReGlu", x))
    assert_same_bits(actual, x.astype(np.float64) * np.maximum(gate.astype(np.float64), 0))


@each_float
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("room", [0, 1], ids=["most", "least"])
@pytest.mark.parametrize("shape", [(1, 16), (5, 48), (35, 32)], ids=str)
def test_cumsum(shape, room, axis, dtype):
    x = uniform(dtype, 10, shape)
    nbytes = ascendc.GetCumSumMaxMinTmpSize(shape, x.itemsize, axis == 1, False)[room]
    config = ascendc.CumSumConfig(isLastAxis=axis == 1, outputLastRow=True)

    def body(dst, last, src, tmp):
        ascendc.CumSum(dst, last, src, tmp, shape, config=config)

    dst, last, *_ = run(body, np.zeros_like(x), x[0], x, scratch(nbytes))
    assert_same_bits(dst, np.cumsum(np.float32(x), axis))
    assert_same_bits(last, dst[-1])


@each_float
def test_cumsum_in_place_along_rows_by_default(dtype):
    def body(both, last):
        reserve(both, last)
        ascendc.CumSum(both, last, both, ascendc.CumSumInfo(3, 16))

    both, last = run(body, np.ones((3, 16), dtype), np.zeros(16, dtype))
    assert both.tolist() == [last.tolist()] * 3 == [list(range(1, 17))] * 3


@pytest.mark.parametrize(
    ("shape", "code"),
    [((2, 12), "misaligned"), ((0, 8), "illegal-instruction"), ((2, 16), "buffer-overflow")],
)
def test_cumsum_refuses(shape, code):
    x = np.ones(32, np.float32)
    finding = only_finding(lambda *tensors: ascendc.CumSum(*tensors, shape), x, x, x, scratch(1024))
    assert finding.code == code
