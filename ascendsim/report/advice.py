"""What to change. Each rule looks for one problem, mostly along the critical path."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from ascendsim.diagnostics import Location
from ascendsim.memory.dtypes import Array
from ascendsim.report.analysis import Analysis
from ascendsim.report.critical_path import Cause, Path
from ascendsim.report.evidence import REPEATED, SATURATED, SIGNIFICANT, Evidence
from ascendsim.report.rows import SCALAR, Rows
from ascendsim.report.run import KIND_NAMES, PIPE_NAMES, Role
from ascendsim.report.wording import counted, rate, size

_MOST_ADVICE = 3
_EFFICIENT_COPY = 16384  # bytes: the vendor's advice for nearly full bandwidth
_EFFICIENT_ROW = 512
_UNEVEN = 1.15

V, M, MTE1, MTE2, MTE3, FIX = map(PIPE_NAMES.index, ("V", "M", "MTE1", "MTE2", "MTE3", "FIX"))
# The pipe that empties a buffer, and the one that then refills it.
_REFILLS = ((V, MTE2), (MTE3, MTE2), (MTE3, V), (MTE1, MTE2), (M, MTE1), (M, MTE2), (FIX, M))


@frozen
class Advice:
    """One problem and its remedy. `cycles` is roughly how much of the run the problem takes."""

    code: str
    problem: str
    remedy: str
    cycles: int
    location: Location | None = None

    def __str__(self) -> str:
        return f"{self.problem}: {self.remedy}"


def advise(rows: Rows, path: Path, analysis: Analysis) -> tuple[Advice, ...]:
    evidence = Evidence(rows, path, analysis)
    rules = [_bandwidth, _imbalance, _idle_cores]
    if rows.count and len(path.row):
        rules += [_short_rows, _fixpipe_rows, _bank_conflicts, _scalar_accesses, _cross_core]
        # No overlap or batching helps a kernel that is only waiting for its bytes.
        if not evidence.saturated:
            rules += [_single_buffer, _barriers, _small_copies, _short_vectors, _full_queue, _issue]
    found = [advice for rule in rules for advice in rule(evidence)]
    return tuple(sorted(found, key=lambda advice: -advice.cycles)[:_MOST_ADVICE])


def _after_barrier_all(e: Evidence) -> Array:
    rows, row = e.rows, e.path.row
    return np.asarray(
        (e.path.cause == Cause.SYNC) & (rows.role[row] == Role.BARRIER) & (rows.pipe[row] == SCALAR)
    )


def _single_buffer(e: Evidence) -> Iterator[Advice]:
    by_flag = ~e.between_work(_after_barrier_all(e) | (e.path.cause == Cause.ISSUE))
    for user, filler in _REFILLS:
        rows, cycles = e.turns(by_flag & (e.pipe[:-1] == user) & (e.pipe[1:] == filler))
        if len(rows) < REPEATED or cycles.sum() < SIGNIFICANT / 2 * e.run.cycles:
            continue
        row, at = e.worst(rows, cycles)
        name = e.run.ops[e.rows.op[row]].target
        # Without names, one line may fill a single buffer in several pieces.
        fills = np.flatnonzero(e.rows.works) if name else rows
        ops = np.unique(e.rows.op[fills[e.rows.site[fills] == e.rows.site[row]]])
        targets = {e.run.ops[op].target_start for op in ops if e.run.ops[op].target == name}
        if len(targets) > 1 or name.endswith("]"):
            continue
        what = f"`{name}` has one buffer" if name else "one buffer is filled again and again"
        yield Advice(
            "single-buffer",
            f"{what}, so {e.name(row)} at {at} and {PIPE_NAMES[user]} take turns",
            "give it two buffers" if name else "alternate between two, each with its own flags",
            int(cycles.sum()),
            at,
        )


def _barriers(e: Evidence) -> Iterator[Advice]:
    marked = _after_barrier_all(e)
    _, hidden = e.turns(e.between_work(marked) & (e.pipe[:-1] != e.pipe[1:]))
    if not e.matters(hidden):
        return
    row, at = e.worst(e.path.row[marked], e.path.cycles[marked])
    if e.recurs(row, e.path.row[marked]):
        yield Advice(
            "barrier",
            f"barriers on all pipes, as at {at}, make the pipes take turns {len(hidden):,} times",
            "order only the pipes that share a buffer, with flags or queues",
            int(hidden.sum()) // 2,
            at,
        )


def _small_copies(e: Evidence) -> Iterator[Advice]:
    rows = e.rows
    small = e.in_gm & (rows.nbytes[e.work] < _EFFICIENT_COPY)
    work = e.work[small]
    streaming = rows.nbytes[work] / e.run.chip.gm.core_bytes_per_cycle + rows.delay[work]
    overhead = np.maximum(e.cycles[small] - streaming, 0)
    if not e.matters(overhead):
        return
    row, at = e.worst(work, overhead)
    if e.recurs(row, work):
        yield Advice(
            "small-copies",
            f"copies as small as the {size(rows.nbytes[row])} at {at} spend "
            f"{e.share(overhead)} of the run starting up",
            f"use larger tiles, of {size(_EFFICIENT_COPY)} or more",
            int(overhead.sum()) // 2,
            at,
        )


def _short_rows(e: Evidence) -> Iterator[Advice]:
    bursts = np.array([op.bursts for op in e.run.ops])[e.rows.op[e.work]]
    length = e.rows.nbytes[e.work] // np.maximum(bursts, 1)
    short = e.in_gm & (bursts >= 16) & (length <= _EFFICIENT_ROW // 4)
    cycles = np.minimum(e.cycles, e.rows.occupancy[e.work])[short]
    if e.matters(cycles):
        row, at = e.worst(e.work[short], cycles)
        op = e.run.ops[e.rows.op[row]]
        yield Advice(
            "short-rows",
            f"{op.name} at {at} moves rows of only {size(op.nbytes // op.bursts)}, "
            f"and such copies take {e.share(cycles)} of the run",
            f"tile so that rows in GM are {size(_EFFICIENT_ROW)} or longer",
            int(cycles.sum()),
            at,
        )


def _fixpipe_rows(e: Evidence) -> Iterator[Advice]:
    rows, path = e.rows, e.run.chip.paths["l0c_to_gm"]
    work = e.work[e.in_gm & (e.pipe == FIX)]
    bursts = np.array([op.bursts for op in e.run.ops])[rows.op[work]]
    lost = (bursts - 1) * path.burst_cycles
    # Rows that adjoin in GM were not charged for.
    excess = rows.occupancy[work] - rows.nbytes[work] / path.bytes_per_cycle - rows.delay[work]
    lost = np.where(excess >= 0.9 * lost, lost, 0)
    if e.matters(lost):
        _, at = e.worst(work, lost)
        yield Advice(
            "fixpipe-rows",
            f"the fixpipe at {at} spends {e.share(lost)} of the run between separate rows",
            "store wider tiles, or dense ones whose `dstStride` is `nSize`",
            int(lost.sum()),
            at,
        )


def _bank_conflicts(e: Evidence) -> Iterator[Advice]:
    work = e.work[e.pipe == V]
    lost = e.rows.delay[work]
    if lost.sum() >= SIGNIFICANT * e.run.cycles:
        row, at = e.worst(work, lost)
        yield Advice(
            "bank-conflict",
            f"UB bank conflicts, most in {e.name(row)} at {at}, take {e.share(lost)} of the run",
            "put two sources an odd multiple of 256 B apart, and pad strides of 256 B or 512 B",
            int(lost.sum()),
            at,
        )


def _short_vectors(e: Evidence) -> Iterator[Advice]:
    rows = e.rows
    short = (e.pipe == V) & (rows.occupancy[e.work] < e.run.chip.vector.latency_cycles)
    draining = np.maximum(e.cycles - rows.occupancy[e.work], 0)[short]
    if e.matters(draining // 2):
        row, at = e.worst(e.work[short], draining)
        yield Advice(
            "short-vectors",
            f"V drains after short instructions, such as {e.name(row)} at {at}, "
            f"for {e.share(draining)} of the run",
            "give each call more repeats, or put independent calls between dependent ones",
            int(draining.sum()),
            at,
        )


def _scalar_accesses(e: Evidence) -> Iterator[Advice]:
    scalar = (e.pipe == SCALAR) & (e.rows.nbytes[e.work] > 0)
    cycles = e.cycles[scalar]
    if e.matters(cycles // 2):
        _, at = e.worst(e.work[scalar], cycles)
        yield Advice(
            "scalar-accesses",
            f"scalar loads and stores, most at {at}, take {e.share(cycles)} of the run",
            "move whole tiles with copies, and work on them with vector instructions",
            int(cycles.sum()),
            at,
        )


def _issue(e: Evidence) -> Iterator[Advice]:
    issuing = e.path.cause == Cause.ISSUE
    cycles = e.path.cycles[issuing]
    if len(cycles) >= 32 and e.matters(cycles // 4):
        _, at = e.worst(e.path.row[issuing], cycles)
        yield Advice(
            "issue",
            f"the pipes wait for the scalar unit to issue calls, as at {at}, "
            f"for {e.share(cycles)} of the run",
            "make fewer and larger calls",
            int(cycles.sum()),
            at,
        )


def _full_queue(e: Evidence) -> Iterator[Advice]:
    marked = e.path.cause == Cause.FULL_QUEUE
    rows, hidden = e.turns(e.between_work(marked) & (e.pipe[:-1] != e.pipe[1:]))
    if e.matters(hidden):
        row, at = e.worst(rows, hidden)
        full = PIPE_NAMES[np.bincount(e.rows.pipe[e.path.row[marked]]).argmax()]
        yield Advice(
            "full-queue",
            f"{e.name(row)} at {at} is issued late, because the queue of {full} is full",
            f"issue it before the long run of {full} instructions",
            int(hidden.sum()),
            at,
        )


def _cross_core(e: Evidence) -> Iterator[Advice]:
    crossing = e.path.cause == Cause.CROSS_CORE
    cycles = e.path.cycles[crossing]
    if e.matters(cycles):
        _, at = e.worst(e.path.row[crossing], cycles)
        yield Advice(
            "cross-core",
            f"{len(cycles):,} cross-core flags, as set at {at}, spend {e.share(cycles)} "
            "of the run on their way",
            "let the sender run ahead with a second workspace, or hand over more at a time",
            int(cycles.sum()),
            at,
        )


def _bandwidth(e: Evidence) -> Iterator[Advice]:
    if not e.saturated:
        return
    level = max(e.analysis.bandwidth, key=lambda each: each.share)
    reuse = "while L2 still holds them" if level.level == "HBM" else "from UB or L1"
    yield Advice(
        "bandwidth",
        f"{level.level} runs at {rate(level.gb_per_s, 'B')}, {level.share:.0%} of its peak",
        f"move fewer bytes, or reuse them {reuse}",
        round(level.share * e.run.cycles),
    )


def _imbalance(e: Evidence) -> Iterator[Advice]:
    balance = max(e.analysis.balance, key=lambda each: each.slowest_cycles)
    if balance.imbalance >= _UNEVEN:
        blocks = sum(block.kind == balance.kind for block in e.run.blocks)
        ragged = blocks % balance.cores
        yield Advice(
            "imbalance",
            f"{balance.slowest} takes {balance.imbalance:.2f} times as long as the average "
            f"{KIND_NAMES[balance.kind]}",
            f"{blocks} blocks do not divide among {balance.cores} cores; use a multiple"
            if ragged
            else "share the work out evenly",
            round(balance.slowest_cycles - balance.mean_cycles),
        )


def _idle_cores(e: Evidence) -> Iterator[Advice]:
    run, chip = e.run, e.run.chip
    counts = {"aic": chip.aic_count, "aiv": chip.aiv_count}
    used = max(e.analysis.balance, key=lambda each: each.cores / counts[each.kind])
    cores = sum(each.cores for each in e.analysis.balance)
    # Twice the cores must save well over what it costs to start them.
    one, these, twice = (chip.launch_overhead_us(n, run.start) for n in (1, cores, 2 * cores))
    pays = run.microseconds(run.cycles) > max(8 * (twice - these), 4 * one)
    half_bandwidth = max(each.share for each in e.analysis.bandwidth) < SATURATED / 2
    if 2 * used.cores <= counts[used.kind] and pays and half_bandwidth:
        yield Advice(
            "idle-cores",
            f"the kernel uses {used.cores} of {counted(counts[used.kind], KIND_NAMES[used.kind])}",
            "split the work over more blocks",
            # Ranked last: the other problems would be there on every core.
            0,
        )
