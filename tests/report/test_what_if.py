"""Replays with a change, against runs of the kernel with that change really made."""

import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.cce import *
from ascendsim.cli import app
from ascendsim.kernels import flash_attention, matmul
from ascendsim.report import conclusions
from tests.report.specimens import RUNS, run_exponentials, run_handovers
from tests.report.test_verdict import ping_pong, sums, timed
from tests.sync_harness import load, store, sync

SOURCE = Path(__file__).with_name("tunable.cpp")


def compiled(name, *arguments, **options):
    x, y = np.zeros((2, 1 << 21), np.float32)
    kernel = ascendsim.compile(SOURCE)[name]
    return ascendsim.launch(kernel, x, y, *arguments, data=False, **options)


@ascendsim.kernel
def row_sums(x, y, reads_back):
    pipe, queue, sums = ac.TPipe(), ac.TQue(ac.TPosition.VECIN, 2), ac.TBuf()
    pipe.InitBuffer(queue, 2, 16384)
    pipe.InitBuffer(sums, 16384)
    rows, total = ac.GlobalTensor(half), sums.Get(half)
    rows.SetGlobalBuffer(x)
    for at in range(0, 24 * 8192, 8192):
        row = queue.AllocTensor(half)
        ac.DataCopy(row, rows[at], 8192)
        queue.EnQue(row)
        row = queue.DeQue(half)
        ac.WholeReduceSum(total, row, 128, 64, 1, 1, 8)
        queue.FreeTensor(row)
        if reads_back:
            total.GetValue(0)


@ascendsim.kernel
def shared_out(x, y):
    for tile in range(get_block_idx(), 48, get_block_num()):
        load(2048 * tile, x + 1024 * tile, blocks=64)
        sync(PIPE_MTE2, PIPE_MTE3)
        store(y + 1024 * tile, 2048 * tile, blocks=64)


@ascendsim.kernel
def cautious(x, y, barriers=False, flags=False):
    """Nothing that it does depends on anything else."""
    for turn in range(16):
        load(8192 + 2048 * turn, x + 1024 * turn, blocks=64)
        if flags:
            set_flag(PIPE_MTE2, PIPE_V, 0)
            wait_flag(PIPE_MTE2, PIPE_V, 0)
            set_flag(PIPE_V, PIPE_MTE2, 0)
            wait_flag(PIPE_V, PIPE_MTE2, 0)
        for part in range(8):
            vector_dup(ubuf(65536 + 256 * (8 * turn + part), half), 1.0, 1, 1, 1, 8, 8)
            if barriers:
                pipe_barrier(PIPE_V)


