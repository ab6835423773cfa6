"""The time of the scalar unit: its calls, its arithmetic and its two caches."""

import numpy as np
import pytest

from ascendsim.ascendc import *
from ascendsim.cce import *
from tests.sync_harness import *

CHIP = ascendsim.Chip.load("910B2")


def busy(body, *arguments, **options):
    return run(body, *arguments, **{"start": "repeat", **options}).cores[0].busy["S"]


def test_a_counted_vector_call_in_a_loop_takes_the_published_13_cycles():
    def adds(count):
        z, x = (LocalTensor(half, TPosition.VECCALC, at, 256) for at in (1024, 0))
        for _ in range(count):
            Add(z, x, x, 256)

    assert busy(adds, 30) - busy(adds, 20) == 13 * 10


def test_a_dependent_multiply_and_add_hide_their_loop_as_published():
    assert busy(lambda: scalar_work(integer_ops=3000, float_ops=2000)) == 6 * 1000


def test_integer_instructions_issue_two_at_a_time():
    assert busy(lambda: scalar_work(integer_ops=1000)) == 500


def test_work_cannot_be_negative():
    with pytest.raises(ValueError, match="scalar_work"):
        busy(lambda: scalar_work(divisions=-1))


def test_a_load_from_gm_takes_as_long_as_its_line_is_far():
    x = np.zeros(64, np.int32)
    cold, warm = (busy(lambda x: x[0], x, l2=l2) for l2 in ("cold", "warm"))
    again = busy(lambda x: (x[0], x[1]), x) - cold
    assert (cold, warm, again) == tuple(CHIP.scalar[k] for k in ("gm_miss", "gm_l2_hit", "gm_hit"))


@pytest.mark.parametrize(("lines", "cost"), [(512, "gm_hit"), (513, "gm_l2_hit")])
def test_a_table_over_32_kib_is_crowded_out_of_the_data_cache(lines, cost):
    def scan(x, passes):
        for line in range(passes * lines):
            x[16 * (line % lines)]

    x = np.zeros(16 * lines, np.int32)
    assert busy(scan, x, 2) - busy(scan, x, 1) == lines * CHIP.scalar[cost]


def unrolled(calls, prologue="pass"):
    scope = {"fill": fill, "icache_preload": icache_preload}
    exec(f"def kernel():\n    {prologue}\n" + "    fill(0)\n" * calls, scope)
    return scope["kernel"]


def lost_to_fetches(body, **options):
    first, repeat = (run(body, start=start, **options) for start in ("first", "repeat"))
    return sum(core.busy["S"] for core in first.cores) - sum(c.busy["S"] for c in repeat.cores)


@pytest.mark.parametrize(("calls", "not_held"), [(5, 0), (10, 5), (20, 15)])
def test_a_long_loop_prepares_again_the_operands_that_registers_cannot_hold(calls, not_held):
    body = unrolled(calls)
    one, two = (busy(lambda n: [body() for _ in range(n)], turns) for turns in (1, 2))
    assert two - one == one + not_held * CHIP.scalar["operands"]


def test_a_first_launch_fetches_the_code_beyond_its_first_2_kib():
    assert lost_to_fetches(unrolled(32)) == 0
    assert lost_to_fetches(unrolled(96)) == 2 * CHIP.scalar_caches.fetch_cycles


def test_a_loop_is_fetched_once():
    assert lost_to_fetches(lambda: [fill(256 * i) for i in range(96)]) == 0


def test_a_core_keeps_the_code_for_its_later_blocks():
    each = lost_to_fetches(unrolled(64))
    assert lost_to_fetches(unrolled(64), block_dim=96) == 48 * each > 0


def test_a_preload_fetches_in_the_background():
    assert lost_to_fetches(unrolled(96, "icache_preload(2)")) == CHIP.scalar_caches.fetch_cycles
