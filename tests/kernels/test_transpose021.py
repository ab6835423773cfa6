import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendsim.kernels import transpose021
from ascendsim.kernels.transpose021._tiling import plan
from tests.kernels.ports import (
    FLOAT_TYPES,
    assert_honours_launch_options,
    assert_same_bits,
    count_issued,
    random_bits,
    run_cleanly,
)

UB_BYTES = 196608
SIDES = st.integers(1, 128) | st.sampled_from([8, 16, 32, 64, 128])


def check(shape, dtype, **options):
    x = random_bits(shape, dtype)
    y, result = run_cleanly(transpose021, x, **options)
    assert_same_bits(y, np.swapaxes(x, 1, 2))
    return result


@given(st.integers(1, 12), SIDES, SIDES, st.sampled_from(FLOAT_TYPES), st.integers(1, 3))
def test_any_shape_keeps_every_bit(matrices, height, width, dtype, cores):
    check((matrices, height, width), dtype, block_dim=cores)


@pytest.mark.parametrize("dtype", FLOAT_TYPES)
@pytest.mark.parametrize(
    ("height", "width", "transposes"),
    # One for each 16 rows; two more to pad the width, and two more to trim the height.
    [(32, 48, 2), (30, 48, 4), (32, 43, 4), (30, 43, 6)],
)
def test_each_alignment_path(height, width, transposes, dtype):
    result = check((3, height, width), dtype, block_dim=1)
    name = f"scatter_vnchwconv_b{8 * np.dtype(dtype).itemsize}"
    assert count_issued(result, name) == transposes


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 1, 70), (5, 70, 1), (3, 3, 2), (300, 2, 2)])
def test_thin_matrices(shape, dtype):
    check(shape, dtype, block_dim=2)


def test_neighbouring_cores_store_rows_of_six_bytes():
    check((5, 3, 5), np.float16)


@pytest.mark.parametrize(
    ("shape", "dtype", "buffers"),
    [((3, 128, 128), np.float32, 1), ((3, 127, 127), np.float16, 1), ((17, 64, 64), np.float16, 2)],
)
def test_buffers_are_reused_by_several_groups(shape, dtype, buffers):
    assert plan(*shape, np.dtype(dtype).itemsize, UB_BYTES).buffers == buffers
    assert count_issued(check(shape, dtype, block_dim=1), "copy_ubuf_to_ubuf") > shape[0] + 2


def test_tiling_is_upstreams():
    tiling = plan(1, 30, 68, 2, UB_BYTES)
    assert (tiling.padded_height, tiling.padded_width) == (32, 80)
    assert (tiling.group_size, tiling.buffers, tiling.buffer_bytes) == (8, 2, 49088)
    assert plan(1, 64, 64, 2, UB_BYTES).group_size == 5


@pytest.mark.parametrize(("chip", "cores"), [("910B2", 48), ("910B4", 40)])
def test_spreads_over_the_chip(chip, cores):
    assert len(check((50, 16, 16), np.float16, chip=chip).cores) == cores


def test_a_strided_input():
    x = random_bits((2, 10, 20), np.float16)[:, ::2]
    assert transpose021.matches(transpose021.run(x)[0], transpose021.reference(x))
    assert not transpose021.matches(x, transpose021.reference(x))


def test_launch_options():
    assert_honours_launch_options(transpose021, random_bits((7, 60, 100), np.float32), block_dim=2)


@pytest.mark.parametrize(
    ("shape", "dtype", "reason"),
    [
        ((2, 129, 4), np.float16, "at most 128"),
        ((2, 4, 129), np.float16, "at most 128"),
        ((4, 4), np.float16, r"\[C, H, W\]"),
        ((0, 4, 4), np.float16, "not empty"),
        ((2, 4, 4), np.int8, "got int8"),
    ],
)
def test_refusals(shape, dtype, reason):
    with pytest.raises(ValueError, match=reason):
        transpose021.run(np.zeros(shape, dtype))
