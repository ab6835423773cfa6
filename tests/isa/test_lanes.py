"""Repeats, strides, masks and overlaps, against a plain loop over lanes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendsim import cce
from tests.harness import assert_same_bits, on_pointers, only_finding, run_in_ub

ALL_LANES = (1 << 128) - 1
MEMORY_BLOCKS = 1024

masks = st.one_of(
    st.just(ALL_LANES),
    st.integers(0, 128).map(lambda lanes: (1 << lanes) - 1),
    st.integers(0, ALL_LANES),
    st.sampled_from(
        [ALL_LANES // 3, ALL_LANES // 3 * 2, ALL_LANES // 15 * 4, 1 << 63, 0xFFFF << 16]
    ),
)
# Whether counter mode is on, MASK, and the repeat argument.
modes = st.tuples(st.just(False), masks, st.integers(0, 5)) | st.tuples(
    st.just(True), st.integers(0, 330), st.integers(0, 2)
)


def operands(first_block, dense_stride, lowest_block_stride=0):
    """(block, block stride, repeat stride), often dense."""
    blocks = st.integers(first_block, first_block + 9)
    strided = st.tuples(blocks, st.integers(lowest_block_stride, 3), st.integers(0, 20))
    return st.tuples(blocks, st.just(1), st.just(dense_stride)) | strided


def lane_by_lane(memory, mode, function, dst_type, src_type, dst, *srcs):
    """Each repeat reads all its inputs, then writes."""
    counter, mask, repeat = mode
    memory, dst_type, src_type = memory.copy(), np.dtype(dst_type), np.dtype(src_type)
    width = 256 // max(dst_type.itemsize, src_type.itemsize)

    def element(dtype, operand, r, lane):
        block, block_stride, repeat_stride = operand
        i, j = divmod(lane, 32 // dtype.itemsize)
        return (block + r * repeat_stride + i * block_stride) * (32 // dtype.itemsize) + j

    for r in range(-(-mask // width) if counter else repeat):
        active = [i for i in range(width) if (r * width + i < mask if counter else mask >> i & 1)]
        reads = [
            memory.view(src_type)[[element(src_type, src, r, i) for i in active]] for src in srcs
        ]
        with np.errstate(all="ignore"):
            results = function(*reads)
        for i, value in zip(active, results, strict=True):
            memory.view(dst_type)[element(dst_type, dst, r, i)] = value
    return memory


def simulate(memory, mode, intrinsic, dst_type, src_type, dst, *srcs):
    counter, mask, repeat = mode

    def body(_):
        if counter:
            cce.set_mask_count()
        cce.set_vector_mask(mask >> 64, mask % 2**64)
        pointers = [cce.ubuf(32 * src[0], src_type) for src in srcs]
        _, block_strides, repeat_strides = zip(dst, *srcs, strict=True)
        target = cce.ubuf(32 * dst[0], dst_type)
        intrinsic(target, *pointers, repeat, *block_strides, *repeat_strides)

    run = run_in_ub(body, memory, tensors=False)
    assert set(run.codes) <= {"illegal-overlap"}
    return run.arrays[0]


def small_halves():
    return np.random.default_rng(0).uniform(-2, 2, MEMORY_BLOCKS * 16).astype("f2").view("u1")


@settings(max_examples=150)
@given(
    modes,
    st.sampled_from(["f2", "i2", "i4"]),
    operands(0, 8, 1),
    operands(0, 8) | operands(300, 8),
    operands(0, 8) | operands(600, 8),
)
def test_binary_addressing(mode, dtype, dst, src0, src1):
    memory, walk = small_halves(), (dtype, dtype, dst, src0, src1)
    expected = lane_by_lane(memory, mode, np.subtract, *walk)
    assert_same_bits(simulate(memory, mode, cce.vsub, *walk), expected)


@settings(max_examples=60)
@given(modes, operands(0, 8, 1))
def test_in_place_addressing(mode, operand):
    memory, walk = small_halves(), ("u2", "u2", operand, operand)
    expected = lane_by_lane(memory, mode, np.invert, *walk)
    assert_same_bits(simulate(memory, mode, cce.vnot, *walk), expected)


@settings(max_examples=60)
@given(modes, operands(0, 8, 1), operands(0, 4) | operands(300, 4))
def test_widening_addressing(mode, dst, src):
    memory, walk = small_halves(), ("i8", "i4", dst, src)
    expected = lane_by_lane(memory, mode, lambda x: x, *walk)
    assert_same_bits(simulate(memory, mode, cce.vconv_s322s64, *walk), expected)


@settings(max_examples=100)
@given(modes, operands(0, 4, 1), operands(0, 8) | operands(300, 8), st.booleans())
def test_narrowing_addressing(mode, dst, src, in_place):
    src = (*dst[:2], src[2]) if in_place else src
    memory = np.random.default_rng(0).integers(-40000, 40000, MEMORY_BLOCKS * 8, "i4").view("u1")
    walk = "i2", "i4", dst, src
    expected = lane_by_lane(memory, mode, lambda x: x.clip(-32768, 32767), *walk)
    assert_same_bits(simulate(memory, mode, cce.vconv_s322s16, *walk), expected)


def test_a_count_may_need_more_than_255_repeats():
    def body(x):
        cce.set_mask_count()
        cce.set_vector_mask(0, 20000)
        cce.vadds(x, x, 1, 0, 1, 1, 8, 8)

    (x,) = on_pointers(body, np.zeros(20032, "i4"))
    assert_same_bits(x, np.arange(20032) < 20000)


def test_packed_configs_spell_out_the_same_strides():
    def body(x, y, z):
        cce.vadd(y, x, x + 8, 2 << 56 | 3 << 40 | 16 << 32 | 17 << 24 | 0 << 16 | 1 << 8 | 2)
        cce.vshr(z, x, 1, 2 << 56 | 1 << 52 | 9 << 40 | 2 << 32 | 2 << 16 | 1, True)

    def spelt_out(x, y, z):
        cce.vadd(y, x, x + 8, 2, 2, 1, 0, 17, 16, 3, False, False)
        cce.vshr(z, x, 1, 2, 1, 2, 258, 9, True, False, False)

    arrays = np.arange(512, dtype="i4"), np.zeros(512, "i4"), np.zeros(2200, "i4")
    packed, plain = on_pointers(body, *arrays), on_pointers(spelt_out, *arrays)
    assert (packed[1][17 * 8], packed[2][258 * 8 + 1]) == (128 + 32, 37)
    for actual, expected in zip(packed, plain, strict=True):
        assert_same_bits(actual, expected)


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        (lambda x: cce.vadd(x, x, x, 256, 1, 1, 1, 8, 8, 8), "field-overflow", "wraps to 0"),
        (lambda x: cce.vabs(x, x, 1, 1, 1, 4096, 8), "field-overflow", "dstRepeatStride"),
        (lambda x: cce.vabs(x + 1, x, 1, 1, 1, 8, 8), "misaligned", "`dst` of vabs"),
        (lambda x: cce.vabs(x, x, 255, 1, 1, 4095, 8), "out-of-bounds", "vabs writes"),
        (lambda x: cce.vabs(x + 2**20, x, 0, 1, 1, 8, 8), "out-of-bounds", "`dst`"),
        (lambda x: cce.vabs(x, x, 1, 1, 1, 8, 8, True), "illegal-instruction", "must be false"),
        (lambda x: cce.vabs(x + 8, x, 1, 1, 1, 8, 8), "illegal-overlap", "partly overlaps"),
        (lambda x: cce.vabs(x + 64, x, 2, 1, 1, 8, 8), "illegal-overlap", "earlier repeat"),
        (lambda x: cce.vabs(x + 64, x, 1, 0, 1, 8, 8), "illegal-overlap", "block stride of 0"),
    ],
)
def test_bad_operands_are_named(call, code, words):
    finding = only_finding(call, np.zeros(256, "f4"), tensors=False)
    assert finding.code == code
    assert words in finding.message


def test_a_full_mask_taken_as_a_count_is_refused_at_once():
    def body(x):
        cce.set_mask_count()
        cce.vabs(x, x, 1, 1, 1, 0, 0)

    finding = only_finding(body, np.zeros(64, "f4"), tensors=False)
    assert finding.code == "out-of-bounds"
    assert "set_mask_norm" in finding.help


def test_strides_must_be_whole_and_not_negative():
    x = np.zeros(64, "f4")
    with pytest.raises(TypeError, match="`repeat` of vabs must be an integer"):
        on_pointers(lambda p: cce.vabs(p, p, 1.0, 1, 1, 8, 8), x)
    with pytest.raises(ValueError, match="`srcRepeatStride` of vabs must not be negative"):
        on_pointers(lambda p: cce.vabs(p, p, 1, 1, 1, 8, -8), x)


def test_src1_may_accumulate_over_repeats():
    rows = np.arange(4 * 64, dtype="f4").reshape(4, 64)
    total, _ = on_pointers(lambda t, x: cce.vadd(t, x, t, 4, 1, 1, 1, 0, 8, 0), rows[0] * 0, rows)
    assert_same_bits(total, rows.sum(axis=0))


@pytest.mark.parametrize(
    ("dtype", "call"),
    [
        ("f4", lambda t, x: cce.vadd(t, t, x, 4, 1, 1, 1, 0, 0, 8)),
        ("i2", lambda t, x: cce.vadd(t, x, t, 4, 1, 1, 1, 0, 8, 0)),
        ("f4", lambda t, x: cce.vdiv(t, x, t, 4, 1, 1, 1, 0, 8, 0)),
    ],
    ids=["src0", "int16", "vdiv"],
)
def test_nothing_else_may_accumulate(dtype, call):
    run = run_in_ub(call, np.ones(128, dtype), np.ones(512, dtype), tensors=False)
    assert run.codes == ["illegal-overlap"]


def test_interleaved_blocks_and_a_trailing_destination_do_not_overlap():
    def body(x):
        cce.vadds(x + 8, x, 1, 1, 2, 2, 16, 16)
        cce.vadds(x + 128, x + 192, 1, 2, 1, 1, 8, 8)

    (x,) = on_pointers(body, np.arange(320, dtype="i4"))
    assert (x[8], x[128], x[192], x[256]) == (1, 193, 257, 256)


@pytest.mark.parametrize(("lanes", "codes"), [(0xFF, []), (0x1FF, ["uninitialised"])])
def test_only_active_lanes_carry_uninitialised_data(lanes, codes):
    def body(x):
        partly_written = cce.ubuf(4096, "f4")
        cce.set_vector_mask(0, 0xFF)
        cce.vabs(partly_written, x, 1, 1, 1, 8, 8)
        cce.pipe_barrier(cce.PIPE_V)
        cce.set_vector_mask(0, lanes)
        cce.vadd(x, x, partly_written, 1, 1, 1, 1, 8, 8, 8)

    assert run_in_ub(body, np.ones(64, "f4"), tensors=False).codes == codes


@pytest.mark.parametrize(("byte", "codes"), [(15, []), (16, ["uninitialised"])])
def test_an_int4_byte_is_as_initialised_as_its_two_sources(byte, codes):
    def body(x):
        source, packed = cce.ubuf(4096, "f2"), cce.ubuf(8192, "u1")
        cce.set_vector_mask(0, (1 << 33) - 1)
        cce.vabs(source, x, 1, 1, 1, 8, 8)
        cce.pipe_barrier(cce.PIPE_V)
        cce.set_vector_mask(-1, -1)
        cce.vconv_f162s4(packed, source, 1, 1, 1, 2, 8)
        cce.pipe_barrier(cce.PIPE_ALL)
        return packed[byte]

    assert run_in_ub(body, np.ones(128, "f2"), tensors=False).codes == codes


@pytest.mark.parametrize("tail", [(1, 1, 1, 1, 4, 8, 8), (1 << 56 | 0x0808_0401_0101,)])
def test_the_bool_after_a_relu_conversion_must_be_false(tail):
    arrays = np.zeros(64, "f2"), np.ones(64, "f4")
    dst, _ = on_pointers(lambda d, s: cce.vaddreluconv_f322f16(d, s, s, *tail, False), *arrays)
    assert_same_bits(dst, 2)
    refused = only_finding(
        lambda d, s: cce.vaddreluconv_f322f16(d, s, s, *tail, True), *arrays, tensors=False
    )
    assert "`h` must be false" in refused.message


def test_masked_lanes_are_no_accesses():
    def body(x, y):
        cce.set_vector_mask(0, 0x5555_5555_5555_5555)
        cce.vadds(x, y, 1, 1, 1, 1, 8, 8)
        cce.set_vector_mask(0, 0xAAAA_AAAA_AAAA_AAAA)
        cce.vadds(x, x, 2, 1, 1, 1, 8, 8)

    x, _ = on_pointers(body, np.zeros(64, "i4"), np.zeros(64, "i4"))
    assert_same_bits(x, [1, 2] * 32)
