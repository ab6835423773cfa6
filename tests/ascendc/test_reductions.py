import numpy as np
import pytest

from ascendsim import cce
from ascendsim.ascendc import *
from tests.harness import assert_same_bits, on_tensors, run_in_ub
from tests.vector_model import lanes_of, unwritten


def test_each_node_of_a_sum_saturates():
    def body(block, whole, a, b):
        SetSaturationFlag(SaturationMode.FLOAT, True)
        BlockReduceSum(block, a, 1, 4, 1, 1, 8)
        WholeReduceSum(whole, b, 128, 2, 1, 1, 8)

    a, b, nines = np.zeros(128, half), np.ones(256, half), np.full(8, 9, half)
    a[:4], b[[127, 255]] = (60000, 60000, -30000, 100), (-np.inf, np.nan)
    block, whole, _, _ = on_tensors(body, nines, nines, a, b)
    assert block.tolist() == [35584] + [9] * 7
    assert whole[:3].tolist() == [-65376, 126, 9]


def test_the_four_orders_of_a_maximum():
    def body(src, *outputs):
        for dst, order in zip(outputs, ReduceOrder, strict=True):
            WholeReduceMax(dst, src, 128, 3, 1, 1, 8, order)

    src = np.repeat(np.float16([1, 2, 3]), 128)
    src[[52, 228, 275]] = 11, 12, 13
    _, value_index, index_value, values, indices = on_tensors(body, src, *[np.zeros(8, half)] * 4)
    assert value_index[0::2].tolist() == index_value[1::2].tolist() == [11, 12, 13, 0]
    assert values[:4].tolist() == [11, 12, 13, 0]
    assert value_index.view("u2")[1::2].tolist() == [52, 100, 19, 0]
    assert index_value.view("u2")[0::2].tolist() == indices.view("u4").tolist() == [52, 100, 19, 0]


def test_pair_sums():
    src = np.float16([1, 1, 1, -1, 2, 2, -1, 2, 3, 3, 3, -1, 4, 4, -2, 4])
    dst, _ = on_tensors(
        lambda dst, src: PairReduceSum(dst, src, 1, 16, 1, 1, 8), np.full(64, 9, half), src
    )
    assert dst.tolist() == [2, 0, 4, 1, 6, 2, 8, 2] + [9] * 56


SUM, MAX, MIN = ReduceType
VALUE = ReduceOrder.ORDER_ONLY_VALUE


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda *t: WholeReduceSum(*t, 12, 2, 1, 1, 8), [66, 834]),
        (lambda *t: RepeatReduceSum(*t, 2, 12, 0, 1, 2, 8), [66, 0, 834]),
        (lambda *t: ReduceRepeat(SUM, *t, [0xFFF, 0], 2, 1, 1, 8), [66, 834]),
        (lambda *t: WholeReduceMin(*t, [6, 0], 2, 1, 1, 8, order=VALUE), [1, 65]),
        (lambda *t: ReduceRepeat(MAX, *t, 12, 2, 1, 1, 8, VALUE), [11, 75]),
        (lambda *t: BlockReduceMax(*t, 1, 12, 1, 1, 8), [7, 11]),
        (lambda *t: BlockReduceMin(*t, 1, 12, 1, 2, 8), [0, 16]),
        (lambda *t: ReduceDataBlock(SUM, *t, 12, 1, 1, 1, 8), [28, 38]),
        (lambda *t: ReduceDataBlock(MIN, *t, 12, 1, 1, 1, 8), [0, 8]),
        (lambda *t: ReducePairElem(SUM, *t, 5, 1, 1, 1, 8), [1, 5, 4]),
        (lambda *t: WholeReduceSum(*t, MASK_PLACEHOLDER, 1, 1, 1, 8, isSetMask=False), [2016]),
    ],
)
def test_each_spelling_has_the_vendors_argument_order(call, expected):
    dst, _ = on_tensors(call, np.zeros(16, float32), np.arange(128, dtype=float32))
    assert dst.tolist() == expected + [0] * (16 - len(expected))


def test_the_registers_give_numbers():
    def body(dst, src):
        ReduceSum(dst, src, dst, 256)
        WholeReduceMax(dst, src, 128, 2, 1, 1, 8)
        return GetAccVal(half), GetReduceMaxMinCount(half)

    src = np.ones(256, half)
    src[200] = 4.5
    run = run_in_ub(body, np.zeros(16, half), src)
    assert (run.returned, run.codes) == ((259.5, (4.5, 200)), [])


def test_reduce_sum_in_both_forms():
    def body(masked, counted, src, tmp):
        ReduceSum(masked, src, tmp, 128, 65, 8)
        ReduceSum(counted, src, tmp, 288)

    zeros = np.zeros(2, half)
    masked, counted, _, _ = on_tensors(body, zeros, zeros, np.ones(8320, half), np.zeros(80, half))
    assert (masked.tolist(), counted.tolist()) == ([8320, 0], [288, 0])


def test_the_count_form_adds_repeats_in_order_and_the_mask_form_as_a_tree():
    def body(counted, masked, src):
        ReduceSum(counted, src, unwritten(half), 512)
        ReduceSum(masked, src, unwritten(half), 128, 4, 8)

    src = np.zeros(512, half)
    src[::128] = 2048, 1, 1, 1
    counted, masked, _ = on_tensors(body, np.zeros(1, half), np.zeros(1, half), src)
    assert (counted[0], masked[0]) == (2048, 2050)


def alone(body, *arrays):
    """The first array after `body`, which must be clean and take as long with and without data."""
    for auto_sync in (True, False):
        run = run_in_ub(body, *arrays, auto_sync=auto_sync)
        timed = run_in_ub(body, *arrays, auto_sync=auto_sync, data=False)
        assert (run.codes, timed.codes, timed.result.cycles) == ([], [], run.result.cycles)
    return run.arrays[0]


