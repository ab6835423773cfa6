"""`Transpose`, `TransDataTo5HD`, and the VA registers under them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendsim import cce
from ascendsim.ascendc import *
from tests.harness import assert_same_bits, on_tensors, only_finding, run_in_ub

MATRIX = np.arange(256, dtype="f2").reshape(16, 16)
ONCE = TransDataTo5HDParams()


def rows(tensor):
    return [tensor[i * 32 // tensor.dtype.itemsize] for i in range(16)]


def addresses(tensor):
    return [int(row.GetPhyAddr()) for row in rows(tensor)]


def test_transpose_to_another_buffer_and_in_place():
    def body(x, y, z, scratch):
        SetVectorMask(half, 1)
        Transpose(y, x)
        Transpose(z, x, scratch, TransposeParamsExt())
        Transpose(x, x)

    for result in on_tensors(body, *[MATRIX] * 4)[:3]:
        assert_same_bits(result, MATRIX.T)


@pytest.mark.parametrize(
    "call",
    [
        lambda d, s: TransDataTo5HD(rows(d), rows(s), ONCE),
        lambda d, s: TransDataTo5HD(*([r.GetPhyAddr() for r in rows(t)] for t in (d, s)), ONCE),
        lambda d, s: TransDataTo5HD(half, addresses(d), addresses(s), (False, False, 1, 0, 0)),
        lambda d, s: TransDataTo5HD(half, np.array(addresses(d), "u8"), rows(s), ONCE),
        lambda d, s: TransDataTo5HD(dstList=rows(d), srcList=rows(s), nchwconvParams=ONCE),
    ],
)
def test_lists_of_tensors_pointers_or_addresses(call):
    assert_same_bits(on_tensors(call, MATRIX * 0, MATRIX)[0], MATRIX.T)


def through_address_tensors(dst, src, dst_list, src_list):
    for tensor, listing in ((dst, dst_list), (src, src_list)):
        for index, address in enumerate(addresses(tensor)):
            listing.SetValue(index, address)
    TransDataTo5HD(half, dst_list, src_list, ONCE)


def test_address_tensors_are_packed_in_place():
    arrays = MATRIX * 0, MATRIX, np.zeros(16, "u8"), np.zeros(16, "u8")
    dst, _, _, src_list = on_tensors(through_address_tensors, *arrays, auto_sync=False)
    assert_same_bits(dst, MATRIX.T)
    assert src_list[:4].view("u2").tolist() == list(range(16, 32))
    with pytest.raises(ValueError, match="unknown with data=False"):
        on_tensors(through_address_tensors, *arrays, data=False)


def test_a_32_bit_output_row_is_two_list_entries():
    src = np.arange(128, dtype="i4").reshape(16, 8)
    dst, _ = on_tensors(lambda d, s: TransDataTo5HD(rows(d), rows(s), ONCE), src.T * 0, src)
    assert_same_bits(dst, src.T)


def test_bytes_move_between_halves_of_blocks():
    src = (np.arange(512) % 128).astype("i1").reshape(16, 32)
    dst, _ = on_tensors(lambda d, s: TransDataTo5HD(rows(d), rows(s), (True, True)), src * 0, src)
    assert_same_bits(dst[:, 16:], src[:, 16:].T)
    assert not dst[:, :16].any()


def test_a_single_repeat_is_displaced_by_its_strides():
    def body(dst, src):
        TransDataTo5HD(rows(dst), rows(src), (False, False, 1, 2, 1))

    dst, src = on_tensors(body, np.full((18, 16), -1, "f2"), np.arange(272, dtype="f2"))
    assert_same_bits(dst[:2], -1)
    assert_same_bits(dst[2:], src.reshape(17, 16)[1:].T)


regular_lists = st.tuples(st.integers(1, 4), st.integers(1, 9), st.booleans()).map(
    lambda p: [i // 2 * (p[0] + p[1]) + i % 2 * p[0] for i in range(16)][:: -1 if p[2] else 1]
)
block_lists = regular_lists | st.lists(st.integers(0, 99), min_size=16, max_size=16, unique=True)


@settings(max_examples=80)
@given(
    st.sampled_from(["u1", "u2", "u4"]),
    block_lists,
    block_lists | st.just([3] * 16),
    st.tuples(st.booleans(), st.booleans(), st.integers(0, 4), *[st.integers(0, 30)] * 2),
    st.sampled_from([0, 256]),
)
def test_addressing_against_a_plain_loop(dtype, dst_blocks, src_blocks, params, src_base):
    dst_high, src_high, repeat, dst_stride, src_stride = params
    memory = np.random.default_rng(5).integers(0, 256, (512, 32), "u1").view(dtype)
    src_blocks = [src_base + block for block in src_blocks]
    expected = memory.copy()
    for r in [1] if repeat == 1 else range(repeat):
        source = expected[[block + r * src_stride for block in src_blocks]]
        for i, j in np.ndindex(16, 8 if dtype == "u4" else 16):
            if dtype == "u1":
                row, place, value = j, 16 * dst_high + i, source[i, 16 * src_high + j]
            elif dtype == "u2":
                row, place, value = j, i, source[i, j]
            else:
                row, place, value = 2 * j + i // 8, i % 8, source[i, j]
            expected[dst_blocks[row] + r * dst_stride, place] = value

    def body(_):
        TransDataTo5HD(dtype, *(32 * np.array(b) for b in (dst_blocks, src_blocks)), params)

    run = run_in_ub(body, memory)
    assert set(run.codes) <= (set() if src_base else {"illegal-overlap"})
    assert_same_bits(run.arrays[0], expected)


@pytest.mark.parametrize(("column", "codes"), [(14, []), (15, ["uninitialised"])])
def test_an_unwritten_row_becomes_an_unwritten_column(column, codes):
    def body(src):
        dst = LocalTensor(half, TPosition.VECCALC, 1024, 256)
        TransDataTo5HD(half, rows(dst), [*addresses(src)[:15], 4096], ONCE)
        dst.GetValue(column)

    assert run_in_ub(body, MATRIX).codes == codes


@pytest.mark.parametrize("dtype", ["u1", "f2", "i4"])
@pytest.mark.parametrize(
    "shape", [(1, 1, 1, 32), (2, 3, 2, 16), (1, 17, 4, 8), (2, 5, 19, 32), (1, 64, 8, 8)]
)
@pytest.mark.parametrize("channels_last", [True, False])
def test_changing_the_channel_order(dtype, shape, channels_last):
    first = np.random.default_rng(2).integers(0, 256, shape).astype(dtype)
    last = first.transpose(0, 2, 3, 1)
    src, expected = (first, last) if channels_last else (last, first)
    kind = TransposeType["TRANSPOSE_NCHW2NHWC" if channels_last else "TRANSPOSE_NHWC2NCHW"]

    def body(dst, src):
        nbytes = shape[1] * (1024 if dtype == "u1" else 512)
        scratch = LocalTensor(uint8_t, TPosition.VECCALC, 65536, nbytes)
        Transpose(dst, src, scratch, (*shape, kind))

    dst, _ = on_tensors(body, np.zeros(expected.shape, dtype), src, auto_sync=False)
    assert_same_bits(dst, expected)


def test_more_channels_than_one_instruction_has_repeats():
    def body(dst, src):
        scratch = LocalTensor(uint8_t, TPosition.VECCALC, 32768, 256 * 512)
        Transpose(dst, src, scratch, (1, 256, 4, 4, TransposeType.TRANSPOSE_NCHW2NHWC))

    src = np.arange(4096, dtype="i2").reshape(256, 16)
    assert_same_bits(on_tensors(body, src.T * 0, src)[0], src.T)


def to_last(*sizes):
    return TransposeParamsExt(*sizes, TransposeType.TRANSPOSE_NCHW2NHWC)


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        (lambda d, s: Transpose(d, s, d, to_last(1, 2, 3, 3)), "misaligned", "18 bytes"),
        (lambda d, s: Transpose(d, s, d, to_last(1, 4096, 4, 4)), "illegal-instruction", "4095"),
        (lambda d, s: Transpose(d, s, d, to_last(65535, 9, 4, 4)), "out-of-bounds", "UB has"),
        (lambda d, s: Transpose(d[16], d), "illegal-overlap", "vtranspose"),
        (
            lambda d, s: Transpose(*(t.ReinterpretCast("f4") for t in (d, s))),
            "illegal-instruction",
            "float32",
        ),
        (lambda d, s: TransDataTo5HD(rows(d[1]), rows(s), ONCE), "misaligned", "byte 2"),
        (lambda d, s: TransDataTo5HD(rows(d), rows(s[16]), ONCE), "tensor-overrun", "reads"),
        (lambda d, s: TransDataTo5HD(half, rows(d), [2**18] * 16, ONCE), "out-of-bounds", "UB"),
        (
            lambda d, s: TransDataTo5HD(int64_t, rows(d), rows(s), ONCE),
            "illegal-instruction",
            "int64_t",
        ),
        (lambda d, s: TransDataTo5HD(rows(d), rows(s), (0, 0, 256)), "field-overflow", "repeat"),
        (
            lambda d, s: cce.scatter_vnchwconv_b16(cce.VA0, cce.VA2, 1, 0, 0),
            "illegal-instruction",
            "not been set",
        ),
    ],
)
def test_bad_operands_are_named(call, code, words):
    finding = only_finding(lambda d, s, _: call(d, s), np.zeros(512, "f2"), MATRIX, MATRIX)
    assert finding.code == code
    assert words in finding.message


def test_wrong_use_says_what_is_expected():
    with pytest.raises(TypeError, match="give the type first"):
        on_tensors(lambda x: TransDataTo5HD(addresses(x), addresses(x), ONCE), MATRIX)
    with pytest.raises(ValueError, match="`srcList` of TransDataTo5HD must have 16 entries"):
        on_tensors(lambda x: TransDataTo5HD(rows(x), rows(x)[:8], ONCE), MATRIX)


def test_reordering_channels_ends_with_a_barrier():
    def body(dst, src, scratch):
        Transpose(dst, src, scratch, (1, 2, 4, 4, TransposeType.TRANSPOSE_NCHW2NHWC))
        Adds(dst, dst, 1, 32)

    src = np.arange(32).astype(half)
    dst = on_tensors(body, np.zeros(32, half), src, np.zeros(2048, uint8_t), auto_sync=False)[0]
    assert dst.tolist() == (src.reshape(2, 16).T.ravel() + 1).tolist()
