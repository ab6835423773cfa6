"""ND to NZ, against its address formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim.cce import *
from tests.copying import clean_copies, counting, noise, sole_finding

COPIES = {
    np.uint8: copy_gm_to_cbuf_multi_nd2nz_b8,
    np.uint16: copy_gm_to_cbuf_multi_nd2nz_b16,
    np.uint32: copy_gm_to_cbuf_multi_nd2nz_b32s,
}


@pytest.mark.parametrize("dtype", COPIES)
@given(
    st.tuples(st.integers(0, 3), st.integers(0, 5), st.integers(0, 64)),
    st.tuples(st.integers(0, 300), st.integers(1, 70)),
    st.booleans(),
)
def test_it_matches_a_plain_loop(dtype, shape, src_strides, rows_outermost):
    (matrices, rows, columns), (src_matrix, src_row) = shape, src_strides
    c0 = 32 // np.dtype(dtype).itemsize
    piece_stride, row_stride = (1, 9) if rows_outermost else (11, 2)
    x, expected = noise(1024, dtype), noise(300 * c0, dtype, seed=1)
    strides = (*src_strides, piece_stride, row_stride, 100 * c0)
    run = clean_copies(
        lambda gm, l1: COPIES[dtype](l1, gm + 1, 0, *shape, *strides), x, expected, l1=True
    )
    for q, r, c in np.ndindex(matrices, rows, -(-columns // c0) * c0):
        value = x[1 + q * src_matrix + r * src_row + c] if c < columns else 0
        expected[(q * 100 + c // c0 * piece_stride + r * row_stride) * c0 + c % c0] = value
    assert_array_equal(run.local, expected)


@pytest.mark.parametrize(("blocks", "codes"), [(3, []), (4, ["uninitialised"])])
def test_added_columns_count_as_written_but_no_rows_are_added(blocks, codes):
    @ascendsim.kernel(type="AIC_ONLY")
    def kernel(x, y):
        copy_gm_to_cbuf_multi_nd2nz_b16(cbuf(0, half), x, 0, 1, 3, 5, 0, 5, 16, 1, 0)
        pipe_barrier(PIPE_ALL)
        copy_cbuf_to_gm(y, cbuf(0, half), 0, 1, blocks, 0, 0)

    result = ascendsim.launch(
        kernel, counting(15), ascendsim.empty(16 * blocks, half), check="report"
    )
    assert [finding.code for finding in result.findings] == codes


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ((1, 16, 32, 0, 32, 8, 1, 0), "illegal-overlap", "same bytes"),
        ((2, 1, 16, 16, 16, 1, 1, 8), "misaligned", "`dstNzMatrixStride`"),
        ((1, 1, 16, 0, 16, 16385, 1, 0), "field-overflow", "`dstNzC0Stride`"),
        ((1, 16, 16, 0, 1000, 16, 1, 0), "out-of-bounds", "reads"),
        ((1, 16384, 65535, 0, 1, 16384, 1, 0), "out-of-bounds", "L1"),
        ((4095, 8000, 65535, 0, 1, 1, 1, 0), "illegal-instruction", "would land"),
    ],
)
def test_bad_operands(fields, code, words):
    finding = sole_finding(
        lambda gm, l1: copy_gm_to_cbuf_multi_nd2nz_b16(l1, gm, 0, *fields), l1=True
    )
    assert finding.code == code
    assert words in finding.message
