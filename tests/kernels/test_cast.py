import math

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ascendsim
from ascendsim.ascendc import *
from ascendsim.kernels import cast
from tests.kernels.ports import (
    assert_honours_launch_options,
    count_issued,
    random_bits,
    run_cleanly,
)

CONVERTED = {
    "float32": "float16 bfloat16 int16 int32 int64 float32",
    "float16": "float32 int4 int8 uint8 int16 int32 int64 float16",
    "bfloat16": "float32 int32 bfloat16",
    "int4": "float16",
    "int8": "float16",
    "uint8": "float16 bfloat16 float32 int4 int8 int16 uint16 int32 uint32 int64 uint64",
    "int16": "float16 float32",
    "int32": "float16 float32 int16 int64",
    "int64": "float16 bfloat16 float32 int4 int8 uint8 int16 int32",
}
COPIED = [("int8", "uint8"), ("int8", "int8")]
COPIED += [(f"{a}int{n}", f"{b}int{n}") for n in (16, 32, 64) for a, b in (("", "u"), ("u", ""))]
PAIRS = [(src, dst) for src, targets in CONVERTED.items() for dst in targets.split()] + COPIED


def sample(shape, name):
    """Half of the values are any bits at all, and half are near the narrow types' ranges."""
    rng = np.random.default_rng(1)
    if name == "int4":
        return rng.integers(-8, 8, shape).astype(name)
    small = rng.integers(-1200, 1200, shape) / rng.choice([4, 128], shape)
    small = (small if "float" in name else small.astype(np.int64)).astype(name)
    return np.where(rng.random(shape) < 0.5, random_bits(shape, name), small)


def definition(x, name):
    if (x.dtype.name, name) in COPIED:
        return x.view(name)
    if "float" in name:
        return x.astype(np.float32).astype(name)
    limits = ml_dtypes.iinfo(name)
    to_integer = round if name == "int4" else math.trunc
    values = (x.astype(np.float64) if "float" in x.dtype.name else x).ravel().tolist()
    clipped = [0 if v != v else to_integer(max(limits.min, min(v, limits.max))) for v in values]
    return np.array(clipped, name).reshape(x.shape)


def check(shape, src, dst, **options):
    x = sample(shape, src)
    y, result = run_cleanly(cast, x, dst, **options)
    with np.errstate(all="ignore"):
        expected = definition(x, dst)
        for output in (y, cast.reference(x, dst)):
            assert (output.dtype, output.shape) == (expected.dtype, x.shape)
            is_nan = expected != expected
            np.testing.assert_array_equal(output != output, is_nan)
            assert output[~is_nan].tobytes() == expected[~is_nan].tobytes()
    return result


def per_block(name):
    return 64 if name == "int4" else 32 // np.dtype(name).itemsize


@pytest.mark.parametrize(("src", "dst"), PAIRS)
def test_every_route_in_both_forms(src, dst):
    check(333, src, dst)
    check((5, 71), src, dst, src_pitch=128, dst_pitch=192)


@given(st.sampled_from(PAIRS), st.lists(st.integers(1, 30), max_size=3))
def test_any_shape(pair, shape):
    check(tuple(shape), *pair)


