import attrs
import numpy as np
import pytest

from ascendsim.ascendc import *
from tests.library.harness import only_finding, run, scratch
from tests.library.matrices import TYPES, assert_close, blank, normal, padded

EPSILON = 2.0**-10
MOST, LEAST = -2, -1  # places in what the size functions return
CASES = [(1, 8, LEAST), (3, 5, MOST), (10, 100, LEAST), (21, 64, MOST), (2, 2000, LEAST)]
cases = pytest.mark.parametrize(("height", "width", "room"), CASES)
types = pytest.mark.parametrize("dtype", TYPES)


def wide(*arrays):
    return [each.astype(np.float64) for each in arrays]


def standardised(x, axis=-1):
    mean, variance = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    return (x - mean) / np.sqrt(variance + EPSILON), mean.squeeze(axis), variance.squeeze(axis)


def operands(height, width, dtype):
    x = normal((height, width), dtype, offset=1)
    return x, normal(width, dtype, 1, 1), normal(width, dtype, 2, 1)


def outputs(x, dtype=None):
    """A matrix, and two statistics."""
    return blank(padded(x).shape, x.dtype), *[blank(len(x), dtype or x.dtype)] * 2


@types
@cases
def test_layer_norm_in_place(dtype, height, width, room):
    x, gamma, beta = operands(height, width, dtype)
    shape = [1, *padded(x).shape, width]
    nbytes = GetLayerNormMaxMinTmpSize(shape, x.itemsize, True)[room]
    tiling = GetLayerNormNDTilingInfo(shape, nbytes, x.itemsize, True)

    def body(means, variances, x, *rest):
        LayerNorm(x, means, variances, x, *rest, EPSILON, tiling, isReuseSource=True)

    arrays = *outputs(x)[1:], *map(padded, (x, gamma, beta)), scratch(nbytes)
    means, variances, y, *_ = run(body, *arrays)
    standard, mean, variance = standardised(*wide(x))
    assert_close(y, padded(standard * gamma + beta, unit=y.shape[1]))
    assert_close(means, mean)
    assert_close(variances, variance)


@pytest.mark.parametrize(("dtype", "weights"), [TYPES, TYPES[:1] * 2, TYPES[1:] * 2])
@cases
def test_layer_norm_with_reciprocal_deviations(dtype, weights, height, width, room):
    x, (_, gamma, beta) = operands(height, width, dtype)[0], operands(1, width, weights)
    nbytes = GetLayerNormMaxMinTmpSize(x.shape, x.itemsize, False, True, False)[room]
    tiling = GetLayerNormNDTilingInfo(x.shape, nbytes, x.itemsize, False, True)
    source = padded(x, np.nan)

    def body(*tensors):
        LayerNorm(*tensors[:-1], EPSILON, tensors[-1], (height, width, source.shape[1]), tiling)

    y, means, rstd, *_ = run(body, *outputs(x, np.float32), source, gamma, beta, scratch(nbytes))
    standard, mean, variance = standardised(*wide(x))
    assert_close(y[:, :width], standard * gamma + beta)
    assert_close(means, mean)
    assert_close(rstd, (variance + EPSILON) ** -0.5)


@types
@pytest.mark.parametrize("config", [NLCFG_NORM, NLCFG_NOBETA, NLCFG_NOGAMMA, NLCFG_NOOPT])
def test_normalize_leaves_out_the_weights_that_it_is_told_to(dtype, config):
    x, gamma, beta = operands(11, 16, dtype)
    means, variances = normal(11, np.float32), np.arange(11, dtype=np.float32)
    _, nbytes = GetNormalizeMaxMinTmpSize(x.shape, x.itemsize, x.itemsize, False, True, False)

    def body(*tensors):
        Normalize(*tensors, EPSILON, (11, 16, 16), config=config)

    arrays = *outputs(x, np.float32)[:2], means, variances, x, gamma, beta, scratch(nbytes)
    y, rstd, *_ = run(body, *arrays)
    x, means, variances = wide(x, means[:, None], variances[:, None])
    expected = (x - means) / np.sqrt(variances + EPSILON) * (1 if config.isNoGamma else gamma)
    assert_close(y, expected + (0 if config.isNoBeta else beta))
    assert_close(rstd, (variances[:, 0] + EPSILON) ** -0.5)


@types
@cases
def test_rms_norm(dtype, height, width, room):
    x, gamma, _ = operands(height, width, dtype)
    source = padded(x, 300)
    shape = [1, *source.shape]
    nbytes = GetRmsNormMaxMinTmpSize(shape, x.itemsize)[room]
    is_legal, tiling = GetRmsNormTilingInfo(shape, [1, height, width], nbytes, x.itemsize)
    assert is_legal

    def body(x, *rest):
        RmsNorm(x, x, *rest, EPSILON, tiling)

    y, *_ = run(body, source, padded(gamma), scratch(nbytes))
    (x,) = wide(x)
    assert_close(y[:, :width], x / np.sqrt((x * x).mean(1, keepdims=True) + EPSILON) * gamma)


