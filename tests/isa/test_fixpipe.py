"""The fixpipe: layouts, conversions, quantisation and atomics."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendsim import ascendc as ac
from ascendsim import cce
from ascendsim.ascendc import FixpipeParamsV220, TPosition
from tests.cube_harness import (
    as_zn,
    as_zz,
    barrier,
    from_zn,
    holding,
    quant_word,
    run_on_cube,
    unwritten,
)


def with_result(values, body, *operands):
    """Call `body(c, ...)` with `values` in L0C, put there as the identity times them."""
    m, n = values.shape
    sums = np.int32 if values.dtype == np.int8 else np.float32

    def run(c, a, b, *rest):
        ac.Mmad(c, a, b, (max(m, 2), n, m))
        barrier()
        body(c, *rest)

    identity = holding(TPosition.A2, as_zz(np.eye(m, dtype=values.dtype)))
    inputs = (identity, holding(TPosition.B2, as_zn(values.T)))
    return run_on_cube(run, unwritten(TPosition.CO1, sums, 16384), *inputs, *operands)


def store(values, dtype, params, count=None, config=ac.CFG_ROW_MAJOR, words=None, prepare=None):
    """What a Fixpipe of `values` leaves in an array that was all 77."""
    out = np.full(count or values.shape, 77).astype(dtype)

    def body(c, gm, *staged):
        if prepare:
            prepare()
        ac.Fixpipe(gm, c, *staged, params, config=config)
        ac.SetAtomicNone()

    staged = [] if words is None else [holding(TPosition.C1, np.uint64(words))]
    assert with_result(values, body, out, *staged).findings == []
    return out


def converted(row, source, dtype, mode, word=None, relu=False, prepare=None):
    params = FixpipeParamsV220(len(row), 1, 16, len(row), relu, mode, word)
    return store(np.array([row], source), dtype, params, prepare=prepare)[0].tolist()


def numbered(m, n):
    return np.arange(1, m * n + 1, dtype=np.float32).reshape(m, n)


@given(st.integers(1, 40), st.integers(1, 50), st.integers(0, 9))
def test_row_major_output_touches_nothing_else(m, n, spare):
    params = FixpipeParamsV220(n, m, -(-m // 16) * 16, n + spare)
    out = store(numbered(m, n), np.float32, params, (m + 1, n + spare))
    assert (out == np.pad(numbered(m, n), [(0, 1), (0, spare)], constant_values=77)).all()


def test_a_batch_has_pitches_of_its_own():
    params = FixpipeParamsV220(20, 5, 16, 20, ndNum=2, srcNdStride=2, dstNdStride=120)
    out, values = store(numbered(5, 64), np.float32, params, (2, 6, 20)), numbered(5, 64)
    assert (out[:, :5] == [values[:, :20], values[:, 32:52]]).all() and (out[:, 5] == 77).all()


def test_nz_output_is_sixteen_wide_for_float32_too():
    out = store(numbered(5, 32), np.float32, (32, 5, 16, 12), (2, 6, 16), ac.CFG_NZ)
    assert (out[:, :5] == np.hsplit(numbered(5, 32), 2)).all() and (out[:, 5] == 77).all()


def test_channel_split_makes_blocks_of_eight():
    params = FixpipeParamsV220(16, 4, 16, 6, isChannelSplit=True)
    out = store(numbered(4, 16), np.float32, params, 80, ac.CFG_NZ)
    assert list(out[:10]) == [1, 2, 3, 4, 5, 6, 7, 8, 17, 18]
    assert (out[32:48] == 77).all() and (out[48:] == numbered(4, 16)[:, 8:].ravel()).all()


def test_eight_bit_nz_output_merges_blocks_and_saturates():
    """As the vendor's fixpipe_l0c2gm sample: signed, scale 2, with ReLU."""
    values = np.arange(-128, 128).astype(np.int8).reshape(8, 32)
    params = FixpipeParamsV220(32, 8, 16, 8, True, ac.REQ8, 70369817919488)
    out = store(values, np.int8, params, config=ac.CFG_NZ)
    assert (out == np.clip(2 * values.astype(int), 0, 127)).all()


