import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendsim import cce
from ascendsim.ascendc import *
from tests.harness import on_tensors, only_finding, run_in_ub
from tests.vector_model import float_types, seeds, unwritten


def record_type(dtype):
    return np.dtype({"names": ["score", "index"], "formats": [dtype, "u4"], "offsets": [0, 4]})


def packed(records, dtype, room):
    array = np.zeros(room, record_type(dtype))
    array[: len(records)] = records
    return array.view(dtype)


def records_in(array):
    return array.view(record_type(array.dtype)).tolist()


def test_sort32_is_stable_and_descending():
    scores, indices = np.repeat(np.arange(1, 17, dtype=float32), 2), np.arange(100, 132, dtype="u4")
    dst, _, _ = on_tensors(lambda *t: Sort32(*t, 1), np.zeros(64, float32), scores, indices)
    assert records_in(dst) == [(n, 98 + 2 * n + tie) for n in range(16, 0, -1) for tie in (0, 1)]


@given(float_types, st.integers(0, 3), seeds)
def test_each_repeat_sorts_its_own_scores(dtype, repeats, seed):
    scores, indices = np.random.default_rng(seed).integers(-9, 9, 96), np.arange(96, dtype="u4")
    blank = packed([], dtype, 96)
    dst, _, _ = on_tensors(lambda *t: Sort32(*t, repeats), blank, scores.astype(dtype), indices)
    order = sorted(range(32 * repeats), key=lambda i: (i // 32, -scores[i]))
    assert dst.tobytes() == packed([(scores[i], i) for i in order], dtype, 96).tobytes()


def test_merging_two_queues():
    def body(dst, q):
        MrgSort(dst, MrgSortSrcList(q, q[8], q, q), MrgSort4Info([3, 3, 0, 0], False, 3, 1))

    queues = np.float32([9, 0, 5, 0, 2, 0, 0, 0, 8, 0, 7, 0, 1, 0, 0, 0])
    dst, _ = on_tensors(body, np.full(16, -1, float32), queues)
    assert dst.tolist() == [9, 0, 8, 0, 7, 0, 5, 0, 2, 0, 1, 0, -1, -1, -1, -1]


queue_lists = st.lists(st.lists(st.integers(-5, 5), max_size=8), min_size=2, max_size=4)


@given(float_types, queue_lists, st.booleans())
def test_a_merge_always_takes_the_best_head(dtype, scores, suspends):
    queues = [[(score, 8 * q + i) for i, score in enumerate(each)] for q, each in enumerate(scores)]
    lengths = [len(queue) for queue in queues] + [0] * (4 - len(queues))

    def body(dst, *srcs):
        MrgSort(dst, srcs, (lengths, suspends, 2 ** len(srcs) - 1, 1))
        return GetMrgSortResult()

    arrays = packed([], dtype, 32), *(packed(queue, dtype, 8) for queue in queues)
    run, timed = run_in_ub(body, *arrays), run_in_ub(body, *arrays, data=False)
    merged, taken = [], [0] * 4
    while (all if suspends else any)(queues):
        best = max((q for q, queue in enumerate(queues) if queue), key=lambda q: queues[q][0][0])
        merged.append(queues[best].pop(0))
        taken[best] += 1
    assert records_in(run.arrays[0]) == merged + [(0, 0)] * (32 - len(merged))
    assert (run.returned, run.codes) == (tuple(taken), [])
    assert (timed.result.cycles, timed.codes) == (run.result.cycles, [])


@pytest.mark.parametrize("dtype", [half, float32])
def test_sorting_256_scores_in_three_steps(dtype):
    def body(dst, scores, indices):
        runs, halves = unwritten(dtype, 2048), unwritten(dtype, 2048)[1024]
        Sort32(runs, scores, indices, 8)
        quarters = [runs[GetSortOffset(dtype, 32 * queue)] for queue in range(4)]
        MrgSort(halves, quarters, ([32] * 4, False, 15, 2))
        MrgSort(dst, (halves, halves[GetSortLen(dtype, 128)]), ([128, 128, 0, 0], False, 3))

    scores = np.random.default_rng(0).standard_normal(256).astype(dtype)
    arrays = packed([], dtype, 256), scores, np.arange(256, dtype="u4")
    order = sorted(range(256), key=lambda i: -scores[i])
    assert records_in(on_tensors(body, *arrays)[0]) == [(scores[i], i) for i in order]


@pytest.mark.parametrize(
    ("scores", "kept", "codes"),
    [(32, 20, []), (32, 24, ["uninitialised"]), (20, 20, ["uninitialised"])],
)
def test_padding_needs_a_score_but_no_index(scores, kept, codes):
    def body(dst):
        values, indices = unwritten(float32), unwritten(int32_t)[64]
        Duplicate(values, 1, scores)
        CreateVecIndex(indices, 0, 20)
        Sort32(values[128], values, indices.ReinterpretCast(uint32_t), 1)
        DataCopy(dst, values[128], 2 * kept)

    assert run_in_ub(body, np.zeros(64, float32)).codes == codes


@pytest.mark.parametrize(
    ("offsets", "params", "code"),
    [
        ((0, 8, 0, 0), ([4, 4, 0, 0], False, 0, 1), "illegal-instruction"),
        ((0, 8, 16, 32), ([4] * 4, False, 15, 2), "illegal-instruction"),
        ((0, 8, 16, 24), ([4] * 4, True, 15, 2), "illegal-instruction"),
        ((0, 9, 0, 0), ([4, 4, 0, 0], False, 3, 1), "misaligned"),
        ((0, 8, 0, 0), ([4096, 4, 0, 0], False, 3, 0), "field-overflow"),
        ((0, 64, 0, 0), ([4, 4, 0, 0], False, 3, 1), "illegal-overlap"),
    ],
)
def test_merges_that_break_the_rules(offsets, params, code):
    def body(x):
        MrgSort(x[64], [x[offset] for offset in offsets], params)

    assert only_finding(body, np.zeros(128, float32)).code == code


def with_six_arguments(dst, q):
    MrgSort(dst, (q, q[8], q, q), [3, 3, 0, 0], [0] * 4, 3, 1)


def with_nine_operands(dst, q):
    queues = [q.GetPhyAddr(), q.GetPhyAddr(8), None, None]
    cce.vmrgsort4(dst.GetPhyAddr(), queues, 1, 3, 3, 0, 0, False, 3)


@pytest.mark.parametrize("merge", [with_six_arguments, with_nine_operands])
def test_the_fields_of_a_merge_may_come_one_by_one(merge):
    queues = np.float32([9, 0, 5, 0, 2, 0, 0, 0, 8, 0, 7, 0, 1, 0, 0, 0])
    dst, _ = on_tensors(merge, np.full(16, -1, float32), queues)
    assert dst[::2].tolist() == [9, 8, 7, 5, 2, 1, -1, -1]