# The advice, the kernel with the problem, and the kernel changed as the remedy says.
ADVISED = {
    "an input queue": (
        "give it two buffers",
        partial(run_exponentials, buffers=(1, 2)), partial(run_exponentials, buffers=(2, 2)),
    ),
    "an output queue": (
        "give it two buffers",
        partial(run_exponentials, buffers=(2, 1), passes=2), partial(run_exponentials, passes=2),
    ),
    "a raw buffer": (
        "alternate between two", partial(timed, ping_pong, 1), partial(timed, ping_pong, 2)
    ),
    "a barrier on all pipes": (
        "remove the barrier on all",
        partial(timed, ping_pong, 2, True), partial(timed, ping_pong, 2),
    ),
    "barriers on V": (
        "remove the barrier at", partial(timed, cautious, True), partial(timed, cautious)
    ),
    "flags": ("remove the wait", partial(timed, cautious, False, True), partial(timed, cautious)),
    "small tiles": (
        "make the tiles 8 times as large",
        partial(run_exponentials, 1 << 16, 1024), partial(run_exponentials, 1 << 16, 8192),
    ),
    "bank conflicts": ("256 B apart", partial(timed, sums, 0), partial(timed, sums, 256)),
    "a read-back": (
        "keep the value on V", partial(timed, row_sums, True), partial(timed, row_sums, False)
    ),
    "too many blocks": (
        "share the work among",
        partial(timed, shared_out, block_dim=48), lambda n: timed(shared_out, block_dim=n),
    ),
    "C++: three queues": (
        "give each two buffers",
        partial(compiled, "sums", 1 << 16, 4096, 1, 256),
        partial(compiled, "sums", 1 << 16, 4096, 2, 256),
    ),
    "C++: three queues on 8 cores": (
        "give each two buffers",
        partial(compiled, "sums", 1 << 16, 4096, 1, 256, block_dim=8),
        partial(compiled, "sums", 1 << 16, 4096, 2, 256, block_dim=8),
    ),
    "C++: small tiles": (
        "make the tiles 8 times as large",
        partial(compiled, "sums", 1 << 14, 256, 2, 0),
        partial(compiled, "sums", 1 << 14, 2048, 2, 0),
    ),
    "C++: barriers to flags": (
        "to a flag from MTE2 to V",
        partial(compiled, "stages", False), partial(compiled, "stages", True),
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", ADVISED)
def test_the_saving_that_is_promised_is_that_of_the_real_change(case):
    remedy, slow, advised = ADVISED[case]
    before = slow()
    advice = before.verdict.advice[0]
    assert remedy in advice.remedy, str(before.verdict)
    after = advised(int(advice.remedy.split()[-1])) if advice.code == "launch" else advised()
    assert not after.findings
    saved = (before.duration_us - after.duration_us) * before.chip.clock_mhz
    assert advice.saving == pytest.approx(saved, rel=0.2)
    assert f"(saves {advice.saving:,} cycles)" in str(before.verdict)


@pytest.mark.parametrize(
    "run",
    [
        run_handovers,
        partial(compiled, "sums", 4096, 1024, 2, 0, block_dim=50, l2="warm"),
        lambda: flash_attention.run(*np.ones((3, 1, 200, 64), np.float16), data=False)[1],
    ],
)
def test_a_replay_with_no_change_takes_as_long_as_the_run(run):
    result = run()
    assert result._conclusions.retimer.replay().cycles == result.cycles


def line_with(text, result):
    return next(each.location for each in result.timeline if text in each.location.source)


def test_barriers_are_narrowed_to_the_flags_that_the_data_needs():
    changes = compiled("stages", False).needless_sync()
    found = {each.location.source.split("// ")[1]: each.replacement for each in changes}
    assert found == {"loaded": (("MTE2", "V"),), "computed": (("V", "MTE3"),)}


def test_synchronisation_that_is_needed_is_not_listed():
    assert timed(ping_pong, 1).needless_sync() == []
    assert compiled("stages", True).needless_sync() == []


def test_removing_a_flag_that_is_needed_is_priced_but_races():
    result = timed(ping_pong, 1)
    outcome = result.what_if(remove=line_with("set_flag(PIPE_MTE2", result))
    assert outcome.races and outcome.saving > 0
    assert str(outcome).endswith("but races")


def test_a_line_is_a_location_a_number_or_a_file_and_a_number():
    slow, fast = timed(ping_pong, 2, True), timed(ping_pong, 2)
    at = line_with("PIPE_ALL", slow)
    outcomes = {slow.what_if(remove=line) for line in (at, at.line, str(at), (str(at),))}
    assert [(each.races, each.cycles) for each in outcomes] == [
        (False, pytest.approx(fast.cycles, abs=20))
    ]


def test_a_free_line_leaves_the_time_of_the_rest():
    result = timed(ping_pong, 1)
    outcome = result.what_if(free=line_with("copy_gm_to_ubuf", result))
    assert outcome.cycles == pytest.approx(result.cores[0].busy["V"], rel=0.1)


def test_a_second_buffer_and_no_conflicts_and_fewer_blocks():
    single, double = timed(ping_pong, 1), timed(ping_pong, 2)
    waits = line_with("wait_flag(PIPE_V", single)
    assert single.what_if(second_buffer=waits).cycles == pytest.approx(double.cycles, rel=0.01)
    assert timed(sums, 0).what_if(bank_conflicts=False).cycles == timed(sums, 256).cycles
    many, few = (timed(shared_out, block_dim=blocks) for blocks in (48, 6))
    assert many.what_if(block_dim=6).duration_us == pytest.approx(few.duration_us, rel=0.02)


@pytest.mark.parametrize(
    ("run", "changes", "message"),
    [
        (partial(timed, sums, 0), {"remove": "other.py:40"}, "no flag or barrier at line other"),
        (partial(timed, sums, 0), {"block_dim": 2}, "from 1 to 1, got 2"),
        (run_handovers, {"block_dim": 1}, "cannot join blocks"),
        (partial(timed, sums, 0, trace=False), {}, "cannot be replayed"),
        (RUNS["deadlock"], {}, "cannot be replayed"),
    ],
)
def test_what_cannot_be_tried_says_why(run, changes, message):
    with pytest.raises(ValueError, match=message):
        run().what_if(**changes)


def test_a_long_run_is_measured_only_on_request(monkeypatch):
    monkeypatch.setattr(conclusions, "_MOST_ROWS", 10)
    result = timed(ping_pong, 1)
    assert result.verdict.advice[0].saving is None
    assert result.measure_advice().advice[0].saving == result.verdict.advice[0].saving > 0


def test_savings_outlast_the_process():
    result = timed(ping_pong, 1)
    copies = pickle.loads(pickle.dumps(result)), ascendsim.Result.from_dict(result.to_dict())
    assert all(each.verdict.advice[0].saving > 0 for each in copies)


@ascendsim.kernel
def beside_a_rival(x, y):
    """Block 0 has one buffer. Block 1 takes almost as long, whatever block 0 does."""
    if get_block_idx():
        scalar_work(integer_ops=2 * int(0.99 * SINGLE_BUFFERED))
    else:
        ping_pong(x, y, 1)


SINGLE_BUFFERED = timed(ping_pong, 1).cycles


def test_advice_that_would_save_nothing_is_dropped(monkeypatch):
    def codes():
        return [each.code for each in timed(beside_a_rival, block_dim=2).verdict.advice]

    assert "single-buffer" not in codes()
    monkeypatch.setattr(conclusions, "_MOST_ROWS", 10)
    assert "single-buffer" in codes()


@ascendsim.kernel
def through_a_helper(x, y):
    for turn in range(16):
        load(0, x + 16384 * turn, blocks=1024)
        for part in range(4):
            load(32768 + 256 * part, y + 128 * (4 * turn + part))  # small
            sync(PIPE_MTE2, PIPE_V)
            sync(PIPE_V, PIPE_MTE2)


def test_advice_names_the_costly_copy_at_the_line_that_calls_the_helper():
    advice = timed(through_a_helper, check="off").verdict.advice
    (small,) = [each for each in advice if each.code == "small-copies"]
    assert small.location.source.endswith("# small") and "256 B" in small.problem


def test_the_headline_blames_a_launch_that_takes_most_of_the_time():
    assert timed(shared_out, block_dim=48).verdict.headline.startswith("launch-bound")
    assert "launch" not in timed(ping_pong, 1).verdict.headline


def test_the_headline_follows_a_wait_for_l0_to_the_load_from_gm():
    a, b = np.zeros((16, 2048), np.float16), np.zeros((2048, 256), np.float16)
    result = matmul.run(a, b, data=False)[1]
    sites = [each.location for each in result.timeline if each.name.startswith("copy_gm")]
    loads = {str(at) for site in sites for at in (site, site.caller)}
    waiting, _, line = result.verdict.headline.partition(" on the load at ")
    assert "M waits" in waiting and line in loads


def test_the_command_lists_needless_synchronisation(tmp_path):
    script = tmp_path / "tune.py"
    script.write_text("from tests.report.test_verdict import *\ntimed(ping_pong, 2, True)\n")
    output = CliRunner().invoke(app, ["run", str(script), "--what-if"]).output
    assert "for the shapes that were run, in this order\n  - remove the barrier on all" in output
