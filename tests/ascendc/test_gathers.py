import attrs
import numpy as np
import pytest

from ascendsim import Chip, cce
from ascendsim.ascendc import *
from tests.harness import assert_same_bits, on_tensors, run_in_ub
from tests.vector_model import unwritten


def test_gather_takes_byte_offsets():
    src, offsets = np.arange(128, dtype=half), np.arange(254, -1, -2, dtype=np.uint32)
    dst, _, _ = on_tensors(
        lambda dst, src, offsets: Gather(dst, src, offsets, 0, 128),
        np.zeros_like(src),
        src,
        offsets,
    )
    assert_same_bits(dst, src[::-1])


def test_gather_with_a_base_many_repeats_and_a_tail():
    count = 255 * 64 + 5
    src, picks = np.arange(100, dtype=np.int32), np.arange(count, dtype=np.uint32) % 90

    def body(dst, src, offsets):
        Gather(dst, src, offsets, 40, count)

    dst, _, _ = on_tensors(body, np.zeros(count + 3, "i4"), src, 4 * picks)
    assert dst.tolist() == [*(picks + 10).tolist(), 0, 0, 0]


def test_the_mask_form_and_gatherb():
    def body(lanes, blocks, src, offsets):
        Gather(lanes, src, offsets, 0, 2, 1, 8)
        Gatherb(blocks, src, offsets, 1, GatherRepeatParams())

    src, offsets = np.arange(64, dtype="u4"), np.arange(224, -1, -32, dtype="u4")
    lanes, blocks, _, _ = on_tensors(body, np.zeros(8, "u4"), np.zeros(64, "u4"), src, offsets)
    assert lanes.tolist() == [56, 48] + [0] * 6
    assert_same_bits(blocks, src.reshape(8, 8)[::-1].ravel())


@pytest.mark.parametrize(("auto_sync", "codes"), [(True, []), (False, ["race"])])
def test_a_gather_is_ordered_after_the_writer_of_its_table(auto_sync, codes):
    def body(dst, src, offsets):
        Duplicate(src[32], 5, 8)
        Gather(dst, src, offsets, 0, 8)

    arrays = np.zeros(8, "f4"), np.zeros(64, "f4"), np.full(8, 128, "u4")
    run = run_in_ub(body, *arrays, auto_sync=auto_sync)
    timed = run_in_ub(body, *arrays, auto_sync=auto_sync, data=False)
    assert (run.codes, timed.codes, timed.result.cycles) == (codes, [], run.result.cycles)


@pytest.mark.parametrize("data", [True, False])
def test_a_gather_is_ordered_wherever_its_table_lies_in_a_larger_ub(data):
    def body(dst, offsets):
        table = LocalTensor(float32, TPosition.VECCALC, 224 * 1024, 64)
        Duplicate(table, 5, 64)
        Gather(dst, table, offsets, 0, 8)

    chip = attrs.evolve(Chip.load("910B2"), ub_bytes=256 * 1024)
    run = run_in_ub(body, np.zeros(8, "f4"), np.full(8, 128, "u4"), chip=chip, data=data)
    assert run.codes == []
    assert [(each.src, each.dst) for each in run.result.insertions] == [("V", "V")]


@pytest.mark.parametrize("data", [True, False])
def test_a_compaction_may_end_at_the_top_of_a_smaller_ub(data):
    def body(src, bits):
        cce.vreducev2(cce.ubuf(64 * 1024 - 32, float32), src, bits, 1, 1, 0, 8, 0)

    chip = attrs.evolve(Chip.load("910B2"), ub_bytes=64 * 1024)
    arrays = np.ones(64, "f4"), np.array([0xFF, 0], "u4")
    assert run_in_ub(body, *arrays, tensors=False, chip=chip, data=data).codes == []


@pytest.mark.parametrize(("offset", "codes"), [(8, []), (12, ["uninitialised"])])
def test_a_gather_is_tainted_only_by_what_it_fetches(offset, codes):
    def body(dst, offsets):
        Duplicate(unwritten(float32), 1, 3)
        Gather(dst, unwritten(float32), offsets, 0, 2)

    assert run_in_ub(body, np.zeros(8, "f4"), np.uint32([0, offset])).codes == codes


