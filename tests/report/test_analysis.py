from collections import Counter

import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.cce import *
from ascendsim.report.critical_path import critical_path
from ascendsim.report.result import run_of
from ascendsim.report.rows import Rows
from tests.report.specimens import RUNS, run_double, run_exponentials, run_handovers


def path_names(result):
    return Counter({s.name: s.cycles for s in result.analysis.critical_path if s.cause == "work"})


def use_of(result, kind, pipe):
    return next(use for use in result.analysis.pipes if (use.kind, use.pipe) == (kind, pipe))


@ascendsim.kernel(type="AIC_ONLY")
def products(c):
    for _ in range(3):
        mad(cc(0, float32), ca(0, half), cb(0, half), 64, 128, 64, 3, False, False, True)
        copy_matrix_cc_to_gm(c, cc(0, float32), 0, 64, 64, 128, 64, 3, 0, 0, False, False)


def run_products():
    return ascendsim.launch(products, np.zeros(4096, np.float32), check="off")


@ascendsim.kernel
def meeting(flags):
    pipe, scratch = ac.TPipe(), ac.TBuf(ac.TPosition.VECCALC)
    pipe.InitBuffer(scratch, 256)
    shared, tile = ac.GlobalTensor(int32_t), ubuf(32768, half)
    shared.SetGlobalBuffer(flags, 64)
    if get_block_idx() == 1:
        vexp(tile, tile, 255, 1, 1, 8, 8)
    ac.SyncAll(shared, scratch.Get(int32_t))
    if get_block_idx() == 0:
        vln(tile, tile, 255, 1, 1, 8, 8)


def run_meeting():
    return ascendsim.launch(meeting, np.zeros(64, np.int32), block_dim=2, check="off")


FINISHED = {name: RUNS[name] for name in RUNS if not name.startswith(("deadlock", "fault"))} | {
    "full queues": lambda: run_exponentials(tile=4096, passes=3),
    "jittered queues": lambda: run_exponentials(tile=4096, blocks=4, jitter_seed=1),
    "unit flags": run_products,
    "software barrier": run_meeting,
}


@pytest.mark.parametrize("name", FINISHED)
def test_the_critical_path_fills_the_run_without_gaps(name):
    result = FINISHED[name]()
    path = critical_path(Rows(run_of(result)))
    assert [*path.start, result.cycles] == [0, *path.end]
    assert (path.cycles > 0).all()
    assert sum(share.cycles for share in result.analysis.critical_path) == result.cycles


def test_a_chain_of_three_instructions_is_its_own_critical_path():
    result = run_double(1)
    work = [record for record in result.timeline if "flag" not in record.name]
    assert path_names(result) == {record.name: record.end - record.start for record in work}


def test_work_that_is_hidden_is_not_on_the_critical_path():
    @ascendsim.kernel
    def both(x):
        vadds(ubuf(65536, half), ubuf(65536, half), 1.0, 8, 1, 1, 8, 8)
        copy_gm_to_ubuf(ubuf(0, half), x, 0, 1, 512, 0, 0)

    assert list(path_names(ascendsim.launch(both, np.zeros(8192, "f2")))) == ["copy_gm_to_ubuf"]


def test_the_critical_path_crosses_cores():
    result = run_handovers(rounds=8)
    crossing = sum(s.cycles for s in result.analysis.critical_path if s.cause == "cross core")
    assert crossing == 15 * result.chip.sync.cross_core_latency
    assert {"copy_cbuf_to_gm", "copy_gm_to_ubuf"} <= set(path_names(result))


def test_the_critical_path_follows_software_barriers_and_unit_flags():
    assert {"vexp", "vln"} <= set(path_names(run_meeting()))
    assert set(path_names(run_products())) == {"mad", "copy_matrix_cc_to_gm"}


def test_the_critical_path_runs_through_every_block_of_the_last_core():
    result = run_double(100)
    vadd = next(record for record in result.timeline if record.name == "vadd")
    assert path_names(result)["vadd"] == 3 * (vadd.end - vadd.start)


