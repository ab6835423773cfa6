"""Products with a right matrix that keeps two of every four terms."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ascendsim import ascendc as ac
from ascendsim.ascendc import TPosition
from tests.cube_harness import (
    as_zn,
    as_zz,
    barrier,
    exact_product,
    from_zn,
    holding,
    run_on_cube,
    small_integers,
    unwritten,
)


def sparse_matrix(k, n):
    """The full matrix, and for each column its kept terms and their packed indices."""
    rng, pairs = np.random.default_rng(1), list(combinations(range(4), 2))
    full, kept = np.zeros((k, n), np.int8), rng.integers(-128, 128, (n, k // 2)).astype(np.int8)
    indices = np.zeros((n, k // 8), np.uint8)
    for column, group in np.ndindex(n, k // 4):
        first, second = pairs[rng.integers(len(pairs))]
        full[[4 * group + first, 4 * group + second], column] = kept[column, 2 * group :][:2]
        indices[column, group // 2] |= (first | second - 1 << 2) << 4 * (group % 2)
    return full, kept, indices


@pytest.mark.parametrize(("m", "k", "n"), [(16, 64, 16), (40, 192, 48), (1, 128, 32)])
def test_the_product_is_that_with_the_full_matrix(m, k, n):
    a, (full, kept, indices) = small_integers((m, k), np.int8), sparse_matrix(k, n)
    fractals = kept.size // 512

    def body(a2, b1, index, b2, c):
        # In two parts, so that the indices must follow both addresses.
        ac.LoadDataWithSparse(b2, b1, index, (0, 1))
        if fractals > 1:
            ac.LoadDataWithSparse(b2[512], b1, index, (1, fractals - 1))
        barrier()
        ac.MmadWithSparse(c, a2, b2, (m, n, k))

    run = run_on_cube(
        body,
        holding(TPosition.A2, as_zz(a)),
        holding(TPosition.B1, as_zn(kept)),
        holding(TPosition.B1, as_zn(indices, c0=8)),
        unwritten(TPosition.B2, np.int8, kept.size),
        unwritten(TPosition.CO1, np.int32, -(-m // 16) * 16 * n),
    )
    assert run.findings == []
    assert_array_equal(from_zn(run.arrays[-1], m, n), exact_product(a, full))
