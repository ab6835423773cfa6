"""What a scalar unit issued, in program order. Findings are explained from it after the run."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple, Protocol

from ascendsim.diagnostics import Site
from ascendsim.diagnostics.locations import Chain, Wrappers
from ascendsim.isa.pipe import Pipe, S
from ascendsim.memory.spaces import GM
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.entries import CALL, EXECUTE, SET
from ascendsim.pipes.notes import WIDTH, Notes
from ascendsim.pipes.plans import Plan

# A wait for a cross-core flag. The other kinds of step are those of a pipeline's entries.
RECEIVE = CALL + 1


class Step(NamedTuple):
    kind: int
    pipe: Pipe
    subject: Any  # as in a pipeline's entry; the id for RECEIVE
    site: Site
    gm: tuple[Allocation, int] | None


class Execution(Protocol):
    """What tells which step issued an instruction."""

    plan: Plan
    site: Site
    address: int
    stamp: int
    allocation: Allocation | None


class Journal:
    """Its steps are read once the run is over."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    @property
    def is_whole(self) -> bool:
        return self._notes.are_whole

    @cached_property
    def steps(self) -> list[Step]:
        return [
            Step(kind, pipe, subject, site, allocation and (allocation, address))
            for kind, pipe, subject, site, allocation, address in zip(
                *[iter(self._notes.fields)] * WIDTH, strict=True
            )
        ]

    @cached_property
    def paths(self) -> list[Chain]:
        """Of each step."""
        path_of = cache(lambda site: site.location.path())
        return [path_of(step.site) for step in self.steps]

    @cached_property
    def wrappers(self) -> Wrappers:
        working = {step.site for step in self.steps if step.kind in (EXECUTE, CALL)}
        return Wrappers(site.location for site in working)

    def position(self, execution: Execution) -> int | None:
        """Which of the steps issued `execution`."""
        if execution.plan.pipe is S and execution.allocation:
            found = self._instructions.get((execution.site, execution.address), [])[:1]
        else:
            found = self._instructions.get(execution.plan.pipe, [])[
                execution.stamp - 1 : execution.stamp
            ]
        return found[0] if found else None

    def iteration(self, position: int) -> int | None:
        """How often the core had come to a step's line before, if it comes there more than once."""
        visits = self._visits[self.paths[position]]
        return max(0, bisect_right(visits, position) - 1) if len(visits) > 1 else None

    def of_execution(self, execution: Execution) -> "_Executed":
        return _Executed(self, execution)

    def of_step(self, position: int | None = None) -> "_Noted":
        """By default, the step that is about to be noted."""
        return _Noted(self, self._notes.count if position is None else position)

    def of_call(self, site: Site) -> "_Reached | None":
        """The call that is now being made."""
        return _Reached(self, site, self._notes.count) if self.is_whole else None

    @cached_property
    def _instructions(self) -> dict[Hashable, list[int]]:
        """Their positions, by pipe; scalar accesses to GM, by site and address."""
        positions: defaultdict[Hashable, list[int]] = defaultdict(list)
        for position, (kind, pipe, _, site, gm) in enumerate(self.steps):
            if kind == EXECUTE:
                positions[(site, gm[1]) if gm and pipe is S else pipe].append(position)
        return dict(positions)

    @cached_property
    def _by_path(self) -> dict[Chain, list[int]]:
        positions = defaultdict(list)
        for position, path in enumerate(self.paths):
            positions[path].append(position)
        return dict(positions)

    @cached_property
    def _visits(self) -> dict[Chain, list[int]]:
        """Where each execution of each line begins."""
        return {path: self._beginnings(positions) for path, positions in self._by_path.items()}

    def _beginnings(self, positions: list[int]) -> list[int]:
        runs = [at for at, last in zip(positions, [-2, *positions], strict=False) if at > last + 1]
        if len(runs) > 1:
            return runs
        # The line is alone in its loop, or is one call that issues several instructions.
        issues = [at for at in positions if self.steps[at].kind == EXECUTE]
        names = {self.steps[at].subject.instruction.name for at in issues}
        return issues if len(names) == 1 else runs


def _buffers(steps: list[Step]) -> Iterator[Hashable]:
    for step in steps:
        if step.kind == EXECUTE:
            regions = (region for region, _ in step.subject.instruction.accesses)
            yield from (each.buffer for each in regions if each.buffer and each.space is not GM)


class _Noted(NamedTuple):
    journal: Journal
    position: int | None

    def iteration(self) -> int | None:
        journal, at = self
        return journal.iteration(at) if at is not None and at < len(journal.steps) else None

    def buffers(self) -> Iterator[Hashable]:
        journal, at = self
        return _buffers([] if at is None else journal.steps[at : at + 1])


class _Executed(NamedTuple):
    journal: Journal
    execution: Execution

    def iteration(self) -> int | None:
        return _Noted(self.journal, self.journal.position(self.execution)).iteration()

    def buffers(self) -> Iterator[Hashable]:
        return _Noted(self.journal, self.journal.position(self.execution)).buffers()


class _Reached(NamedTuple):
    """A call that was in progress when the journal had `length` steps."""

    journal: Journal
    site: Site
    length: int

    def iteration(self) -> int | None:
        journal, path = self.journal, self.site.location.path()
        positions = journal._by_path.get(path, [])
        # AllocTensor waits only some of the time, so waits do not count a line's visits.
        if not any(journal.steps[at].kind in (EXECUTE, SET) for at in positions[:8]):
            return None
        visits = journal._visits[path]
        before = bisect_left(visits, self.length)
        is_alone = positions[-1] - positions[0] < len(positions)
        if not is_alone and self.length and journal.paths[self.length - 1] == path:
            before -= 1  # this execution has issued something already
        return before if before or len(visits) > 1 else None

    def buffers(self) -> Iterator[Hashable]:
        positions = self.journal._by_path.get(self.site.location.path(), [])
        return _buffers([self.journal.steps[at] for at in positions])
