"""The fast half-precision paths against plain NumPy."""

import numpy as np
import pytest

from ascendsim.isa.numerics import halves
from tests.harness import assert_same_bits

EVERY_HALF = np.arange(1 << 16, dtype="u2").view("f2")
SPECIALS = np.array([0, -0.0, 6e-8, -6e-8, 1, 65504, -65504, np.inf, -np.inf, np.nan], "f2")


@pytest.fixture(autouse=True)
def overflow_is_ordinary():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize(("fast", "plain"), [(halves.add, np.add), (halves.multiply, np.multiply)])
def test_half_arithmetic_has_numpys_bits(fast, plain):
    rng = np.random.default_rng(3)
    partners = [rng.permutation(EVERY_HALF) for _ in range(8)]
    for other in partners + [np.full(1 << 16, value) for value in SPECIALS]:
        assert_same_bits(fast(EVERY_HALF, other), plain(EVERY_HALF, other))


def test_the_fast_paths_are_in_use():
    """Or the tests here would compare NumPy with itself."""
    assert (halves.add.best, halves.multiply.best) == (halves._add, halves._multiply)
    assert (halves.widen.best, halves.narrow.best) == (halves._widen, halves._narrow)


def test_widening_has_numpys_bits():
    assert_same_bits(halves.widen(EVERY_HALF), EVERY_HALF.astype("f4"))


def test_narrowing_has_numpys_bits_around_every_tie():
    singles = EVERY_HALF.astype("f4")
    ties = (singles[:-1] + singles[1:]) / 2
    for values in (singles, ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)):
        assert_same_bits(halves.narrow(values), values.astype("f2"))


@pytest.mark.parametrize("length", [1, 2, 7, 15, 17, 33])
def test_lengths_that_end_inside_a_simd_register(length):
    a, b = np.resize(SPECIALS, length), np.resize(SPECIALS[::-3], length)
    assert_same_bits(halves.add(a, b), a + b)
    assert_same_bits(halves.multiply(a, b), a * b)
    assert_same_bits(halves.narrow(halves.widen(a)), a)


def test_a_fast_path_is_used_only_if_it_has_numpys_bits():
    def exact(a, b):
        return -(-a * b)

    def loses_the_sign_of_zero(a, b):
        return a * b + 0

    probes = SPECIALS, np.ones_like(SPECIALS)
    assert halves.vetted(exact, np.multiply, *probes) is exact
    assert halves.vetted(loses_the_sign_of_zero, np.multiply, *probes) is np.multiply
