"""InitOutput and the other small helpers."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim.ascendc import *
from tests.copying import clean_copies, counting, global_tensor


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


def test_fills_may_follow_each_other_and_precede_atomics():
    @ascendsim.kernel(auto_sync=False)
    def kernel(x, y):
        pipe, buffer, y = TPipe(), TBuf(TPosition.VECCALC), global_tensor(y)
        InitOutput(y, 8)
        InitGlobalMemory(y[8], 8, 100)
        pipe.InitBuffer(buffer, 64)
        DataCopy(buffer.Get(float32), global_tensor(x), 16)
        PipeBarrier(PIPE_ALL)
        SetAtomicAdd(float32)
        DataCopy(y, buffer.Get(float32), 16)

    y = ascendsim.empty(16, float32)
    assert not ascendsim.launch(kernel, counting(16, float32), y).findings
    assert_array_equal(y, np.r_[1:9, 109:117])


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
    assert CeilDivision(np.int32(17), 16) == 2
    assert [AlignUp(a, ONE_BLK_SIZE) for a in (0, 1, 32, 33)] == [0, 32, 32, 64]
    with pytest.raises(ValueError, match="`b` of Ceil must be at least 1"):
        Ceil(1, 0)
    with pytest.raises(TypeError, match="CAST_CEIL"):
        Ceil(LocalTensor(half), LocalTensor(half))
