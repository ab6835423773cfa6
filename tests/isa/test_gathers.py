import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendsim import cce
from tests.harness import assert_same_bits, on_pointers, only_finding, run_in_ub
from tests.vector_model import (
    ROOM,
    element,
    float_types,
    lanes_of,
    maskings,
    noise,
    repeat_counts,
    seeds,
    source_strides,
)


@given(float_types, maskings, st.integers(0, 12), seeds)
def test_gather_matches_a_loop(dtype, masking, stride, seed):
    def body(dst, offsets, src):
        masking.apply()
        cce.vgather(dst, offsets, int(src), stride, masking.repeats)

    src, expected = noise(seed, dtype), np.zeros(ROOM, dtype)
    picks = np.random.default_rng(seed).integers(0, ROOM, 512)
    offsets = np.full(512, 0xFFFF_FFFF, np.uint32)  # which inactive lanes must not follow
    for repeat, lane in masking.active(dtype):
        number = repeat * lanes_of(dtype) + lane
        offsets[number] = picks[number] * src.itemsize
        expected[element(dtype, repeat, lane, 1, stride)] = src[picks[number]]
    assert_same_bits(on_pointers(body, np.zeros(ROOM, dtype), offsets, src)[0], expected)


@given(float_types, maskings, repeat_counts, source_strides, seeds)
def test_block_gather_matches_a_loop_whatever_the_mask(dtype, masking, repeats, strides, seed):
    def body(dst, offsets, src):
        masking.apply()
        cce.vgatherb(dst, offsets, int(src), strides[1], strides[0], repeats)

    src = noise(seed, dtype).reshape(-1, lanes_of(dtype) // 8)
    picks, expected = np.random.default_rng(seed).integers(0, 64, 32), np.zeros_like(src)
    for repeat in range(repeats):
        for block in range(8):
            expected[repeat * strides[1] + block * (strides[0] or 1)] = src[
                picks[8 * repeat + block]
            ]
    offsets = (32 * picks).astype(np.uint32)
    assert_same_bits(on_pointers(body, np.zeros_like(src), offsets, src)[0], expected)


@given(float_types, st.just(0) | st.integers(1, 7), maskings, source_strides, st.integers(0, 2))
def test_compaction_matches_a_loop(dtype, pattern, masking, strides, pattern_stride):
    def body(dst, src, bits):
        masking.apply()
        tail = masking.repeats, strides[0], pattern, strides[1], pattern_stride
        cce.vreducev2(dst, src, bits.cast(dtype), *tail)
        return cce.get_rsvd_cnt()

    src, bits = noise(0, dtype, 2 * ROOM), np.random.default_rng(1).integers(0, 256, 256, np.uint8)
    kept = []
    for repeat in range(masking.repeats):
        for i in range(masking.mask if masking.counter else lanes_of(dtype)):
            bit = bits[32 * repeat * pattern_stride + i // 8] >> i % 8 & 1
            if [bit, i % 2 == 0, i % 2 == 1, *(i % 4 == n for n in range(4)), True][pattern]:
                kept.append(src[element(dtype, repeat, i, *strides)])
    run = run_in_ub(body, np.zeros(ROOM, dtype), src, bits, tensors=False)
    assert (run.returned, run.codes) == (len(kept), [])
    assert_same_bits(run.arrays[0], kept + [0] * (ROOM - len(kept)))


@pytest.mark.parametrize(
    ("intrinsic", "offset", "code"),
    [
        (lambda *operands: cce.vgather(*operands, 8, 1), 2, "misaligned"),
        (lambda *operands: cce.vgather(*operands, 8, 1), 2**31, "out-of-bounds"),
        (lambda *operands: cce.vgatherb(*operands, 8, 1, 1), 16, "misaligned"),
        (lambda *operands: cce.vgatherb(*operands, 8, 1, 1), 192 * 1024, "out-of-bounds"),
    ],
)
def test_a_bad_offset_is_a_fault(intrinsic, offset, code):
    offsets = np.zeros(64, np.uint32)
    offsets[3] = offset
    finding = only_finding(
        lambda dst, offsets: intrinsic(dst, offsets, 0), np.zeros(64, "f4"), offsets, tensors=False
    )
    assert finding.code == code


def absurd_compaction(x):
    cce.set_mask_count()
    cce.set_vector_mask(0, 2**20)
    cce.vreducev2(x, x, x, 65535, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (lambda x: cce.vreducev2(x, x, x, 1, 1, 8, 8, 0), "illegal-instruction"),
        (lambda x: cce.vreducev2(x, x, x.cast("u1"), 1, 1, 0, 8, 0), "illegal-instruction"),
        (lambda x: cce.vreducev2(x + 64, x, x, 2, 1, 7, 8, 0), "illegal-overlap"),
        (lambda x: cce.vgather(x, x, 0, 8, 1), "illegal-instruction"),
        (absurd_compaction, "out-of-bounds"),
    ],
)
def test_mistakes_are_reported(body, code):
    assert only_finding(body, np.zeros(256, np.float32), tensors=False).code == code
