"""The transform, against numpy.fft."""

from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ascendsim.kernels import fft
from ascendsim.kernels.fft.stages import radices_of

LENGTHS = st.lists(st.integers(1, 128), min_size=1, max_size=3).map(prod)


def signals(*shape):
    rng = np.random.default_rng(shape)
    return (rng.standard_normal(shape) + 1j * rng.standard_normal(shape)).astype(np.complex64)


def check(x, inverse=False, **options):
    given_x, precise = x.copy(), x.astype(np.complex128)
    y, result = fft.run(x, inverse, **options)
    expected = x.shape[-1] * np.fft.ifft(precise) if inverse else np.fft.fft(precise)
    assert (y.shape, y.dtype) == (x.shape, np.complex64)
    errors = np.linalg.norm(y - expected, axis=-1) / np.linalg.norm(expected, axis=-1)
    assert errors.max() < 2e-6
    assert not result.findings, "\n".join(map(str, result.findings))
    assert_array_equal(x, given_x)
    return y, result


@pytest.mark.parametrize("inverse", [False, True])
@pytest.mark.parametrize(
    ("batch", "length"),
    [
        *[(2, length) for length in (1, 2, 6, 15, 16, 47, 65, 105, 121, 127, 128, 143)],
        (4, 210),
        (4, 1536),
        (1, 2310),
        (1, 127 * 127),
        (1, 2**14),
        (1, 2**15),
    ],
)
def test_known_shapes(batch, length, inverse):
    check(signals(batch, length), inverse)


@pytest.mark.parametrize("length", [24167, 28561, 31603, 46200, 3**10])
def test_three_stages_including_where_no_balanced_pair_exists(length):
    check(signals(1, length))


@settings(max_examples=30)
@given(LENGTHS.filter(lambda n: n <= 40000), st.integers(1, 5), st.booleans(), st.integers(1, 3))
def test_any_product_of_radices(length, batch, inverse, blocks):
    check(signals(min(batch, 1 + 40000 // length), length), inverse, block_dim=blocks)


@pytest.mark.parametrize(("batch", "length"), [(600, 3), (70, 134), (23, 360), (9, 3 * 67)])
def test_many_products_are_handed_over_in_groups(batch, length):
    check(signals(batch, length), block_dim=2)


def test_four_stages_with_pitches_too_long_for_one_copy():
    length = 2 * 67**3
    assert radices_of(length) == (2, 67, 67, 67)
    check(signals(length))


def test_a_large_batch_takes_several_passes(monkeypatch):
    monkeypatch.setattr(fft, "_PASS_ELEMENTS", 2 * 2310)
    check(signals(5, 2310), jitter_seed=1)


@pytest.mark.parametrize("seed", range(4))
def test_an_unlucky_schedule_changes_nothing(seed):
    x = signals(3, 77 * 120)
    assert_array_equal(check(x, jitter_seed=seed, block_dim=2)[0], fft.run(x)[0])


def test_cores_without_work_keep_the_flags_balanced():
    check(signals(1, 360), block_dim=20, chip="910B4")


def test_timing_alone_takes_the_same_cycles():
    x = signals(3, 2310)
    assert fft.run(x, data=False)[1].cycles == fft.run(x)[1].cycles


def test_the_cube_core_works_while_the_vector_cores_do():
    _, result = check(signals(4, 128 * 128), block_dim=1)
    cube, vector = ([op for op in result.timeline if op.name == name] for name in ("mad", "vmul"))
    assert any(a.start < b.end and b.start < a.end for a in cube for b in vector)


def test_a_nan_spoils_its_own_signal_only():
    x = signals(3, 210)
    x[1, 5] = np.nan
    y, _ = fft.run(x)
    assert np.isnan(y[1]).all()
    assert fft.matches(y[::2], fft.reference(x[::2]))


def test_a_strided_view_is_accepted():
    check(signals(30, 4).T)


@pytest.mark.parametrize(
    ("length", "radices"),
    [
        (128, (128,)),
        (360, (18, 20)),
        (2310, (42, 55)),
        (16400, (2, 82, 100)),
        (46200, (5, 77, 120)),
    ],
)
def test_factorisation(length, radices):
    assert radices_of(length) == radices


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (signals(1, 131), "factor 131"),
        (signals(1, 2 * 257), "factor 257"),
        (signals(2, 2, 8), "shape"),
        (signals(0, 8), "shape"),
        (signals(2, 0), "shape"),
        (np.ones(8), "complex64"),
    ],
)
def test_what_it_cannot_do_is_refused(x, words):
    with pytest.raises(ValueError, match=words):
        fft.run(x)


def test_the_reference_inverse_is_unscaled():
    assert_array_equal(fft.reference(np.array([1, 0, 0, 0]), inverse=True), [1, 1, 1, 1])


def test_matches_judges_each_signal():
    expected = signals(2, 64) * np.float32([[1], [1e-4]])
    assert fft.matches(expected * np.float32(1 + 1e-6), expected)
    assert not fft.matches(expected * np.float32([[1], [1 + 1e-5]]), expected)
    assert not fft.matches(expected * np.nan, expected)
