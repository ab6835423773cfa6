"""Each piece of advice is given to a kernel with that problem, and following it pays."""

import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.cce import *
from tests.report.specimens import RUNS, run_double, run_exponentials, run_handovers


def timed(kernel, *arguments, elements=1 << 20, **options):
    x, y = np.zeros(elements, np.float16), np.zeros(elements, np.float16)
    return ascendsim.launch(kernel, x, y, *arguments, data=False, **options)


@ascendsim.kernel
def ping_pong(x, y, buffers, barriers=False):
    for side in range(buffers):
        set_flag(PIPE_V, PIPE_MTE2, side)
    for turn in range(16):
        side = turn % buffers
        tile = ubuf(side * 32768, half)
        wait_flag(PIPE_V, PIPE_MTE2, side)
        copy_gm_to_ubuf(tile, x + turn * 16384, 0, 1, 1024, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, side)
        wait_flag(PIPE_MTE2, PIPE_V, side)
        vexp(tile, tile, 128, 1, 1, 8, 8)
        set_flag(PIPE_V, PIPE_MTE2, side)
        if barriers:
            pipe_barrier(PIPE_ALL)
    for side in range(buffers):
        wait_flag(PIPE_V, PIPE_MTE2, side)


@ascendsim.kernel
def sums(x, y, offset):
    for _ in range(20):
        vadd(ubuf(131072, half), ubuf(0, half), ubuf(65536 + offset, half), 128, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)


