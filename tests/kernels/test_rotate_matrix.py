from itertools import product

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendsim.kernels import rotate_matrix
from tests.kernels.ports import (
    BF16,
    FLOAT_TYPES,
    assert_honours_launch_options,
    assert_same_bits,
    normal,
    run_cleanly,
)

# For each leading axis, whether the tables have it.
LAYOUTS = list(product([True, False], repeat=3))


def inputs(shape, layout, dtype):
    """The matrix rotates by half, so that the product is exact."""
    *axes, dim = shape
    table = (*(size if kept else 1 for size, kept in zip(axes, layout, strict=True)), dim)
    rotate = (np.eye(dim, k=dim // 2) - np.eye(dim, k=-dim // 2)).astype(dtype)
    return normal(shape, dtype, 0), normal(table, dtype, 1), normal(table, dtype, 2), rotate


def check(shape, layout, dtype, **options):
    arrays = inputs(shape, layout, dtype)
    y, result = run_cleanly(rotate_matrix, *arrays, **options)
    x, cos, sin, _ = (each.astype(np.float32) for each in arrays)
    first, second = np.split(x, 2, axis=-1)
    expected = (x * cos + np.concatenate([-second, first], axis=-1) * sin).astype(dtype)
    assert_same_bits(y, expected)
    assert_same_bits(rotate_matrix.reference(*arrays), expected)
    return result


@given(
    axes=st.tuples(st.integers(1, 3), st.integers(1, 6), st.integers(1, 20)),
    dim=st.integers(1, 150).map(lambda n: 2 * n),
    layout=st.sampled_from(LAYOUTS),
    dtype=st.sampled_from(FLOAT_TYPES),
    cores=st.integers(1, 3),
)
def test_any_shape_is_bit_exact(axes, dim, layout, dtype, cores):
    check((*axes, dim), layout, dtype, block_dim=cores)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("shape", "dtype"), [((3, 5, 2, 20), BF16), ((2, 9, 15, 130), np.float32)])
def test_every_layout(shape, dtype, layout):
    check(shape, layout, dtype, block_dim=2)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_third_axis_of_one(layout):
    check((2, 3, 1, 16), layout, np.float16, block_dim=1)


def test_the_ring_wraps():
    check((4, 5, 3, 16), (False, False, True), np.float16, block_dim=1)


def test_one_row_on_a_whole_chip():
    result = check((1, 1, 1, 128), LAYOUTS[0], np.float32, chip="910B4")
    assert [core.kind for core in result.cores].count("aic") == 20


@pytest.mark.parametrize("dtype", FLOAT_TYPES)
def test_a_dense_matrix_of_the_largest_size(dtype):
    x, cos, sin, _ = inputs((1, 2, 5, 896), (False, True, False), dtype)
    rotate = normal((896, 896), dtype, 3)
    y, _ = run_cleanly(rotate_matrix, x, cos, sin, rotate, block_dim=2)
    expected = rotate_matrix.reference(x, cos, sin, rotate)
    assert rotate_matrix.matches(y, expected)
    assert not rotate_matrix.matches(y, np.roll(expected, 1))
    x, cos, sin, rotate, y = (each.astype(np.float64) for each in (x, cos, sin, rotate, y))
    last_place = float(ml_dtypes.finfo(dtype).eps)
    np.testing.assert_allclose(y, x * cos + x @ rotate * sin, rtol=last_place, atol=1e-3)


def test_cube_and_vector_cores_overlap():
    result = check((1, 16, 32, 128), (False, True, False), BF16, block_dim=1)
    last_product = max(event.start for event in result.timeline if event.pipe == "M")
    assert min(event.end for event in result.timeline if event.pipe == "V") < last_product


@pytest.mark.parametrize("dtype", [BF16, np.float32])
def test_launch_options(dtype):
    arrays = inputs((2, 40, 8, 130), (False, True, False), dtype)
    assert_honours_launch_options(rotate_matrix, *arrays, block_dim=1)


@pytest.mark.parametrize(
    ("x", "table", "rotate", "reason"),
    [
        ((2, 3, 8), (2, 3, 8), (8, 8), "four axes"),
        ((0, 2, 3, 8), (1, 1, 1, 8), (8, 8), "not be empty"),
        ((1, 2, 3, 7), (1, 2, 3, 7), (7, 7), "must be even"),
        ((1, 1, 1, 898), (1, 1, 1, 898), (898, 898), "at most 896"),
        ((1, 2, 3, 8), (1, 2, 3, 4), (8, 8), "ends in 8"),
        ((1, 4, 3, 8), (1, 2, 3, 8), (8, 8), "must be 1 or match"),
        ((1, 2, 3, 8), (1, 2, 3, 8), (8, 4), "`rotate` must have shape"),
    ],
)
def test_refuses_shapes(x, table, rotate, reason):
    with pytest.raises(ValueError, match=reason):
        rotate_matrix.run(*(np.zeros(shape, BF16) for shape in (x, table, table, rotate)))


def test_refuses_types():
    x, cos, sin, rotate = inputs((1, 1, 1, 8), LAYOUTS[0], BF16)
    with pytest.raises(ValueError, match="`sin` must have the type of `x`"):
        rotate_matrix.run(x, cos, sin.astype(np.float32), rotate)
    with pytest.raises(ValueError, match="got float64"):
        rotate_matrix.run(x.astype(np.float64), cos, sin, rotate)
