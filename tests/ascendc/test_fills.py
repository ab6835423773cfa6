import numpy as np
import pytest

from ascendsim import cce
from ascendsim.ascendc import *
from tests.harness import assert_same_bits, on_tensors, only_finding, run_in_ub


def test_duplicate_in_its_three_forms():
    def body(counted, masked, bitwise):
        Duplicate(counted, 7, 70)
        Duplicate(masked, 7, 3, 2, 1, 2)
        Duplicate(bitwise, 7, mask=[0x101, 0], repeatTime=1, dstBlockStride=2, dstRepeatStride=8)

    counted, masked, bitwise = on_tensors(body, *[np.zeros(128, np.int32)] * 3)
    assert np.flatnonzero(counted == 7).tolist() == list(range(70))
    assert np.flatnonzero(masked == 7).tolist() == [0, 1, 2, 16, 17, 18]
    assert np.flatnonzero(bitwise == 7).tolist() == [0, 16]


def test_duplicate_can_keep_the_current_mask():
    def body(dst):
        SetVectorMask(half, 5)
        Duplicate(dst, 1, MASK_PLACEHOLDER, 1, 1, 8, isSetMask=False)

    assert on_tensors(body, np.zeros(128, half))[0].tolist() == [1] * 5 + [0] * 123


def test_brcb_fills_a_block_with_each_element_and_resets_the_mask():
    def body(dst, src, probe):
        SetVectorMask(half, 1)
        Brcb(dst, src, 2, BrcbRepeatParams(1, 8))
        cce.vector_dup(probe.GetPhyAddr(), 1, 1, 1, 0, 8, 0)

    src = np.arange(1, 17, dtype=half)
    dst, _, probe = on_tensors(body, np.zeros(256, half), src, np.zeros(128, half))
    assert_same_bits(dst, np.repeat(src, 16))
    assert probe.all()


def test_copy_counts_per_repeat_in_counter_mode():
    def body(dst, src):
        SetMaskCount()
        SetVectorMask(int32_t, 144, mode=MaskMode.COUNTER)
        Copy(dst, src, MASK_PLACEHOLDER, 1, (1, 8, 8, 8), isSetMask=False)

    dst, _ = on_tensors(body, np.full(144, -1, np.int32), np.arange(1152, dtype=np.int32))
    assert dst.tolist() == [row + i for row in range(0, 1152, 64) for i in range(8)]


@pytest.mark.parametrize("dtype", [int16_t, int32_t, half, float32])
@pytest.mark.parametrize("count", [0, 3, 16, 50, 128, 333])
def test_progressions_need_no_auto_sync(dtype, count):
    def body(indices, terms):
        CreateVecIndex(indices, -5, count)
        ArithProgression(terms, 10, 3, count)

    indices, terms = on_tensors(body, *[np.zeros(340, dtype)] * 2, auto_sync=False)
    assert indices.tolist() == [i - 5 for i in range(count)] + [0] * (340 - count)
    per_block = 32 // terms.itemsize
    written = count if count <= per_block else -(-count // per_block) * per_block
    assert terms.tolist() == [10 + 3 * i for i in range(written)] + [0] * (340 - written)


@pytest.mark.parametrize(("count", "codes"), [(60, []), (100, ["race"]), (128, [])])
def test_no_barrier_follows_the_partial_repeat_of_an_index(count, codes):
    def body(indices):
        CreateVecIndex(indices, 0, count)
        Muls(indices, indices, 4, count)

    assert run_in_ub(body, np.zeros(128, float32), auto_sync=False).codes == codes


def test_a_progression_of_one_block_waits_for_the_vector_pipe():
    def body(terms):
        Duplicate(terms, -1, 8)
        ArithProgression(terms, 0, 1, 6)

    (terms,) = on_tensors(body, np.zeros(8, float32), auto_sync=False)
    assert terms.tolist() == [0, 1, 2, 3, 4, 5, -1, -1]


@pytest.mark.parametrize(
    ("mask", "lanes"), [(20, range(20)), (64, range(64)), ([1 << 63 | 0x202, 0], [1, 9, 63])]
)
def test_create_vec_index_follows_mask_and_strides(mask, lanes):
    (dst,) = on_tensors(
        lambda dst: CreateVecIndex(dst, 100, mask, 3, 2, 16), np.zeros(384, "i4"), auto_sync=False
    )
    expected = np.zeros((3, 8, 16), "i4")
    for repeat in range(3):
        for lane in lanes:
            expected[repeat, lane // 8, lane % 8] = 100 + 64 * repeat + lane
    assert_same_bits(dst, expected.ravel())


def test_create_vec_index_rounds_at_every_step():
    (dst,) = on_tensors(lambda dst: CreateVecIndex(dst, 0.7, 1024), np.zeros(1024, half))
    expected = [half(float(half(0.7)) + i) for i in range(16)]
    for i in range(16, 1024):
        back = 16 if i < 128 else 128
        expected.append(expected[i - back] + half(back))
    assert_same_bits(dst, expected)


def test_a_progression_may_start_from_a_loaded_value_without_data():
    def body(dst, first):
        ArithProgression(dst, first.GetValue(0), 2, 200)

    arrays = np.zeros(200, "i4"), np.int32([2**30 + 1])
    timed, real = run_in_ub(body, *arrays, data=False), run_in_ub(body, *arrays)
    assert (timed.result.cycles, timed.codes) == (real.result.cycles, [])
    assert real.arrays[0][-1] == 2**30 + 399


def test_create_vec_index_refuses_unsigned_types():
    finding = only_finding(lambda dst: CreateVecIndex(dst, 0, 4), np.zeros(8, np.uint32))
    assert (finding.code, finding.message) == (
        "illegal-instruction",
        "CreateVecIndex: `dst` cannot be uint32_t",
    )


def test_half_a_mask_form_is_a_type_error():
    with pytest.raises(TypeError, match="Duplicate takes either `count`"):
        run_in_ub(lambda dst: Duplicate(dst, 0, 64, 1), np.zeros(64, "f4"))


def test_an_index_under_a_mask_of_less_than_a_block_is_doubted():
    finding = only_finding(lambda dst: CreateVecIndex(dst, 0, 5, 1, 1, 8), np.zeros(64, "i4"))
    assert "block before `dst`" in finding.message


@pytest.mark.parametrize(("mask", "repeats", "lanes"), [(20, 1, 4), (20, 2, 20), ([3, 0], 1, 7)])
def test_the_mask_that_an_index_leaves(mask, repeats, lanes):
    def body(probe, dst):
        SetVectorMask(int32_t, 7)
        CreateVecIndex(dst, 0, mask, repeats, 1, 8)
        cce.vector_dup(probe.GetPhyAddr(), 1, 1, 1, 1, 8, 0)

    assert on_tensors(body, *np.zeros((2, 128), "i4"))[0].sum() == lanes
