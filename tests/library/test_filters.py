"""The byte-mask Select and DropOut, with the least scratch that their size functions allow."""

import numpy as np
import pytest

from ascendsim.ascendc import *
from tests.harness import assert_same_bits
from tests.library.harness import only_finding, run, scratch

RNG = np.random.default_rng(4)


@pytest.mark.parametrize("dtype", [half, float32])
@pytest.mark.parametrize("mask_type", ["i1", "u1", "i2", "u2", "i4", "u4"])
@pytest.mark.parametrize(
    ("rows", "columns", "mask_columns", "reuse"),
    [(1, 32, 32, True), (3, 48, 64, False), (3, 16, 32, True), (50, 96, 96, False)],
)
def test_select(dtype, mask_type, rows, columns, mask_columns, reuse):
    x = RNG.normal(size=(rows, columns)).astype(dtype)
    x[0, :3] = np.nan, np.inf, -0.0
    limits = np.iinfo(mask_type)
    mask = RNG.choice([0, 0, 1, limits.min, limits.max], (rows, mask_columns)).astype(mask_type)
    info = SelectWithBytesMaskShapeInfo(rows, columns, mask_columns)
    tmp = scratch(GetSelectMinTmpSize(x.shape, [1], x.itemsize, mask.shape, mask.itemsize, reuse))

    def body(first, second, x, mask, same_mask, tmp):
        Select(first, x, 7, mask, tmp, info, isReuseMask=reuse)
        SelectWithBytesMask(second, 7, x, same_mask, tmp, info, isReuseMask=reuse)

    first, second, _, mask_after, *_ = run(body, x, x, x, mask, mask, tmp)
    is_zero = mask[:, :columns] == 0
    assert_same_bits(first, np.where(is_zero, x, 7))
    assert_same_bits(second, np.where(is_zero, 7, x))
    assert reuse or (mask_after == mask).all()


def test_select_needs_mask_rows_of_whole_blocks():
    def body(x, mask, tmp):
        Select(x, x, 0, mask, tmp, (2, 16, 24))

    finding = only_finding(body, np.ones(32, half), np.ones(48, np.uint8), scratch(1024))
    assert finding.code == "misaligned" and "`maskLastAxis`" in finding.message


@pytest.mark.parametrize("dtype", [half, float32])
@pytest.mark.parametrize("is_told", [True, False])
@pytest.mark.parametrize(("mode", "mask_bytes"), [(1, 96), (2, 80), (3, 10), (4, 32)])
def test_dropout(dtype, is_told, mode, mask_bytes):
    x = RNG.normal(size=(7, 80)).astype(dtype)
    mask = RNG.integers(0, 2 if mode < 3 else 256, (7, mask_bytes), np.uint8)
    keeps = (mask if mode < 3 else np.unpackbits(mask, axis=1, bitorder="little"))[:, :80]
    _, nbytes = GetDropOutMaxMinTmpSize(x.shape, x.itemsize, False)

    def body(x, mask, tmp):
        DropOut(x, x, mask, tmp, 0.8, (7, 80, mask_bytes), dropOutMode=mode * is_told)

    y, *_ = run(body, x, mask, scratch(nbytes))
    np.testing.assert_allclose(y, x.astype(float) * keeps / 0.8, rtol=np.finfo(dtype).eps)
