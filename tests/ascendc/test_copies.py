"""DataCopy, DataCopyPad and InitConstValue.

The worked examples use parameters from the documentation and samples of the vendor's asc-devkit.
"""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim.ascendc import *
from tests import copying
from tests.copying import counting, global_tensor, noise


def copied(body, gm, local, **options):
    return copying.clean_copies(body, gm, local, tensors=True, **options)


def finding_of(body, **options):
    return copying.sole_finding(body, tensors=True, **options)


def unset(count, dtype=half):
    return np.full(count, -1, dtype)


def at(position, dtype=half):
    return LocalTensor(dtype, position, 0, 512)


def test_a_count_is_rounded_down_to_blocks_with_a_warning():
    def load(gm, ub):
        DataCopy(ub, gm, 20)
        DataCopy(ub[32], gm, np.int64(15))

    run = copying.run_copies(load, counting(64), unset(64), tensors=True)
    assert_array_equal(run.local, [*range(1, 17), *[-1] * 48])
    assert run.codes == ["truncated-copy"] * 2
    assert run.result.ok
    assert "16 of its 20" in run.result.findings[0].message


@pytest.mark.parametrize("dtype", [int8_t, half, bfloat16_t, float32, int64_t])
def test_a_count_is_in_elements(dtype):
    def round_trip(gm, ub):
        DataCopy(ub, gm, 32)
        PipeBarrier(PIPE_ALL)
        DataCopy(ub[32], ub, 32)
        PipeBarrier(PIPE_ALL)
        DataCopy(gm[33], ub[32], 32)

    run = copied(round_trip, counting(66, dtype), unset(64, dtype))
    assert run.gm.astype(int).tolist() == [*range(1, 34), *range(1, 33), 66]


def test_a_count_of_int4_is_two_to_a_byte():
    def load(gm, ub):
        DataCopy(ub.ReinterpretCast(int4b_t), gm.ReinterpretCast(int4b_t), 64)

    run = copied(load, counting(64, int8_t), unset(64, int8_t))
    assert_array_equal(run.local, [*range(1, 33), *[-1] * 32])


@pytest.mark.parametrize("l1", [False, True])
@pytest.mark.parametrize(
    "params", [(2, 1, 1, 2), DataCopyParams(2, 1, 1, 2), DataCopyParams(2, 1, srcGap=1, dstGap=2)]
)
def test_bursts(params, l1):
    run = copied(lambda gm, local: DataCopy(local, gm, params), counting(48), unset(64), l1=l1)
    assert_array_equal(run.local, [*range(1, 17), *[-1] * 32, *range(33, 49)])


def test_the_newer_field_names_are_aliases():
    params = DataCopyParams()
    params.srcGap, params.dstStride = 3, 4
    assert (params.srcStride, params.dstGap) == (3, 4)


