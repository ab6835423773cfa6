"""NumPy's integers and bools serve wherever Python's do."""

import numpy as np

from ascendsim import ascendc as ac
from ascendsim.cce import *
from tests.harness import run_in_ub
from tests.matmul.test_tilers import tiler_for, tiling_of


def test_an_intrinsic_takes_them():
    def body(at):
        vadds(np.int64(64) + at, at, 2.0, np.uint8(1), np.True_, 1, np.int32(8), 8)

    (out,) = run_in_ub(body, np.ones(128, np.float32), tensors=False).arrays
    assert out.tolist() == [1.0] * 64 + [3.0] * 64


def test_they_choose_the_same_overload():
    sizes = ac.GetCumSumMaxMinTmpSize
    assert sizes((16, 32), np.int64(4), np.True_, np.False_) == sizes((16, 32), 4, True, False)


def test_a_tiler_takes_them():
    shape = (300, 520, 1000)
    assert tiling_of(tiler_for(*np.array(shape))) == tiling_of(tiler_for(*shape))
