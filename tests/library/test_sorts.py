"""Sort, Extract, the second form of MrgSort, and TopK, against NumPy's stable sort."""

import numpy as np
import pytest

from ascendsim.ascendc import *
from tests.harness import assert_same_bits
from tests.library.harness import only_finding, reserve, run, scratch

RNG = np.random.default_rng(3)
NORMAL, SMALL = TopKMode


def scores(shape, dtype):
    """With many ties."""
    return RNG.integers(-200, 200, shape).astype(dtype)


@pytest.mark.parametrize("dtype", [half, float32])
@pytest.mark.parametrize("runs", [1, 2, 4, 5, 7, 17, 21, 64, 130])
@pytest.mark.parametrize("is_full", [True, False])
def test_sort_and_extract(dtype, runs, is_full):
    x = scores(32 * runs, dtype)
    index = np.arange(x.size, dtype=np.uint32)[::-1].copy()
    tmp = scratch(GetSortTmpSize(None, x.size, x.itemsize)).view(dtype)

    def body(x, index, records, tmp):
        concat = LocalTensor(dtype)
        Concat(concat, x, tmp, 2 * runs)
        Sort(records, concat, index, tmp, runs, isFullSort=is_full)
        PipeBarrier(PIPE_V)
        Extract(x, index, records, runs)

    values, indices, *_ = run(body, x, index, tmp, tmp)
    rows = (1 if is_full else runs, -1)
    order = np.argsort(-x.reshape(rows), axis=1, kind="stable")
    for got, given in (values, x), (indices, index):
        assert_same_bits(got, np.take_along_axis(given.reshape(rows), order, 1).ravel())


def test_a_full_sort_needs_as_much_again():
    def body(x, index, records, tmp):
        Sort(records, x, index, tmp, 2, isFullSort=True)

    arrays = [np.zeros(n, t) for n, t in ((64, "f4"), (64, "u4"), (128, "f4"), (64, "f4"))]
    assert "512 bytes of scratch, but `tmp` has 256" in only_finding(body, *arrays).message


def test_the_size_set_on_the_scratch_does_not_limit_a_sort():
    def body(x, index, records, tmp):
        tmp.SetSize(64)
        Sort(records, x, index, tmp, 2, isFullSort=True)

    x, room = np.arange(64, dtype="f4"), np.zeros(128, "f4")
    records = run(body, x, np.zeros(64, "u4"), room, room)[2]
    assert records[::2].tolist() == x[::-1].tolist()


def test_a_suspended_merge_says_what_it_took():
    queues = np.zeros((2, 4, 2), np.float32)
    queues[:, :, 0] = [[9, 8, 7, 6], [8.5, 3, 2, 1]]
    taken = [7] * 4

    def body(dst, src):
        lists = (src, src[8], LocalTensor(float32), LocalTensor(float32))
        MrgSort(dst, lists, [4, 4, 0, 0], taken, 0b11, 1, isExhaustedSuspension=True)

    merged, _ = run(body, np.zeros((8, 2), np.float32), queues)
    assert taken == [4, 1, 0, 0]
    assert merged[:, 0].tolist() == [9, 8.5, 8, 7, 6, 0, 0, 0]


def top(x, k, mode, largest=True, index=None, finished=None, use_stack=False):
    rows, inner = x.shape
    shape = (None, inner, rows)
    options = (index is not None, mode, largest)
    _, nbytes = GetTopKMaxMinTmpSize(*shape, False, *options, x.itemsize)
    tiling = TopKTilingFunc(*shape, k, x.itemsize, *options)
    assert tiling.tmpLocalSize * x.itemsize <= nbytes
    pitches = [k if mode is SMALL else -(-k * size // 32) * 32 // size for size in (x.itemsize, 4)]

    def body(values, indices, x, index_tensor, finish, tmp):
        reserve(tmp)
        TopK(
            *(values, indices, x, index_tensor, finish, *[tmp][use_stack:]),
            *(k, tiling, TopKInfo(rows, inner, inner - 1), largest),
            isInitIndex=index is not None,
            isHasfinish=finished is not None,
            topkMode=mode,
        )

    values, indices, *_ = run(
        body,
        np.zeros((rows, pitches[0]), x.dtype),
        np.zeros((rows, pitches[1]), np.int32),
        x,
        np.zeros(8, np.int32) if index is None else index,
        np.zeros(32, np.uint8) if finished is None else finished,
        scratch(nbytes),
    )
    return values[:, :k], indices[:, :k]


@pytest.mark.parametrize("dtype", [half, float32])
@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize(
    ("mode", "rows", "inner", "k"),
    [
        (NORMAL, 3, 32, 1),
        (NORMAL, 2, 224, 37),
        (NORMAL, 1, 4096, 4000),
        (SMALL, 1, 32, 32),
        (SMALL, 7, 32, 5),
        (SMALL, 260, 32, 1),
    ],
)
def test_topk(dtype, largest, mode, rows, inner, k):
    x = scores((rows, inner), dtype)
    x[0, 3:5] = np.inf, -np.inf
    order = np.argsort(-x if largest else x, axis=1, kind="stable")[:, :k]
    values, indices = top(x, k, mode, largest, use_stack=rows == 2)
    assert_same_bits(values, np.take_along_axis(x, order, 1))
    assert_same_bits(indices, order)


@pytest.mark.parametrize("largest", [True, False])
def test_topk_puts_nan_first(largest):
    x = scores((1, 64), float32)
    x[0, [1, 2, 50]] = np.inf, -np.inf, np.nan
    assert top(x, 2, NORMAL, largest)[1].tolist() == [[50, 1 if largest else 2]]


def test_topk_with_given_indices_and_finished_rows():
    x, index = scores((3, 64), half), RNG.integers(0, 999, 64, np.int32)
    expected = index[np.argsort(-x, axis=1, kind="stable")[:, :9]]
    expected[1] = 63
    assert_same_bits(top(x, 9, NORMAL, index=index, finished=np.uint8([0, 1, 0]))[1], expected)


def test_topk_refuses_rows_that_are_not_padded():
    with pytest.raises(ValueError, match="multiple of 32, at most 4096; got 40"):
        top(scores((1, 40), half), 1, NORMAL)
