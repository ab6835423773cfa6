"""The forms of a vector call, and the MASK and CTRL state that they use and leave."""

import numpy as np
import pytest

import ascendsim
from ascendsim import cce
from ascendsim.ascendc import *
from tests.harness import assert_same_bits, on_tensors, only_finding, run_in_ub

A, B = np.arange(1, 513, dtype="i2"), np.arange(513, 1025, dtype="i2")
UNTOUCHED = np.full(512, -1, "i2")


def enabled_lanes(prepare):
    """The lanes that a raw instruction writes after `prepare`, which gets a spare tensor."""

    def body(x, spare):
        prepare(spare)
        cce.vadds(x.GetPhyAddr(), x.GetPhyAddr(), 1, 1, 1, 1, 8, 8)

    x, _ = on_tensors(body, np.zeros(256, "i2"), np.zeros(128, "f4"))
    return np.flatnonzero(x).tolist()


def test_a_mask_of_64_covers_half_of_each_repeat():
    dst, *_ = on_tensors(lambda *t: Add(*t, 64, 4, (1, 1, 1, 8, 8, 8)), UNTOUCHED, A, B)
    assert_same_bits(dst, np.where(np.arange(512) % 128 < 64, A + B, -1))


def test_a_block_stride_of_two_skips_every_other_block():
    params = BinaryRepeatParams(src0BlkStride=2, src0RepStride=16)
    dst, *_ = on_tensors(lambda *t: Add(*t, 128, 2, params), UNTOUCHED, A, B)
    assert_same_bits(dst[:256], np.add.outer(np.arange(514, 1235, 48), np.arange(0, 32, 2)).ravel())
    assert_same_bits(dst[256:], -1)


def test_counter_mode_ignores_the_repeat_argument():
    def body(dst, src):
        SetMaskCount()
        SetVectorMask(half, 130, mode=MaskMode.COUNTER)
        Adds(dst, src, 1, MASK_PLACEHOLDER, 1, (2, 2, 16, 16), isSetMask=False)

    index = np.arange(272)
    dst, _ = on_tensors(body, np.full(272, -1, "f2"), index.astype("f2"))
    assert_same_bits(dst, np.where((index % 32 < 16) & (index < 258), index + 1, -1))


def test_the_vendors_parameter_names_are_keywords():
    def body(x, y, z):
        Adds(dst=y, src=x, scalarValue=1, count=2)
        Sub(z, src0=x, src1=z, mask=[0b110, 0], repeatTime=1, repeatParams=BinaryRepeatParams())

    _, y, z = on_tensors(body, A, UNTOUCHED, UNTOUCHED)
    assert (y[:4].tolist(), z[:4].tolist()) == ([2, 3, -1, -1], [-1, 3, 4, -1])


def count_form_after_a_narrow_count(spare):
    SetMaskCount()
    SetVectorMask(float32, 0, 1)
    Abs(spare, spare, 3)


def count_form_that_keeps_the_mask(spare):
    SetVectorMask(float32, 2)
    Adds(spare, spare, 1, 50, isSetMask=False)


def reset_after_narrowing(_):
    SetVectorMask(half, len=2)
    ResetMask()


@pytest.mark.parametrize(
    ("prepare", "lanes"),
    [
        (lambda _: None, range(128)),
        (lambda _: SetVectorMask(half, 0), []),
        (lambda _: SetVectorMask(half, 70), range(70)),
        (lambda _: SetVectorMask(float32, 64), range(64)),
        (lambda _: SetVectorMask(int64_t, 32), range(128)),
        (lambda _: SetVectorMask(half, 1, 4), [2, 64]),
        (lambda _: SetVectorMask(half, 5, mode=MaskMode.COUNTER), [0, 2]),
        (lambda _: cce.set_vector_mask(0, ~1), range(1, 64)),
        (lambda t: Abs(t, t, 3, 1, UnaryRepeatParams()), range(3)),
        (lambda t: Abs(t, t, np.array([1, 4], "u8"), 1, UnaryRepeatParams()), [0, 66]),
        (lambda t: Abs(t, t, 3, 1, UnaryRepeatParams(), isSetMask=False), range(128)),
        (count_form_after_a_narrow_count, range(128)),
        (count_form_that_keeps_the_mask, range(2)),
        (reset_after_narrowing, range(128)),
    ],
)
def test_the_mask_that_a_call_leaves(prepare, lanes):
    assert enabled_lanes(prepare) == list(lanes)


def test_a_scalar_mask_is_a_bit_pattern_even_in_counter_mode():
    def body(x):
        SetMaskCount()
        Adds(x, x, 1, 3, 1, UnaryRepeatParams())

    assert on_tensors(body, np.zeros(64, "i4"))[0].sum() == 0b111


def test_nothing_to_do_is_no_error():
    def body(x):
        Adds(x, x, 1, 0)
        Adds(x, x, 1, 64, 0, UnaryRepeatParams())
        Adds(x, x, 1, [0, 0], 1, UnaryRepeatParams())

    assert not on_tensors(body, np.zeros(64, "i4"))[0].any()


