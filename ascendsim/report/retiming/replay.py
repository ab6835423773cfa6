"""A front end that plays recorded programs on a fresh machine."""

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from ascendsim.checks import race_checks
from ascendsim.checks.accesses import Access
from ascendsim.checks.races import RaceLog
from ascendsim.chips import Chip
from ascendsim.diagnostics import Fault, Language, Site
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import Pipe
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U8
from ascendsim.memory.spaces import GM
from ascendsim.memory.storage import Allocation, GlobalMemory
from ascendsim.pipes.flags import Flag
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.recording import Recording
from ascendsim.pipes.scalar import Core
from ascendsim.report.retiming.programs import Kind, Step, Token, Variant
from ascendsim.report.rows import NONE


class Replay:
    """After `run`: `cycles`, or None if it did not finish; `steps` played; and the first `race`."""

    language: Language = "python"

    def __init__(
        self,
        recording: Recording,
        chip: Chip,
        programs: Sequence[Iterable[Step]],
        block_dim: int,
        awaited_rows: Set[int],
    ) -> None:
        self.recording, self.programs, self.awaited_rows = recording, programs, awaited_rows
        # A step's lead has these costs in it already.
        costs: dict[str, Any] = {"scalar_cycles": {**chip.scalar, "operands": 0}}
        self._chip = evolve(chip, **costs)
        self._block_dim = block_dim
        self.passed: dict[int, int] = {}  # when the awaited rows were
        self.waiting: list[Core] = []
        self.calls: dict[tuple[str, Variant], tuple[object, ...]] = {}
        self.cycles: int | None = None
        self.steps = 0
        self.race: tuple[Pipe, Pipe] | None = None

    def player(self, core: Core) -> "_Player":
        return _Player(self, core)

    def run(self, checked: bool = False) -> "Replay":
        recording = self.recording
        options = evolve(
            recording.options,
            block_dim=self._block_dim,
            check="report" if checked else "off",
            data=False,
            trace=False,
            start="repeat",
        )
        arrays = [
            Allocation(name, start, np.zeros(stop - start, U8), padded=True)
            for name, start, stop in recording.arrays
        ]
        machine = Machine(
            name="replay",
            front_end=self,
            entry=recording.sites[0].location,
            kernel_type=recording.kernel_type,
            auto_sync=False,
            chip=self._chip,
            options=options,
            gm=GlobalMemory(arrays),
            resident=recording.resident,
            dirty_l2=recording.dirty_l2,
        )
        machine.addressees.update(recording.addressees)
        machine.run(race_checks(machine, _FirstRace(machine, self)) if checked else [])
        if len(machine.totals) == len(self.programs) and not (machine.running or self.race):
            self.cycles = max(each.end for each in machine.totals.values())
        return self


class _FirstRace(RaceLog):
    """Stops the replay, since one race is enough to refuse a change."""

    def __init__(self, machine: Machine, replay: Replay) -> None:
        super().__init__(machine)
        self._replay = replay

    def add(self, first: Access, second: Access, doubt: str = "", count: int = 1) -> None:
        earlier, later = sorted((first, second), key=lambda each: each.execution.issued)
        self._replay.race = self._replay.race or (earlier.pipe, later.pipe)
        self._machine.halted = True


class _Player:
    def __init__(self, replay: Replay, core: Core) -> None:
        self._replay, self._core = replay, core
        self._site = replay.recording.sites[0]
        self._flags: dict[Token, Flag] = {}

    def site(self, ascendc: bool) -> Site:
        return self._site

    def fault_site(self, fault: Fault) -> Site:
        return self._site

    def state(self) -> Hashable:
        return object()

    def run(self) -> None:
        replay, core = self._replay, self._core
        sites, awaited = replay.recording.sites, replay.awaited_rows
        handlers: list[Callable[[Step], None]]
        handlers = [getattr(self, f"_{kind.name.lower()}") for kind in Kind]
        for step in replay.programs[core.index]:
            replay.steps += 1
            self._site = sites[step.site]
            if step.lead:
                core.advance(step.lead)
            handlers[step.kind](step)
            if step.row in awaited:
                core.take_turn()
                replay.passed[step.row] = core.time
                while replay.waiting:
                    replay.waiting.pop().wake(core.time + 1)

    def _nothing(self, step: Step) -> None:
        pass

    def _execute(self, step: Step) -> None:
        bypasses = self._site in self._replay.recording.bypassing_sites
        gm = Address(GM, step.address, U8, None, bypasses) if step.address else None
        key, calls = (self._core.kind, step.subject), self._replay.calls
        self._core.issue(calls.get(key) or calls.setdefault(key, self._call(step.subject)), gm)

    def _call(self, variant: Variant) -> tuple[object, ...]:
        call = (partial(_same, self._instruction(variant)),)
        plan = self._core.planner.plan(call)
        plan.problems = []
        plan.footprint = plan.reach  # without data, a gather might read any of it
        occupancy = (plan.occupancy - (0 if variant.conflicts else plan.conflict)) * variant.length
        plan.latency += occupancy - plan.occupancy
        plan.occupancy = occupancy
        return call

    def _instruction(self, variant: Variant) -> Instruction:
        instruction = self._replay.recording.ops[variant.op].instruction
        assert instruction
        return instruction

    def _access(self, step: Step) -> None:
        instruction = self._instruction(step.subject)
        at = next(value for _, value in instruction.operands if isinstance(value, Address))
        self._core.scalar_memory.access(at, 0 if instruction.accesses[0][1] else None)

    def _flag(self, token: Token) -> Flag:
        if token in self._flags:
            return self._flags.pop(token)
        return self._flags.setdefault(token, Flag(self._core.launch.ops, token.src, token.dst, 0))

    def _set(self, step: Step) -> None:
        self._core.set_flag(self._flag(step.subject), self._site)

    def _wait(self, step: Step) -> None:
        self._core.wait_flag(self._flag(step.subject), self._site, by_queue=bool(step.address))

    def _barrier(self, step: Step) -> None:
        self._core.barrier(step.pipe, self._site)

    def _drain(self, step: Step) -> None:
        self._core.drain([self._core.pipelines[step.pipe]], self._site)

    def _signal(self, step: Step) -> None:
        mode, flag_id = step.subject
        self._core.signal(step.pipe, mode, flag_id, self._site)

    def _receive(self, step: Step) -> None:
        self._core.counters.wait(self._core, step.subject, self._site)

    def _meet(self, step: Step) -> None:
        core, replay, (row, lag) = self._core, self._replay, step.subject
        core.take_turn()
        while row != NONE and row not in replay.passed:
            replay.waiting.append(core)
            core.block(("software", ""), self._site)
        core.time = max(core.time, replay.passed.get(row, core.time) + lag, core.scheduler.now)


def _same(instruction: Instruction) -> Instruction:
    return instruction
