import numpy as np
import pytest
from hypothesis import example, given

from ascendsim import cce
from tests.harness import assert_same_bits, on_pointers, only_finding, run_in_ub
from tests.vector_model import (
    ROOM,
    UNWRITTEN_UB,
    Masking,
    element,
    float_types,
    lanes_of,
    maskings,
    noise,
    repeat_counts,
    source_strides,
    target_strides,
)

TYPES = [np.int16, np.uint16, cce.half, cce.bfloat16_t, np.int32, np.uint32, cce.float32]


def test_dup_under_an_alternating_mask():
    def body(dst):
        cce.vector_dup(dst, -1, 2, 1, 1, 8, 8)
        cce.pipe_barrier(cce.PIPE_V)
        cce.set_vector_mask(0xAAAA_AAAA_AAAA_AAAA, 0xAAAA_AAAA_AAAA_AAAA)
        cce.vector_dup(dst, 0, 2, 1, 1, 8, 8)
        cce.vector_dup(dst, 6, 0, 1, 1, 8, 8)

    (dst,) = on_pointers(body, np.full(128, 9, np.float32))
    assert dst.tolist() == [-1, 0] * 64


@pytest.mark.parametrize("dtype", TYPES)
def test_dup_takes_every_type_and_a_packed_config(dtype):
    config = 2 << 56 | 8 << 32 | 1
    (dst,) = on_pointers(lambda dst: cce.vector_dup(dst, 7, config), np.zeros(320, dtype))
    filled = 2 * lanes_of(dtype)
    assert dst.tolist() == [7] * filled + [0] * (320 - filled)


@given(float_types, maskings, target_strides)
def test_dup_fills_exactly_the_active_lanes(dtype, masking, strides):
    def body(dst):
        masking.apply()
        cce.vector_dup(dst, -0.0, masking.repeats, strides[0], 0, strides[1], 0)

    expected = np.ones(ROOM, dtype)
    for repeat, lane in masking.active(dtype):
        expected[element(dtype, repeat, lane, *strides)] = -0.0
    assert_same_bits(on_pointers(body, np.ones(ROOM, dtype))[0], expected)


@given(float_types, maskings, target_strides, source_strides)
@example(np.float16, Masking(True, 33, 2), (1, 2), (1, 8))  # a repeat overwrites a tail
def test_copy_matches_a_loop(dtype, masking, to, of):
    def body(dst, src):
        masking.apply()
        cce.vcopy(dst, src, masking.repeats, to[0], of[0], to[1], of[1])

    src, expected = noise(0, dtype, 3 * ROOM), np.zeros(3 * ROOM, dtype)
    active = masking.active(dtype)
    if masking.counter:
        active = [(r, lane) for r in range(masking.repeats) for lane in range(masking.mask)]
    for repeat, lane in active:
        expected[element(dtype, repeat, lane, *to)] = src[element(dtype, repeat, lane, *of)]
    assert_same_bits(on_pointers(body, np.zeros_like(src), src)[0], expected)


@given(float_types, maskings, repeat_counts, target_strides)
def test_brcb_matches_a_loop_whatever_the_mask(dtype, masking, repeats, strides):
    def body(dst, src):
        masking.apply()
        cce.vbrcb(dst, src, *strides, repeats)

    src, expected = noise(0, dtype, 32), np.zeros(ROOM, dtype)
    for repeat in range(repeats):
        for lane in range(lanes_of(dtype)):
            block = lane * 8 // lanes_of(dtype)
            expected[element(dtype, repeat, lane, *strides)] = src[8 * repeat + block]
    assert_same_bits(on_pointers(body, np.zeros(ROOM, dtype), src)[0], expected)


@pytest.mark.parametrize(("blocks", "codes"), [(3, []), (4, ["uninitialised"])])
def test_brcb_tracks_each_element_on_its_own(blocks, codes):
    def body(out):
        src, spread = cce.ubuf(UNWRITTEN_UB, np.float32), cce.ubuf(UNWRITTEN_UB + 256, np.float32)
        Masking(True, 3, 1).apply()
        cce.vector_dup(src, 1, 1, 1, 0, 8, 0)
        cce.pipe_barrier(cce.PIPE_V)
        cce.vbrcb(spread, src, 1, 8, 1)
        cce.pipe_barrier(cce.PIPE_V)
        cce.copy_ubuf_to_ubuf(out, spread, 0, 1, blocks, 0, 0)

    assert run_in_ub(body, np.zeros(64, np.float32), tensors=False).codes == codes


def rows_onto_their_successors(x):
    Masking(True, 64, 0).apply()
    cce.vcopy(x + 64, x, 2, 1, 1, 8, 8)


def absurd_rows(x):
    Masking(True, 2**20, 0).apply()
    cce.vcopy(x, x, 255, 3, 5, 4095, 4095)


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (lambda x: cce.vector_dup(x.cast("u1"), 0, 1, 1, 1, 8, 8), "illegal-instruction", "uint8"),
        (lambda x: cce.vector_dup(x + 1, 0, 1, 1, 1, 8, 8), "misaligned", "byte 4"),
        (lambda x: cce.vector_dup(x, 0, 256, 1, 1, 8, 8), "field-overflow", "`repeat`"),
        (lambda x: cce.vector_dup(x, 0, 1, 1, 1, 8, 8, True), "illegal-instruction", "StrideMode"),
        (lambda x: cce.vcopy(x, x.cast("f2"), 1, 1, 1, 8, 8), "illegal-instruction", "`src`"),
        (lambda x: cce.vcopy(x, x, 1, 1, 1, 4096, 8), "field-overflow", "12-bit"),
        (lambda x: cce.vbrcb(x, x, 1, 8, 1), "illegal-overlap", "vbrcb"),
        (rows_onto_their_successors, "illegal-overlap", "vcopy"),
        (absurd_rows, "out-of-bounds", "vcopy"),
    ],
)
def test_mistakes_are_named(body, code, words):
    finding = only_finding(body, np.zeros(256, np.float32), tensors=False)
    assert finding.code == code
    assert words in finding.message
