import numpy as np
import pytest

from ascendsim.ascendc import *
from tests.library.harness import only_finding, reserve, run, scratch
from tests.library.matrices import TYPES, assert_close, blank, block, normal, padded

SHAPES = [(1, 1), (3, 20), (8, 64), (17, 100), (2, 700), (24, 256), (3, 2100), (300, 9)]
PAIRS = [(np.float16, np.float16), (np.float16, np.float32), (np.float32, np.float32)]
PACKED = SoftmaxConfig(True, 0, 0, SoftmaxMode.SOFTMAX_OUTPUT_WITHOUT_BRC)


def reference(x):
    x = x.astype(np.float64)
    peak = x.max(axis=1, keepdims=True)
    total = np.exp(x - peak).sum(axis=1, keepdims=True)
    return np.exp(x - peak) / total, total, peak


def statistic(height, dtype):
    return blank((height, block(dtype)), dtype)


def blocks(values, dtype):
    return np.repeat(values.astype(dtype), block(dtype), axis=1)


def to_nz(matrix):
    return np.ascontiguousarray(matrix.reshape(len(matrix), -1, 16).transpose(1, 0, 2))


def from_nz(matrix):
    return matrix.transpose(1, 0, 2).reshape(matrix.shape[1], -1)


@pytest.mark.parametrize(("dtype", "kept"), PAIRS)
@pytest.mark.parametrize(("height", "width"), SHAPES)
def test_softmax_leaves_the_padding_out(dtype, kept, height, width):
    x = padded(normal((height, width), dtype, scale=4), 1000)
    size = x.itemsize
    # The least scratch for a few rows, and the most for many.
    nbytes = (GetSoftMaxMinTmpSize if height < 8 else GetSoftMaxMaxTmpSize)(x.shape, size, False)
    tiling = SoftMaxTilingFunc(x.shape, size, nbytes)

    def body(*tensors):
        SoftMax(*tensors, tiling, (*x.shape, height, width))

    sums, maxima = statistic(height, kept), statistic(height, kept)
    y, sums, maxima, *_ = run(body, blank(x.shape, dtype), sums, maxima, x, scratch(nbytes))
    for actual, expected in zip((y[:, :width], sums, maxima), reference(x[:, :width]), strict=True):
        assert_close(actual, expected, scale=0.01)


@pytest.mark.parametrize("dtype", TYPES)
def test_softmax_in_place_on_the_stack_with_the_shape_of_its_source(dtype):
    x = normal((6, 48), dtype)
    x[0, :5], x[1, 3] = -np.inf, 60000

    def body(x):
        reserve(x)
        x.SetShapeInfo(ShapeInfo(3, [2, 3, 48]))
        SoftMax(x, x, SoftMaxTiling())

    assert_close(run(body, x)[0], reference(x)[0], scale=0.01)


def test_a_row_with_nan_or_no_finite_value_is_nan_and_spares_the_others():
    x = normal((3, 72), np.float32)
    x[0, 70], x[1] = np.nan, -np.inf
    y, _ = run(lambda x, tmp: SoftMax(x, x, tmp, (), (3, 72, 3, 72)), x, scratch(4096))
    assert np.isnan(y[:2]).all()
    assert_close(y[2:], reference(x[2:])[0])


@pytest.mark.parametrize("dtype", TYPES)
def test_nz_operands(dtype):
    x, grad = (padded(normal((16, 40), dtype, seed), 50, 16) for seed in (0, 1))
    shape = SoftMaxShapeInfo(16, 48, 16, 40)

    def body(y, sums, maxima, x, again, dx, grad, tmp):
        SoftMax(y, sums, maxima, x, tmp, (), shape, isDataFormatNZ=True)
        PipeBarrier(PIPE_V)
        SimpleSoftMax(again, sums, maxima, x, tmp, (), shape, isDataFormatNZ=True)
        PipeBarrier(PIPE_V)
        SoftmaxGrad(dx, grad, y, tmp, (), False, shape, isDataFormatNZ=True)

    out, column = to_nz(blank(x.shape, dtype)), statistic(16, np.float32)
    after = run(body, out, column, column, to_nz(x), out, out, to_nz(grad), scratch(3000))
    y, again, dx = (from_nz(after[index])[:, :40] for index in (0, 4, 5))
    assert_close(y, reference(x[:, :40])[0])
    assert_close(again, reference(x[:, :40])[0])
    y, grad = y.astype(np.float64), grad[:, :40]
    assert_close(dx, (grad - (grad * y).sum(axis=1, keepdims=True)) * y)


