"""Atomic stores."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim.cce import *
from tests.copying import clean_copies, counting, sole_finding
from tests.harness import assert_same_bits

TYPES = {
    half: set_atomic_f16,
    bfloat16_t: set_atomic_bf16,
    float32: set_atomic_f32,
    int8_t: set_atomic_s8,
    int16_t: set_atomic_s16,
    int32_t: set_atomic_s32,
}
OPERATIONS = [(set_atomic_add, sum), (set_atomic_max, max), (set_atomic_min, min)]


def codes_of(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize("l1", [False, True])
@pytest.mark.parametrize(("set_operation", "operation"), OPERATIONS)
@pytest.mark.parametrize("dtype", TYPES)
def test_every_operation_and_type_whatever_the_pointers_are(dtype, set_operation, operation, l1):
    block = 32 // np.dtype(dtype).itemsize
    old, new = np.random.default_rng(0).integers(-60, 60, (2, 3 * block)).tolist()

    def store(gm, at):
        set_operation()
        TYPES[dtype]()
        copy = copy_cbuf_to_gm if l1 else copy_ubuf_to_gm
        copy(gm.cast(uint8_t), at.cast(uint8_t), 0, 2, 1, 0, 1)

    run = clean_copies(store, np.array(old, dtype), np.array(new, dtype), l1=l1)
    first = map(operation, zip(old[:block], new[:block], strict=True))
    second = map(operation, zip(old[2 * block :], new[block : 2 * block], strict=True))
    assert run.gm.astype(int).tolist() == [*first, *old[block : 2 * block], *second]


@pytest.mark.parametrize(
    ("dtype", "old", "new", "total"),
    [
        (int8_t, 127, 1, -128),
        (half, 2048, 1, 2048),
        (half, 2050, 1, 2052),
        (bfloat16_t, 258, 1, 260),
    ],
)
def test_integer_sums_wrap_and_float_sums_round_to_even(dtype, old, new, total):
    def store(gm, ub):
        set_atomic_add()
        TYPES[dtype]()
        copy_ubuf_to_gm(gm, ub, 0, 1, 1, 0, 0)

    assert clean_copies(store, np.full(32, old, dtype), np.full(32, new, dtype)).gm[0] == total


@ascendsim.kernel
def accumulate(x, total):
    ub = ubuf(0, float32)
    copy_gm_to_ubuf(ub, x + 8 * get_block_idx(), 0, 1, 1, 0, 0)
    pipe_barrier(PIPE_ALL)
    set_atomic_f32()
    set_atomic_add()
    copy_ubuf_to_gm_align_b32(total, ub, 0, 1, 20, 0, 0, 0, 0)
    set_atomic_none()


def test_cores_add_to_one_place_without_a_race():
    x, total = counting(48, float32), np.zeros(5, float32)
    assert not ascendsim.launch(accumulate, x, total, block_dim=6).findings
    assert_array_equal(total, x.reshape(6, 8).sum(axis=0)[:5])


def test_adding_to_an_output_that_was_never_cleared_is_reported():
    total = ascendsim.empty(5, float32)
    result = ascendsim.launch(accumulate, counting(8, float32), total, check="report")
    assert codes_of(result) == ["uninitialised"]


def test_an_operation_needs_a_type():
    def store(gm, ub):
        set_atomic_max()
        copy_ubuf_to_gm(gm, ub, 0, 1, 1, 0, 0)

    assert "set_atomic_f32" in sole_finding(store).help


def test_a_store_must_be_whole_elements_of_the_atomic_type():
    def store(gm, ub):
        set_atomic_add()
        set_atomic_f32()
        copy_ubuf_to_gm_align_b16(gm, ub, 0, 1, 6, 0, 0, 0, 0)

    assert "runs of 6 bytes" in sole_finding(store).message


@pytest.mark.parametrize(
    ("set_operation", "saturating", "otherwise"),
    [
        (set_atomic_add, [1, 0, 0, -1, 0.0, 0.0], [np.inf, np.nan, np.nan, -np.inf, 0.0, 0.0]),
        (set_atomic_max, [1, 0, 1, 0.0, 0.0, 0.0], [1, np.nan, np.inf, 0.0, 0.0, 0.0]),
        (set_atomic_min, [1, 0, -1, -1, -0.0, -0.0], [1, np.nan, -np.inf, -np.inf, -0.0, -0.0]),
    ],
)
@pytest.mark.parametrize("dtype", [half, bfloat16_t, float32])
@pytest.mark.parametrize("saturates", [False, True])
def test_the_manuals_special_values(set_operation, saturating, otherwise, dtype, saturates):
    """In units of the type's largest number. float32 never saturates."""

    def values(units):
        return (np.resize(units, 16) * float(ml_dtypes.finfo(dtype).max)).astype(dtype)

    def store(gm, ub):
        if saturates:
            set_ctrl(sbitset0(get_ctrl(), 48))
        set_operation()
        TYPES[dtype]()
        copy_ubuf_to_gm(gm, ub, 0, 1, gm.dtype.itemsize // 2, 0, 0)
        set_ctrl(sbitset1(get_ctrl(), 48))

    old, new = (
        values([1, 1, np.inf, 0.0, 0.0, -0.0]),
        values([1, np.nan, -np.inf, -np.inf, -0.0, 0.0]),
    )
    expected = saturating if saturates and dtype is not float32 else otherwise
    assert_same_bits(clean_copies(store, old, new).gm, values(expected))