@types
@cases
def test_deep_norm_gives_variances(dtype, height, width, room):
    (x, gamma, beta), gx = operands(height, width, dtype), normal((height, width), dtype, 3)
    shape = [1, *padded(x).shape]
    nbytes = GetDeepNormMaxMinTmpSize(shape, x.itemsize, False, False)[room]
    _, tiling = GetDeepNormTilingInfo(shape, [1, *x.shape], nbytes, x.itemsize, False, False)
    arrays = *outputs(x), *map(padded, (x, gx, beta, gamma)), scratch(nbytes)
    y, means, variances, *_ = run(lambda *each: DeepNorm(*each, 1.5, EPSILON, tiling), *arrays)
    standard, mean, variance = standardised(1.5 * wide(x)[0] + gx)
    assert_close(y[:, :width], standard * gamma + beta)
    assert_close(means, mean)
    assert_close(variances, variance)


@types
@pytest.mark.parametrize("room", [MOST, LEAST])
@pytest.mark.parametrize(
    ("shape", "groups"), [((2, 6, 3, 3), 2), ((1, 20, 4, 4), 20), ((3, 4, 9, 9), 1)]
)
def test_group_norm(dtype, room, shape, groups):
    n, channels, h, w = shape
    x, (_, gamma, beta) = (
        normal((n, channels, h * w), dtype, offset=1),
        operands(1, channels, dtype),
    )
    nbytes = GetGroupNormMaxMinTmpSize(shape, x.itemsize, False, groups)[room]
    tiling = GetGroupNormNDTilingInfo(shape, nbytes, x.itemsize, False, groups)
    statistic = blank((n, groups), dtype)
    arrays = blank(padded(x).shape, dtype), statistic, statistic, padded(x), gamma, beta
    after = run(lambda *each: GroupNorm(*each, EPSILON, tiling), *arrays, scratch(nbytes))
    standard, mean, variance = standardised(wide(x)[0].reshape(n, groups, -1))
    assert_close(
        after[0],
        padded(standard.reshape(x.shape) * gamma[:, None] + beta[:, None], unit=padded(x).shape[2]),
    )
    assert_close(after[1], mean)
    assert_close(after[2], variance)


@types
@pytest.mark.parametrize("room", [MOST, LEAST])
@pytest.mark.parametrize("shape", [(1, 1, 16), (5, 3, 16), (24, 2, 72)])
def test_batch_norm_in_place(dtype, room, shape):
    x, (_, gamma, beta) = normal(shape, dtype, offset=1), operands(1, shape[0], dtype)
    nbytes = GetBatchNormMaxMinTmpSize(shape, shape, x.itemsize, False)[room]
    _, tiling = GetBatchNormNDTilingInfo(shape, shape, nbytes, x.itemsize, False)

    def body(means, variances, x, *rest):
        BatchNorm(x, means, variances, x, *rest, EPSILON, tiling)

    statistic = blank(shape[1:], dtype)
    means, variances, y, *_ = run(body, statistic, statistic, x, gamma, beta, scratch(nbytes))
    standard, mean, variance = standardised(*wide(x), axis=0)
    assert_close(y, standard * gamma[:, None, None] + beta[:, None, None], scale=5)
    assert_close(means, mean)
    assert_close(variances, variance)


@types
@cases
def test_layer_norm_gradients_in_place(dtype, height, width, room):
    (x, gamma, _), dy = operands(height, width, dtype), normal((height, width), dtype, 3, 1)
    means, variances = (each.astype(dtype) for each in standardised(*wide(x))[1:])
    shape, size = [1, *padded(x).shape, width], x.itemsize
    nbytes = min(GetLayerNormGradMaxMinTmpSize(shape, size, True)[room], 65536)
    tiling = GetLayerNormGradNDTilingInfo(shape, nbytes, size, True)

    def body(dy, x, *rest):
        LayerNormGrad(x, dy, dy, x, *rest, EPSILON, tiling, isReuseSource=True)

    arrays = padded(dy), padded(x), variances, means, padded(gamma), scratch(nbytes)
    standard, dx, *_ = run(body, *arrays)
    x, dy, means, variances = wide(x, dy, means[:, None], variances[:, None] + np.float64(EPSILON))
    grad, centred = dy * gamma, x - means
    by_variance = (-0.5 * grad * centred * variances**-1.5).sum(1, keepdims=True)
    by_mean = (-grad * variances**-0.5 - by_variance * 2 * centred / width).sum(1, keepdims=True)
    expected = grad * variances**-0.5 + (by_variance * 2 * centred + by_mean) / width
    assert_close(standard[:, :width], centred * variances**-0.5)
    assert_close(dx[:, :width], expected)


