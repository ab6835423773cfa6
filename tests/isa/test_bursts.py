"""Burst copies. The worked examples use parameters from the vendor's asc-devkit documentation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim.cce import *
from tests.copying import clean_copies, counting, noise, run_copies, sole_finding

BURSTS = st.tuples(st.integers(0, 6), st.integers(0, 5), st.integers(0, 4), st.integers(0, 4))


def copy_by_loop(dst, src, bursts, blocks, src_gap, dst_gap):
    for burst in range(bursts):
        for byte in range(32 * blocks):
            dst[32 * burst * (blocks + dst_gap) + byte] = src[
                32 * burst * (blocks + src_gap) + byte
            ]


def test_gaps_run_from_end_to_start_and_stay_untouched():
    x = counting(112)
    run = clean_copies(
        lambda gm, ub: copy_gm_to_ubuf(ub, gm, 0, 2, 3, 1, 2), x, np.full(128, -1, half)
    )
    assert_array_equal(run.local, [*range(1, 49), *[-1] * 32, *range(65, 113)])


def test_two_copies_within_ub_swap_the_halves_of_each_head():
    def swap(_, ub):
        copy_ubuf_to_ubuf(ub + 80, ub, 0, 2, 1, 1, 1)
        copy_ubuf_to_ubuf(ub + 64, ub + 16, 0, 2, 1, 1, 1)

    run = clean_copies(swap, counting(16), counting(128))
    assert_array_equal(run.local[64:], np.r_[17:33, 1:17, 49:65, 33:49])


@pytest.mark.parametrize("l1", [False, True])
@given(BURSTS, st.integers(0, 40))
def test_loads_match_a_plain_loop(l1, fields, offset):
    x, before = noise(2048), noise(2048, seed=1)
    copy = copy_gm_to_cbuf if l1 else copy_gm_to_ubuf
    run = clean_copies(lambda gm, at: copy(at + 32, gm + offset, 0, *fields), x, before, l1=l1)
    copy_by_loop(before[32:], x[offset:], *fields)
    assert_array_equal(run.local, before)


@pytest.mark.parametrize("l1", [False, True])
@given(BURSTS, st.integers(0, 40))
def test_stores_match_a_plain_loop(l1, fields, offset):
    before, image = noise(2048), noise(2048, seed=1)
    copy = copy_cbuf_to_gm if l1 else copy_ubuf_to_gm
    run = clean_copies(lambda gm, at: copy(gm + offset, at + 32, 0, *fields), before, image, l1=l1)
    copy_by_loop(before[offset:], image[32:], *fields)
    assert_array_equal(run.gm, before)


@given(BURSTS, st.integers(0, 8), st.integers(0, 8))
def test_a_copy_within_ub_reads_all_before_it_writes_and_warns_of_overlap(fields, to, start):
    bursts, blocks, src_gap, dst_gap = fields
    image = noise(2048)
    run = run_copies(
        lambda _, ub: copy_ubuf_to_ubuf(ub + 32 * to, ub + 32 * start, 0, *fields), image, image
    )
    expected = image.copy()
    copy_by_loop(expected[32 * to :], image[32 * start :], *fields)
    assert_array_equal(run.local, expected)

    def touched(first, gap):
        return {first + i * (blocks + gap) + j for i in range(bursts) for j in range(blocks)}

    overlaps = touched(to, dst_gap) & touched(start, src_gap)
    assert run.codes == (["illegal-overlap"] if overlaps else [])
    assert run.result.ok


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (lambda gm, ub: copy_gm_to_ubuf(ub + 8, gm, 0, 1, 1, 0, 0), "misaligned", "`dst`"),
        (lambda gm, ub: copy_gm_to_ubuf(ub, gm, 0, 4097, 1, 0, 0), "field-overflow", "`nBurst`"),
        (lambda gm, ub: copy_gm_to_ubuf(ub, gm, 0, 4095, 65535, 9, 9), "out-of-bounds", "UB"),
        (lambda gm, ub: copy_ubuf_to_ubuf(ub, ub, 0, 4095, 65535, 9, 9), "out-of-bounds", "UB"),
        (lambda gm, ub: copy_ubuf_to_gm(gm + 8190, ub, 0, 1, 1, 0, 0), "out-of-bounds", "writes"),
        (lambda gm, ub: copy_gm_to_ubuf(gm, ub, 0, 1, 1, 0, 0), "illegal-instruction", "in UB"),
        (
            lambda gm, _: copy_gm_to_cbuf(cbuf(0, half), gm, 0, 1, 1, 0, 0, PAD_NONE),
            "illegal-instruction",
            "vector core",
        ),
    ],
)
def test_bad_operands_on_a_vector_core(body, code, words):
    finding = sole_finding(body)
    assert finding.code == code
    assert words in finding.message


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (
            lambda gm, l1: copy_gm_to_cbuf(l1, gm, 0, 1, 1, 0, 0, 1),
            "illegal-instruction",
            "padMode",
        ),
        (lambda _, l1: copy_cbuf_to_bt(32, l1, 1, 1, 1, 0, 0), "misaligned", "64"),
        (lambda _, l1: copy_cbuf_to_bt(0, l1, 0, 1, 1, 0, 0), "illegal-instruction", "convControl"),
        (lambda _, l1: copy_cbuf_to_bt(0, l1, 1, 1, 9, 0, 0), "out-of-bounds", "0..1152"),
        (lambda _, l1: copy_cbuf_to_fbuf(fbuf(64, half), l1, 1, 1, 0, 0), "misaligned", "128"),
        (lambda _, l1: copy_cbuf_to_fbuf(fbuf(0, half), l1, 1, 64, 0, 0), "out-of-bounds", "8192"),
    ],
)
def test_bad_operands_on_a_cube_core(body, code, words):
    finding = sole_finding(body, l1=True)
    assert finding.code == code
    assert words in finding.message


@pytest.mark.parametrize(("gap", "codes"), [(0, ["uninitialised"]), (1, [])])
def test_a_skipped_block_is_reported_only_if_it_is_stored(gap, codes):
    @ascendsim.kernel
    def kernel(x, y):
        copy_gm_to_ubuf(ubuf(0, half), x, 0, 2, 1, 0, 1)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(y, ubuf(0, half), 0, 2, 1, gap, 0)

    result = ascendsim.launch(kernel, counting(32), ascendsim.empty(32, half), check="report")
    assert [finding.code for finding in result.findings] == codes


@pytest.mark.parametrize("dtype", [half, float32])
def test_a_bias_reaches_the_cube_through_the_bias_table(dtype):
    bias, product = counting(64, dtype), ascendsim.empty((16, 32), float32)

    @ascendsim.kernel(type="AIC_ONLY")
    def kernel(bias, product):
        staged, a, b, c = cbuf(0, dtype), ca(0, half), cb(0, half), cc(0, float32)
        copy_gm_to_cbuf(staged, bias, 0, 1, 2 * staged.dtype.itemsize, 0, 0, PAD_NONE)
        create_ca_matrix(a, 1 | 1 << 16, 2.0)
        create_cb_matrix(b, 2 | 1 << 16, 3.0)
        pipe_barrier(PIPE_ALL)
        copy_cbuf_to_bt(128, staged + 32, dtype is half, 1, staged.dtype.itemsize // 2, 0, 0)
        pipe_barrier(PIPE_ALL)
        mad(c, a, b, 128, 16, 16, 32, 0, False, True, False)
        pipe_barrier(PIPE_ALL)
        set_nd_para(1)
        copy_matrix_cc_to_gm(product, c, 0, 32, 16, 32, 16, 0, 0, 0, False, True)

    ascendsim.launch(kernel, bias, product)
    assert_array_equal(product, np.tile(16 * 2 * 3 + bias[32:], (16, 1)))