@given(st.sampled_from(PAIRS), st.integers(1, 12), st.integers(1, 300), st.data())
def test_any_pitches(pair, rows, columns, data):
    src_pitch, dst_pitch = (
        (-(-columns // per_block(name)) + data.draw(st.integers(0, 3))) * per_block(name)
        for name in pair
    )
    check((rows, columns), *pair, src_pitch=src_pitch, dst_pitch=dst_pitch)


@pytest.mark.parametrize(
    ("shape", "src_pitch", "dst_pitch", "instructions"),
    [
        pytest.param((9, 20), 32, 32, 1, id="equal pitches"),
        pytest.param((600, 20), 32, 24, 3, id="255 rows at a time"),
        pytest.param((3, 200), 208, 200, 4, id="strips of 64 columns"),
        pytest.param((2, 200), 208, 200, 2, id="more strips than rows"),
        pytest.param((2, 8), 16, 2048, 2, id="pitch too long for a repeat stride"),
    ],
)
def test_each_strided_form(shape, src_pitch, dst_pitch, instructions):
    result = check(shape, "float16", "float32", src_pitch=src_pitch, dst_pitch=dst_pitch)
    assert count_issued(result, "vconv_f162f32") == instructions


@pytest.mark.parametrize(("src", "dst"), [("int64", "uint8"), ("float16", "int64")])
def test_several_chunks_tiles_and_cores(src, dst):
    check(21001, src, dst, block_dim=2)


def test_rows_too_long_to_double_buffer():
    check((3, 10), "int64", "float16", src_pitch=16384, dst_pitch=16, block_dim=1)


@pytest.mark.parametrize("count", [1, 33])
def test_odd_counts_of_bytes_are_copied_whole(count):
    check(count, "int8", "uint8")


@pytest.mark.parametrize("options", [{}, {"src_pitch": 64}])
def test_empty_input(options):
    check((0, 5), "float16", "int4", **options)


def run_own_kernel(convert, count, tmp_bytes):
    @ascendsim.kernel
    def own_kernel(x, y):
        x_gm, y_gm = GlobalTensor(int64_t), GlobalTensor(half)
        x_gm.SetGlobalBuffer(x)
        y_gm.SetGlobalBuffer(y)
        src = LocalTensor(int64_t, TPosition.VECIN, 0, count)
        dst = LocalTensor(half, TPosition.VECOUT, 8192, count)
        DataCopy(src, x_gm, count)
        PipeBarrier(PIPE_ALL)
        convert(dst, src, LocalTensor(uint8_t, TPosition.VECCALC, 16384, tmp_bytes))
        PipeBarrier(PIPE_ALL)
        DataCopy(y_gm, dst, count)

    y = ascendsim.empty(count, half)
    assert not ascendsim.launch(own_kernel, np.arange(count, dtype=np.int64), y).findings
    return y.tolist()


@pytest.mark.parametrize(
    ("convert", "least_tmp"),
    [
        (lambda dst, src, tmp: cast.cast_extend(dst, src, 160, tmp), 64),
        (lambda dst, src, tmp: cast.cast_extend_2d(dst, src, 10, 16, 16, 16, tmp), 640),
    ],
)
def test_from_a_users_kernel(convert, least_tmp):
    for spare in (0, 32, 100):
        assert run_own_kernel(convert, 160, least_tmp + spare) == list(range(160))
    with pytest.raises(ValueError, match=f"`tmp` must hold at least {least_tmp} bytes"):
        run_own_kernel(convert, 160, least_tmp - 32)


@pytest.mark.parametrize("options", [{}, {"src_pitch": 1024, "dst_pitch": 2048}])
def test_launch_options(options):
    x = sample((20, 1000), "int64")
    assert_honours_launch_options(cast, x, np.float16, block_dim=2, **options)


@pytest.mark.parametrize(
    ("shape", "src", "dst", "options", "reason"),
    [
        (4, "float16", "bfloat16", {}, "no route from float16 to bfloat16: float16 can become"),
        (4, "int64", "uint32", {}, "no route from int64 to uint32"),
        (4, "float64", "float32", {}, "not a type of the vector unit"),
        (4, "float16", "float32", {"src_pitch": 16}, "need a 2-D"),
        ((2, 20), "float16", "float32", {"src_pitch": 16}, "at least the 20 columns"),
        ((2, 20), "float16", "float32", {"dst_pitch": 28}, "`dst_pitch`.* multiple of 8"),
        ((2, 20), "float16", "float32", {"dst_pitch": 65536}, "bytes of UB"),
    ],
)
def test_refusals(shape, src, dst, options, reason):
    with pytest.raises(ValueError, match=reason):
        cast.run(np.zeros(shape, src), dst, **options)