@types
@cases
def test_weight_gradients_in_place(dtype, height, width, room):
    standard, dy = (padded(normal((height, width), dtype, seed, 1)) for seed in (0, 1))
    shape = [1, *dy.shape, width]
    nbytes = GetLayerNormGradBetaMaxMinTmpSize(shape, dy.itemsize, False)[room]
    tiling = GetLayerNormGradBetaNDTilingInfo(shape, nbytes, dy.itemsize, False)

    def body(standard, dy, tmp):
        LayerNormGradBeta(dy, standard, standard, dy, tmp, tiling)

    beta, gamma, _ = run(body, standard, dy, scratch(nbytes))
    assert_close(gamma[0], (wide(dy)[0] * standard).sum(0))
    assert_close(beta[0], wide(dy)[0].sum(0))


@types
@pytest.mark.parametrize(("lanes", "total"), [(16, 48), (208, 500)])
@pytest.mark.parametrize("has_counts", [False, True])
def test_welford_finds_the_moments_of_a_long_row(dtype, lanes, total, has_counts):
    x = normal(total, dtype, offset=100)
    tiles, rest = divmod(total, lanes)
    counts = tiles + (np.arange(lanes) < rest).astype(np.int32)
    update_bytes = GetWelfordUpdateMaxMinTmpSize([1, lanes], x.itemsize, 4, True, True)[LEAST]
    final_bytes = GetWelfordFinalizeMaxMinTmpSize([lanes], 4, False)[LEAST]
    split = (tiles + 1, rest, tiles, lanes - rest) if rest else (tiles, lanes, 0, 0)

    def body(mean, variance, means, squares, x, counts, update_tmp, final_tmp):
        for n, start in enumerate(range(0, total, lanes), 1):
            para = 1, lanes, min(lanes, total - start), 1 / n
            WelfordUpdate(means, squares, means, squares, x[start], update_tmp, para)
        para = WelfordFinalizePara(n, lanes, *split, 1 / lanes, 1 / total)
        WelfordFinalize(mean, variance, means, squares, *[counts] * has_counts, final_tmp, para)

    result, zeros = blank(8, np.float32), np.zeros(lanes, np.float32)
    arrays = result, result, zeros, zeros, x, counts, scratch(update_bytes), scratch(final_bytes)
    mean, variance, *_ = run(body, *arrays)
    assert_close(mean, [wide(x)[0].mean()] + [0] * 7)
    assert_close(variance, [wide(x)[0].var()] + [0] * 7)


def test_welford_can_carry_over_the_lanes_that_a_tile_does_not_reach():
    def body(*tensors):
        WelfordUpdate(*tensors, (1, 24, 11, 0.5), config=WelfordUpdateConfig(True))

    out, old, x = blank(24, np.float32), np.full(24, 2, np.float32), np.full(24, 6, np.float32)
    means, squares, *_ = run(body, out, out, old, old, x, scratch(512))
    assert means.tolist() == [4] * 11 + [2] * 13
    assert squares.tolist() == [10] * 11 + [2] * 13


def test_a_tiling_has_the_vendors_figures():
    tiling = GetLayerNormNDTilingInfo([2, 5, 64, 60], 3200, 2, False)
    shape, statistics = (2, 5, 64, 60, 640, 10, 3), (0, 16, 16, 16)
    passes = (800, 256, 32, 288, 544, 2, 256, 128, 512, 4, 2, 8, 256, 4)
    assert attrs.astuple(tiling) == (*shape, *statistics, *passes, np.float32(1 / 60))


def test_shapes_that_a_call_does_not_take_have_no_tiling():
    assert GetRmsNormTilingInfo([1, 3, 64], [1, 3, 64], 9999, 4, True) == (False, RmsNormTiling())
    assert not GetDeepNormTilingInfo([1, 8, 2048], [1, 8, 2048], 99999, 4, False, False)[0]
    with pytest.raises(ValueError, match="must divide the 6 channels"):
        GetGroupNormNDTilingInfo([1, 6, 4, 4], 9999, 4, False, 4)


def test_an_empty_tiling_is_refused():
    x, tiling = np.ones(64, np.float32), GetLayerNormNDTilingInfo([1, 1, 64, 64], 100, 4, False)
    with pytest.raises(ValueError, match="less than the minimum of scratch"):
        run(lambda *each: LayerNorm(*each, EPSILON, tiling), *[x] * 6, scratch(100))


def test_scratch_inside_an_operand_is_reported():
    _, tiling = GetRmsNormTilingInfo([1, 2, 64], [1, 2, 64], 288, 4)

    def body(y, x, gamma):
        RmsNorm(y, x, gamma, y.ReinterpretCast(uint8_t), EPSILON, tiling)

    x = np.ones(128, np.float32)
    assert only_finding(body, x, x, x).code == "illegal-overlap"