@pytest.mark.parametrize(("dtype", "kept"), PAIRS)
def test_simple_softmax_uses_the_statistics_that_it_is_given(dtype, kept):
    x = normal((11, 80), dtype)
    sums, maxima = blocks(np.arange(1, 12)[:, None], kept), blocks(normal((11, 1), kept), kept)
    nbytes = GetSoftMaxMinTmpSize(x.shape, x.itemsize, False)

    def body(x, sums, maxima, tmp):
        SimpleSoftMax(x, sums, maxima, x, tmp, (), (11, 80, 11, 80))

    y, *_ = run(body, x, sums, maxima, scratch(nbytes))
    assert_close(y, np.exp(x.astype(np.float64) - maxima[:, :1]) / sums[:, :1])


@pytest.mark.parametrize("dtype", TYPES)
def test_log_softmax_is_to_base_ten(dtype):
    x = normal((9, 144), dtype)
    nbytes = GetLogSoftMaxMinTmpSize(x.shape, x.itemsize, False)
    tiling, column = LogSoftMaxTilingFunc(x.shape, x.itemsize, nbytes), statistic(9, dtype)
    arrays = blank(x.shape, dtype), column, column, x, scratch(nbytes)
    y, *_ = run(lambda *tensors: LogSoftMax(*tensors, tiling, (9, 144, 9, 144)), *arrays)
    assert_close(y, np.log10(reference(x)[0]))


@pytest.mark.parametrize(("dtype", "kept"), PAIRS)
@pytest.mark.parametrize(("height", "width"), [(3, 16), (19, 100), (16, 1024)])
@pytest.mark.parametrize("packed", [False, True])
def test_flash_v2_carries_its_statistics_from_tile_to_tile(dtype, kept, height, width, packed):
    first, second = (padded(normal((height, width), dtype, seed), 99) for seed in (0, 1))
    sizes = first.shape, first.itemsize, np.dtype(kept).itemsize
    nbytes = GetSoftMaxFlashV2MinTmpSize(*sizes, True, True, packed)
    tiling = SoftMaxFlashV2TilingFunc(*sizes, nbytes, True, True, packed)
    config = PACKED if packed else SOFTMAX_DEFAULT_CFG

    def body(first, second, sums, maxima, factor, tmp):
        for x in first, second:
            operands = x, sums, maxima, x, factor, sums, maxima, tmp, tiling
            shape = height, sizes[0][1], height, width
            SoftmaxFlashV2(*operands, shape, isUpdate=x is second, config=config)

    columns = [blank((height, 1 if packed else block(t)), t) for t in (kept, kept, dtype)]
    _, y, sums, maxima, factor, _ = run(body, first, second, *columns, scratch(nbytes))
    _, total, peak = reference(np.hstack([first[:, :width], second[:, :width]]))
    assert_close(y[:, :width], np.exp(second[:, :width] - peak))
    assert_close(maxima, peak)
    assert_close(sums, total, scale=100 * total.max() if kept == np.float16 else 1)
    assert_close(factor, np.exp(reference(first[:, :width])[2] - peak))


def test_flash_v2_of_nz_falls_back_on_the_stack():
    x, old = normal((16, 96), np.float32), np.full((16, 8), 3, np.float32)
    nbytes = GetSoftMaxFlashV2MinTmpSize(x.shape, 4, 4, True)

    def body(x, sums, maxima, factor, tmp):
        reserve(tmp)
        operands = x, sums, maxima, x, factor, sums, maxima, tmp, (), (16, 96, 16, 96)
        SoftmaxFlashV2(*operands, isUpdate=True, isDataFormatNZ=True)

    y, sums, *_ = run(body, to_nz(x), old, old, old, scratch(nbytes))
    peak = np.maximum(x.max(axis=1, keepdims=True), 3).astype(np.float64)
    assert_close(from_nz(y), np.exp(x - peak))
    assert_close(sums, np.exp(x - peak).sum(axis=1, keepdims=True) + 3 * np.exp(3 - peak))