def test_gather_mask_keeps_the_odd_elements_in_place():
    run = run_in_ub(
        lambda x: GatherMask(x, x, 2, False, 0, (1, 4, 8, 0)), np.arange(1, 257, dtype="u4")
    )
    assert (run.returned, run.codes) == (128, [])
    assert run.arrays[0][:128].tolist() == list(range(2, 257, 2))


def test_gather_mask_with_a_pattern_tensor_in_counter_mode():
    def body(dst, src, pattern):
        return GatherMask(dst, src, pattern, True, 70, GatherMaskParams(1, 2, 4, 0))

    arrays = np.zeros(72, "u4"), np.arange(256, dtype="u4"), np.full(8, 0x7E7C00A5, "u4")
    kept = [0, 2, 5, 7, *range(18, 23), *range(25, 31), 32, 34, 37, 39]
    kept += [*range(50, 55), *range(57, 63), 64, 66, 69]
    run, timed = run_in_ub(body, *arrays), run_in_ub(body, *arrays, data=False)
    assert (run.returned, run.codes) == (66, [])
    assert run.arrays[0].tolist() == kept + [32 + i for i in kept] + [0] * 6
    assert (timed.result.cycles, timed.codes) == (run.result.cycles, [])


@pytest.mark.parametrize("data", [True, False])
def test_what_gather_mask_packs_is_initialised_and_ordered(data):
    def body(dst, src, pattern):
        packed = unwritten(float32, 8)
        GatherMask(packed, src, pattern, False, 0, (1, 1, 8, 0))
        Adds(dst, packed, 1, 8)

    arrays = np.zeros(8, "f4"), np.ones(64, "f4"), np.uint32([0xF0F0, 0])
    assert run_in_ub(body, *arrays, data=data).codes == []


@pytest.mark.parametrize(("pattern", "codes"), [(1, []), (2, ["uninitialised"])])
def test_gather_mask_drops_the_taint_of_what_it_drops(pattern, codes):
    def body(dst):
        Duplicate(unwritten(float32), 1, [0x5555_5555_5555_5555, 0], 1, 1, 8)
        GatherMask(dst, unwritten(float32), pattern, False, 0, (1, 1, 8, 0))

    assert run_in_ub(body, np.zeros(32, "f4")).codes == codes


def test_gather_mask_leaves_its_mask_behind():
    def body(x, probe):
        GatherMask(x, x, 1, False, 0, (1, 1, 8, 0))
        cce.vector_dup(probe.GetPhyAddr(), 1, 1, 1, 0, 8, 0)

    assert not on_tensors(body, np.ones(64, "f4"), np.zeros(64, "f4"))[1].any()


def test_the_repeats_of_a_counted_gather_wrap_at_256():
    count = 257 * 64
    arrays = np.zeros(count, "i4"), np.ones(8, "i4"), np.zeros(count, "u4")
    run = run_in_ub(lambda *tensors: Gather(*tensors, 0, count), *arrays)
    assert (run.codes, run.arrays[0].sum()) == (["field-overflow"], 64)


@pytest.mark.parametrize("per_block", [False, True])
def test_bilinear_interpolation_adds_weighted_blocks(per_block):
    rng = np.random.default_rng(0)
    src, weights = rng.integers(0, 9, (40, 16)).astype(half), rng.integers(1, 5, 48).astype(half)
    picks = rng.integers(0, 40, 48)

    def body(dst, src, offsets, weights, tmp):
        BilinearInterpolation(dst, src, offsets, weights, 100, 3, per_block, 1, 144, 2, tmp)

    arrays = np.zeros((2, 144), half), src, (32 * picks).astype("u4"), weights, np.zeros(3072, "u1")
    dst = on_tensors(body, *arrays, auto_sync=False)[0]
    factors = weights if per_block else weights[:6].repeat(8)
    expected = (src[picks] * factors[:, None]).reshape(2, 3, 128).sum(axis=1)
    assert dst[:, :100].tolist() == expected[:, :100].tolist()
    assert not dst[:, 100:].any()
