"""Prices changes to one run."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

from ascendsim.pipes.recording import Recording
from ascendsim.report.retiming import edits
from ascendsim.report.retiming.programs import Edit, Kind, Program, Step, programs_of
from ascendsim.report.retiming.replay import Replay
from ascendsim.report.rows import Rows

_FAITHFUL = 0.05  # how far the unchanged replay may be from the run
_CHECKED_COST = 2  # of a step, with the race checks on


class Retimer:
    """Each replay takes its steps from `budget`; one that might not fit is not begun."""

    def __init__(self, rows: Rows, recording: Recording, budget: float = math.inf) -> None:
        self.rows, self.run, self.recording, self._budget = rows, rows.run, recording, budget

    @cached_property
    def programs(self) -> list[Program]:
        return programs_of(self.rows, self.recording)

    @cached_property
    def _awaited_rows(self) -> set[int]:
        return {s.subject[0] for each in self.programs for s in each if s.kind == Kind.MEET} - {-1}

    @cached_property
    def baseline(self) -> int | None:
        """The cycles of an unchanged replay; None if it is not to be trusted."""
        replay = self.replay()
        if replay is None or replay.cycles is None:
            return None
        is_faithful = abs(replay.cycles - self.run.cycles) <= _FAITHFUL * self.run.cycles
        return replay.cycles if is_faithful else None

    def replay(
        self, changes: Sequence[Edit] = (), *, checked: bool = False, block_dim: int | None = None
    ) -> Replay | None:
        """None if the budget is spent."""
        weight = _CHECKED_COST if checked else 1
        if weight * self.rows.count > self._budget:
            return None
        programs = self.programs if block_dim is None else self._on_fewer_blocks(block_dim)
        changed = [_changed(each, changes) for each in programs]
        blocks = block_dim or self.run.block_dim
        replay = Replay(self.recording, self.run.chip, changed, blocks, self._awaited_rows)
        self._budget -= weight * replay.run(checked).steps
        return replay

    def saving(self, changes: Sequence[Edit], *, block_dim: int | None = None) -> int | None:
        """In cycles, with those of a shorter launch; None if it cannot be measured."""
        replay = self.baseline and self.replay(changes, block_dim=block_dim)
        if not (self.baseline and replay and replay.cycles is not None):
            return None
        return self.baseline - replay.cycles + self.launch_saving(block_dim)

    def is_race_free(self, changes: Sequence[Edit]) -> bool:
        replay = self.replay(changes, checked=True)
        return bool(replay and replay.cycles)

    def launch_saving(self, block_dim: int | None) -> int:
        if block_dim is None:
            return 0
        run, cores = self.run, len({block.name for block in self.run.blocks})
        before, after = (
            run.chip.launch_overhead_us(n, run.start) for n in (cores, min(cores, block_dim))
        )
        return round((before - after) * run.chip.clock_mhz)

    @cached_property
    def blocks_are_independent(self) -> bool:
        """Whether each is one core's, and waits for no other."""
        meetings = {Kind.SIGNAL, Kind.RECEIVE, Kind.MEET}
        return len(self.programs) == self.run.block_dim and not any(
            step.kind in meetings for program in self.programs for step in program
        )

    def _on_fewer_blocks(self, block_dim: int) -> list[Program]:
        return [edits.joined(self.programs[first::block_dim]) for first in range(block_dim)]


def _changed(steps: Iterable[Step], changes: Sequence[Edit]) -> Iterable[Step]:
    for change in changes:
        steps = change(steps)
    return steps