def test_flash_v2_also_gives_the_maxima_of_the_tile_alone():
    x, old = normal((8, 64), np.float32), np.full(8, 5, np.float32)
    shape = SoftMaxShapeInfo(8, 64, 8, 64)
    tiling = SoftMaxFlashV2TilingFunc(shape, 4, 4, 4096, True, True, False, True)

    def body(x, own, sums, maxima, factor, tmp):
        operands = x, own, sums, maxima, x, factor, sums, maxima, tmp, tiling, shape
        SoftmaxFlashV2(*operands, isUpdate=True, config=PACKED)

    _, own, _, maxima, *_ = run(body, x, old, old, old, old, scratch(4096))
    assert (own == x.max(axis=1)).all()
    assert (maxima == np.maximum(own, 5)).all()


@pytest.mark.parametrize(("dtype", "kept"), PAIRS)
@pytest.mark.parametrize("width", [1, 130])
def test_flash_divides_by_the_running_sum(dtype, kept, width):
    x = padded(normal((5, width), dtype))
    sums, maxima = blocks(np.full((5, 1), 3), kept), blocks(normal((5, 1), kept, 1), kept)
    nbytes = GetSoftMaxFlashMinTmpSize(x.shape, x.itemsize, True, False)
    tiling = SoftMaxFlashTilingFunc(x.shape, x.itemsize, nbytes, True)
    shape = *x.shape, 5, width

    def body(x, sums, maxima, share, tmp):
        SoftmaxFlash(x, sums, maxima, x, share, sums, maxima, tmp, tiling, True, shape)

    y, total, _, share, _ = run(body, x, sums, maxima, statistic(5, dtype), scratch(nbytes))
    x, old = x[:, :width].astype(np.float64), maxima[:, :1].astype(np.float64)
    peak = np.maximum(x.max(axis=1, keepdims=True), old)
    earlier = 3 * np.exp(old - peak)
    expected = earlier + np.exp(x - peak).sum(axis=1, keepdims=True)
    assert_close(total, expected)
    assert_close(share, earlier / expected)
    assert_close(y[:, :width], np.exp(x - peak) / expected)