@pytest.mark.parametrize(
    ("position", "dtype", "name", "unit"),
    [
        (TPosition.C2, float32, "copy_cbuf_to_bt", 16),
        (TPosition.C2PIPE2GM, uint64_t, "copy_cbuf_to_fbuf", 16),
    ],
)
def test_copies_to_the_cube_tables_have_larger_units(position, dtype, name, unit):
    def copy(count):
        return lambda _, l1: DataCopy(LocalTensor(dtype, position, 0, unit), l1, count)

    zeros = np.zeros(64, dtype)
    assert copied(copy(unit), zeros, zeros, l1=True).names == [name]
    assert finding_of(copy(unit + unit // 2), dtype=dtype, l1=True).code == "truncated-copy"


def test_nd_to_nz_zeroes_the_last_columns_and_skips_other_blocks():
    x, params = counting(640), Nd2NzParams(2, 8, 23, 384, 32, 37, 2, 320)
    run = copied(lambda gm, l1: DataCopy(l1, gm, params), x, unset(1152), l1=True)
    blocks, rows = unset((72, 16)), x.reshape(20, 32).copy()
    rows[:, 23:] = 0
    blocks[0:16:2], blocks[37:53:2] = rows[:8, :16], rows[:8, 16:]
    blocks[20:36:2], blocks[57:73:2] = rows[12:, :16], rows[12:, 16:]
    assert_array_equal(run.local, blocks.ravel())


def test_nd_to_nz_builds_zz_from_one_matrix_for_each_16_rows():
    def load(gm, l1):
        DataCopy(l1, gm, (1, 16, 10, 160, 10, 16, 1, 256))
        DataCopy(l1[256], gm[160], (1, 4, 10, 0, 10, 16, 1, 0))

    x = counting(200, float32)
    run = copied(load, x, unset(512, float32), l1=True)
    matrix = run.local.reshape(2, 2, 16, 8).swapaxes(1, 2).reshape(32, 16)
    assert_array_equal(matrix[:20], np.pad(x.reshape(20, 10), ((0, 0), (0, 6))))
    assert (matrix[20:] == -1).all()


@pytest.mark.parametrize(("dtype", "c0"), [(half, 16), (int8_t, 32)])
def test_nd_to_nz_into_ub(dtype, c0):
    x, params = noise(3 * 70, int8_t).astype(dtype), Nd2NzParams(1, 3, 2 * c0, 0, 70, 4, 1, 0)
    image = copied(lambda gm, ub: DataCopy(ub, gm, params), x, unset(8 * c0, dtype)).local
    matrix = image.reshape(2, 4, c0).swapaxes(0, 1).reshape(4, 2 * c0)
    assert_array_equal(matrix[:3], x.reshape(3, 70)[:, : 2 * c0])
    assert (matrix[3] == -1).all()


def test_nz_to_nd_of_one_matrix():
    image, params = counting(1024), Nz2NdParamsFull(1, 32, 32, 1, 32, 32, 1)
    run = copied(lambda gm, ub: DataCopy(gm, ub, params), unset(1024), image)
    assert_array_equal(run.gm, image.reshape(2, 32, 16).swapaxes(0, 1).ravel())


@given(
    st.sampled_from([uint16_t, uint32_t]), st.integers(0, 2), st.integers(1, 5), st.integers(1, 40)
)
def test_nz_to_nd_matches_a_plain_loop(dtype, matrices, rows, columns):
    expected, image = noise(512, dtype), noise(1024, dtype, seed=1)
    params = (matrices, rows, columns, 2, 6, 43, 250)
    run = copied(lambda gm, ub: DataCopy(gm, ub, params), expected, image)
    for q, r, c in np.ndindex(matrices, rows, columns):
        expected[q * 250 + r * 43 + c] = image[q * 512 + (c // 16 * 6 + r) * 16 + c % 16]
    assert_array_equal(run.gm, expected)


def test_nz_to_nd_of_more_rows_than_one_transfer_takes():
    image, params = noise(5000 * 16, uint16_t), Nz2NdParamsFull(1, 5000, 16, 1, 0, 16, 1)
    run = copied(lambda gm, ub: DataCopy(gm, ub, params), np.zeros_like(image), image)
    assert_array_equal(run.gm, image)


def test_without_padding_the_tail_repeats_the_first_element():
    def load(gm, ub):
        DataCopyPad(ub, gm, DataCopyExtParams(2, 47, 1, 1, 0), DataCopyPadExtParams(True, 0, 0, 9))

    run = copied(load, counting(95, int8_t), unset(160, int8_t))
    assert_array_equal(
        run.local, [*range(1, 48), *[1] * 17, *[-1] * 32, *range(49, 96), *[49] * 17]
    )


def test_without_is_pad_the_padding_is_the_register():
    def load(gm, ub):
        SetPadValue(half, 1)
        DataCopyPad(ub, gm[1], (1, 40, 0, 0, 0), (False, 0, 12, 0))

    assert_array_equal(copied(load, counting(21), unset(32)).local, [*range(2, 22), *[1] * 12])


@pytest.mark.parametrize(
    "params",
    [
        (DataCopyExtParams(2, 24, 8, 0, 0), DataCopyPadExtParams(True, 2, 1, 99)),
        (DataCopyParams(2, 24, 8, 0), DataCopyPadParams(True, 2, 1, 0x42C60000)),
        ((2, 24, 8, 0), (True, 2, 1, 0x42C60000)),
    ],
)
def test_with_padding_the_tail_takes_the_pad_value(params):
    run = copied(
        lambda gm, ub: DataCopyPad(ub, gm, *params), counting(14, float32), unset(32, float32)
    )
    rows = [[99, 99, *range(first, first + 6), *[99] * 8] for first in (1, 9)]
    assert_array_equal(run.local.reshape(2, 16), rows)


def test_paddings_of_8_byte_types_count_elements():
    def load(gm, ub):
        DataCopyPad(ub, gm, (1, 16, 0, 0, 0), (True, 1, 1, 0))

    assert copied(load, counting(2, int64_t), unset(4, int64_t)).local.tolist() == [0, 1, 2, 0]


def test_a_padded_store_takes_bytes_from_the_narrow_struct_too():
    def store(gm, ub):
        DataCopyPad(gm, ub, DataCopyParams(2, 47, 1, 1))

    run = copied(store, np.full(100, 255, uint8_t), counting(160, uint8_t))
    assert_array_equal(run.gm, [*range(1, 48), 255, *range(97, 144), *[255] * 5])


def test_atomics_apply_to_every_store_until_turned_off():
    def store(gm, ub):
        SetAtomicAdd(float32)
        DataCopy(gm, ub, 8)
        DataCopyPad(gm, ub, (1, 12, 0, 0, 0))
        SetAtomicNone()
        DataCopy(gm[8], ub, 8)

    run = copied(store, np.full(16, 100, float32), counting(8, float32))
    assert_array_equal(run.gm, [102, 104, 106, 104, 105, 106, 107, 108, *range(1, 9)])


@pytest.mark.parametrize(
    ("set_mode", "kept"), [(SetAtomicMax, np.maximum), (SetAtomicMin, np.minimum)]
)
def test_the_atomic_type_can_change_alone(set_mode, kept):
    def store(gm, ub):
        set_mode(half)
        SetAtomicType(int16_t)
        DataCopy(gm, ub, 16)

    old, new = noise(16, int16_t), noise(16, int16_t, seed=1)
    assert_array_equal(copied(store, old, new).gm, kept(old, new))


@pytest.mark.parametrize(("dtype", "value"), [(half, 0), (bfloat16_t, 1.5), (int32_t, -70000)])
def test_a_fill_of_l1_takes_the_last_three_of_every_eight_blocks(dtype, value):
    block = 32 // np.dtype(dtype).itemsize

    def fill(gm, l1):
        InitConstValue(l1[5 * block], InitConstValueParams(5, 3, 5, value))
        Fill(l1, (5, 9))
        PipeBarrier(PIPE_ALL)
        DataCopy(gm, l1, DataCopyParams(1, 40, 0, 0))

    run = copied(fill, np.full(40 * block, 7, dtype), unset(40 * block, dtype), l1=True)
    assert run.gm.astype(float).tolist() == ([-1] * 5 * block + [value] * 3 * block) * 5


def test_each_kind_of_core_skips_the_copies_of_the_other():
    @ascendsim.kernel(type="MIX_AIC_1_1")
    def kernel(x, y):
        x, y, ub, l1 = global_tensor(x), global_tensor(y), at(TPosition.VECIN), at(TPosition.A1)
        DataCopyPad(ub, x, (1, 32, 0, 0, 0), DataCopyPadExtParams())
        InitConstValue(l1, (1, 1, 0, 5))
        PipeBarrier(PIPE_ALL)
        DataCopy(y, ub, 16)
        DataCopy(y[16], l1, 16)

    y = ascendsim.empty(32, half)
    result = ascendsim.launch(kernel, counting(16), y)
    assert_array_equal(y, [*range(1, 17), *[5] * 16])
    assert len([op for op in result.timeline if op.name.startswith("c")]) == 4


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda gm, ub: DataCopy(at(TPosition.A1), gm, 16), "Matmul server"),
        (lambda gm, ub: DataCopy(at(TPosition.TSCM), ub, 16), "Matmul server"),
        (lambda gm, ub: DataCopyPad(at(TPosition.TSCM), ub, (), Nd2NzParams()), "Matmul server"),
        (lambda gm, ub: DataCopy(ub, at(TPosition.A1), 16), "from L1 to UB"),
        (lambda gm, ub: DataCopy(ub, at(TPosition.CO1), 16), "from L0C to UB"),
        (lambda gm, ub: DataCopy(at(TPosition.A2), gm, 16), "from GM to L0A"),
        (lambda gm, ub: DataCopy(gm, gm, 16), "from GM to GM"),
        (lambda gm, ub: DataCopyPad(at(TPosition.A1), gm, (), ()), "from GM to L1"),
        (lambda gm, ub: DataCopyPad(ub, ub, (), ()), "from UB to UB"),
        (lambda gm, ub: DataCopy(ub.ReinterpretCast(float32), gm, 16), "float32 but `src` is half"),
        (lambda gm, ub: DataCopy(ub, gm, (1, 300, 20, 0, 20, 1, 1, 0)), "of 16 and at most 255"),
        (lambda gm, ub: DataCopy(gm, ub, Nd2NzParams()), "`src` in GM"),
        (lambda gm, ub: DataCopy(ub, gm, Nz2NdParamsFull()), "from UB to GM"),
        (lambda gm, ub: SetAtomicAdd(uint32_t), "no atomics in uint32_t"),
        (lambda gm, ub: SetPadValue(int64_t, 1), "only with 0"),
    ],
)
def test_what_the_hardware_cannot_do(body, words):
    finding = finding_of(body)
    assert finding.code == "illegal-instruction"
    assert words in finding.message
    assert finding.locations[0].file == __file__


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (lambda gm, ub: DataCopy(ub, gm, DataCopyParams(1, 1, 65536, 0)), "srcStride"),
        (lambda gm, ub: DataCopyPad(gm, ub, DataCopyParams(1, 65538, 0, 0)), "blockLen"),
        (lambda gm, ub: DataCopy(gm, ub, Nz2NdParamsFull(1, 1, 16, 513)), "srcNdMatrixStride"),
    ],
)
def test_an_overflowing_field_is_named(body, field):
    finding = finding_of(body)
    assert finding.code == "field-overflow"
    assert f"`{field}`" in finding.message


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (lambda gm, ub: DataCopy(ub, gm, 32 / 2), TypeError, "`count`.*divide with //"),
        (lambda gm, ub: DataCopy(ub, gm, -16), ValueError, "`count`.*negative"),
        (lambda gm, ub: DataCopy(ub, gm, (1, -1, 0, 0)), ValueError, "`blockLen`"),
        (lambda gm, ub: DataCopy(ub, gm, DataCopyExtParams()), TypeError, "expects a count"),
        (lambda gm, ub: DataCopy(ub, gm.GetPhyAddr(), 16), TypeError, "`src`.*tensor"),
        (lambda gm, ub: DataCopyPad(ub, gm, DataCopyExtParams()), TypeError, "needs `padParams`"),
        (lambda gm, ub: DataCopyPad(gm, ub, DataCopyExtParams(), ()), TypeError, "no `padParams`"),
    ],
)
def test_wrong_use_raises(body, error, words):
    with pytest.raises(error, match=words):
        copied(body, unset(32), unset(32))