@ascendsim.kernel
def columns(x, y, row_blocks):
    """Reads a matrix with rows of 1 KiB in tiles of 32 KiB that are `row_blocks` wide."""
    rows = 1024 // row_blocks
    for tile in range(32):
        down, across = divmod(tile, 32 // row_blocks)
        corner = x + down * rows * 512 + across * row_blocks * 16
        copy_gm_to_ubuf(
            ubuf(tile % 4 * 32768, half), corner, 0, rows, row_blocks, 32 - row_blocks, 0
        )


@ascendsim.kernel
def squares(x, y, repeats):
    for first in range(0, 128, repeats):
        part = ubuf(first * 256, half)
        for _ in range(4):
            vmul(part, part, part, repeats, 1, 1, 1, 8, 8, 8)
            pipe_barrier(PIPE_V)


@ascendsim.kernel
def ones(x, y, vectorised):
    tile = ubuf(0, half)
    if vectorised:
        vector_dup(tile, 1.0, 2, 1, 1, 8, 8)
    for index in range(0 if vectorised else 256):
        tile[index] = 1.0


@ascendsim.kernel(auto_sync=False)
def fills(x, y, count):
    pipe, queue = ac.TPipe(), ac.TQue(ac.TPosition.VECOUT, 1)
    pipe.InitBuffer(queue, 2, 2 * count)
    for _ in range(16384 // count):
        tile = queue.AllocTensor(half)
        ac.Duplicate(tile, 0.0, count)
        queue.FreeTensor(tile)


@ascendsim.kernel
def prefetching(x, y, early):
    for turn in range(6):
        fetch = (ubuf(65536 + turn % 2 * 65536, half), x + turn * 32768, 0, 1, 2048, 0, 0)
        if early:
            copy_gm_to_ubuf(*fetch)
        for part in range(64):
            vexp(
                ubuf(part * 1024, half), ubuf(part * 1024, half), 4 if part < 32 else 0, 1, 1, 8, 8
            )
        if not early:
            copy_gm_to_ubuf(*fetch)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)


@ascendsim.kernel
def reads(x, y, tiles):
    for tile in range(tiles):
        at = (get_block_idx() * tiles + tile) * 16384
        copy_gm_to_ubuf(ubuf(tile % 4 * 32768, half), x + at, 0, 1, 1024, 0, 0)


@ascendsim.kernel
def shares(x, y, calls):
    for _ in range(calls[get_block_idx()]):
        vexp(ubuf(0, half), ubuf(0, half), 255, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)


def unchecked(kernel, *arguments, **options):
    """For kernels that only occupy a pipe, and never use what they load."""
    return timed(kernel, *arguments, check="off", **options)


# The code, what its source line has in it, the kernel with the problem, and the kernel cured.
CASES = {
    "one queue buffer": (
        "single-buffer", "DataCopy(loaded",
        lambda: run_exponentials(buffers=(1, 2)), lambda: run_exponentials(buffers=(2, 2)),
    ),
    "one output buffer": (
        "single-buffer", "Exp(",
        lambda: run_exponentials(buffers=(2, 1), passes=2), lambda: run_exponentials(passes=2),
    ),
    "one raw buffer": (
        "single-buffer", "copy_gm_to_ubuf", lambda: timed(ping_pong, 1), lambda: timed(ping_pong, 2)
    ),
    "barriers": (
        "barrier", "PIPE_ALL", lambda: timed(ping_pong, 2, True), lambda: timed(ping_pong, 2)
    ),
    "small tiles": (
        "small-copies", "DataCopy(",
        lambda: run_exponentials(1 << 16, 1024), lambda: run_exponentials(1 << 16, 8192),
    ),
    "narrow tiles": (
        "short-rows", "copy_gm_to_ubuf",
        lambda: unchecked(columns, 1), lambda: unchecked(columns, 16),
    ),
    "sources in one bank group": (
        "bank-conflict", "vadd", lambda: timed(sums, 0), lambda: timed(sums, 256)
    ),
    "one repeat at a time": (
        "short-vectors", "vmul", lambda: timed(squares, 1), lambda: timed(squares, 64)
    ),
    "scalar loop": (
        "scalar-accesses", "tile[index]", lambda: timed(ones, False), lambda: timed(ones, True)
    ),
    "many queue calls": ("issue", "queue.", lambda: timed(fills, 128), lambda: timed(fills, 4096)),
    "late prefetch": (
        "full-queue", "copy_gm_to_ubuf",
        lambda: unchecked(prefetching, False), lambda: unchecked(prefetching, True),
    ),
    "lock step": (
        "cross-core", "CrossCoreSetFlag", lambda: run_handovers(12), lambda: run_handovers(12, 4)
    ),
    "streaming": (
        "bandwidth", None,
        lambda: unchecked(reads, 8, elements=48 << 17, block_dim=48),
        lambda: unchecked(reads, 4, elements=48 << 17, block_dim=48),
    ),
    "uneven shares": (
        "imbalance", None,
        lambda: timed(shares, [5, 1, 1, 1], block_dim=4),
        lambda: timed(shares, [2] * 4, block_dim=4),
    ),
    "one block too many": (
        "imbalance", None,
        lambda: timed(shares, [48] * 49, block_dim=49),
        lambda: timed(shares, [49] * 48, block_dim=48),
    ),
    "one core": (
        "idle-cores", None,
        lambda: timed(shares, [96]), lambda: timed(shares, [2] * 48, block_dim=48),
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_advice_names_the_problem_and_following_it_lowers_the_cycles(case):
    code, source, ill, cured = CASES[case]
    before, after = ill(), cured()
    advice = before.verdict.advice[0]
    assert advice.code == code, str(before.verdict)
    if source:
        assert source in advice.location.source
        assert str(advice.location) in str(advice)
    assert after.cycles < 0.9 * before.cycles
    if code != "bandwidth":
        assert code not in [each.code for each in after.verdict.advice], str(after.verdict)


def test_the_headline_has_the_pipe_its_load_and_the_awaited_line():
    result = run_exponentials(buffers=(1, 2))
    load = next(record for record in result.timeline if record.name == "copy_gm_to_ubuf")
    busy = result.cores[0].utilisation["MTE2"]
    assert result.verdict.headline.startswith(f"MTE2-bound, {busy:.0%} busy; V waits ")
    assert result.verdict.headline.endswith(f"on the load at {load.location}")
    assert str(result.verdict.advice[0]).startswith("`x` has one buffer")


def test_a_kernel_at_its_compute_limit_gets_no_advice():
    verdict = timed(shares, [20] * 48, block_dim=48).verdict
    assert str(verdict) == "V-bound, 100% busy"


def test_a_kernel_that_saturates_memory_is_not_told_to_overlap():
    result = run_exponentials(48 << 17, buffers=(1, 1), blocks=48, check="off")
    assert [advice.code for advice in result.verdict.advice] == ["bandwidth"]


def test_no_pipe_is_blamed_when_all_mostly_wait():
    assert run_handovers().verdict.headline.startswith("bound by waiting")


def test_a_single_tile_is_no_loop_to_improve():
    assert not run_double().verdict.advice


def test_totals_alone_still_give_the_bound_and_the_imbalance():
    verdict = timed(shares, [5, 1, 1, 1], block_dim=4, trace=False).verdict
    assert verdict.headline == "V-bound, 100% busy on aiv0 and 40% on average"
    assert verdict.advice[0].code == "imbalance"


def test_unfinished_and_empty_runs_get_no_advice():
    assert "stopped by `deadlock`" in str(RUNS["deadlock"]().verdict)
    assert str(RUNS["empty"]().verdict) == "the kernel did nothing"