def test_an_odd_last_block_of_eight_bit_output_has_short_rows():
    values = np.arange(-72, 72).astype(np.int8).reshape(3, 48)
    params = FixpipeParamsV220(48, 3, 16, 4, False, ac.REQ8, quant_word(1))
    out = store(values, np.int8, params, 192, ac.CFG_NZ)
    assert list(out) == [*values[:, :32].ravel(), *[77] * 32, *values[:, 32:].ravel(), *[77] * 16]


def test_output_to_l1_is_nz_and_can_feed_the_next_product():
    def body(c, l1):
        ac.Fixpipe(l1, c, FixpipeParamsV220(32, 20, 32, 32, False, ac.F322F16))

    run = with_result(numbered(20, 32), body, unwritten(TPosition.A1, np.float16, 1024))
    assert run.findings == [] and (from_zn(run.arrays[-1], 20, 32) == numbered(20, 32)).all()


def test_narrowing_rounds_to_nearest_even():
    assert converted([2049, 2051, 1e5], "f4", "f2", ac.F322F16) == [2048, 2052, np.inf]
    assert converted([257, 259], "f4", ml_dtypes.bfloat16, ac.F322BF16) == [256, 260]


def test_narrowing_saturates_without_ctrl_bit_48():
    def saturate():
        cce.set_ctrl(cce.sbitset0(cce.get_ctrl(), 48))

    assert converted([1e5, -1e5], "f4", "f2", ac.F322F16, prepare=saturate) == [65504, -65504]


@pytest.mark.parametrize(
    ("row", "types", "mode", "word", "relu", "expected"),
    [
        ([-3, 2], ("f4", "f4"), ac.NoQuant, None, True, [0, 2]),
        ([-3, 2], ("i1", "i4"), ac.NoQuant, None, True, [0, 2]),
        ([-3, 100], ("i1", "f2"), ac.DEQF16, quant_word(0.25, offset=9), False, [-0.75, 25]),
        (
            [1, 3, 5, -128],
            ("i1", "i1"),
            ac.REQ8,
            quant_word(0.5, -100),
            False,
            [-100, -98, -98, -128],
        ),
        ([-9, 100, 127], ("i1", "u1"), ac.REQ8, quant_word(2, 5, False), False, [0, 205, 255]),
        ([-9, 1], ("i1", "i1"), ac.REQ8, quant_word(1, 5), True, [5, 6]),
        ([-9, 9], ("i1", "i1"), ac.REQ8, quant_word(1, shift=2), False, [-3, 2]),
        ([1000, -1000], ("f4", "i1"), ac.QF322B8_PRE, quant_word(1, -200), False, [55, -128]),
        # With all of its bits, this scale would give 101.
        ([100.47], ("f4", "i1"), ac.QF322B8_PRE, quant_word(1.0009), False, [100]),
    ],
)
def test_relu_and_scalar_quantisation(row, types, mode, word, relu, expected):
    assert converted(row, *types, mode, word, relu) == expected


@pytest.mark.parametrize(
    ("n", "config"), [(21, ac.CFG_ROW_MAJOR), (300, ac.CFG_ROW_MAJOR), (288, ac.CFG_NZ)]
)
def test_vector_quantisation_takes_a_word_for_each_column(n, config):
    values, scales = (numbered(16, n) % 19 - 9).astype(np.int8), np.arange(n) % 7 + 1
    params = FixpipeParamsV220(n, 16, 16, 16 if config is ac.CFG_NZ else n, False, ac.VREQ8)
    words = [quant_word(scale, offset=3) for scale in scales]
    out, expected = store(values, np.int8, params, config=config, words=words), values * scales + 3
    assert (
        out.ravel() == (as_zn(expected, c0=32) if config is ac.CFG_NZ else expected.ravel())
    ).all()


@pytest.mark.parametrize(
    ("address", "configure"),
    [
        (256, lambda table, slopes: ac.SetFixPipeConfig(table)),
        (256, lambda table, slopes: ac.SetFixPipeConfig(slopes, table)),
        (0, lambda table, slopes: ac.SetFixPipeConfig(slopes, setRelu=True)),
    ],
)
def test_data_copy_from_l0c_uses_the_registers_as_they_are(address, configure):
    out = np.zeros((3, 16), np.float16)

    def body(c, gm, staged):
        table = ac.LocalTensor(np.uint64, TPosition.C2PIPE2GM, address, 16)
        ac.DataCopy(table, staged, 16)
        configure(table, ac.LocalTensor(np.uint64, TPosition.C2PIPE2GM, 576, 8))
        ac.SetFixpipeNz2ndFlag(1, 0, 0)
        ac.PipeBarrier(ac.PIPE_FIX)
        ac.DataCopy(gm, c, ac.DataCopyCO12DstParams(16, 3, 16, 16, ac.VDEQF16, 0, False, True))

    words = holding(TPosition.C1, np.uint64([quant_word(j + 1) for j in range(16)]))
    assert with_result(np.full((3, 16), 2, np.int8), body, out, words).findings == []
    assert (out == 2 * np.arange(1, 17)).all()


