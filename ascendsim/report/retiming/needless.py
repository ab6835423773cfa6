"""The barriers and flags that a run is free of races without, or with less of."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import frozen

from ascendsim.diagnostics import Location
from ascendsim.isa.pipe import FLAG_PAIRS_OF, Pipe, S
from ascendsim.memory.dtypes import Array
from ascendsim.report.blame import Blame
from ascendsim.report.retiming import edits
from ascendsim.report.retiming.programs import Edit
from ascendsim.report.retiming.replay import Replay
from ascendsim.report.retiming.retimer import Retimer
from ascendsim.report.rows import NONE, SCALAR, Rows, sum_by
from ascendsim.report.run import Role

Pairs: TypeAlias = tuple[tuple[Pipe, Pipe], ...]

_MOST_PAIRS = 4
_NOTICEABLE = 0.002  # of the run's cycles
# Queues make flags too, but not on lines that could be deleted.
_WRITTEN_BY_HAND = re.compile("flag|barrier|sync", re.IGNORECASE)


@frozen
class NeedlessSync:
    """A change that leaves this run, with its shapes, free of races.

    `replacement` has the pairs of pipes that a barrier on all pipes must still order, and is empty
    if the call can go. `saving` is in cycles, once the changes listed before it are made.
    """

    location: Location
    call: str  # "barrier on all pipes", "barrier" or "flag"
    replacement: tuple[tuple[str, str], ...]
    saving: int
    set_location: Location | None = None  # of a flag

    def __str__(self) -> str:
        if self.set_location:
            return f"remove the wait at {self.location} and its set at {self.set_location}"
        if not self.replacement:
            return f"remove the {self.call} at {self.location}"
        needs = (
            f"a barrier on {a}" if a == b else f"a flag from {a} to {b}"
            for a, b in self.replacement
        )
        return f"narrow the {self.call} at {self.location} to {' and '.join(needs)}"


class _Change(NamedTuple):
    rows: Array
    pairs: Pairs
    edit: Edit


def needless_sync(retimer: Retimer) -> list[NeedlessSync] | None:
    """None if that cannot be told, as when the run has races already."""
    candidates = list(_candidates(retimer))
    if not candidates:
        return []
    at_best = retimer.saving([removal(retimer.rows, np.concatenate(candidates))])
    least = _NOTICEABLE * retimer.run.cycles
    if at_best is None or at_best <= least:
        return None if at_best is None else []
    unchanged = retimer.replay(checked=True)
    if not (unchanged and unchanged.cycles):
        return None
    changes: list[_Change] = []
    cycles = [unchanged.cycles]
    for rows in candidates:
        if found := _weakest(retimer, rows, [each.edit for each in changes]):
            changes.append(found[0])
            cycles.append(found[1])
    savings, total = (-np.diff(cycles)).tolist(), cycles[0] - cycles[-1]
    # One that saves nothing by itself stays on the list if the others' savings depend on it.
    paying = [each.edit for each, saving in zip(changes, savings, strict=True) if saving > least]
    is_enough = len(paying) < len(changes) and (retimer.saving(paying) or 0) >= total - least
    return [
        _described(retimer, change, saving)
        for change, saving in zip(changes, savings, strict=True)
        if total > least and (saving > least or not is_enough)
    ]


def _candidates(retimer: Retimer) -> Iterator[Array]:
    """The rows of each line that waits: barriers on all pipes first, then the longest waits."""
    rows, run = retimer.rows, retimer.run
    waits = np.isin(rows.role, (Role.WAIT, Role.BARRIER))
    on_scalar = waits & (rows.pipe == SCALAR)
    waited = sum_by(rows.site, np.where(waits, rows.end - rows.start, 0), len(run.sites))
    excluded = set(rows.site[~waits & (rows.role != Role.SET)].tolist())
    if _scalars_share_gm(retimer):
        from_scalar = waits & (rows.waker != NONE) & (rows.pipe[rows.waker] == SCALAR)
        excluded |= set(rows.site[on_scalar | from_scalar].tolist())
    on_all = set(rows.site[on_scalar & (rows.role == Role.BARRIER)].tolist())
    for site in sorted(
        np.flatnonzero(waited).tolist(), key=lambda s: (s not in on_all, -waited[s])
    ):
        at = run.sites[site]
        if site not in excluded and _WRITTEN_BY_HAND.search(run.sources[at.file].get(at.line, "")):
            yield np.flatnonzero(waits & (rows.site == site))


def _scalars_share_gm(retimer: Retimer) -> bool:
    """A replay does not check the scalar unit's accesses to GM, so what orders them must stay."""
    rows = retimer.rows
    addresses = rows.detail[rows.works & (rows.pipe == SCALAR)]
    stored = retimer.recording.stored_arrays
    return any(((each.start <= addresses) & (addresses < each.stop)).any() for each in stored)


def removal(rows: Rows, chosen: Array) -> Edit:
    """Of some barriers, sets and waits, with the other end of each flag."""
    waits = np.flatnonzero(np.isin(rows.waker, chosen) & (rows.role == Role.WAIT))
    both_ends = {*chosen.tolist(), *waits.tolist(), *rows.waker[chosen].tolist()} - {NONE}
    return partial(edits.without_rows, both_ends)


def _weakest(retimer: Retimer, rows: Array, made: list[Edit]) -> tuple[_Change, int] | None:
    """The least that can take the place of `rows`, and the cycles with it."""
    table, first = retimer.rows, rows[0]
    is_on_all = table.role[first] == Role.BARRIER and table.pipe[first] == SCALAR
    legal = FLAG_PAIRS_OF[retimer.run.blocks[table.block[first]].kind]

    def attempt(pairs: Pairs) -> tuple[_Change, Replay | None]:
        edit = partial(edits.narrowed, int(table.site[first]), pairs)
        change = _Change(rows, pairs, edit if pairs else removal(table, rows))
        return change, retimer.replay([*made, change.edit], checked=True)

    change, replay = attempt(())
    while replay and not replay.cycles:
        race = replay.race
        if not (is_on_all and race) or race in change.pairs or len(change.pairs) == _MOST_PAIRS:
            return None
        if race not in legal and (race[0] is not race[1] or race[0] is S):
            return None
        change, replay = attempt((*change.pairs, race))
    # A later pair may order, through a third pipe, what an earlier one was added for.
    for pair in change.pairs[:-1]:
        fewer, again = attempt(tuple(each for each in change.pairs if each != pair))
        if again and again.cycles:
            change, replay = fewer, again
    return (change, replay.cycles) if replay and replay.cycles else None


def _described(retimer: Retimer, change: _Change, saving: int) -> NeedlessSync:
    rows, row, blame = retimer.rows, change.rows[-1], Blame(retimer.run)
    at = blame.line(rows.site[row])
    if rows.role[row] == Role.WAIT:
        return NeedlessSync(at, "flag", (), saving, blame.line(rows.site[rows.waker[row]]))
    call = "barrier on all pipes" if rows.pipe[row] == SCALAR else "barrier"
    return NeedlessSync(at, call, tuple((a.name, b.name) for a, b in change.pairs), saving)
