"""InitOutput and the other small helpers."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim.ascendc import *
from tests.copying import clean_copies, counting, global_tensor
from tests.harness import only_finding, run_in_ub


@pytest.mark.parametrize("count", [0, 1, 37, 9001])
@pytest.mark.parametrize(
    ("dtype", "value"),
    [(int8_t, -3), (half, 1.5), (bfloat16_t, -2), (float32, 0.1), (int64_t, 2**40 + 7)],
)
def test_init_output_sets_exactly_its_elements(dtype, value, count):
    @ascendsim.kernel(auto_sync=False)
    def kernel(y):
        TPipe()
        InitOutput(global_tensor(y + 1), count, value)

    y = np.full(count + 2, 9, dtype)
    assert not ascendsim.launch(kernel, y).findings
    assert_array_equal(y, np.array([9, *[value] * count, 9], dtype))


@pytest.mark.parametrize(("second", "codes"), [(0, []), (5, ["race"])])
def test_a_fill_of_another_value_must_wait_for_the_last(second, codes):
    @ascendsim.kernel(auto_sync=False)
    def kernel(y):
        TPipe()
        InitOutput(global_tensor(y), 8)
        InitOutput(global_tensor(y + 8), 8, second)

    result = ascendsim.launch(kernel, np.ones(16, float32), check="report")
    assert sorted({finding.code for finding in result.findings}) == codes


def test_a_short_fill_still_takes_all_its_scratch():
    def body(y, ub):
        TPipe()
        InitOutput(y, 1, 7)

    run = clean_copies(body, np.zeros(8, float32), np.zeros(2048, float32), tensors=True)
    assert run.local.tolist() == [7] * 2040 + [0] * 8


def test_init_output_needs_free_ub():
    @ascendsim.kernel
    def kernel(y):
        TPipe().InitBuffer(TBuf(TPosition.VECCALC), 192 * 1024)
        InitOutput(global_tensor(y), 8)

    (finding,) = ascendsim.launch(kernel, np.zeros(8, half), check="report").findings
    assert finding.code == "buffer-overflow"
    assert "InitOutput needs scratch" in finding.message


@pytest.mark.parametrize("l1", [False, True])
def test_init_soc_state_turns_atomics_off(l1):
    def store(gm, local):
        SetAtomicAdd(half)
        InitSocState()
        DataCopy(gm, local, 16)

    run = clean_copies(store, np.ones(16, half), counting(16), tensors=True, l1=l1)
    assert_array_equal(run.gm, counting(16))


@pytest.mark.parametrize("data", [True, False])
def test_to_float_of_a_value_read_from_ub(data):
    def widen(gm, ub):
        ub.ReinterpretCast(float32).SetValue(8, ToFloat(ub.GetValue(2)))

    run = clean_copies(widen, counting(16), counting(32, bfloat16_t), tensors=True, data=data)
    assert (run.local.view(float32)[8] == 3) == data


def test_scalar_helpers():
    assert type(ToFloat(bfloat16_t(1.5))) is float
    assert [Ceil(a, 8) for a in (0, 1, 8, 9)] == [0, 1, 1, 2]
    assert CeilDivision(np.int32(17), 16) == DivCeil(17, 16) == 2
    assert [CeilDivision(5, 0), CeilDivision(-20, 8), CeilDivision(-3, 8)] == [0, -1, 0]
    assert [float(ToBfloat16(x)) for x in (257.0, 259.0)] == [256, 260]
    assert [AlignUp(a, ONE_BLK_SIZE) for a in (0, 1, 32, 33)] == [0, 32, 32, 64]
    with pytest.raises(ValueError, match="`b` of Ceil must be at least 1"):
        Ceil(1, 0)
    with pytest.raises(TypeError, match="CAST_CEIL"):
        Ceil(LocalTensor(half), LocalTensor(half))


def test_bit_counts_and_scalar_casts():
    def body(_):
        SetStoreAtomicConfig(AtomicDtype.ATOMIC_S16, AtomicOp.ATOMIC_SUM)
        return [
            *(GetBitCount(1, 0xF0F), ScalarGetCountOfValue(0, 0xF0F)),
            *(GetSFFValue(1, 0x100), GetSFFValue(0, 0b0111), GetSFFValue(1, 0)),
            *(CountLeadingZero(0xFF), CountBitsCntSameAsSignBit(1 << 56)),
            *(ScalarCast(int32_t, mode, -2.5) for mode in (1, 2, 3, 4)),
            GetStoreAtomicConfig(),
        ]

    expected = [8, 56, 8, 3, -1, 56, 6, -2, -3, -2, -3, (3, 0)]
    assert run_in_ub(body, np.zeros(32, "u1")).returned == expected
    finding = only_finding(lambda _: ScalarCast(half, RoundMode.CAST_RINT, 1), np.zeros(32, "u1"))
    assert "half with CAST_ODD" in finding.help