@pytest.mark.parametrize(("repeats", "stride"), [(1, 8), (64, 1), (300, 8), (5000, 0)])
def test_the_mask_form_sums_any_number_of_repeats(repeats, stride):
    def body(dst, src):
        ReduceSum(dst, src, unwritten(float32, repeats), 5, repeats, stride)

    src = (np.arange(300 * 64) % 7).astype(float32)
    expected = sum(src[8 * stride * repeat :][:5].sum() for repeat in range(repeats))
    assert alone(body, np.zeros(2, float32), src).tolist() == [expected, 0]


@pytest.mark.parametrize("dtype", [half, float32])
@pytest.mark.parametrize("count", [1, 64, 130, 4100, 20_001])
def test_extremes_give_the_lowest_index_of_their_value(dtype, count):
    src = np.random.default_rng(count).integers(-1000, 1000, count).astype(dtype)
    pairs = -(-count // lanes_of(dtype))

    def body(dst, src):
        ReduceMax(dst, src, unwritten(dtype), count, True)
        ReduceMin(dst[2], src, unwritten(dtype), count, calIndex=True)
        ReduceMax(dst[4], src, unwritten(dtype, 2 * pairs), count)

    dst = alone(body, np.zeros(6, dtype), src)
    assert_same_bits(dst[0::2], [src.max(), src.min(), src.max()])
    assert dst.view(f"u{dst.itemsize}")[1::2].tolist() == [src.argmax(), src.argmin(), 0]


def test_the_scratch_may_be_the_destination():
    def body(work, src):
        ReduceMax(work, src, work, 130)

    run = run_in_ub(body, np.zeros(8, float32), np.ones(136, float32), auto_sync=False)
    assert run.codes == []


def test_an_index_counts_the_gaps_between_repeats():
    src = np.zeros(40 * 80, float32)
    src[[37 * 80 + 9, 20 * 80 + 10]] = 5, 9  # the larger lies outside the mask
    dst = alone(
        lambda dst, src: ReduceMax(dst, src, unwritten(float32), 10, 40, 10, True), src[:2], src
    )
    assert (dst[0], dst.view("u4")[1]) == (5, 37 * 80 + 9)


@pytest.mark.parametrize("reduce", [ReduceSum, ReduceMax])
@pytest.mark.parametrize(("count", "codes"), [(0, set()), (70, set()), (71, {"uninitialised"})])
def test_a_count_stops_short_of_padding(reduce, count, codes):
    def body(dst, tmp):
        Duplicate(unwritten(float32), 1, 70)
        reduce(dst, unwritten(float32), tmp, count)

    assert set(run_in_ub(body, np.zeros(8, float32), np.zeros(8, float32)).codes) == codes


@pytest.mark.parametrize(
    ("reduce", "codes"),
    [
        (lambda *t: ReduceSum(*t, 64, 2, 8), []),
        (lambda *t: ReduceSum(*t, 64, 65, 0), ["race"]),
        (lambda *t: ReduceMax(*t, 64), []),
        (lambda *t: ReduceMax(*t, 64, True), ["race"]),
        (lambda *t: ReduceMax(*t, 65, True), []),
    ],
)
def test_which_reductions_make_the_scalar_unit_wait(reduce, codes):
    def body(dst, src, tmp):
        reduce(dst, src, tmp)
        dst.GetValue(0)

    assert run_in_ub(body, *[np.ones(128, float32)] * 3, auto_sync=False).codes == codes


@pytest.mark.parametrize(
    ("reduce", "lanes"),
    [
        (lambda *t: ReduceSum(*t, 50, 1, 8), 50),
        (lambda *t: ReduceMax(*t, 100), 2),
        (lambda *t: ReduceSum(*t, 0), 7),
    ],
)
def test_the_mask_that_a_reduction_leaves(reduce, lanes):
    def body(probe, *tensors):
        SetVectorMask(float32, 7)
        reduce(*tensors)
        cce.vector_dup(probe.GetPhyAddr(), 5, 1, 1, 1, 8, 0)

    probe = on_tensors(body, *[np.ones(128, float32)] * 4)[0]
    assert np.flatnonzero(probe == 5).tolist() == list(range(lanes))


@pytest.mark.parametrize("reduce", [ReduceSum, ReduceMax, ReduceMin])
@pytest.mark.parametrize("mask", [0, [0, 0]])
def test_an_empty_mask_leaves_the_result_alone(reduce, mask):
    arrays = np.full(8, 7, float32), np.ones(128, float32), np.full(64, 3, float32)
    assert on_tensors(lambda *t: reduce(*t, mask, 2, 8), *arrays)[0][0] == 7


@pytest.mark.parametrize("form", [(256,), (100,), (64, 4, 8)])
@pytest.mark.parametrize("dtype", [half, float32])
def test_a_sum_of_negative_zeros_is_negative(dtype, form):
    arrays = np.ones(16, dtype), np.full(512, -0.0, dtype), np.ones(128, dtype)
    assert_same_bits(on_tensors(lambda *t: ReduceSum(*t, *form), *arrays)[0][:1], -0.0)


@pytest.mark.parametrize(("odd", "total"), [(np.inf, 65504), (-np.inf, -65248), (np.nan, 254)])
def test_the_manuals_saturating_sums_of_255_ones(odd, total):
    def body(*tensors):
        SetSaturationFlag(SaturationMode.FLOAT, True)
        ReduceSum(*tensors, 256)
        SetSaturationFlag(SaturationMode.FLOAT, False)

    src = np.array([1] * 255 + [odd], half)
    assert on_tensors(body, np.ones(16, half), src, np.ones(128, half))[0][0] == total
