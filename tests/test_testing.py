import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendsim.testing import assert_close

NAN, INF = float("nan"), float("inf")


def passes(actual, expected, **tolerances):
    try:
        assert_close(actual, expected, **tolerances)
    except AssertionError:
        return False
    return True


def test_a_plain_import_reaches_it():
    code = "import ascendsim; ascendsim.testing.assert_close(1, 1)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.int4, "f2", ">f4", "i1", "c8"])
def test_the_message_counts_and_names_the_worst(dtype):
    actual = np.asfortranarray(np.array([[1, 2, 1, 1], [1, 1, 5, 1]]).astype(dtype))
    with pytest.raises(AssertionError, match=r"2 of 8 elements \(25%\).*\n.*\[1, 2\].*off by 4$"):
        assert_close(actual, np.ones((2, 4)).astype(dtype))


def test_the_worst_is_among_those_that_differ():
    with pytest.raises(AssertionError, match=r"1 of 2 .*\n.*\[1\]: got 2.0, expected 1.0"):
        assert_close([1005.0, 2.0], [1000.0, 1.0], rtol=0.01)


@given(st.floats(width=32), st.floats(width=32), st.floats(0, 2), st.floats(0, 2))
def test_floats_agree_with_numpy(actual, expected, rtol, atol):
    wanted = np.isclose(actual, expected, rtol, atol, equal_nan=True)
    assert passes(actual, expected, rtol=rtol, atol=atol) == wanted


@pytest.mark.parametrize("actual", [NAN, INF, -INF, 1.0])
@pytest.mark.parametrize("expected", [NAN, INF, -INF, 1.0])
def test_a_special_value_matches_only_itself(actual, expected):
    pair = (np.array([each], ml_dtypes.bfloat16) for each in (actual, expected))
    assert passes(*pair, rtol=1) == (repr(actual) == repr(expected))


def test_a_nan_is_the_worst():
    with pytest.raises(AssertionError, match=r"\[1\]: got nan"):
        assert_close([1e30, NAN], [0.0, 0.0])


@given(st.integers(-(2**63), 2**64 - 1), st.integers(-3, 3), st.integers(0, 2))
def test_integers_are_exact(value, step, atol):
    other = min(max(value + step, -(2**63)), 2**64 - 1)
    assert passes(value, other, atol=atol) == (abs(value - other) <= atol)


def test_integers_neither_round_nor_wrap():
    assert not passes(2**62 + 1, 2**62)
    assert not passes(np.uint64(2**63), np.int64(2**63 - 1))
    assert not passes(np.uint64(2**64 - 1), np.int64(-1), atol=5)
    assert not passes(np.int8(127), np.int8(-128), atol=5)
    assert passes(-(2**63) + 1, -(2**63), rtol=1e-9)


def test_complex_numbers_differ_by_their_distance():
    assert passes(3 + 4j, 0j, atol=5)
    assert not passes(3 + 4j, 0j, atol=4.9)


def test_the_coarser_type_sets_the_default():
    precise = np.linspace(1, 2, 50)
    coarse = precise.astype(ml_dtypes.bfloat16)
    assert passes(coarse, precise)
    assert not passes(coarse.astype(np.float32), precise)


def test_a_share_may_differ():
    actual, expected = np.arange(100) < 29, np.zeros(100, bool)
    assert passes(actual, expected, max_mismatch=0.29)
    assert not passes(actual, expected, max_mismatch=0.28)


def test_shapes_are_not_broadcast():
    with pytest.raises(AssertionError, match=r"shape is \[2, 3\], expected \[3\]"):
        assert_close(np.ones((2, 3)), np.ones(3))
    assert passes(np.ones((0, 3)), np.ones((0, 3)))


@pytest.mark.parametrize(
    "options", [{"rtol": -1}, {"atol": NAN}, {"atol": "1"}, {"max_mismatch": 5}, {"actual": "a"}]
)
def test_a_wrong_argument_is_named(options):
    with pytest.raises((TypeError, ValueError), match=f"`{next(iter(options))}`"):
        assert_close(**{"actual": 1, "expected": 1} | options)


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    tensor = torch.nn.Parameter(torch.arange(6.0).reshape(2, 3).bfloat16()).T
    assert passes(tensor, [[0, 3], [1, 4], [2, 5]])
    assert not passes([[0, 3], [1, 4], [2, 6]], tensor)
    assert passes(torch.tensor([1 + 2j]).conj(), [1 - 2j])
