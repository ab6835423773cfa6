"""Each rule looks for one problem, mostly along the critical path, and says what to try."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from operator import index, itemgetter
from typing import NamedTuple, SupportsIndex

import numpy as np

from ascendsim.diagnostics import Location
from ascendsim.diagnostics.wording import counted
from ascendsim.memory.dtypes import Array
from ascendsim.report.critical_path import Cause
from ascendsim.report.evidence import (
    EFFICIENT_COPY,
    REFILLS,
    REPEATED,
    SATURATED,
    SIGNIFICANT,
    Evidence,
)
from ascendsim.report.retiming import edits
from ascendsim.report.retiming.programs import Edit
from ascendsim.report.rows import NONE, SCALAR
from ascendsim.report.run import KIND_NAMES, PIPE_NAMES, Role
from ascendsim.report.wording import listed, rate, size

_MOST_GROWTH = 8
_EFFICIENT_ROW = 512
_UNEVEN = 1.15

V, MTE2, FIX = map(PIPE_NAMES.index, ("V", "MTE2", "FIX"))


class Suspect(NamedTuple):
    """The fields of an `Advice`, and a change that does as it says or, unless `exact`, more."""

    code: str
    problem: str
    remedy: str
    cycles: int
    location: Location | None = None
    edit: Edit | None = None
    exact: bool = True


def suspects(evidence: Evidence) -> list[Suspect]:
    rules = [_bandwidth, _imbalance, _idle_cores]
    if not evidence.saturated:
        rules.append(_issue)
    if len(evidence.work):
        rules += [_short_rows, _bank_conflicts, _scalar_accesses, _cross_core]
        # No overlap or batching helps a kernel that is only waiting for its bytes.
        if not evidence.saturated:
            rules += [_single_buffer, _barriers, _small_copies, _read_back, _short_vectors]
            rules.append(_full_queue)
    return [suspect for rule in rules for suspect in rule(evidence)]


def _after_barrier_all(e: Evidence) -> Array:
    rows, row = e.rows, e.path.row
    return np.asarray(
        (e.path.cause == Cause.SYNC) & (rows.role[row] == Role.BARRIER) & (rows.pipe[row] == SCALAR)
    )


def _single_buffer(e: Evidence) -> Iterator[Suspect]:
    """All such buffers make one piece of advice, since doubling only some may save nothing."""
    by_flag = ~e.between_work(_after_barrier_all(e) | (e.path.cause == Cause.ISSUE))
    waits = e.waits_for_last_turn(REFILLS)
    fills = e.rows.next_work[waits]
    lost = []
    for user, filler in REFILLS:
        rows, cycles = e.turns(by_flag & (e.pipe[:-1] == user) & (e.pipe[1:] == filler))
        if len(rows) >= REPEATED and filler in e.rows.pipe[waits]:
            lost.append((int(cycles.sum()), user, *e.worst(rows, cycles)))
    if not lost or max(lost)[0] < SIGNIFICANT / 2 * e.run.cycles:
        return
    total, user, row, at = max(lost, key=itemgetter(0))
    names = e.single_buffers([row, *fills[fills != NONE]])
    what = f"{listed(names)} {'have' if names[1:] else 'has'} one buffer"
    yield Suspect(
        "single-buffer",
        f"{what if names else 'one buffer is filled again and again'}, so {e.name(row)} at {at} "
        f"and {PIPE_NAMES[user]} take turns",
        f"give {'each' if names[1:] else 'it'} two buffers"
        if names
        else "alternate between two, each with its own flags",
        total,
        at,
        partial(edits.one_turn_ahead, set(e.rows.site[waits].tolist())),
    )


def _barriers(e: Evidence) -> Iterator[Suspect]:
    marked = _after_barrier_all(e)
    _, hidden = e.turns(e.between_work(marked) & (e.pipe[:-1] != e.pipe[1:]))
    if not e.matters(hidden):
        return
    row, at = e.worst(e.path.row[marked], e.path.cycles[marked])
    if e.recurs(row, e.path.row[marked]):
        yield Suspect(
            "barrier",
            f"barriers on all pipes, as at {at}, make the pipes take turns {len(hidden):,} times",
            "order only the pipes that share a buffer, with flags or queues",
            int(hidden.sum()) // 2,
            at,
        )


def _small_copies(e: Evidence) -> Iterator[Suspect]:
    rows = e.rows
    small = e.in_gm & (rows.nbytes[e.work] < EFFICIENT_COPY)
    work = e.work[small]
    streaming = rows.nbytes[work] / e.run.chip.gm.core_bytes_per_cycle + rows.delay[work]
    overhead = np.maximum(e.cycles[small] - streaming, 0)
    if not e.matters(overhead):
        return
    if not (groups := e.costliest_small_copies()):
        return
    examples = [e.worst(group, np.zeros(len(group))) for group in groups]
    named = (f"{size(rows.nbytes[row])} at {at}" for row, at in examples)
    suspect = Suspect(
        "small-copies",
        f"copies as small as the {' and the '.join(named)} spend {e.share(overhead)} of the run "
        "starting up",
        f"gather them into copies of {size(EFFICIENT_COPY)} or more",
        int(overhead.sum()),
        examples[0][1],
        _free(rows.site[np.concatenate(groups)]),
        exact=False,
    )
    yield _with_larger_tiles(e, suspect, groups)


def _with_larger_tiles(e: Evidence, suspect: Suspect, copies: list[Array]) -> Suspect:
    """A definite remedy, if there is room for the loop of these copies to take more at a time."""
    rows = e.rows
    if not copies or np.isin(rows.role, (Role.SIGNAL, Role.RECEIVE, Role.MEET)).any():
        return suspect
    first, _ = e.worst(copies[0], np.zeros(len(copies[0])))
    turns = np.count_nonzero(rows.site[copies[0]] == rows.site[first])
    most = min(EFFICIENT_COPY / max(rows.nbytes[first], 1), turns / 2, e.room, _MOST_GROWTH)
    if most < 2:
        return suspect
    factor = 2 ** int(math.log2(most))
    edit = partial(edits.larger_tiles, int(rows.site[first]), factor)
    return suspect._replace(remedy=f"make the tiles {factor} times as large", edit=edit, exact=True)


def _free(sites: Iterable[SupportsIndex]) -> Edit:
    return partial(edits.made_free, set(map(index, sites)))


def _read_back(e: Evidence) -> Iterator[Suspect]:
    """The scalar unit waits for a result of V, and only then issues work that does not need it."""
    is_queued = np.flatnonzero(e.pipe != SCALAR)
    before, after = is_queued[:-1], is_queued[1:]
    holds_up = (e.pipe[before] == V) & (after > before + 1) & (e.pipe[after] == MTE2)
    reads, loads = e.work[after[holds_up] - 1], after[holds_up]
    if e.matters(e.cycles[loads]):
        _, at = e.worst(reads, e.cycles[loads])
        _, load = e.worst(e.work[loads], e.cycles[loads])
        yield Suspect(
            "read-back",
            f"reading a result of V at {at} makes the scalar unit wait, and so holds up the load "
            f"at {load}",
            "keep the value on V, or issue the next load before reading it",
            int(e.cycles[loads].sum()),
            at,
            edits.without_read_backs,
        )


def _short_rows(e: Evidence) -> Iterator[Suspect]:
    bursts = np.array([op.bursts for op in e.run.ops])[e.rows.op[e.work]]
    length = e.rows.nbytes[e.work] // np.maximum(bursts, 1)
    short = e.in_gm & (bursts >= 16) & (length <= _EFFICIENT_ROW // 4)
    cycles = np.minimum(e.cycles, e.rows.occupancy[e.work])[short]
    if e.matters(cycles):
        row, at = e.worst(e.work[short], cycles)
        op = e.run.ops[e.rows.op[row]]
        yield Suspect(
            "short-rows",
            f"{op.name} at {at} moves rows of only {size(op.nbytes // op.bursts)}, "
            f"and such copies take {e.share(cycles)} of the run",
            f"tile so that rows in GM are {size(_EFFICIENT_ROW)} or longer",
            int(cycles.sum()),
            at,
            _free(e.rows.site[e.work[short]]),
            exact=False,
        )


def _bank_conflicts(e: Evidence) -> Iterator[Suspect]:
    work = e.work[e.pipe == V]
    lost = e.rows.delay[work]
    if lost.sum() >= SIGNIFICANT * e.run.cycles:
        row, at = e.worst(work, lost)
        yield Suspect(
            "bank-conflict",
            f"UB bank conflicts, most in {e.name(row)} at {at}, take {e.share(lost)} of the run",
            "put two sources an odd multiple of 256 B apart, and pad strides of 256 B or 512 B",
            int(lost.sum()),
            at,
            edits.without_conflicts,
        )


def _short_vectors(e: Evidence) -> Iterator[Suspect]:
    rows = e.rows
    short = (e.pipe == V) & (rows.occupancy[e.work] < e.run.chip.vector.latency_cycles)
    draining = np.maximum(e.cycles - rows.occupancy[e.work], 0)[short]
    if e.matters(draining // 2):
        row, at = e.worst(e.work[short], draining)
        yield Suspect(
            "short-vectors",
            f"V drains after short instructions, such as {e.name(row)} at {at}, "
            f"for {e.share(draining)} of the run",
            "give each call more repeats, or put independent calls between dependent ones",
            int(draining.sum()),
            at,
            edits.without_drains,
            exact=False,
        )


def _scalar_accesses(e: Evidence) -> Iterator[Suspect]:
    scalar = (e.pipe == SCALAR) & (e.rows.nbytes[e.work] > 0)
    cycles = e.cycles[scalar]
    if e.matters(cycles // 2):
        _, at = e.worst(e.work[scalar], cycles)
        yield Suspect(
            "scalar-accesses",
            f"scalar loads and stores, most at {at}, take {e.share(cycles)} of the run",
            "move whole tiles with copies, and work on them with vector instructions",
            int(cycles.sum()),
            at,
            _free(e.rows.site[e.work[scalar]]),
            exact=False,
        )


def _issue(e: Evidence) -> Iterator[Suspect]:
    issuing = e.path.cause == Cause.ISSUE
    cycles = e.path.cycles[issuing]
    if len(cycles) >= 32 and e.matters(cycles // 4):
        _, at = e.worst(e.path.row[issuing], cycles)
        suspect = Suspect(
            "issue",
            f"the pipes wait for the scalar unit to issue calls, as at {at}, "
            f"for {e.share(cycles)} of the run",
            "make fewer and larger calls",
            int(cycles.sum()),
            at,
            edits.without_scalar_work,
            exact=False,
        )
        yield _with_larger_tiles(e, suspect, e.costliest_small_copies())


def _full_queue(e: Evidence) -> Iterator[Suspect]:
    marked = e.path.cause == Cause.FULL_QUEUE
    rows, hidden = e.turns(e.between_work(marked) & (e.pipe[:-1] != e.pipe[1:]))
    if e.matters(hidden):
        row, at = e.worst(rows, hidden)
        full = PIPE_NAMES[np.bincount(e.rows.pipe[e.path.row[marked]]).argmax()]
        yield Suspect(
            "full-queue",
            f"{e.name(row)} at {at} is issued late, because the queue of {full} is full",
            f"issue it before the long run of {full} instructions",
            int(hidden.sum()),
            at,
        )


def _cross_core(e: Evidence) -> Iterator[Suspect]:
    crossing = e.path.cause == Cause.CROSS_CORE
    cycles = e.path.cycles[crossing]
    if e.matters(cycles):
        _, at = e.worst(e.path.row[crossing], cycles)
        yield Suspect(
            "cross-core",
            f"{len(cycles):,} cross-core flags, as set at {at}, spend {e.share(cycles)} "
            "of the run on their way",
            "let the sender run ahead with a second workspace, or hand over more at a time",
            int(cycles.sum()),
            at,
            partial(edits.one_turn_ahead, answers) if (answers := e.answers_awaited()) else None,
            exact=False,  # the answer may carry data that the next turn needs
        )


def _bandwidth(e: Evidence) -> Iterator[Suspect]:
    if not e.saturated:
        return
    level = max(e.analysis.bandwidth, key=lambda each: each.share)
    reuse = "while L2 still holds them" if level.level == "HBM" else "from UB or L1"
    yield Suspect(
        "bandwidth",
        f"{level.level} runs at {rate(level.gb_per_s, 'B')}, {level.share:.0%} of its peak",
        f"move fewer bytes, or reuse them {reuse}",
        round(level.share * e.run.cycles),
    )


def _imbalance(e: Evidence) -> Iterator[Suspect]:
    balance = max(e.analysis.balance, key=lambda each: each.slowest_cycles)
    if balance.imbalance >= _UNEVEN:
        blocks = sum(block.kind == balance.kind for block in e.run.blocks)
        ragged = blocks % balance.cores
        yield Suspect(
            "imbalance",
            f"{balance.slowest} takes {balance.imbalance:.2f} times as long as the average "
            f"{KIND_NAMES[balance.kind]}",
            f"{blocks} blocks do not divide among {balance.cores} cores; use a multiple"
            if ragged
            else "share the work out evenly",
            round(balance.slowest_cycles - balance.mean_cycles),
        )


def _idle_cores(e: Evidence) -> Iterator[Suspect]:
    run, chip = e.run, e.run.chip
    counts = {"aic": chip.aic_count, "aiv": chip.aiv_count}
    used = max(e.analysis.balance, key=lambda each: each.cores / counts[each.kind])
    cores = sum(each.cores for each in e.analysis.balance)
    # Twice the cores must save well over what it costs to start them.
    one, these, twice = (chip.launch_overhead_us(n, run.start) for n in (1, cores, 2 * cores))
    pays = run.microseconds(run.cycles) > max(8 * (twice - these), 4 * one)
    half_bandwidth = max(each.share for each in e.analysis.bandwidth) < SATURATED / 2
    if 2 * used.cores <= counts[used.kind] and pays and half_bandwidth:
        yield Suspect(
            "idle-cores",
            f"the kernel uses {used.cores} of {counted(counts[used.kind], KIND_NAMES[used.kind])}",
            "split the work over more blocks",
            # Ranked last: the other problems would be there on every core.
            0,
        )
