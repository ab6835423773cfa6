"""The element-wise calls of one source, against float64."""

import numpy as np
import pytest

from ascendsim import ascendc, cce
from tests.harness import assert_same_bits, run_in_ub
from tests.library.formulas import CASES, error, samples
from tests.library.harness import only_finding, reserve, run, scratch

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.label)
each_float = pytest.mark.parametrize("dtype", [np.float16, np.float32])


def named(name):
    return next(case for case in CASES if case.name == name)


def apply(case, x, scratch_bytes, **options):
    """The call's result, which must leave alone what follows it in memory."""

    def body(dst, src, tmp):
        tmp.SetSize(scratch_bytes)
        takes_scratch = case.name not in ("Log", "Log10", "Silu")
        case.call(dst, src, *[tmp][:takes_scratch], x.size, **options)

    dst, src, _ = run(body, np.full(x.size + 16, 7, x.dtype), x, scratch(scratch_bytes + 32))
    assert (dst[x.size :] == 7).all()
    if not options:
        assert_same_bits(src, x)
    return dst[: x.size]


def worst_error(case, dtype, count=8000):
    x = samples(dtype, count)
    with np.errstate(all="ignore"):
        x = x[~((x < case.low) | (x > case.high))]
        expected = case.reference(x.astype(np.float64))
    pieces = np.array_split(x, -(-x.nbytes // 2**16))
    actual = np.concatenate([apply(case, piece, 60_000) for piece in pieces])
    errors = error(actual, expected, case.floor)
    at = errors.argmax()
    return errors[at], f"{case.name}({x[at]}) gives {actual[at]}, not {expected[at]}"


@each_float
@each_case
def test_precision_over_the_whole_domain(case, dtype):
    worst, where = worst_error(case, dtype)
    assert worst <= (case.half if dtype == np.float16 else case.single), where


def test_tan_beside_each_of_its_poles():
    case = named("Tan")
    x = (np.arange(0.5, 65504 / np.pi) * np.pi).astype(np.float32)
    assert error(apply(case, x, 16384), np.tan(np.float64(x))).max() <= case.single


@each_float
@each_case
def test_the_least_scratch_gives_the_same_bits_as_the_most(case, dtype):
    x = np.linspace(-3, 3, 141).astype(dtype)
    most, least = case.scratch_sizes(x.size, dtype)
    assert_same_bits(apply(case, x, least), apply(case, x, most))


@pytest.mark.parametrize("name", ["Sin", "Cos", "Exp", "Lgamma", "Digamma"])
def test_reusing_the_source_saves_scratch(name):
    case = named(name)
    x = np.linspace(-3, 3, 141, dtype=np.float32)
    least, usual = (case.scratch_sizes(x.size, x.dtype, reuses)[1] for reuses in (True, False))
    assert least < usual
    assert_same_bits(apply(case, x, least, isReuseSource=True), apply(case, x, usual))


def test_the_count_defaults_to_the_size_of_the_source_and_scratch_to_the_stack():
    def body(dst, src):
        reserve(dst, src)
        ascendc.Tanh(dst, src)

    x = np.linspace(-2, 2, 37, dtype=np.float32)
    dst, _ = run(body, np.full(64, 7, np.float32), x)
    np.testing.assert_allclose(dst, [*np.tanh(x), *[7] * 27], atol=1e-6)


def test_less_scratch_takes_longer():
    def cycles(nbytes):
        x = np.ones(2048, np.float32)

        def body(dst, src, tmp):
            tmp.SetSize(nbytes)
            ascendc.Tanh(dst, src, tmp)

        return run_in_ub(body, x, x, scratch(8192), auto_sync=False).result.cycles

    assert cycles(256) > cycles(2048) > cycles(8192)


def test_a_call_leaves_normal_mode_and_every_lane_enabled():
    def body(dst, src, tmp):
        ascendc.SetMaskCount()
        ascendc.Erf(dst, src, tmp, 3)
        ascendc.Duplicate(dst, 5, ascendc.MASK_PLACEHOLDER, 1, 1, 8, isSetMask=False)

    dst, *_ = run(body, np.zeros(128, np.float32), np.ones(8, np.float32), scratch(768))
    assert dst.tolist() == [5] * 64 + [0] * 64


@pytest.mark.parametrize(
    ("name", "codes"), [("Sin", []), ("Acos", ["race"]), ("Log2", ["race"]), ("Floor", [])]
)
def test_a_call_ends_with_a_barrier_only_if_the_vendors_does(name, codes):
    def body(dst, src, tmp):
        getattr(ascendc, name)(dst, src, tmp, 64)
        ascendc.Abs(dst, dst, 64)

    x = np.ones(64, np.float32)
    assert run_in_ub(body, x, x, scratch(768), auto_sync=False).codes == codes


@pytest.mark.parametrize(("name", "codes"), [("Sigmoid", []), ("Tanh", ["race"])])
def test_a_call_starts_with_a_barrier_only_if_the_vendors_does(name, codes):
    def body(dst, src, tmp):
        ascendc.Abs(src, src, 64)
        getattr(ascendc, name)(dst, src, tmp, 64)

    x = np.ones(64, np.float32)
    assert run_in_ub(body, x, x, scratch(256), auto_sync=False).codes == codes


@each_float
@pytest.mark.parametrize("name", ["Gelu", "FasterGelu", "FasterGeluV2", "Trunc", "Round"])
def test_calls_that_may_work_in_place(name, dtype):
    case = named(name)
    x = np.linspace(-3, 3, 300).astype(dtype)
    both, _ = run(lambda both, tmp: case.call(both, both, tmp, x.size), x, scratch(768))
    assert_same_bits(both, apply(case, x, 768))


def test_other_calls_may_not():
    x = np.ones(64, np.float32)
    finding = only_finding(lambda both, tmp: ascendc.Sin(both, both, tmp), x, scratch(768))
    assert finding.code == "illegal-overlap"
    assert "Sin: `dstTensor` overlaps `srcTensor`" in finding.message


def test_scratch_may_not_overlap_an_operand():
    x = np.ones(64, np.float32)
    finding = only_finding(lambda dst, src: ascendc.Tanh(dst, src, dst.ReinterpretCast("u1")), x, x)
    assert finding.code == "illegal-overlap"
    assert "`sharedTmpBuffer` overlaps `dstTensor`" in finding.message


def test_neighbouring_views_of_one_buffer_do_not_overlap():
    def body(all):
        ascendc.Tanh(all, all[64], all[128].ReinterpretCast(np.uint8), 64)

    (after,) = run(body, np.ones(192, np.float32))
    np.testing.assert_allclose(after[:64], np.tanh(1), atol=1e-6)


def test_too_little_scratch():
    x = np.ones(256, np.float32)
    finding = only_finding(ascendc.Sin, x, x, scratch(352))
    assert finding.code == "buffer-overflow"
    assert (
        "Sin needs at least 384 bytes of scratch, but `sharedTmpBuffer` has 352" in finding.message
    )


def test_scratch_for_32_elements_is_enough():
    x = np.linspace(-3, 3, 256, dtype=np.float32)
    dst, *_ = run(ascendc.Sin, np.zeros_like(x), x, scratch(384))
    np.testing.assert_allclose(dst, np.sin(x), atol=1e-6)


def test_scratch_that_holds_all_of_a_short_source_is_enough():
    dst, *_ = run(ascendc.Sin, np.zeros(8, np.float32), np.ones(8, np.float32), scratch(96))
    np.testing.assert_allclose(dst, np.sin(1), atol=1e-6)


def test_a_full_ub_leaves_no_stack():
    def body(dst, src):
        ascendc.TPipe().InitBuffer(ascendc.TBuf(ascendc.TPosition.VECCALC), 192 * 1024)
        ascendc.Sin(dst, src)

    x = np.ones(64, np.float32)
    assert "unallocated UB has 0" in only_finding(body, x, x).message


@pytest.mark.parametrize(
    ("dst", "src", "words"),
    [("i4", "i4", "`dstTensor` cannot be int32_t"), ("f4", "f2", "`srcTensor` cannot be half")],
)
def test_unsupported_types(dst, src, words):
    finding = only_finding(ascendc.Cos, np.ones(64, dst), np.ones(64, src), scratch(2048))
    assert finding.code == "illegal-instruction"
    assert words in finding.message


def test_a_count_of_zero_does_nothing():
    x = np.ones(8, np.float32)
    dst, _ = run(lambda dst, src: ascendc.Sin(dst, src, 0), x, x)
    assert (dst == 1).all()


def test_an_odd_count_reads_nothing_beyond_it():
    def body(dst):
        src, tmp = (
            ascendc.LocalTensor(np.float32, ascendc.TPosition.VECCALC, at, size)
            for at, size in ((1024, 5), (2048, 512))
        )
        ascendc.Duplicate(src, -0.5, 5)
        cce.pipe_barrier(cce.PIPE_V)
        ascendc.Digamma(dst, src, tmp, 5)

    (dst,) = run(body, np.zeros(5, np.float32))
    np.testing.assert_allclose(dst, 2 - np.euler_gamma - 2 * np.log(2), atol=2e-6)


@pytest.mark.parametrize(("level", "series"), [(0, np.exp(0.5)), (1, 1.5), (2, 1.625)])
def test_the_level_of_exp_is_the_degree_of_its_series(level, series):
    def body(dst, src, tmp):
        ascendc.Exp(dst, src, tmp, 8, taylorExpandLevel=level)

    x = np.full(8, 2.5, np.float32)
    np.testing.assert_allclose(run(body, x, x, scratch(768))[0], np.exp(2) * series, rtol=1e-6)


def test_ceil_still_divides_integers():
    assert ascendc.Ceil(7, 2) == 4


@pytest.mark.parametrize(
    ("name", "arguments", "figures"),
    [
        ("GetSinMaxMinTmpSize", ([32, 32], 2, False), (16384, 2048)),
        ("GetSinMaxMinTmpSize", ([8], 4, True), (512, 512)),
        ("GetSinTmpBufferFactorSize", (4,), (3, 0)),
        ("GetRoundMaxMinTmpSize", (None, [1024], 2, False), (2048, 256)),
        ("GetAxpyTmpBufferFactorSize", (4,), (1, 0)),
        ("GetLogMaxMinTmpSize", ([1024], 2, False), (0, 0)),
        ("GetExpMaxMinTmpSize", ([1024], 2, False), (True, 16384, 1024)),
        ("GetSwiGLUMaxMinTmpSize", ([1024], 2, False), (12288, 1536)),
        ("GetGeluMaxTmpSize", ([1024], 2), 12288),
        ("GetGeluMinTmpSize", ([1024], 2), 768),
        ("GetClampMaxMinTmpSize", ([1024], 4, False), (1024, 64)),
        ("GetPowerMaxMinTmpSize", ([1], [1024], False, 4, False), (20736, 1536)),
        ("GetPowerTmpBufferFactorSize", (True, True, True, 4), (6, 0)),
        ("GetCumSumMaxMinTmpSize", ([20, 32], 2, True, False), (6144, 3072)),
    ],
)
def test_the_host_gets_the_vendors_figures(name, arguments, figures):
    assert getattr(ascendc, name)(*arguments) == figures


def test_the_host_refuses_a_type_size_that_no_call_has():
    with pytest.raises(ValueError, match="`typeSize` of GetTanMaxMinTmpSize must be 2 or 4"):
        ascendc.GetTanMaxMinTmpSize([8], 1, False)
