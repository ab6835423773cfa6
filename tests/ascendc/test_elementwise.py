"""Element-wise calls.

The printed examples come from the Ascend C manual (cannmirror/asc-devkit, docs/zh/api) and, for
the estimates, from the TIK manual.
"""

import inspect
import math

import numpy as np
import pytest

from ascendsim import ascendc, cce
from ascendsim.ascendc import *
from tests.harness import assert_same_bits, on_tensors, only_finding, run_in_ub

INF, NAN = math.inf, math.nan
FLOATS, NUMBERS = ["f2", "f4"], ["f2", "f4", "i2", "i4"]


def apply(call, dst, *sources, extra=(), saturate=None):
    """`call(dst, *sources, *extra, count)`, over the whole of `dst`."""

    def body(*tensors):
        if saturate is not None:
            SetSaturationFlag(saturate, True)
        call(*tensors, *extra, dst.size)

    return on_tensors(body, dst, *sources)[0]


def samples(dtype, seed, count=1000):
    """Random bit patterns and ordinary values, with every pair of special values in front."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    values = rng.integers(0, 256, count * dtype.itemsize, dtype="u1").view(dtype)
    if dtype.kind == "f":
        values[::2] = rng.normal(0, 4, count // 2)
        info = np.finfo(dtype)
        specials = [0, -0.0, 1, -1, info.max, info.min, info.smallest_subnormal, INF, -INF, NAN]
    else:
        values[::2] = rng.integers(0, 100, count // 2)
        specials = [0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max]
    values[: len(specials) ** 2] = (np.tile if seed % 2 else np.repeat)(specials, len(specials))
    return values


def larger(a, b):
    if a != a or b != b:
        return NAN
    return max(a, b, key=lambda x: (x, math.copysign(1, x)))


def smaller(a, b):
    return -larger(-a, -b)


def quotient(a, b):
    with np.errstate(all="ignore"):
        return float(np.divide(a, b))


def rounding(dtype, saturates):
    """What becomes of a Python number. float64 has enough digits to round floats as if once."""
    dtype = np.dtype(dtype)

    def to_float(x):
        if abs(x) >= (65520 if dtype == "f2" else 2.0**128 - 2.0**103):
            x = math.copysign(INF, x)
        x = float(dtype.type(x))
        if saturates and dtype == "f2" and not math.isfinite(x):
            return 0.0 if x != x else math.copysign(65504, x)
        return x

    def to_integer(x):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        return min(max(x, low), high) if saturates else (x - low) % (high - low + 1) + low

    return to_float if dtype.kind == "f" else to_integer


def switch(dtype, saturates):
    if saturates:
        return SaturationMode.FLOAT if np.dtype(dtype).kind == "f" else SaturationMode.INT
    return None


# Each formula gets the rounding `r`, the sources, and the old destination.
BINARY = {
    "Add": (NUMBERS, lambda r, a, b, d: a + b),
    "Sub": (NUMBERS, lambda r, a, b, d: a - b),
    "Mul": (NUMBERS, lambda r, a, b, d: a * b),
    "Div": (FLOATS, lambda r, a, b, d: quotient(a, b)),
    "Max": (NUMBERS, lambda r, a, b, d: larger(a, b)),
    "Min": (NUMBERS, lambda r, a, b, d: smaller(a, b)),
    "And": (["i2", "u2"], lambda r, a, b, d: a & b),
    "Or": (["i2", "u2"], lambda r, a, b, d: a | b),
    "AddRelu": (["f2", "f4", "i2"], lambda r, a, b, d: larger(r(a + b), 0)),
    "SubRelu": (["f2", "f4", "i2"], lambda r, a, b, d: larger(r(a - b), 0)),
    "MulAddDst": (FLOATS, lambda r, a, b, d: r(a * b) + d),
    "FusedMulAdd": (FLOATS, lambda r, a, b, d: r(a * d) + b),
    "MulAddRelu": (FLOATS, lambda r, a, b, d: larger(r(r(a * d) + b), 0)),
    "FusedMulAddRelu": (["f4"], lambda r, a, b, d: larger(r(r(a * d) + b), 0)),
}
WITH_SCALAR = {
    "Adds": BINARY["Add"],
    "Muls": BINARY["Mul"],
    "Maxs": BINARY["Max"],
    "Mins": BINARY["Min"],
    "Axpy": BINARY["MulAddDst"],
    "LeakyRelu": (FLOATS, lambda r, a, s, d: a * s if math.copysign(1, a) < 0 else a),
}
UNARY = {
    "Abs": (FLOATS, abs),
    "Relu": (["f2", "f4", "i4"], lambda a: larger(a, 0)),
    "Not": (["i2"], lambda a: ~a),
    "Exp": (FLOATS, lambda a: INF if a > 700 else math.exp(a)),
    "Ln": (FLOATS, lambda a: math.log(a) if a > 0 else -INF if a == 0 else NAN),
    "Sqrt": (FLOATS, lambda a: math.sqrt(a) if a >= 0 else NAN),
}


def each_type_and_mode(table):
    cases = [(n, t, s) for n, (types, _) in table.items() for t in types for s in (False, True)]
    return pytest.mark.parametrize(("name", "dtype", "saturates"), cases)


@each_type_and_mode(BINARY)
def test_binary_results(name, dtype, saturates):
    a, b, old = (samples(dtype, seed) for seed in range(3))
    r, formula = rounding(dtype, saturates), BINARY[name][1]
    lanes = zip(a.tolist(), b.tolist(), old.tolist(), strict=True)
    actual = apply(getattr(ascendc, name), old, a, b, saturate=switch(dtype, saturates))
    assert_same_bits(actual, [r(formula(r, *lane)) for lane in lanes])


@each_type_and_mode(WITH_SCALAR)
def test_scalar_results(name, dtype, saturates):
    a, old = samples(dtype, 0, 300), samples(dtype, 1, 300)
    r, formula, call = rounding(dtype, saturates), WITH_SCALAR[name][1], getattr(ascendc, name)
    for scalar in (-3.3, 0.0, -0.0, INF) if dtype in FLOATS else (-3, 30000):
        s = np.dtype(dtype).type(scalar).item()
        lanes = zip(a.tolist(), old.tolist(), strict=True)
        actual = apply(call, old, a, extra=[scalar], saturate=switch(dtype, saturates))
        assert_same_bits(actual, [r(formula(r, x, s, d)) for x, d in lanes])


@each_type_and_mode(UNARY)
def test_unary_results(name, dtype, saturates):
    a, r = samples(dtype, 0), rounding(dtype, saturates)
    actual = apply(getattr(ascendc, name), np.zeros_like(a), a, saturate=switch(dtype, saturates))
    assert_same_bits(actual, [r(UNARY[name][1](x)) for x in a.tolist()])


def test_the_two_zeros_are_different_scalars():
    def body(x, y):
        Muls(y, x, 0.0, 8)
        Muls(y, x, -0.0, 8)

    assert_same_bits(on_tensors(body, np.ones(8, "f4"), np.ones(8, "f4"))[1], -0.0)


def test_a_scalar_unknown_without_data_costs_the_same():
    def body(x, n):
        Muls(x, x, 1 / x.GetValue(0), 8)
        Adds(n, n, n.GetValue(0), 8)
        ShiftLeft(n, n, n.GetValue(1), 8)

    runs = [run_in_ub(body, np.ones(8, "f4"), np.ones(8, "i4"), data=d) for d in (True, False)]
    assert runs[0].result.cycles == runs[1].result.cycles
    assert runs[1].codes == []


def test_half_overflow_in_both_modes():
    a = np.array([-65504, 65504, 65504, 0, INF, INF, -0.0], "f2")
    b = np.array([-65504, 65504, -INF, NAN, INF, -INF, -0.0], "f2")
    assert_same_bits(apply(Add, a, a, b), [-INF, INF, -INF, NAN, INF, NAN, -0.0])
    saturated = apply(Add, a, a, b, saturate=SaturationMode.FLOAT)
    assert_same_bits(saturated, [-65504, 65504, -65504, 0, 65504, 0, -0.0])


def test_float32_never_saturates():
    top = np.finfo("f4").max
    a, b = np.array([top, -top, INF, 0], "f4"), np.array([top, -top, -INF, NAN], "f4")
    assert_same_bits(apply(Add, a, a, b, saturate=SaturationMode.FLOAT), [INF, -INF, NAN, NAN])


def test_int16_wraps_unless_told_to_saturate():
    a, b = np.array([-32768, -32768, 32767], "i2"), np.array([-32768, 32767, 32767], "i2")
    assert_same_bits(apply(Add, a, a, b), [0, -1, -2])
    assert_same_bits(apply(Add, a, a, b, saturate=SaturationMode.INT), [-32768, -1, 32767])


def test_fused_mul_add_rounds_twice():
    # A true fused multiply-add gets all but the first of these wrong.
    a = np.array([51.4, 21.02, 4.74, 70.25, -63.03, 81.3, 13.43], "f2")
    b = np.array([-43.1, 94.4, -70.6, 43.44, 84.8, 92.9, 6.64], "f2")
    old = np.array([-18.36, 61.4, 14.92, 61.2, -38.94, -78.25, 99.3], "f2")
    assert_same_bits(apply(FusedMulAdd, old, a, b), [-987, 1384, 0.0625, 4344, 2538, -6272, 1341])


def test_half_factors_of_a_float32_sum_are_multiplied_exactly():
    a, b = np.array([-83, 58.2, -14.28], "f2"), np.array([-57.97, 43.5, 8.08], "f2")
    old = np.array([-97.94773, -61.303955, 32.56878], "f4")
    assert_same_bits(apply(MulAddDst, old, a, b), [4713.4585, 2469.85229, -82.7969437])
    x = np.arange(1900, 2048, dtype="f2")
    assert_same_bits(apply(Axpy, np.ones(148, "f4"), x, extra=[999]), x.astype(int) * 999 + 1)


@pytest.mark.parametrize(
    ("call", "dtype", "inputs", "printed"),
    [
        (Reciprocal, "f2", [-7.152, -7.24, 1.771, -1.339], [-0.1396, -0.1382, 0.5645, -0.748]),
        (
            Reciprocal,
            "f4",
            [1.2017815, -8.758528, -2.319316],
            [0.83203125, -0.11401367, -0.43164062],
        ),
        (Rsqrt, "f2", [1, 2, 3, 4, 128], [0.998, 0.705, 0.576, 0.499, 0.08813]),
        (Reciprocal, "f4", [0, -0.0, INF, -INF, NAN], [INF, -INF, 0, -0.0, NAN]),
        (Rsqrt, "f4", [0, -0.0, INF, -INF, -1, NAN], [INF, -INF, 0, NAN, NAN, NAN]),
    ],
)
def test_estimates(call, dtype, inputs, printed):
    x = np.array(inputs, dtype)
    assert_same_bits(apply(call, x, x), printed)


@pytest.mark.parametrize(("call", "power"), [(Reciprocal, -1), (Rsqrt, -0.5)])
def test_estimates_have_nine_bits_at_every_scale(call, power):
    x = np.geomspace(1e-37, 1e37, 8000).astype("f4")
    estimates = apply(call, x, x)
    assert not (estimates.view("u4") & 0x7FFF).any()
    np.testing.assert_allclose(estimates, x.astype(float) ** power, rtol=2**-8)


def test_the_manuals_shifts():
    unsigned = np.full(16, 0xAAAA, "u2")
    signed = unsigned.view("i2")
    assert_same_bits(apply(ShiftRight, unsigned, unsigned, extra=[1]), 0x5555)
    assert_same_bits(apply(ShiftRight, signed, signed, extra=[3]).view("u2"), 0xF555)
    assert_same_bits(apply(ShiftLeft, unsigned, unsigned, extra=[1]), 0x5554)
    assert_same_bits(apply(ShiftLeft, signed, signed, extra=[3]).view("u2"), 0xD550)


@pytest.mark.parametrize("dtype", ["i2", "u2", "i4", "u4"])
@pytest.mark.parametrize("fraction", [0, 0.1, 0.97, 1])
def test_shifts_up_to_the_whole_width(dtype, fraction):
    x, bits, signed = samples(dtype, 0, 64), 8 * int(dtype[1]), dtype[0] == "i"
    distance = int(bits * fraction)

    def body(src, left, right, rounded):
        ShiftLeft(left, src, distance, 64)
        ShiftRight(right, src, distance, 64)
        ShiftRight(rounded, src, distance, 64, 1, UnaryRepeatParams(), True)

    _, left, right, rounded = on_tensors(body, x, x, x, x)
    kept, values = 2 ** (bits - signed), x.tolist()
    assert left.tolist() == [(v << distance) % kept - kept * (v < 0) for v in values]
    assert right.tolist() == [v // 2**distance for v in values]
    assert rounded.tolist() == [(v + signed * 2**distance // 2) // 2**distance for v in values]


def test_a_shift_past_the_width_overflows():
    finding = only_finding(lambda x: ShiftLeft(x, x, 17, 16), np.ones(16, "u2"))
    assert finding.code == "field-overflow"
    assert "limit of 16" in finding.message


@pytest.mark.parametrize(
    ("call", "src", "dst", "expected"),
    [
        (MulCast, "f2", "i1", [2, -8, 127, -4, 0]),
        (MulCast, "f2", "u1", [2, 0, 255, 0, 0]),
        (AddReluCast, "f2", "i1", [4, 0, 127, 0, 0]),
        (SubReluCast, "f2", "i1", [2, 6, 98, 0, 0]),
        (AddReluCast, "f4", "f2", [3.5, 0, 302, 0, 0]),
        (SubReluCast, "f4", "f2", [1.5, 5.5, 98, 0, 0]),
        (AddReluCast, "i2", "i1", [3, 0, 127, 0]),
        (SubReluCast, "i2", "i1", [1, 5, 98, 0]),
    ],
)
def test_narrowing_operations_over_several_repeats(call, src, dst, expected):
    columns = [2.5, 2.5, 200, -3.5, NAN], [1, -3, 102, 1, 1]
    a, b = (np.tile(np.array(c[: len(expected)]).astype(src), 60) for c in columns)
    assert_same_bits(apply(call, np.ones(a.size, dst), a, b), expected * 60)


def test_bitwise_counts_are_16_bit_lanes_even_for_32_bit_tensors():
    ones = np.full(8, -1, "i4")
    dst, _ = on_tensors(lambda d, s: Or(d, s, s, 5), np.zeros(8, "i4"), ones)
    assert_same_bits(dst, [-1, -1, 0xFFFF, 0, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("call", "dtypes", "help"),
    [
        (Add, [bfloat16_t] * 3, "use float32, half, int16_t, int32_t"),
        (Div, ["i4"] * 3, "use float32, half"),
        (Add, ["f4", "f4", "f2"], "use float32"),
        (MulCast, ["f2", "f4", "f4"], "use half to int8_t, half to uint8_t"),
    ],
)
def test_an_illegal_type_lists_the_legal_ones(call, dtypes, help):
    finding = only_finding(lambda *t: call(*t, 8), *(np.zeros(8, dtype) for dtype in dtypes))
    assert (finding.code, finding.help) == ("illegal-instruction", help)


def test_a_scalar_must_be_a_number():
    with pytest.raises(TypeError, match="`scalar` of vadds must be a number"):
        on_tensors(lambda x: Adds(x, x, "1", 8), np.zeros(8, "f4"))


def test_generated_calls_have_their_own_names_and_documentation():
    assert (Muls.__name__, cce.vmuls.__name__) == ("Muls", "vmuls")
    assert list(inspect.signature(Muls).parameters)[:4] == ["dst", "src", "scalarValue", "count"]
    assert inspect.getdoc(Axpy).endswith("\nPipe: V. Types: half, float32, half to float32.")
