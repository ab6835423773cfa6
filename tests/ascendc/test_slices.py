"""DataCopy of a slice."""

import numpy as np
import pytest

from ascendsim.ascendc import *
from tests.copying import clean_copies, counting, sole_finding

DENSE = [SliceInfo(0, 31, 0, 2, 32), SliceInfo(0, 1, 0, 1, 2), SliceInfo(0, 1, 0, 1, 2)]


def sparse(gap):
    """Two runs of 16 floats, in rows 1 and 4 of planes 0 and 2 of a (3, 5, 60) tensor."""
    info = [(3, 34 + gap, gap, 2, 60), (1, 4, 2, 1, 5), (0, 2, 1, 1, 3)]
    return info, np.ix_([0, 2], [1, 4], np.r_[3:19, 19 + gap : 35 + gap])


@pytest.mark.parametrize("gap", [0, 5, 8])
def test_a_slice_is_loaded(gap):
    (info, picked), x = sparse(gap), counting(900, float32)
    run = clean_copies(
        lambda gm, ub: DataCopy(ub, gm, DENSE, info, 3), x, np.zeros(128, float32), tensors=True
    )
    assert run.local.tolist() == x.reshape(3, 5, 60)[picked].ravel().tolist()


@pytest.mark.parametrize("gap", [5, 8])
def test_a_slice_is_stored_by_the_tensors_own_shape(gap):
    info, picked = sparse(gap)

    def body(gm, ub):
        gm.SetShapeInfo(ShapeInfo(3, [60, 5, 3]))
        DataCopy(gm, ub, [each[:4] for each in info], DENSE, 3)

    run = clean_copies(body, np.zeros(900, float32), counting(128, float32), tensors=True)
    expected = np.zeros((3, 5, 60))
    expected[picked] = counting(128).reshape(2, 2, 32)
    assert run.gm.tolist() == expected.ravel().tolist()


@pytest.mark.parametrize(
    ("dst", "src", "words"),
    [
        ([(0, 15, 0, 1, 16), (0, 1, 0, 1, 2)], [(0, 15, 0, 1, 16), (0, 2, 0, 1, 3)], "3 rows"),
        ([(0, 15, 0, 1), (0, 1, 0, 1)], [(0, 15, 0, 1), (0, 1, 0, 1)], "has no shape"),
        ([(0, 34, 3, 1, 48)], [(0, 31, 0, 1, 32)], "6 bytes apart in UB"),
    ],
)
def test_a_bad_slice_is_refused(dst, src, words):
    finding = sole_finding(lambda gm, ub: DataCopy(ub, gm, dst, src, len(dst)), tensors=True)
    assert words in finding.message


def test_enhanced_parameters_change_nothing():
    def body(gm, ub):
        DataCopy(ub, gm, DataCopyParams(1, 1, 0, 0), DataCopyEnhancedParams(isRelu=True))

    run = clean_copies(body, -counting(16), np.zeros(16, half), tensors=True)
    assert run.local.tolist() == (-counting(16)).tolist()
