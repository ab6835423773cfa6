"""The byte-granular copies, against plain loops."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim.cce import *
from tests.copying import clean_copies, counting, noise, sole_finding

LOADS = {1: copy_gm_to_ubuf_align_b8, 2: copy_gm_to_ubuf_align_b16, 4: copy_gm_to_ubuf_align_b32}
STORES = {1: copy_ubuf_to_gm_align_b8, 2: copy_ubuf_to_gm_align_b16, 4: copy_ubuf_to_gm_align_b32}
SHAPES = st.tuples(st.integers(0, 5), st.integers(0, 40), st.integers(0, 9), st.integers(0, 2))
PADDINGS = st.just((0, 0)) | st.tuples(st.integers(0, 8), st.integers(0, 8))


@pytest.mark.parametrize("size", LOADS)
@given(SHAPES, PADDINGS, st.integers(0, 7))
def test_loads_match_a_plain_loop(size, shape, paddings, offset):
    (bursts, elements, gm_gap, ub_gap), (left, right) = shape, paddings
    x, expected, length = noise(1024), noise(2048, seed=1), size * elements

    def load(gm, ub):
        set_mov_pad_val(0x04030201)
        LOADS[size](ub, gm + offset, 0, bursts, length, left, right, gm_gap, ub_gap)

    run = clean_copies(load, x, expected)
    at = 0
    for burst in range(bursts if length else 0):
        data = list(x[offset + burst * (length + gm_gap) :][:length])
        filler = [1, 2, 3, 4][:size] if left or right else data[:size]
        row = filler * left + data + filler * right
        while len(row) % 32:
            row += filler
        expected[at : at + len(row)] = row
        at += len(row) + 32 * ub_gap
    assert_array_equal(run.local, expected)


@pytest.mark.parametrize("size", STORES)
@given(SHAPES, st.integers(0, 7))
def test_stores_change_exactly_their_bytes(size, shape, offset):
    bursts, elements, gm_gap, ub_gap = shape
    expected, image, length = noise(1024), noise(2048, seed=1), size * elements
    run = clean_copies(
        lambda gm, ub: STORES[size](gm + offset, ub, 0, bursts, length, 0, 0, ub_gap, gm_gap),
        expected,
        image,
    )
    for burst in range(bursts):
        source = image[32 * burst * (-(-length // 32) + ub_gap) :]
        expected[offset + burst * (length + gm_gap) :][:length] = source[:length]
    assert_array_equal(run.gm, expected)


@pytest.mark.parametrize(
    ("right", "stored", "codes"), [(0, 32, []), (2, 10, []), (2, 12, ["uninitialised"])]
)
def test_padding_from_an_unset_register_is_reported_only_if_it_is_stored(right, stored, codes):
    @ascendsim.kernel
    def kernel(x, y):
        ub = ubuf(0, half)
        copy_gm_to_ubuf_align_b16(ub, x, 0, 1, 10, 0, right, 0, 0)
        pipe_barrier(PIPE_ALL)
        vadd(ub + 128, ub, ub, 1, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm_align_b16(y, ub + 128, 0, 1, stored, 0, 0, 0, 0)

    result = ascendsim.launch(kernel, counting(5), np.zeros(16, half), check="report")
    assert [finding.code for finding in result.findings] == codes


def test_the_pad_register_is_read_when_a_copy_is_issued():
    def load_twice(gm, ub):
        for block, bits in enumerate((7, 9)):
            set_mov_pad_val(bits)
            copy_gm_to_ubuf_align_b32(ub + 8 * block, gm, 0, 1, 4, 7, 0, 0, 0)

    run = clean_copies(load_twice, np.ones(1, np.int32), np.zeros(16, np.int32))
    assert run.local.tolist() == [7] * 7 + [1] + [9] * 7 + [1]


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ((1, 7, 0, 0, 0, 0), "misaligned", "7 bytes"),
        ((1, 2**21, 0, 0, 0, 0), "field-overflow", "`lenBurst`"),
        ((1, 2, 0, 0, 2**32, 0), "field-overflow", "`srcGap`"),
        ((2, 2, 0, 0, 2**32 - 1, 0), "out-of-bounds", "reads"),
        ((1, 16386, 0, 0, 0, 0), "out-of-bounds", "0..16386"),
        ((4095, 2**21 - 2, 1, 1, 0, 2**32 - 1), "out-of-bounds", "UB"),
    ],
)
def test_bad_loads(fields, code, words):
    finding = sole_finding(lambda gm, _: copy_gm_to_ubuf_align_b16(ubuf(0, half), gm, 0, *fields))
    assert (finding.code, finding.severity) == (code, "error")
    assert words in finding.message


def test_padding_is_at_most_one_block():
    def load(gm, ub):
        set_mov_pad_val(0)
        copy_gm_to_ubuf_align_b16(ub, gm, 0, 1, 2, 17, 0, 0, 0)

    assert "above its limit of 16" in sole_finding(load).message


def test_a_store_takes_no_padding():
    finding = sole_finding(lambda gm, ub: copy_ubuf_to_gm_align_b16(gm, ub, 0, 1, 2, 1, 0, 0, 0))
    assert finding.code == "illegal-instruction"
