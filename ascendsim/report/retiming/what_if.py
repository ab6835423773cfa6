"""`Result.what_if`: the changes that a user names, by their lines."""

from collections.abc import Iterable
from functools import partial
from pathlib import PurePath
from typing import TypeAlias

import numpy as np
from attrs import frozen

from ascendsim.diagnostics import Location
from ascendsim.memory.dtypes import Array
from ascendsim.report.retiming import edits
from ascendsim.report.retiming.needless import removal
from ascendsim.report.retiming.programs import Edit
from ascendsim.report.retiming.retimer import Retimer
from ascendsim.report.rows import Rows
from ascendsim.report.run import Role

Line: TypeAlias = Location | str | int
Lines: TypeAlias = Line | Iterable[Line]


@frozen
class WhatIf:
    """A run as it would be after a change. `saving` is in cycles, a shorter launch included.

    `races` is whether removing synchronisation made the run racy, or None if that was not checked.
    """

    cycles: int
    duration_us: float
    saving: int
    races: bool | None = None

    def __str__(self) -> str:
        change = f"saves {self.saving:,}" if self.saving >= 0 else f"costs {-self.saving:,}"
        warning = ", but races" if self.races else ""
        return f"{self.cycles:,} cycles, {self.duration_us:.2f} us: {change} cycles{warning}"


def what_if(
    retimer: Retimer,
    remove: Lines,
    free: Lines,
    second_buffer: Lines,
    bank_conflicts: bool,
    block_dim: int | None,
) -> WhatIf:
    rows, run = retimer.rows, retimer.run
    syncs = _rows_at(rows, remove, (Role.SET, Role.WAIT, Role.BARRIER), "flag or barrier")
    work = _rows_at(rows, free, (Role.WORK,), "instruction")
    waits = _rows_at(rows, second_buffer, (Role.WAIT, Role.RECEIVE), "wait for a buffer")
    changes: list[Edit] = [
        partial(edits.made_free, set(rows.site[work].tolist())),
        partial(edits.one_turn_ahead, set(rows.site[waits].tolist())),
        *([] if bank_conflicts else [edits.without_conflicts]),
    ]
    if block_dim is not None and not 0 < block_dim <= run.block_dim:
        raise ValueError(
            f"`block_dim` of what_if must be from 1 to {run.block_dim}, got {block_dim}"
        )
    if block_dim is not None and not retimer.blocks_are_independent:
        raise ValueError("what_if cannot join blocks that synchronise, or those of a mixed kernel")
    removed = removal(rows, syncs)
    saving = retimer.saving([removed, *changes], block_dim=block_dim)
    if saving is None:
        raise ValueError("what_if cannot replay this run faithfully, or it hangs after the change")
    races = None
    if len(syncs) and retimer.is_race_free([]):
        races = not retimer.is_race_free([removed])
    cycles = run.cycles - saving + retimer.launch_saving(block_dim)
    return WhatIf(cycles, run.duration_us - run.microseconds(saving), saving, races)


def _rows_at(rows: Rows, lines: Lines, roles: tuple[Role, ...], noun: str) -> Array:
    """The rows with these roles that the lines issued, themselves or through a function."""
    found = np.zeros(rows.count, bool)
    for line in [lines] if isinstance(lines, Line) else lines:
        name = f"{line.file}:{line.line}" if isinstance(line, Location) else str(line)
        file, _, number = name.rpartition(":")
        is_there = [
            any(str(at) == number and _ends_with(path, file) for path, at in site.path())
            for site in rows.run.sites
        ]
        chosen = np.array(is_there)[rows.site] & np.isin(rows.role, roles)
        if not chosen.any():
            raise ValueError(f"the run has no {noun} at line {line}")
        found |= chosen
    return np.flatnonzero(found)


def _ends_with(path: str, tail: str) -> bool:
    parts = PurePath(tail).parts
    return not parts or PurePath(path).parts[-len(parts) :] == parts
