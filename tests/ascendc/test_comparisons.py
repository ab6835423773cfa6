import attrs
import numpy as np
import pytest

from ascendsim import Chip
from ascendsim.ascendc import *
from tests.harness import assert_same_bits, on_tensors, run_in_ub
from tests.vector_model import unwritten

SPR, SCALAR, TENSORS = SELMODE
SELECTOR = np.uint8([60, 32, 10, 7, 42, 52, 38, 26, 19, 15, 18, 83, 41, 43, 91, 30])
CHOSEN = np.unpackbits(SELECTOR, bitorder="little")
A = np.arange(1, 129, dtype=float32)


@pytest.mark.parametrize(
    ("mode", "byte"), [("LT", 14), ("GT", 240), ("GE", 241), ("LE", 15), ("EQ", 1), ("NE", 254)]
)
def test_compare_modes(mode, byte):
    a = np.tile(np.float32([2, 3, 5, 7, 11, 13, 17, 19]), 16)
    b = np.tile(np.float32([2, 4, 6, 8, 10, 12, 14, 16]), 16)
    dst, _, _ = on_tensors(
        lambda dst, a, b: Compare(dst, a, b, CMPMODE[mode], 128), np.full(32, 85, "u1"), a, b
    )
    assert dst.tolist() == [byte] * 16 + [85] * 16


def test_not_equal_is_false_for_nan():
    b = np.tile(np.float16([-65504, 65504, 0, -0.0, np.nan, np.inf, -np.inf, 0]), 16)
    dst, _, _ = on_tensors(
        lambda dst, a, b: Compare(dst, a, b, CMPMODE.NE, 128),
        np.zeros(16, "u1"),
        np.zeros_like(b),
        b,
    )
    assert dst.tolist() == [99] * 16


def test_a_long_count_is_split_and_its_partial_repeat_dropped():
    x = np.random.default_rng(0).standard_normal(260 * 64 + 63).astype(float32)
    run = run_in_ub(
        lambda dst, x: CompareScalar(dst, x, 0, CMPMODE.GT, 260 * 64 + 63), np.zeros(2100, "u1"), x
    )
    assert run.arrays[0].tolist() == np.packbits(x[:-63] > 0, bitorder="little").tolist() + [0] * 20
    (warning,) = run.result.warnings
    assert "leaves out the last 63" in warning.message


@pytest.mark.parametrize(("other", "codes"), [("tensor", []), ("scalar", ["race"])])
def test_only_the_count_form_of_select_between_tensors_ends_with_a_barrier(other, codes):
    def body(dst, bits, x):
        if other == "tensor":
            Select(dst, bits, x, x, SELMODE.VSEL_TENSOR_TENSOR_MODE, 64)
        else:
            Select(dst, bits, x, 0, SELMODE.VSEL_TENSOR_SCALAR_MODE, 64)
        Abs(x, dst, 64)

    x = np.ones(64, float32)
    assert sorted(set(run_in_ub(body, x, np.ones(32, "u1"), x, auto_sync=False).codes)) == codes


@pytest.mark.parametrize(("kib", "codes"), [(184, []), (185, ["illegal-overlap"])])
def test_select_warns_of_a_buffer_in_the_reserved_end_of_ub(kib, codes):
    def body(x, bits):
        TPipe().InitBuffer(TBuf(TPosition.VECCALC), kib * 1024)
        Select(x, bits, x, 9, SELMODE.VSEL_TENSOR_SCALAR_MODE, 64)

    assert run_in_ub(body, np.ones(64, float32), np.ones(32, "u1")).codes == codes


def test_the_mask_forms_into_a_tensor_ignore_the_mask():
    def body(tensors, scalars, a):
        Compare(tensors, a, a, CMPMODE.EQ, 1, 2, BinaryRepeatParams())
        Compares(scalars, a, 9, CMPMODE.GE, mask=[1, 0], repeatTime=1, repeatParams=(1, 1, 8, 8))

    tensors, scalars, _ = on_tensors(body, np.zeros(16, "u1"), np.zeros(16, "u1"), A)
    assert tensors.tolist() == [255] * 16
    assert scalars.tolist() == [0] + [255] * 7 + [0] * 8


@pytest.mark.parametrize("auto_sync", [True, False])
def test_select_in_each_mode(auto_sync):
    def body(tensors, register, scalar, selector, a, b):
        Select(tensors, selector, a, b, TENSORS, 128)
        Select(register, selector, a, b, SPR, 64, 2, BinaryRepeatParams())
        Select(scalar, selector, a, 0.5, SCALAR, mask=[-1, 0], repeatTime=2, repeatParams=())

    outputs = [np.zeros_like(A)] * 3
    tensors, register, scalar, *_ = on_tensors(body, *outputs, SELECTOR, A, -A, auto_sync=auto_sync)
    assert tensors[:8].tolist() == [-1, -2, 3, 4, 5, 6, -7, -8]
    assert_same_bits(tensors, np.where(CHOSEN, A, -A))
    assert_same_bits(register, np.where(np.tile(CHOSEN[:64], 2), A, -A))
    assert_same_bits(scalar, np.where(CHOSEN, A, 0.5))