@pytest.mark.parametrize(
    ("mode", "combine"), [(ac.SetAtomicAdd, np.add), (ac.SetAtomicMin, np.minimum)]
)
def test_atomics_act_after_the_conversion(mode, combine):
    params = FixpipeParamsV220(20, 6, 16, 20, False, ac.F322F16)
    out = store(numbered(6, 20), np.float16, params, prepare=lambda: mode(ac.half))
    assert (out == combine(numbered(6, 20), 77)).all()


def raw(*operands):
    return lambda c, gm: cce.copy_matrix_cc_to_gm(gm.GetPhyAddr(), c.GetPhyAddr(), 0, *operands)


def call(*params, offset=0, config=ac.CFG_ROW_MAJOR, **fields):
    return lambda c, gm: ac.Fixpipe(
        gm[offset], c, FixpipeParamsV220(*params, **fields), config=config
    )


def to_l1(c, gm):
    ac.Fixpipe(ac.LocalTensor(np.float32, TPosition.A1), c, (16, 16, 16, 32))


@pytest.mark.parametrize(
    ("body", "dtype", "code", "words"),
    [
        (call(16, 16, 16, 16), "f2", "illegal-instruction", "use F322F16"),
        (call(16, 16, 16, 16), "i4", "illegal-instruction", "no mode"),
        (call(16, 16, 16, 0), "f4", "illegal-instruction", "dstStride"),
        (call(32, 10, 10, 32), "f4", "misaligned", "srcStride"),
        (call(20, 16, 16, 32, config=ac.CFG_NZ), "f4", "misaligned", "nSize"),
        (call(16, 16, 16, 32, config=ac.CFG_NZ, offset=1), "f4", "misaligned", "32 B"),
        (call(16, 16, 16, 32, isChannelSplit=True), "f4", "illegal-instruction", "channelSplit"),
        (call(16, 16, 16, 100), "f4", "out-of-bounds", "copy_matrix_cc_to_gm"),
        (call(4095, 2000, 0, 1, ndNum=65535), "f4", "out-of-bounds", "L0C"),
        (raw(16, 16, 16, 16, 0, 0, 0, False, True), "f4", "illegal-instruction", "set_nd_para"),
        (
            raw(16, 16, 16, 16, 0, ac.QF322B8_PRE, 0, 0, 0),
            "i1",
            "illegal-instruction",
            "set_quant_pre",
        ),
        (to_l1, "f4", "illegal-instruction", "L1"),
    ],
)
def test_illegal_stores(body, dtype, code, words):
    (error,) = with_result(numbered(16, 32), body, np.zeros(512, dtype)).result.errors
    assert error.code == code and words in f"{error.message} {error.help}"


@pytest.mark.parametrize(
    ("mode", "words"), [(ac.QF322B8_PRE, "deqScalar"), (ac.VQF322B8_PRE, "each column")]
)
def test_quantisation_without_its_words_is_refused(mode, words):
    with pytest.raises(ValueError, match=words):
        converted([1], "f4", "i1", mode)


def test_unit_flags_can_be_emptied_through_a_tensor_in_l0c():
    run = run_on_cube(
        lambda c: ac.SetFixPipeConfig(c, True), unwritten(ac.TPosition.CO1, "f4", 256)
    )
    assert run.findings == []


def test_no_barrier_precedes_a_fixpipe_to_l1():
    def body(c, l1):
        for relu in (False, True):
            ac.Fixpipe(l1, c, FixpipeParamsV220(32, 20, 32, 32, relu, ac.F322F16))

    run = with_result(numbered(20, 32), body, unwritten(TPosition.A1, np.float16, 1024))
    assert run.findings == [("race", "error")]
