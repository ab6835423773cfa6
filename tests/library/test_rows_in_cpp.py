"""What C++ spells differently: patterns, constant configurations and tilings, mixed types."""

import itertools
from pathlib import Path

import attrs
import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from tests.library.matrices import assert_close, normal


@pytest.fixture(scope="module")
def module():
    pytest.importorskip("ziglang")
    return ascendsim.compile(Path(__file__).with_name("sources") / "rows.asc")


def after(kernel, buffers, *arguments):
    buffers = buffers.copy()
    assert not ascendsim.launch(kernel, buffers, *arguments).findings
    return buffers


def test_flash_with_a_constant_tiling_and_float_statistics(module):
    buffers = normal((4, 512), np.float16)
    y, sums, maxima, _ = after(module.flash, buffers)
    x = buffers[0].reshape(8, 64).astype(np.float64)
    expected = np.exp(x - x.max(axis=1, keepdims=True))
    assert_close(y.reshape(8, 64), expected)
    assert_close(sums.view(np.float32)[:8], expected.sum(axis=1))
    assert_close(maxima.view(np.float32)[:8], x.max(axis=1))


def test_a_kernel_makes_the_same_tiling_in_either_language(module):
    for shape, size, options in itertools.product([(80, 512), (37, 48)], (2, 4), (0, 1, 2, 5)):
        words = after(module.flash_tiling, np.zeros(1024, np.uint32), *shape, size, 60000, options)
        flags = (bool(options & bit) for bit in (1, 2, 4))
        tiling = SoftMaxFlashV2TilingFunc(SoftMaxShapeInfo(*shape), size, 4, 60000, True, *flags)
        assert tuple(words[:16]) == attrs.astuple(tiling)


def test_patterns_and_the_basic_form_share_a_name(module):
    x, rows, columns, _ = after(module.reduce, normal((4, 256), np.float32))
    matrix = x.reshape(16, 16)[:, :13].astype(np.float64)
    assert_close(rows[:17], [*matrix.sum(axis=1), x.max()])
    assert_close(columns[:13], matrix.min(axis=0))


def test_mean_takes_the_type_of_its_sum(module):
    x, means, *_ = after(module.mean, normal((4, 512), np.float16, offset=900))
    assert_close(means[:4], x.reshape(4, 128).astype(np.float64).mean(axis=1))


def test_a_tiling_from_python_is_a_kernel_argument(module):
    buffers = normal((4, 512), np.float16)
    tiling = GetGroupNormNDTilingInfo([2, 8, 4, 8], 8192, 2, False, 2)
    y, gamma, beta, _ = after(module.group_norm, buffers, attrs.asdict(tiling))
    x = buffers[0].reshape(4, 128).astype(np.float64)
    standard = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 0.25)
    assert_close(y.reshape(2, 8, 32), standard.reshape(2, 8, 32) * gamma[:8, None] + beta[:8, None])