@pytest.mark.parametrize(("width", "is_update"), [(512, False), (512, True), (704, True)])
def test_flash_v3_follows_the_manual(width, is_update):
    x, gain, count = normal((8, width), np.float16, scale=1), 15, 3
    old_mean, old_sum, old_peak = 0.25, 40.0, 1.5
    _, nbytes = GetSoftMaxFlashV3MaxMinTmpSize(x.shape, 2, 4, is_update)
    tiling = SoftMaxFlashV3TilingFunc(x.shape, 2, 4, 3 * nbytes, is_update)

    def body(x, means, sums, maxima, factor, tmp):
        operands = x, means, sums, maxima, x, factor, means, sums, maxima, tmp, tiling
        SoftmaxFlashV3(*operands, (8, width, 8, width, count), isUpdate=is_update)

    columns = [np.full((8, 8), each, np.float32) for each in (old_mean, old_sum, old_peak)]
    arrays = x, *columns, statistic(8, np.float16), scratch(3 * nbytes)
    y, means, sums, maxima, factor, _ = run(body, *arrays)

    x = x.astype(np.float64)
    local = x[:, :512].reshape(8, 8, 64).sum(2) + x[:, 512:].reshape(8, -1, 8, 8).sum((1, 3))
    own = x.mean(axis=1, keepdims=True)
    x -= np.repeat(own - local / (width // 8), width // 8, axis=1) * gain
    mean = (own + old_mean * (count - 1)) / count if is_update else own
    x += (own - mean) * gain
    before = old_peak + (old_mean - mean) * gain if is_update else -np.inf
    peak = np.maximum(x.max(axis=1, keepdims=True), before)
    assert_close(y, np.exp(x - peak))
    assert_close(means, mean)
    assert_close(maxima, peak)
    assert_close(sums, np.exp(x - peak).sum(1, keepdims=True) + old_sum * np.exp(before - peak))
    assert_close(factor, np.exp(before - peak) if is_update else np.nan)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(("height", "width"), [(3, 20), (17, 200)])
@pytest.mark.parametrize("is_front", [False, True])
def test_gradients(dtype, height, width, is_front):
    grad, y = (padded(normal((height, width), dtype, seed, 0.5), 7) for seed in (0, 1))
    nbytes = GetSoftMaxGradMinTmpSize(y.shape, y.itemsize, is_front, False)
    tiling = SoftMaxGradTilingFunc(y.shape, y.itemsize, nbytes, is_front)
    shape = *y.shape, height, width

    def body(*tensors):
        (SoftmaxGradFront if is_front else SoftmaxGrad)(*tensors, tiling, softmaxShapeInfo=shape)

    out = statistic(height, dtype) if is_front else blank(y.shape, dtype)
    out, *_ = run(body, out, grad, y, scratch(nbytes))
    grad, y = (each[:, :width].astype(np.float64) for each in (grad, y))
    dot = (grad * y).sum(axis=1, keepdims=True)
    assert_close(*((out, dot) if is_front else (out[:, :width], (grad - dot) * y)))


@pytest.mark.parametrize("is_nz", [False, True])
def test_adjusting_fills_the_rows_with_a_given_maximum(is_nz):
    y, maxima = normal((16, 32), np.float16), blocks(np.arange(16)[:, None] % 5, np.float32)
    answers = []

    def body(y, maxima):
        for bits in 0x3F800000, 0x12345678:  # 1.0, and a value that no row has
            answers.append(AdjustSoftMaxRes(y, maxima, bits, 0, (16, 32), isDataFormatNZ=is_nz))

    after, _ = run(body, to_nz(y) if is_nz else y, maxima)
    y[[1, 6, 11]] = 0
    assert answers == [True, False]
    assert ((from_nz(after) if is_nz else after) == y).all()


def test_sizes_and_tilings_have_the_vendors_figures():
    assert GetSoftMaxMinTmpSize([4, 25, 128], 2, False) == (16 + 128 + 64) * 4
    assert GetSoftMaxMaxTmpSize([4, 25, 128], 4, False) == 100 * (8 + 128 + 64) * 4
    tiling = SoftMaxTilingFunc([100, 128], 4, 30 * 800)
    assert (tiling.splitM, tiling.rangeM, tiling.tailM, tiling.tailSplitSize) == (24, 4, 4, 512)
    assert not IsBasicBlockInSoftMax(tiling, 4)
    tiling = SoftMaxTilingFunc([80, 128], 4, 30 * 800)
    assert (tiling.splitM, tiling.rangeM, tiling.tailM) == (16, 5, 0)
    assert IsBasicBlockInSoftMax(tiling, 4)


def test_too_little_scratch_stops_the_run():
    x = normal((2, 128), np.float16)
    finding = only_finding(lambda x, tmp: SoftMax(x, x, tmp, (), (2, 128, 2, 128)), x, scratch(256))
    assert finding.code == "buffer-overflow"


def test_a_tiling_for_more_scratch_is_reported():
    x, tiling = normal((16, 128), np.float32), SoftMaxTilingFunc([16, 128], 4, 65536)
    shape = 16, 128, 16, 128
    finding = only_finding(lambda x, tmp: SoftMax(x, x, tmp, tiling, shape), x, scratch(1024))
    assert finding.code == "tensor-overrun"


def test_softmax_ends_with_no_barrier():
    def body(x, tmp):
        SoftMax(x, x, tmp, (), (2, 64, 2, 64))
        Muls(x, x, 2.0, 128)

    assert only_finding(body, normal((2, 64), np.float32), scratch(1024)).code == "race"


@pytest.mark.parametrize(
    ("shape", "tiling", "words"),
    [
        ((), (), "needs a shape"),
        ((2, 64, 2, 65), (), "oriSrcK"),
        ((2, 64, 2, 64), (2, 64), "splitM"),
    ],
)
def test_bad_shapes_are_refused(shape, tiling, words):
    with pytest.raises(ValueError, match=words):
        run(
            lambda x, tmp: SoftMax(x, x, tmp, tiling, shape), np.ones(128, np.float32), scratch(999)
        )
