import numpy as np
import pytest

from ascendsim.kernels import flash_attention
from tests.kernels.ports import assert_honours_launch_options, count_issued, normal, run_cleanly


def inputs(leading, queries, keys, depth):
    lengths = enumerate((queries, keys, keys))
    return [normal((*leading, length, depth), np.float16, seed) for seed, length in lengths]


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(
    "sizes",
    [
        ((), 1, 1, 1),
        ((2,), 1, 1100, 128),
        ((2, 2), 17, 17, 40),
        ((), 129, 129, 127),
        ((), 150, 20, 16),
        ((), 70, 600, 256),
        ((), 65, 130, 129),
        ((), 530, 530, 8),
    ],
)
def test_any_shape(sizes, causal):
    arrays = inputs(*sizes)
    out, _ = run_cleanly(flash_attention, *arrays, causal, block_dim=2)
    assert flash_attention.matches(out, flash_attention.reference(*arrays, causal))


@pytest.mark.parametrize(
    ("queries", "expected"), [(2, [3, 4]), (4, [1, 2, 3, 4]), (6, [0, 0, 1, 2, 3, 4])]
)
def test_the_last_query_sees_every_key(queries, expected):
    q, v = np.zeros((queries, 1), np.float16), np.float16([[1], [3], [5], [7]])
    assert run_cleanly(flash_attention, q, v, v, True)[0].ravel().tolist() == expected
    assert flash_attention.reference(q, v, v, True).ravel().tolist() == expected


@pytest.mark.parametrize(
    ("scale", "weight"), [(None, 1 / (1 + np.exp(-2))), (-np.log(3) / 4, 0.25)]
)
def test_scale(scale, weight):
    q, k = np.ones((1, 4), np.float16), np.float16([[1] * 4, [0] * 4])
    np.testing.assert_allclose(run_cleanly(flash_attention, q, k, k, scale=scale)[0], weight, 1e-3)
    np.testing.assert_allclose(flash_attention.reference(q, k, k, scale=scale), weight, 1e-3)


@pytest.mark.parametrize("best", [3, 700, 1499])
def test_a_score_beyond_half_takes_all_the_weight_in_any_block(best):
    q, k, v = inputs((), 1, 1500, 16)
    q[:], k[best] = 200, 200
    np.testing.assert_array_equal(run_cleanly(flash_attention, q, k, v)[0][0], v[best])


def test_launch_options_with_every_slot_reused():
    assert_honours_launch_options(flash_attention, *inputs((3,), 20, 1030, 24), True, block_dim=1)


def test_cube_and_vectors_work_at_the_same_time():
    # From a cold L2, both would mostly be waiting for HBM.
    _, result = run_cleanly(flash_attention, *inputs((), 128, 4096, 128), data=False, l2="warm")
    cube, *vectors = result.cores
    assert [core.kind for core in vectors] == ["aiv", "aiv"]
    for vector in vectors:
        assert cube.busy["M"] + vector.busy["V"] > 1.25 * result.cycles


def test_causal_skips_the_keys_that_no_query_of_a_tile_sees():
    arrays = inputs((), 512, 512, 16)
    results = [run_cleanly(flash_attention, *arrays, each, data=False)[1] for each in (False, True)]
    assert [count_issued(result, "mad") for result in results] == [2 * 16, 2 * (1 + 2 + 3 + 4)]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (inputs((), 2, 2, 257), "D is 257, .* at most 256"),
        (inputs((), 2, 0, 8), "`k` must be .* not empty"),
        ([np.ones((2, 8), "f4")] * 3, "`q` must be float16"),
        ([np.ones(shape, "f2") for shape in [(2, 4, 8), (1, 4, 8), (1, 4, 8)]], "same leading"),
        ([*inputs((), 2, 2, 8), False, np.inf], "`scale` must be"),
    ],
)
def test_refusals(arguments, reason):
    with pytest.raises(ValueError, match=reason):
        flash_attention.run(*arguments)
