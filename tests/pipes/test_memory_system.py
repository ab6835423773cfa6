"""Small versions of the effects that a kernel's tuner relies on."""

import pytest

from ascendsim import Chip
from ascendsim.pipes.bandwidth import Bandwidth
from benchmarks.silicon.copy_kernels import read_to_l1, read_to_ub
from benchmarks.silicon.stream_kernels import few_bytes, stream
from benchmarks.silicon.vector_kernels import TWO_SETS, add, queued_add

MIB = 1 << 20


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
    chip, nbytes = Chip.load(), 32768
    cold, warm = (stream(nbytes, nbytes, start="repeat", l2=l2).cycles for l2 in ("cold", "warm"))
    slower = nbytes / chip.gm.core_bytes_per_cycle - nbytes / chip.paths["gm_to_ub"].bytes_per_cycle
    assert cold - warm == pytest.approx(chip.gm.miss_latency_cycles + slower, abs=1)


def test_one_core_draws_70_bytes_a_cycle_from_hbm():
    assert 8 * MIB / stream(8 * MIB, 8 * MIB).cycles == pytest.approx(70, rel=0.02)


def test_bandwidth_grows_with_cores_until_hbm_saturates():
    rate = {
        cores: terabytes_per_second(
            read_to_ub((3072, 12288), (64, 1024), block_dim=cores, chip="910B1"), 3072 * 24576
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
    assert whole / once == pytest.approx(816.05 / 209.05, rel=0.03)  # clean lines leave for free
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
        read_to_ub((768, 4096), tile).cycles for tile in ((1, 64), (16, 64), (16, 1024))
    )
    assert tiny / long == pytest.approx(548.161 / 202.657, rel=0.15)
    # A miss fetches the whole line, which the next three tiles then find.
    assert short / long == pytest.approx(220.772 / 202.657, rel=0.15)


def test_a_miss_fetches_its_whole_line():
    l2, hbm = stream(MIB, 4 * MIB, row_bytes=128).analysis.bandwidth
    assert (l2.nbytes, hbm.nbytes) == (MIB, MIB)
    l2, hbm = stream(MIB // 32, 4 * MIB, row_bytes=128).analysis.bandwidth
    assert hbm.nbytes == 4 * l2.nbytes


def test_strided_rows_cost_more_in_hbm_but_not_in_l2():
    def slowdown(l2):
        rows, runs = (
            stream(32 * MIB, 32 * MIB, row_bytes=length, block_dim=48, l2=l2).cycles
            for length in (512, 32768)
        )
        return rows / runs

    assert slowdown("cold") == pytest.approx(238.8 / 181.4, rel=0.05)
    assert slowdown("warm") == pytest.approx(1, rel=0.02)


def test_a_dirty_l2_has_to_be_written_back(small_l2):
    cold, dirty = (
        stream(56 * MIB, 56 * MIB, block_dim=48, chip=small_l2, l2=l2) for l2 in ("cold", "dirty")
    )
    assert dirty.cycles / cold.cycles == pytest.approx(1530 / 920, rel=0.08)
    written_back = dirty.analysis.bandwidth[1].nbytes - cold.analysis.bandwidth[1].nbytes
    assert written_back == pytest.approx(24 * MIB, rel=0.04)


def test_a_replay_starts_with_the_same_dirty_l2():
    cold, dirty = (
        stream(4 * MIB, 4 * MIB, block_dim=48, trace=True, l2=l2) for l2 in ("cold", "dirty")
    )
    assert dirty.what_if(bank_conflicts=False).cycles == dirty.cycles > 1.5 * cold.cycles


def test_a_bypassing_read_leaves_a_dirty_l2_alone():
    cold, dirty = (stream(MIB, MIB, bypass=True, block_dim=8, l2=l2) for l2 in ("cold", "dirty"))
    assert dirty.cycles == cold.cycles


def test_stores_to_one_line_take_turns():
    one, many = (few_bytes(1, block_dim=cores, start="repeat") for cores in (1, 9))
    assert many.cycles - one.cycles == 8 * one.chip.l2.shared_line_cycles


@pytest.mark.parametrize("load", [0.25, 0.5, 0.8])
def test_a_queue_waits_as_its_load_says(load):
    bandwidth = Bandwidth(queueing_cycles=100)
    waits = [bandwidth.join(now, load) for now in range(20000)]
    assert waits[-1] == pytest.approx(100 * load / (1 - load), rel=0.01)


def test_cores_that_read_one_address_take_turns():
    shared, rotated = (
        read_to_ub((6144, 512), (128, 64), order).cycles for order in ("shared", "rotated")
    )
    assert shared / rotated == pytest.approx(539.42 / 328.88, rel=0.1)


def test_launching_more_cores_costs_more():
    one, many = (add(4096, rows=48, block_dim=cores) for cores in (1, 48))
    overheads = [run.duration_us - run.cycles / run.chip.clock_mhz for run in (one, many)]
    assert 0 < overheads[0] < 3 < overheads[1] < 21
