"""Small versions of the effects that a kernel's tuner relies on."""

import pytest

from benchmarks.silicon.copy_kernels import read_to_l1, read_to_ub
from benchmarks.silicon.vector_kernels import ONE_SET, TWO_SETS, add, queued_add


@pytest.fixture
def small_l2(tmp_path):
    path = tmp_path / "small_l2.toml"
    path.write_text(f'extends = "910B1"\nl2.capacity_bytes = {24 << 20}')
    return path


def terabytes_per_second(result, nbytes):
    return nbytes * result.chip.clock_mhz / result.cycles / 1e6


def test_double_buffering_hides_the_loads_behind_the_arithmetic():
    single, double = (queued_add(1 << 19, 8192, buffers, adds=8) for buffers in (1, 2))
    assert double.cycles < 0.65 * single.cycles
    assert double.cores[0].utilisation["V"] > 0.9


def test_a_warm_l2_is_faster():
    cold, warm = (add(16384, ONE_SET, rows=32, l2=l2).cycles for l2 in ("cold", "warm"))
    assert warm < 0.6 * cold


def test_bandwidth_grows_with_cores_until_hbm_saturates():
    rate = {
        cores: terabytes_per_second(
            read_to_ub((3072, 4096), (16, 1024), block_dim=cores, chip="910B1"), 3072 * 8192
        )
        for cores in (1, 4, 24, 48)
    }
    assert rate[4] == pytest.approx(4 * rate[1], rel=0.03)
    assert rate[24] == pytest.approx(1.49, rel=0.05)
    assert rate[48] == pytest.approx(1.49, rel=0.05)


def test_cores_share_the_bandwidth_of_l2_too():
    result = read_to_ub((3072, 8192), (16, 1024), chip="910B1", l2="warm")
    # The vendor quotes both figures. On their own, 48 cores would draw 11 TB/s.
    assert 5.2 < terabytes_per_second(result, 3072 * 16384) < 7


def test_reuse_pays_only_within_the_capacity_of_l2(small_l2):
    once, whole, quarters = (
        read_to_ub((1536, 12288), (32, 256), order, chip=small_l2).cycles
        for order in ("once", "whole4", "quarter4")
    )
    assert whole >= 4 * once
    assert quarters < 2 * once


def test_bypassing_l2_leaves_it_to_the_writes(small_l2):
    through, bypassing = (
        add(8192, TWO_SETS, rows=1024, bypass=bypass, block_dim=48, chip=small_l2).cycles
        for bypass in (False, True)
    )
    assert through / bypassing == pytest.approx(261.5 / 185.15, rel=0.1)


@pytest.mark.parametrize(("width", "slowdown"), [(1024, 1.28), (256, 1.94)])
def test_unaligned_rows_cost_an_extra_line(width, slowdown):
    aligned, odd = (read_to_l1((1536, pitch), (64, width)).cycles for pitch in (4096, 4095))
    assert odd / aligned == pytest.approx(slowdown, rel=0.08)


def test_short_bursts_waste_bandwidth():
    tiny, short, long = (
        read_to_ub((768, 2048), tile).cycles for tile in ((1, 64), (16, 64), (16, 1024))
    )
    assert tiny > 1.5 * short > 2 * long


def test_cores_that_read_one_address_take_turns():
    shared, rotated = (
        read_to_ub((1536, 256), (32, 64), order).cycles for order in ("shared", "rotated")
    )
    assert shared / rotated == pytest.approx(539.42 / 328.88, rel=0.1)


def test_launching_more_cores_costs_more():
    one, many = (add(4096, rows=48, block_dim=cores) for cores in (1, 48))
    overheads = [run.duration_us - run.cycles / run.chip.clock_mhz for run in (one, many)]
    assert 0 < overheads[0] < 3 < overheads[1] < 21
