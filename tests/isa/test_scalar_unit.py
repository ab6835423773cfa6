"""The scalar unit's own intrinsics."""

import numpy as np
import pytest

import ascendsim
from ascendsim import cce

WORDS = [0, 1, 6, 2**63, 2**64 - 1, 2**64 - 2, 0x0F00_0000_0000_0000, 0xF0F0_0000_FFFF_00FF]


@pytest.mark.parametrize("word", WORDS)
def test_bit_counts_agree_with_the_digits(word):
    digits = f"{word:064b}"
    assert (cce.bcnt0(word), cce.bcnt1(word)) == (digits.count("0"), digits.count("1"))
    assert (cce.sff0(word), cce.sff1(word)) == (digits[::-1].find("0"), digits[::-1].find("1"))
    assert cce.clz(word) == 64 - len(digits.lstrip("0"))
    rest = digits.lstrip(digits[0])
    assert cce.sflbits(word) == (63 - len(rest) if rest else -1)


def test_each_rounding_to_an_integer():
    conversions = cce.conv_f322s32r, cce.conv_f322s32a, cce.conv_f322s32f, cce.conv_f322s32c
    assert [convert(2.5) for convert in conversions] == [2, 3, 2, 3]
    assert [convert(-2.5) for convert in conversions] == [-2, -3, -3, -2]
    assert cce.conv_f322s32r(1e20) == 2**31 - 1


def test_rounding_to_odd_keeps_what_is_exact():
    assert [cce.conv_f322f16o(x) for x in (2048.0, 2048.5, 2051.5)] == [2048, 2050, 2050]


def test_uncached_accesses_need_no_clean_and_count_bytes():
    @ascendsim.kernel
    def kernel(x):
        cce.st_dev(cce.ld_dev(x, 8) + 1, x + 3, -8)

    x = np.array([0, 0, 41, 0], np.uint32)
    assert not ascendsim.launch(kernel, x).findings
    assert x.tolist() == [0, 42, 41, 0]


def test_every_core_has_an_id_of_its_own():
    ids = []
    kernel = ascendsim.kernel(type="MIX_AIC_1_2")(lambda: ids.append(cce.get_coreid()))
    ascendsim.launch(kernel, block_dim=3)
    assert len(set(ids)) == 9


def test_the_scalar_atomic_mode_reads_back():
    @ascendsim.kernel
    def kernel():
        assert cce.get_st_atomic_cfg() == 0
        cce.set_st_atomic_cfg(cce.ATOMIC_S32, cce.ATOMIC_SUM)
        assert cce.get_st_atomic_cfg() == 4

    assert ascendsim.launch(kernel).ok
