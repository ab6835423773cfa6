"""Arguments as frameworks hold them: absent, as records, as strided views, and in torch."""

import ml_dtypes
import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import GlobalTensor
from ascendsim.cce import *
from tests.sync_harness import *


def tensor_over(pointer, dtype=float32):
    tensor = GlobalTensor(dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


@pytest.mark.parametrize("absent", [None, nullptr])
def test_an_absent_input_can_be_tested_but_not_read(absent):
    def body(x, bias):
        assert bias == nullptr != x and x and not bias
        assert tensor_over(bias).GetPhyAddr() == nullptr
        tensor_over(bias).GetValue(16384)  # as far as `x`

    finding = only(run(body, np.zeros(8, np.float32), absent))
    assert (finding.code, finding.fatal) == ("out-of-bounds", True)
    assert "null pointer" in finding.message


TILING = np.array([(3, 0.5)], [("rows", "u4"), ("scale", "f4")])


@pytest.mark.parametrize("tiling", [TILING, TILING.tobytes(), bytearray(TILING.tobytes())])
def test_a_tiling_in_gm(tiling):
    seen = []
    assert_clean(run(lambda t: seen.extend([t.cast(uint32_t)[0], t.cast(float32)[1]]), tiling))
    assert seen == [3, 0.5]


def test_a_bool_tensor_is_bytes():
    def body(flags):
        tensor = tensor_over(flags, bool)
        tensor.SetValue(2, not tensor.GetValue(0))

    flags = np.zeros(4, bool)
    assert_clean(run(body, flags))
    assert flags.tolist() == [False, False, True, False]


def mark_rows(q, rows, pitch):
    fill(0, 7.0)
    sync(PIPE_V, PIPE_MTE3)
    for row in range(rows):
        store(q + row * pitch, 0)


@pytest.mark.parametrize("part", range(3))
def test_a_strided_view_is_written_in_place(part):
    qkv, expected = np.zeros((2, 4, 3, 64), np.float32)
    expected[:, part] = 7
    assert_clean(run(mark_rows, qkv[:, part], 4, 192))
    assert np.array_equal(qkv, expected)


def test_interleaved_views_keep_their_distance():
    def body(q, k):
        assert k - q == 64

    qkv = np.zeros((4, 3, 64), np.float32)
    assert_clean(run(body, qkv[:, 0], qkv[:, 1]))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda q: mark_rows(q, 1, 192), ["out-of-bounds?"]),
        (lambda q: load(0, q, blocks=16), ["out-of-bounds?"]),
        (lambda q: q[60], ["out-of-bounds?"]),
        (lambda q: load(0, q, blocks=8), []),  # a row, rounded up to whole blocks
        (lambda q: q[3 * 192 + 60], ["out-of-bounds"]),
    ],
)
def test_taking_a_strided_view_for_a_dense_array(body, expected):
    assert codes(run(body, np.zeros((4, 192), np.float32)[:, :60])) == expected


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_torch_types_and_tensors_go_both_ways(torch):
    def body(x, y):
        tensor_over(y, torch.bfloat16).SetValue(1, 2 * x[6])

    x = torch.arange(12, dtype=torch.bfloat16).view(2, 6)[:, :2]
    array = ascendsim.empty(2, torch.bfloat16)
    y = ascendsim.to_torch(array)
    y[0] = 0
    assert_clean(run(body, x, y))
    assert (array.dtype, y.dtype, y[1].item()) == (ml_dtypes.bfloat16, torch.bfloat16, 12)
    assert ascendsim.to_torch(np.ones(2, bool)).tolist() == [True, True]


def test_an_empty_array_stays_tracked_as_a_torch_tensor(torch):
    def copy(x, y):
        load(0, x)
        sync(PIPE_MTE2, PIPE_MTE3)
        store(y, 0)

    x = ascendsim.to_torch(ascendsim.empty(64, torch.float32))
    assert codes(run(copy, x, torch.zeros(64))) == ["uninitialised"]
