"""AscendQuant, AscendDequant and AscendAntiQuant, rounded where the manual says that they round."""

import numpy as np
import pytest

from ascendsim.ascendc import *
from tests.harness import assert_same_bits
from tests.library.harness import only_finding, reserve, run, scratch

RNG = np.random.default_rng(5)


def random(shape, dtype, spread=1.0):
    return RNG.normal(0, spread, shape).astype(dtype)


@pytest.mark.parametrize("dtype", [half, float32])
@pytest.mark.parametrize("tensors", [0, 1, 2])
@pytest.mark.parametrize("shape", [(1, 32), (3, 352)])
def test_quant(dtype, tensors, shape):
    x = random(shape, dtype, 60)
    x[0, :2] = np.inf, -np.inf
    rows = [random(shape[1], dtype), random(shape[1], dtype, 9)]
    scale, offset = rows[:tensors] + [0.75, 2.5][tensors:]

    def body(y, x, tmp, *rows):
        AscendQuant(y, x, tmp, *rows[:tensors], *[0.75, 2.5][tensors:])

    _, nbytes = GetAscendQuantMaxMinTmpSize(shape, x.itemsize)
    y, *_ = run(body, np.zeros(shape, np.int8), x, scratch(nbytes), *rows)
    exact = np.float16(x) * np.float16(scale) + np.float16(offset)
    assert_same_bits(y, np.rint(exact).clip(-128, 127))


def test_quant_takes_counts_from_its_config_and_works_in_place():
    def body(x):
        reserve(x)
        config = AscendQuantConfig(calcCount=32, workLocalSize=512)
        AscendQuant(x.ReinterpretCast(int8_t), x, 2.0, 1.0, config=config)

    x = np.arange(64, dtype=half)
    (y,) = run(body, x)
    assert_same_bits(y.view(np.int8)[:32], 2 * x[:32] + 1)
    assert_same_bits(y[16:], x[16:])


@pytest.mark.parametrize(
    ("dtype", "scale_type"),
    [(half, uint64_t), (float32, None), (bfloat16_t, None)]
    + [(a, b) for a in (float32, bfloat16_t) for b in (float32, bfloat16_t)],
)
@pytest.mark.parametrize("roomy", [True, False])
@pytest.mark.parametrize(("m", "n", "count"), [(4, 8, 8), (9, 136, 131), (2, 2064, 2064)])
def test_dequant(dtype, scale_type, roomy, m, n, count):
    x = RNG.integers(-9999, 9999, (m, n), np.int32)
    scale = random(n, float32 if scale_type in (None, uint64_t) else scale_type)
    words = scale.view(np.uint32) | np.uint64(5 << 40) if scale_type == uint64_t else scale
    per_block = 32 // np.dtype(dtype).itemsize
    tmp = scratch(GetAscendDequantMaxMinTmpSize(x.shape, 4)[not roomy])

    def body(y, x, scales, tmp):
        AscendDequant(y, x, 0.3 if scale_type is None else scales, tmp, (m, n, count))

    y, *_ = run(body, np.zeros((m, -(-n // per_block) * per_block), dtype), x, words, tmp)
    exact = np.float32(x) * np.float32(0.3 if scale_type is None else scale)
    assert_same_bits(y[:, :count], exact[:, :count])


@pytest.mark.parametrize(
    ("shape", "mode", "scaled"),
    [((), 0, 48), ((40,), 0, 40), (((1, 48, 16),), 0, 48), (((1, 48, 16),), 1, 16)],
)
def test_dequant_reuses_scales_for_each_row(shape, mode, scaled):
    x, scale = np.arange(48, dtype=np.int32), random(16, float32)

    def body(y, x, scale):
        reserve(scale)
        AscendDequant(y, x, scale, *shape, mode=mode)

    y, *_ = run(body, np.zeros(48, float32), x, scale)
    assert_same_bits(y[:scaled], (np.float32(x) * np.tile(scale, 3))[:scaled])
    assert_same_bits(y[scaled:], x[scaled:] * mode)


def test_dequant_to_half_needs_scales_in_64_bit_words():
    def body(y, x, scale, tmp):
        AscendDequant(y, x, scale, tmp)

    arrays = np.zeros(16, half), np.zeros(16, np.int32), np.ones(16, float32), scratch(1024)
    assert "`deqScale` cannot be float32" in only_finding(body, *arrays).message


@pytest.mark.parametrize("dtype", [half, bfloat16_t])
@pytest.mark.parametrize("bits", [8, 4])
@pytest.mark.parametrize("has_offset", [True, False])
@pytest.mark.parametrize(
    ("shape", "factor_shape", "is_transposed", "more_scratch"),
    [
        ((5, 192), (), False, 0),
        ((1, 64), (1, 64), False, 0),
        ((70, 192), (1, 192), False, 0),
        ((4, 320), (2, 320), False, 0),
        ((2, 128), (2, 1), True, 0),
        ((19, 1024), (19, 1), True, 0),
        ((20, 192), (20, 3), True, 8192),
    ],
)
def test_antiquant(dtype, bits, has_offset, shape, factor_shape, is_transposed, more_scratch):
    x = RNG.integers(-(1 << bits - 1), 1 << bits - 1, shape, np.int8)
    stored = x if bits == 8 else x[:, ::2] & 15 | x[:, 1::2] << 4
    offset, scale = random(factor_shape, dtype, 5), random(factor_shape, dtype)
    types = DataType.DT_INT8, DataType.DT_FLOAT16 if dtype == half else DataType.DT_BF16
    nbytes = GetAscendAntiQuantMinTmpSize(shape, factor_shape, is_transposed, *types)

    def body(y, x, tmp, *tensors):
        factors = list(tensors) if factor_shape else [float(offset), float(scale)]
        tensors[1].SetShapeInfo(ShapeInfo(2, factor_shape))
        x = x if bits == 8 else x.ReinterpretCast(int4b_t)
        factors = factors[not has_offset :]
        AscendAntiQuant(y, x, *factors, tmp, shape[is_transposed], isTranspose=is_transposed)

    y, *_ = run(body, np.zeros(shape, dtype), stored, scratch(nbytes + more_scratch), offset, scale)
    inner = np.float16 if dtype == half else np.float32
    spread = np.ones(np.floor_divide(shape, factor_shape or 1), inner)
    offsets, scales = (np.kron(each.astype(inner), spread) for each in (offset, scale))
    assert_same_bits(y, (x.astype(inner) + (offsets if has_offset else 0)) * scales)