def test_overloads_that_use_cmpmask_as_it_stands():
    def body(first, second, scalar, register, a, b):
        Compare(a, b, CMPMODE.LT, 64, BinaryRepeatParams())
        GetCmpMask(register)
        Select(SPR, first, a, b, 1, BinaryRepeatParams())
        Select(second, b, a, 1, BinaryRepeatParams(), selMode=SPR)
        SetCmpMask(b)
        Select(scalar, register, a, 1, BinaryRepeatParams())

    a, b = A[:64], np.full(64, 10, float32)
    first, second, scalar, register, *_ = on_tensors(body, a, a, a, np.ones(16, "u1"), a, b)
    assert register.tolist() == [255, 1] + [0] * 14
    assert_same_bits(first, np.minimum(a, b))
    assert_same_bits(second, np.maximum(a, b))
    assert_same_bits(scalar, np.minimum(a, b))


def test_auto_sync_sees_the_selector_behind_cmpmask():
    def body(dst, selector, a, b):
        selector.SetValue(0, 1)
        Select(dst, selector, a, b, TENSORS, 64)
        Compare(selector, a, b, CMPMODE.LT, 64)

    arrays = np.zeros_like(A), np.zeros(32, "u1"), A, -A
    run, timed = run_in_ub(body, *arrays), run_in_ub(body, *arrays, data=False)
    assert run.arrays[0][:3].tolist() == [1, -2, -3]
    assert (run.codes, timed.codes, timed.result.cycles) == ([], [], run.result.cycles)


@pytest.mark.parametrize(("selector", "codes"), [(0b0111, []), (0b1111, ["uninitialised"])])
def test_select_takes_no_taint_from_the_lanes_it_leaves_out(selector, codes):
    def body(dst, bits):
        padded = unwritten(float32)
        Duplicate(padded, 1, 3)
        Select(dst, bits, padded, 0, SCALAR, 8)

    arrays = np.zeros(8, float32), np.uint8([selector])
    assert run_in_ub(body, *arrays).codes == codes
    assert run_in_ub(body, *arrays, data=False).codes == []


@pytest.mark.parametrize("data", [True, False])
@pytest.mark.parametrize(
    ("written", "selected", "codes"),
    [
        (2**20 - 1, 20, []),
        (2**16 - 1, 20, ["uninitialised"]),
        (2**20 - 1 - 8, 8, ["uninitialised"]),
    ],
)
def test_compared_padding_spoils_no_neighbour(written, selected, codes, data):
    def body(dst, ones):
        padded, bits = unwritten(float32), unwritten(uint8_t)[512]
        Duplicate(padded, 1, [written, 0], 1, 1, 8)
        Compares(bits, padded, 0, CMPMODE.GT, 64)
        Select(dst, bits, ones, 0, SCALAR, selected)

    assert run_in_ub(body, np.zeros(64, float32), np.ones(64, float32), data=data).codes == codes


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (lambda bits, x: Compare(bits, x, x, 6, 64), ValueError, r"`cmpMode`.*NE \(5\); got 6"),
        (lambda bits, x: Compare(bits, x, 0.5, CMPMODE.LT, 64), TypeError, "use Compares"),
        (lambda bits, x: Select(x, bits, x, 0, TENSORS, 64), TypeError, "must be a tensor"),
        (lambda bits, x: Select(x, bits, x, x, SCALAR, 64), TypeError, "must be a scalar"),
        (lambda bits, x: Select(x, bits, x), TypeError, "none of its overloads"),
    ],
)
def test_wrong_arguments_are_explained(body, error, words):
    with pytest.raises(error, match=words):
        run_in_ub(body, SELECTOR, A)


@pytest.mark.parametrize("ub_kib", [64, 256])
def test_select_stages_its_scalar_at_the_end_of_any_ub(ub_kib):
    def body(dst, bits, src):
        Select(dst, bits, src, 9, SCALAR, 64)
        PipeBarrier(PIPE_ALL)
        return LocalTensor(float32, TPosition.VECCALC, (ub_kib - 8) * 1024, 1).GetValue(0)

    chip = attrs.evolve(Chip.load("910B2"), ub_bytes=ub_kib * 1024)
    ones = np.ones(64, float32)
    run = run_in_ub(body, ones, np.full(8, 0x55, np.uint8), ones, chip=chip)
    assert (run.codes, run.returned, run.arrays[0].tolist()) == ([], 9, [1, 9] * 32)
