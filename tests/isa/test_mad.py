"""`mad` and `Mmad`: arithmetic, initial values, modes, padding and unit flags."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendsim import ascendc as ac
from ascendsim import cce
from ascendsim.ascendc import TPosition
from tests.cube_harness import (
    as_zn,
    as_zz,
    barrier,
    exact_product,
    from_zn,
    holding,
    packed,
    run_on_cube,
    small_integers,
    unwritten,
)

A2, B2, C1, C2, CO1 = (TPosition[name] for name in ("A2", "B2", "C1", "C2", "CO1"))
A, B = small_integers((20, 24), np.float16, 1), small_integers((24, 18), np.float16, 2)


def multiply(body, a, b, *more, a_image=None):
    """Run `body(c, a, b, ...)` with the matrices in L0, padded with junk; give the run and C."""
    (m, _), n = a.shape, b.shape[1]
    sums = np.int32 if a.dtype == np.int8 else np.float32
    junk = 99 if a.dtype == np.int8 else np.nan
    a_image = as_zz(a, junk) if a_image is None else a_image
    operands = (unwritten(CO1, sums, 8192), holding(A2, a_image), holding(B2, as_zn(b.T, junk)))
    run = run_on_cube(body, *operands, *more)
    return run, from_zn(run.arrays[0], m, n) if run.result.ok else None


def product(a, b, prepare=lambda: None):
    def body(c, left, right):
        prepare()
        ac.Mmad(c, left, right, (len(a), b.shape[1], len(b)))
        ac.SetHF32Mode(False)

    run, c = multiply(body, a, b, a_image=a if len(a) == 1 else None)
    assert run.findings == []
    return c


@settings(max_examples=40)
@given(st.sampled_from(["f2", ml_dtypes.bfloat16, "f4", "i1"]), *[st.integers(1, 70)] * 3)
def test_exactly_k_terms_are_summed(dtype, m, k, n):
    a, b = small_integers((m, k), dtype, 1), small_integers((k, n), dtype, 2)
    assert (product(a, b) == exact_product(a, b)).all()


def test_long_int8_sums_stay_exact():
    a, b = np.full((2, 2047), 127, np.int8), np.full((2047, 16), 127, np.int8)
    assert (product(a, b) == 2047 * 127 * 127).all()


def test_int32_accumulation_saturates():
    a, b = np.full((2, 2048), -128, np.int8), np.tile(np.int8([-128, 127]), (2048, 8))

    def body(c, left, right):
        for step in range(66):
            ac.Mmad(c, left, right, (2, 16, 2048, 0, False, step == 0))
            ac.PipeBarrier(ac.PIPE_M)

    assert list(multiply(body, a, b)[1][0, :2]) == [2**31 - 1, -(2**31)]


def test_int4_has_the_even_element_in_the_low_nibble():
    rng = np.random.default_rng(0)
    a, b = rng.integers(-8, 8, (20, 71)), rng.integers(-8, 8, (71, 18))

    def body(c, *inputs):
        ac.Mmad(c, *(tensor.ReinterpretCast(ac.int4b_t) for tensor in inputs), (20, 18, 71))

    left, right = packed(as_zz(a, 7, c0=64)), packed(as_zn(b.T, 7, c0=64))
    run = run_on_cube(body, unwritten(CO1, "i4", 1024), holding(A2, left), holding(B2, right))
    assert (from_zn(run.arrays[0], 20, 18) == a @ b).all()
    assert "mad_s4" in {record.name for record in run.result.timeline}


@pytest.mark.parametrize(
    "operands",
    [
        lambda first: (20, 24, 18, 0, False, False, first),
        lambda first: (0, 20, 24, 18, 0, False, False, first),
        lambda first: (20, 24, 18, 0, 0, 0, False, False, False, first),
        lambda first: (20, 24, 18, first),
        lambda first: (20 | 24 << 12 | 18 << 24 | first << 63,),
    ],
    ids=["usual", "bias address", "offsets", "older", "packed"],
)
def test_every_overload_initialises_and_accumulates(operands):
    def body(*tensors):
        for first in (True, False, False):
            cce.mad(*(tensor.GetPhyAddr() for tensor in tensors), *operands(first))
            cce.pipe_barrier(cce.PIPE_M)

    run, c = multiply(body, A, B)
    assert run.findings == [] and (c == 3 * exact_product(A, B)).all()


def in_high_bits(c, a, b, table):
    tagged = cce.cc(int(table.GetPhyAddr()) << 32, cce.float32)
    cce.mad(tagged, a.GetPhyAddr(), b.GetPhyAddr(), 20, 24, 18, 0, False, True, False)


@pytest.mark.parametrize(
    ("call", "applies"),
    [
        (lambda *tensors: ac.Mmad(*tensors, (20, 18, 24, 0, False, False)), True),
        (lambda *tensors: ac.Mmad(*tensors, (20, 18, 24)), False),
        (in_high_bits, True),
    ],
    ids=["bias", "lost to cmatrixInitVal", "in the address of c"],
)
def test_bias_is_added_to_every_row(call, applies):
    bias = np.arange(32, dtype=np.float32)

    def body(c, a, b, staged):
        table = ac.LocalTensor(np.float32, C2, 128, 32)
        ac.DataCopy(table, staged, 32)
        barrier()
        call(c, a, b, table)

    run, c = multiply(body, A, B, holding(C1, bias))
    assert run.findings == [] and (c == exact_product(A, B) + applies * bias[:18]).all()


def test_older_params_accumulate_with_is_bias():
    def body(c, a, b):
        for is_bias in (False, True):
            ac.Mmad(c, a, b, (20, 18, 24, is_bias, 0, False, False, False))
            barrier()

    assert (multiply(body, A, B)[1] == 2 * exact_product(A, B)).all()


def test_k_direction_align_widens_the_pitch_of_a_alone():
    a, b = A.astype(np.float32), B.astype(np.float32)
    image = as_zz(np.pad(a, [(0, 0), (0, 8)], constant_values=np.nan))
    params = ac.MmadParams(20, 18, 24, kDirectionAlign=True)
    _, c = multiply(lambda *tensors: ac.Mmad(*tensors, params), a, b, a_image=image)
    assert (c == exact_product(A, B)).all()


@pytest.mark.parametrize(
    ("on", "ties_away", "expected"),
    [
        (False, False, [0.5, 1.5, 0.75, 0.25]),
        (True, False, [0, 2, 1, 0]),
        (True, True, [1, 2, 1, 0]),
    ],
)
def test_hf32_keeps_eleven_fraction_bits(on, ties_away, expected):
    def prepare():
        ac.SetHF32Mode(on)
        ac.SetHF32TransMode(ties_away)

    column = -1 - np.float32([[0.5], [1.5], [0.75], [0.25]]) * 2**-11
    rounded = product(column, np.ones((1, 1), np.float32), prepare)
    assert list((-1 - rounded.ravel()) * 2**11) == expected


def test_saturation_mode_removes_infinity_and_nan():
    a, b = np.float32([[3e38], [-3e38], [np.nan]]), np.float32([[4]])
    np.testing.assert_array_equal(product(a, b).ravel(), [np.inf, -np.inf, np.nan])
    saturated = product(a, b, lambda: cce.set_ctrl(cce.sbitset0(cce.get_ctrl(), 48)))
    assert list(saturated.ravel()) == [np.finfo("f4").max, np.finfo("f4").min, 0]


def stored(a_rows=16, b_columns=16, written_k=32, k=32, m=16, n=16, dtype="f2", store=(16, 16)):
    """The findings when only part of A and of B has been written."""
    sums = np.int32 if dtype == "i1" else np.float32

    def body(out, source, a1, b1, a, b, c):
        for staged, operand, rows in ((a1, a, a_rows), (b1, b, b_columns)):
            for block in range(written_k * source.dtype.itemsize // 32):
                ac.DataCopy(staged[block * 512 // source.dtype.itemsize], source, (1, rows, 0, 0))
            barrier()
            ac.LoadData(operand, staged, (0, 2, 1))
        barrier()
        ac.Mmad(c, a, b, (m, n, k))
        barrier()
        ac.Fixpipe(out, c, (store[1], store[0], 16, 16))

    inputs = [unwritten(at, dtype, 1024) for at in (TPosition.A1, TPosition.B1, A2, B2)]
    out, source = np.zeros(256, sums), np.ones(512, dtype)
    return run_on_cube(body, out, source, *inputs, unwritten(CO1, sums, 256)).findings


@pytest.mark.parametrize(
    ("case", "is_clean"),
    [
        ({}, True),
        ({"a_rows": 10, "store": (10, 16)}, True),
        ({"a_rows": 10, "store": (11, 16)}, False),
        ({"b_columns": 10, "store": (16, 10)}, True),
        ({"b_columns": 10, "store": (16, 11)}, False),
        ({"written_k": 16, "k": 16}, True),
        ({"written_k": 16, "k": 17}, False),
        ({"m": 10, "n": 12, "store": (10, 12)}, True),
        ({"m": 10, "store": (11, 16)}, False),
        ({"n": 12, "store": (16, 13)}, False),
    ],
    ids=str,
)
def test_unwritten_inputs_taint_only_their_rows_and_columns(case, is_clean):
    assert stored(**case) == ([] if is_clean else [("uninitialised", "error")])


@pytest.mark.parametrize(("b_rows", "findings"), [(48, [("uninitialised", "warning")]), (64, [])])
def test_unwritten_int8_k_padding_is_a_warning(b_rows, findings):
    """tile-ai/tilelang-ascend pull request 1723."""

    def body(c, a, b, staged, source):
        ac.DataCopy(staged, source, (1, b_rows, 0, 0))
        barrier()
        ac.LoadDataWithTranspose(b, staged, (0, 2, 1, 1, 0))
        barrier()
        ac.Mmad(c, a, b, (16, 32, 48))

    operands = (
        unwritten(CO1, "i4", 512),
        holding(A2, np.ones(1024, "i1")),
        unwritten(B2, "i1", 2048),
    )
    run = run_on_cube(body, *operands, unwritten(TPosition.B1, "i1", 2048), np.ones(2048, "i1"))
    assert run.findings == findings and (run.arrays[0] == 48).all()


def handed_over(last_flag=3, stored_columns=18, reset=False):
    """Two rounds of mad and fixpipe with nothing between them but unit flags."""
    out = np.zeros((2, 20, 18), np.float32)

    def body(c, a, b, gm):
        for turn in range(2):
            ac.Mmad(c, a, b, (20, 18, 24, last_flag, False, turn == 0))
            ac.PipeBarrier(ac.PIPE_M)
            params = ac.FixpipeParamsV220(stored_columns, 20, 32, 18, unitFlag=3)
            ac.Fixpipe(gm[turn * 360], c, params)
            if reset:
                ac.SetFixPipeConfig(ac.LocalTensor(np.uint64, TPosition.C2PIPE2GM), True)

    return multiply(body, A, B, out)[0].findings, out


def test_unit_flags_order_mad_and_fixpipe():
    findings, out = handed_over()
    assert findings == [] and (out == [exact_product(A, B), 2 * exact_product(A, B)]).all()


def test_units_that_are_never_filled_or_never_emptied_hang():
    assert handed_over(last_flag=2)[0] == [("deadlock", "error")]
    assert handed_over(stored_columns=16)[0] == [("deadlock", "error")]
    assert handed_over(stored_columns=16, reset=True)[0] == []


@pytest.mark.parametrize(("n", "findings"), [(64, [("race", "warning")]), (80, [])])
def test_small_mads_need_a_barrier(n, findings):
    def body(c, a, b):
        for first in (True, False):
            ac.Mmad(c, a, b, (32, n, 16, 0, False, first))

    assert multiply(body, np.ones((32, 16), "f2"), np.ones((16, n), "f2"))[0].findings == findings


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (lambda c, a, b: ac.Mmad(c[16], a, b, (16, 16, 16)), "misaligned", "1024"),
        (lambda c, a, b: ac.Mmad(c, b, a, (16, 16, 16)), "illegal-instruction", "L0A"),
        (lambda c, a, b: ac.Mmad(c, a, b, (16, 16, 16, 1)), "illegal-instruction", "reserved"),
        (lambda c, a, b: ac.Mmad(c, a, b, (4095, 4095, 4095)), "out-of-bounds", "L0C"),
        (lambda c, a, b: ac.Mmad(c, a, b, (16, 16, 4096)), "field-overflow", "`k`"),
        (
            lambda c, a, b: ac.Mmad(c.ReinterpretCast("f2"), a, b, ()),
            "illegal-instruction",
            "float32",
        ),
        (lambda c, a, b: ac.Mmad(c, a, b.ReinterpretCast("f4"), ()), "illegal-instruction", "`b`"),
    ],
)
def test_illegal_mads(body, code, words):
    (error,) = multiply(body, A, B)[0].result.errors
    assert error.code == code and words in error.message


def test_a_wrong_number_of_operands_shows_the_usual_form():
    with pytest.raises(TypeError, match=r"mad\(c, a, b, m, k, n, unitFlag"):
        multiply(lambda *tensors: cce.mad(*(t.GetPhyAddr() for t in tensors), 16, 16, 16), A, B)
