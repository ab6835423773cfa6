import numpy as np
import pytest

from ascendsim.cce import *
from tests.sync_harness import *

A, B, C = ca(0, half), cb(0, half), cc(0, float32)


def cube(steps, **options):
    """Run `steps(y)` with ones in L0A and L0B; give the result and `y`, of 64 x 64 tiles."""

    def body(ones, y):
        load_gm_to_ca(A, ones, 0, 16, 1, 0, 0)
        load_gm_to_cb(B, ones, 0, 16, 1, 0, 0)
        sync(PIPE_MTE2, PIPE_M)
        steps(y)

    y = np.full((3, 4096), np.nan, np.float32)
    return run(body, np.ones(4096, np.float16), y, type="AIC_ONLY", **options), y


def multiply(unit_flag, k=16, first=True, m=64, n=64):
    mad(C, A, B, m, k, n, unit_flag, False, False, first)


def drain(y, unit_flag, columns=64, at=0):
    copy_matrix_cc_to_gm(y + at, C + at, 0, columns, 64, 128, 64, unit_flag, 0, False, False, False)


@pytest.mark.parametrize("jitter_seed", [None, 1, 2, 3])
def test_they_replace_both_flags_of_a_k_loop(jitter_seed):
    def steps(y):
        for tile in range(3):
            for step in range(tile + 1):
                multiply(3 if step == tile else 2, first=step == 0)
            drain(y + 4096 * tile, 3)

    result, y = cube(steps, jitter_seed=jitter_seed)
    assert_clean(result)
    assert (y.T == [16, 32, 48]).all()


def test_the_fixpipe_overlaps_its_mad():
    result, _ = cube(lambda y: (multiply(3, k=64), drain(y, 3)))
    (product,), (stored,) = records(result, "mad"), records(result, "copy_matrix_cc_to_gm")
    assert product.start < stored.start < product.end < stored.end


def test_several_fixpipes_drain_one_mad():
    def steps(y):
        for tile in range(2):
            multiply(3, k=16 * (tile + 1))
            drain(y + 4096 * tile, 3, columns=32)
            drain(y + 4096 * tile, 3, columns=32, at=2048)

    result, y = cube(steps)
    assert_clean(result)
    assert (y[:2].T == [16, 32]).all()


@pytest.mark.parametrize(
    ("steps", "stuck"),
    [
        (lambda y: (multiply(2), drain(y, 3)), "FIX"),
        (lambda y: (multiply(0), drain(y, 3)), "FIX"),
        (lambda y: (multiply(3), drain(y, 2), multiply(3)), "M"),
        (lambda y: (multiply(3), drain(y, 3, columns=32), multiply(3)), "M"),
    ],
)
def test_hangs(steps, stuck):
    finding = only(cube(steps)[0])
    assert (finding.code, finding.labels[0].pipe) == ("deadlock", stuck)
    assert "unitFlag 3" in finding.help


def test_both_sides_must_use_them():
    assert codes(cube(lambda y: (multiply(3), drain(y, 0)))[0]) == ["leftover-flag?", "race"]


def test_they_do_not_free_l0a():
    def steps(y):
        multiply(3)
        drain(y, 3)
        create_ca_matrix(A, 1 | 1 << 16, 0)

    assert "set_flag(PIPE_M, PIPE_MTE1" in cube(steps)[0].errors[0].help


@pytest.mark.parametrize(("m", "n", "expected"), [(32, 80, []), (48, 48, ["race?"])])
@pytest.mark.parametrize("unit_flag", [0, 2])
def test_accumulation_orders_itself_from_10_fractals(m, n, expected, unit_flag):
    def steps(y):
        multiply(unit_flag, m=m, n=n)
        multiply(unit_flag, first=False, m=m, n=n)

    assert codes(cube(steps)[0]) == expected