def test_a_mask_longer_than_a_repeat_gives_a_warning():
    finding = only_finding(lambda x: Abs(x, x, 128, 1, UnaryRepeatParams()), np.ones(128, "f4"))
    assert (finding.code, finding.severity) == ("field-overflow", "warning")
    assert "64 float32 lanes" in finding.message


def test_the_structs_repeat_strides_have_eight_bits():
    finding = only_finding(lambda x: Abs(x, x, 64, 1, (1, 1, 256, 8)), np.ones(64, "f4"))
    assert finding.code == "field-overflow"
    assert "`dstRepStride` of Abs is 256" in finding.message


def test_a_count_past_the_tensor_is_an_overrun():
    assert run_in_ub(lambda x: Abs(x, x, 9), np.ones(8, "f4")).codes == ["tensor-overrun"]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: Abs(x, x), TypeError, "either `count`"),
        (lambda x: Abs(x, x, 8, 1), TypeError, "either `count`"),
        (lambda x: Abs(x, x, 8.0), TypeError, "`count` of Abs must be an integer"),
        (lambda x: Abs(x, x, -8), ValueError, "must not be negative"),
        (lambda x: Abs(x, x, 8, isSetMask=False), TypeError, "always sets the mask"),
        (lambda x: Abs(x, x, [1], 1, ()), ValueError, "two words"),
        (lambda x: Abs(x, x.GetPhyAddr(), 8), TypeError, "`src` of Abs must be a tensor"),
        (lambda x: Abs(x, x, 8, 1, BinaryRepeatParams()), TypeError, "UnaryRepeatParams"),
        (lambda x: SetVectorMask(half), TypeError, "either `len`"),
        (lambda x: SetCtrlSpr(1, startBit=53, endBit=53), ValueError, "must both be 48"),
        (lambda x: cce.sbitset1(0, 64), ValueError, "at most 63"),
    ],
)
def test_wrong_use_says_what_is_expected(call, error, words):
    with pytest.raises(error, match=words):
        on_tensors(call, np.ones(64, "f4"))


def test_the_saturation_flags_are_bits_of_ctrl():
    def flags():
        return [GetSaturationFlag(mode) for mode in SaturationMode]

    def body(_):
        assert (cce.get_ctrl(), flags()) == (1 << 48, [False, False, True])
        for mode, saturates in enumerate([True, True, False]):
            SetSaturationFlag(mode, saturates)
        SetMaskCount()
        assert (cce.get_ctrl(), flags()) == (1 << 53 | 1 << 56 | 1 << 59, [True, True, False])
        cce.set_ctrl(cce.sbitset0(cce.sbitset1(1 << 3, 48), 3))
        assert (cce.get_ctrl(), GetCtrlSpr()) == (1 << 48, 1)
        SetCtrlSpr(0)
        assert GetSaturationFlag(SaturationMode.FLOAT)
        AscendCUtils.SetOverflow(1)
        return cce.get_ctrl()

    assert run_in_ub(body, A).returned == 1 << 48


def test_a_cube_core_skips_vector_calls_but_faults_on_intrinsics():
    @ascendsim.kernel(type="AIC_ONLY")
    def kernel(raw):
        x = LocalTensor(half, TPosition.VECCALC, 0, 128)
        Add(x, x, x, 128)
        if raw:
            cce.vabs(x.GetPhyAddr(), x.GetPhyAddr(), 1, 1, 1, 8, 8)

    options = {"check": "report", "suppress": ["wrong-core"]}
    assert not list(ascendsim.launch(kernel, False, **options).timeline)
    (finding,) = ascendsim.launch(kernel, True, **options).findings
    assert finding.code == "illegal-instruction"


@pytest.mark.parametrize(
    ("mask", "lanes"),
    [
        ([UINT64_MAX << 8, 0], range(8, 64)),
        ([0, UINT64_MAX << 60], range(124, 128)),
        ([UINT64_MAX << 62 | 1, ~(UINT64_MAX << 2)], [0, 62, 63, 64, 65]),
    ],
)
def test_bits_shifted_out_of_a_mask_word_are_lost_as_in_c(mask, lanes):
    (dst,) = on_tensors(lambda dst: Duplicate(dst, 1, mask, 1, 1, 8), np.zeros(128, half))
    assert np.flatnonzero(dst).tolist() == list(lanes)


def test_more_than_64_lanes_do_not_fit_one_mask_word():
    finding = only_finding(
        lambda dst: Duplicate(dst, 1, [(1 << 100) - 1, 0], 1, 1, 8), np.zeros(128, half)
    )
    assert finding.code == "field-overflow"
    assert "second word" in finding.help


def test_members_that_have_no_effect_are_accepted():
    params = BinaryRepeatParams()
    params.blockNumber = 2
    (dst,) = on_tensors(lambda t: Add(t, t, t, 128, 1, params), np.ones(128, half))
    assert_same_bits(dst, 2)