def test_nz_to_nd_of_a_short_last_piece_of_floats_goes_wrong_as_in_the_library():
    def store(gm, ub):
        DataCopy(gm, ub, Nz2NdParamsFull(1, 2, 8, 1, 2, 8, 1))

    run = copying.run_copies(store, np.zeros(16, float32), counting(32, float32), tensors=True)
    assert run.codes == ["misaligned"]
    assert run.gm.tolist() == list(range(1, 17))


@pytest.mark.parametrize(
    "body",
    [
        lambda gm, ub: DataCopyPad(gm, ub, DataCopyParams(1, 65536 + 32, 0, 0)),
        lambda gm, ub: DataCopy(gm, ub, DataCopyParams(1, 1, 0, 65536)),
    ],
)
def test_a_field_of_over_16_bits_is_sent_to_the_wider_struct(body):
    assert "DataCopyExtParams" in finding_of(body).help


@pytest.mark.parametrize("loads", [False, True])
@pytest.mark.parametrize(("length", "blames_blocks"), [(4, True), (32, False)])
def test_short_bursts_that_overrun_are_told_of_their_blocks(loads, length, blames_blocks):
    def body(gm, _):
        dense, bursts = LocalTensor(half, TPosition.VECIN, 0, 32), (16, length, 0, 0, 0)
        if loads:
            DataCopyPad(dense, gm, bursts, DataCopyPadExtParams())
        else:
            DataCopyPad(gm, dense, bursts)

    finding = finding_of(body)
    assert finding.code == "tensor-overrun"
    assert ("each burst starts on a 32 B block" in finding.help) == blames_blocks
