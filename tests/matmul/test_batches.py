"""IterateBatch and IterateNBatch."""

import numpy as np
import pytest

from ascendsim import ascendc as ac
from ascendsim.ascendc import LayoutMode, TPosition
from tests.cube_harness import small_integers
from tests.matmul.harness import at, in_gm, in_ub, launch, served, store

M, N, K = 20, 24, 40
# From (B, N, G, S, D), in which the tests reckon.
AXES = {
    LayoutMode.BSNGD: (0, 3, 1, 2, 4),
    LayoutMode.SBNGD: (3, 0, 1, 2, 4),
    LayoutMode.BNGS1S2: (0, 1, 2, 3, 4),
    LayoutMode.NORMAL: (0, 1, 2, 3, 4),
}


def batches(layout, a_axes, b_axes, c_axes, count, result=TPosition.GM):
    """The tiling, the types, the stored A, B transposed and C, and the products."""
    a = small_integers((*a_axes, M, K), np.float16, 1)
    b = small_integers((*b_axes, N, K), np.float16, 2)
    tiler, tiling = ac.BatchMatmulTiling(), ac.TCubeTiling()
    tiler.SetAType(TPosition.GM, ac.CubeFormat.ND, ac.half)
    tiler.SetBType(TPosition.GM, ac.CubeFormat.ND, ac.half, True)
    tiler.SetShape(M, N, K)
    tiler.SetFixSplit(16, 16, 32)
    tiler.EnableBias(True)
    tiler.SetALayout(a_axes[0], M, *a_axes[1:], K)
    tiler.SetBLayout(b_axes[0], N, *b_axes[1:], K)
    tiler.SetCLayout(c_axes[0], M, *c_axes[1:], N)
    tiler.SetBatchNum(count)
    assert tiler.GetTiling(tiling) == 0
    types = [at(TPosition.GM, ac.half, isTrans=flip, layout=layout) for flip in (False, True)]
    types += [at(result, ac.float32, layout=layout), in_gm(ac.float32)]
    arrays = [x.transpose(AXES[layout]).copy() for x in (a, b, np.zeros((*c_axes, M, N), "f4"))]
    return tiling, types, arrays, a.astype("f8") @ b.astype("f8").swapaxes(-1, -2)


def give(mm, a, b):
    mm.SetTensorA(a)
    mm.SetTensorB(b, True)


@pytest.mark.parametrize("layout", AXES)
@pytest.mark.parametrize("b_groups", [3, 1])
def test_a_batch_in_each_layout(layout, b_groups):
    tiling, types, arrays, products = batches(layout, (1, 2, 3), (1, 2, b_groups), (1, 2, 3), 6)
    bias = small_integers((1, 2, 3, 1, N), np.float32)

    def body(mm, a, b, c, bias):
        give(mm, a, b)
        mm.SetBias(bias)
        mm.IterateBatch(c, 6, 2 * b_groups, False)

    served(body, tiling, *arrays, bias, types=types)
    assert (arrays[2] == (products + bias).transpose(AXES[layout])).all()


def test_one_head_serves_all_with_one_bias_on_the_cube_core():
    layout, bias = LayoutMode.BSNGD, small_integers(N, np.float32)
    tiling, types, arrays, products = batches(layout, (1, 1, 3), (1, 2, 3), (1, 2, 3), 6)

    def body(mm, a, b, c, bias):
        give(mm, a, b)
        mm.SetBias(bias)
        mm.SetBatchNum(3, 6)
        mm.IterateBatch(c, False, 0, False)

    shared = ac.GetMMConfig(
        ac.MatmulConfigMode.CONFIG_NORM, ac.MatmulBatchParams(isBiasBatch=False)
    )
    launch(body, tiling, *arrays, bias, types=types, config=shared)
    assert (arrays[2] == (products + bias).transpose(AXES[layout])).all()


def test_products_add_up_along_an_axis_that_c_lacks():
    tiling, types, arrays, products = batches(
        LayoutMode.BNGS1S2, (1, 2, 3), (1, 2, 3), (1, 2, 1), 6
    )

    def body(mm, a, b, c):
        give(mm, a, b)
        mm.IterateBatch(c, 6, 6, False, sync=False, waitIterateBatch=True)
        mm.WaitIterateBatch()

    served(body, tiling, *arrays, types=types)
    assert (arrays[2] == products.sum(2, keepdims=True)).all()


@pytest.mark.parametrize("layout", [LayoutMode.BSNGD, LayoutMode.NORMAL])
@pytest.mark.parametrize("sync", [True, False])
def test_batch_after_batch(layout, sync):
    axes = (2, 2, 2)
    tiling, types, arrays, products = batches(layout, axes, axes, axes, 2, TPosition.VECIN)
    last = np.zeros(4 * M * N, np.float32)

    def body(mm, a, b, c, last):
        give(mm, a, b)
        mm.SetWorkspace(c)
        mm.IterateNBatch(4, 2, 2, False, sync=sync)
        if not sync:
            local = in_ub(ac.float32, 4 * M * N)
            ac.Duplicate(local, 0, 4 * M * N)
            ac.PipeBarrier(ac.PIPE_ALL)
            for _ in range(3):
                assert mm.GetBatchTensorC(2, 2, sync=False).GetSize() == 2 * M * N
            mm.GetBatchTensorC(local, 2, 2, sync=False)
            store(last, local)

    served(body, tiling, *arrays, last, types=types, config=ac.GetNormalConfig(batchLoop=True))
    assert (arrays[2] == products.transpose(AXES[layout])).all()
    if not sync:
        is_interleaved = layout is LayoutMode.BSNGD
        fetched = last.reshape(M, 4, N).swapaxes(0, 1) if is_interleaved else last.reshape(4, M, N)
        assert (fetched[:2] == products[1, 1]).all()


def test_batches_that_do_not_divide():
    tiling, types, arrays, _ = batches(LayoutMode.NORMAL, *[(3, 1, 1)] * 3, 3)
    with pytest.raises(ValueError, match="one must be a multiple of the other"):
        served(lambda mm, a, b, c: mm.IterateBatch(c, 3, 2, False), tiling, *arrays, types=types)