@pytest.mark.parametrize("name", RUNS)
def test_lines_account_for_all_instructions_and_all_busy_time(name):
    result = RUNS[name]()
    lines = result.analysis.lines
    assert {line.location: line.instructions for line in lines} == Counter(
        record.location for record in result.timeline
    )
    queued = sum(sum(core.busy.values()) - core.busy["S"] for core in result.cores)
    assert sum(line.busy for line in lines) == queued


def test_stalls_agree_with_the_waits_in_the_timeline():
    result = run_double(3)
    waited = sum(r.end - r.start for r in result.timeline if (r.pipe, r.name) == ("V", "wait_flag"))
    (stall,) = use_of(result, "aiv", "V").stalls
    assert (stall.cause, stall.detail, stall.cycles) == ("flag", "MTE2_V", waited)
    assert stall.share == waited / (3 * result.cycles)


def test_a_pipe_with_work_in_flight_is_busy_and_not_stalled_by_a_flag():
    result = run_exponentials(1 << 14, tile=512)
    for pipe in ("V", "MTE2", "MTE3"):
        use = use_of(result, "aiv", pipe)
        stalled = sum(stall.cycles for stall in use.stalls if stall.cause == "flag")
        waiting, busy = set(), set()
        for record in result.timeline:
            if record.pipe == pipe and record.name != "set_flag":
                cycles = waiting if record.name == "wait_flag" else busy
                cycles.update(range(record.start, record.end))
        assert waiting & busy
        assert (use.busy, stalled) == (len(busy), len(waiting - busy))


def test_each_kind_of_stall_is_told_apart():
    def causes(result, kind, pipe):
        return {(stall.cause, stall.detail) for stall in use_of(result, kind, pipe).stalls}

    crowded = run_exponentials(48 << 16, tile=4096, passes=3, blocks=48, check="off", trace=False)
    assert {("full queue", "V"), ("barrier", "")} <= causes(crowded, "aiv", "S")
    assert ("shared bandwidth", "") in causes(crowded, "aiv", "MTE2")
    assert ("cross-core", "1") in causes(run_handovers(), "aic", "S")
    assert ("unit flag", "") in causes(run_products(), "aic", "FIX")


def test_rates_follow_from_the_kernels_sizes():
    result = run_exponentials(1 << 16, blocks=2, chip="910B4")
    nanoseconds, analysis = result.cycles / 1.65, result.analysis
    traffic, hbm = analysis.bandwidth
    assert (traffic.nbytes, hbm.nbytes) == (4 << 16, 2 << 16)
    assert traffic.gb_per_s == pytest.approx((4 << 16) / nanoseconds)
    (vector,) = analysis.compute
    assert vector.gflop_per_s == pytest.approx((1 << 16) / nanoseconds)
    assert vector.peak_gflop_per_s == pytest.approx(2 * 128 * 1.65)


def test_a_multiply_add_counts_twice():
    (cube,) = run_products().analysis.compute
    assert (cube.pipe, cube.operations) == ("M", 3 * 2 * 64 * 128 * 64)
    assert cube.peak_gflop_per_s == pytest.approx(2 * 16**3 * 1.8)


def test_the_hit_rate_follows_the_state_of_l2():
    assert run_double(1, l2="cold").analysis.l2_hit_rate == 0
    assert run_double(2, l2="cold").analysis.l2_hit_rate == 0.5  # the two share a line
    assert run_double(l2="warm").analysis.l2_hit_rate == 1
    assert RUNS["empty"]().analysis.l2_hit_rate is None


def test_peak_memory_counts_buffers_that_are_declared_but_never_touched():
    (ub,) = run_exponentials(total=1024, tile=1024).analysis.memories
    assert (ub.space, ub.peak, ub.capacity) == ("UB", 4 * 2048, 192 * 1024)


def test_imbalance_is_the_slowest_core_over_the_mean():
    (balance,) = run_double(49).analysis.balance
    assert (balance.cores, balance.slowest) == (48, "aiv0")
    assert balance.imbalance == pytest.approx(2 / (49 / 48), rel=0.05)


def test_totals_do_not_need_a_timeline():
    traced, untraced = (run_handovers(trace=trace).analysis for trace in (True, False))
    assert untraced.lines == untraced.critical_path == ()
    for part in ("pipes", "bandwidth", "compute", "l2_hit_rate", "memories", "balance"):
        assert getattr(untraced, part) == getattr(traced, part)
