"""Turns a timeline back into what each scalar unit did, with all its waiting left out."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ascendsim.isa.pipe import ALL, PIPES, Pipe, S
from ascendsim.memory.dtypes import Array
from ascendsim.memory.spaces import REG
from ascendsim.pipes.recording import Recording
from ascendsim.report.rows import NONE, SCALAR, Rows
from ascendsim.report.run import Role


class Kind(IntEnum):
    """What a step does. The comments give its subject."""

    NOTHING = 0
    EXECUTE = 1  # a Variant
    ACCESS = 2  # a Variant, of the scalar unit's own load or store in UB
    SET = 3  # a Token
    WAIT = 4  # a Token
    BARRIER = 5
    DRAIN = 6  # the scalar unit waits for a pipe, to read its register
    SIGNAL = 7  # the mode and id of a cross-core flag
    RECEIVE = 8  # its id
    MEET = 9  # the row of another core that it follows, and by how many cycles


class Variant(NamedTuple):
    """An instruction of the timeline, perhaps changed."""

    op: int
    length: int = 1  # so many times as long
    conflicts: bool = True


class Token(NamedTuple):
    """Joins one set to one wait, so that a change need not find free event ids."""

    src: Pipe
    dst: Pipe
    number: object


class Step(NamedTuple):
    lead: float  # the scalar unit's own work before it
    kind: Kind
    pipe: Pipe
    subject: Any
    site: int
    address: int = 0
    row: int = NONE

    def skipped(self) -> "Step":
        return self._replace(kind=Kind.NOTHING)


Program: TypeAlias = list[Step]
Edit: TypeAlias = Callable[[Iterable[Step]], Iterable[Step]]


def programs_of(rows: Rows, recording: Recording) -> list[Program]:
    """One for each of the run's blocks."""
    order, reader = rows.program_order, _Reader(rows, recording)
    bounds = np.searchsorted(rows.block[order], np.arange(len(rows.run.blocks) + 1))
    return [reader.program(at, order[bounds[at] : bounds[at + 1]]) for at in range(len(bounds) - 1)]


class _Reader:
    def __init__(self, rows: Rows, recording: Recording) -> None:
        self._rows, self._recording = rows, recording
        self._on_scalar = rows.pipe == SCALAR
        self._done = np.where(self._on_scalar, rows.end, rows.issued)
        costs = rows.run.chip.scalar
        by_role = {Role.WORK: "issue", Role.BARRIER: "barrier", Role.SIGNAL: "cross_core"}
        by_role |= {Role.SET: "flag", Role.WAIT: "flag"}
        self._cost = np.array([costs.get(by_role.get(role, ""), 0) for role in Role])[rows.role]
        self._cost[self._on_scalar & rows.works] = 0
        is_set = rows.role == Role.SET
        self._begun = np.where(self._on_scalar & is_set, rows.end, rows.issued) - self._cost
        self._by_done: dict[int, Array] = {}

    def program(self, block: int, order: Array) -> Program:
        rows, totals = self._rows, self._rows.run.blocks[block]
        stalls = np.array(self._recording.queue_stalls.get(totals.index, ()), np.int64)
        stalled = dict(zip(stalls[::2].tolist(), stalls[1::2].tolist(), strict=True))
        leads = self._begun[order] - np.append(totals.start, self._done[order])[:-1]
        columns = rows.op, rows.role, rows.pipe, rows.site, rows.detail, rows.issued, rows.end
        steps: Program = []
        for row, lead, op, role, pipe, site, address, issued, end in zip(
            order.tolist(), leads.tolist(), *(each[order].tolist() for each in columns), strict=True
        ):
            if pipe != SCALAR:
                lead -= stalled.get(issued, 0)
            step = Step(max(lead, 0), Kind.NOTHING, PIPES[pipe], None, site, address, row)
            if role == Role.WORK and pipe == SCALAR:
                steps += self._scalar_work(step, op, end - issued)
            else:
                kind, subject = self._meaning(row, op, role)
                pipe = ALL if kind is Kind.BARRIER and pipe == SCALAR else step.pipe
                steps.append(Step(step.lead, kind, pipe, subject, site, address, row))
        if totals.end > rows.end[order].max(initial=totals.start):  # the scalar unit ends last
            last = self._done[order].max(initial=totals.start)
            steps.append(Step(int(totals.end - last), Kind.NOTHING, S, None, 0))
        return steps

    def _meaning(self, row: int, index: int, role: int) -> tuple[Kind, Any]:
        op = self._recording.ops[index]
        if role == Role.WORK:
            return Kind.EXECUTE, Variant(index)
        if op.flag:
            number = row if role == Role.SET else int(self._rows.waker[row])
            return Kind.SET if role == Role.SET else Kind.WAIT, Token(*op.flag[:2], number)
        if op.counter:
            return (
                (Kind.SIGNAL, op.counter) if role == Role.SIGNAL else (Kind.RECEIVE, op.counter[1])
            )
        return (Kind.BARRIER, None) if role == Role.BARRIER else self._meeting(row)

    def _scalar_work(self, step: Step, index: int, cycles: int) -> Program:
        instruction = self._recording.ops[index].instruction
        if instruction is None or step.address:  # GM is behind a cache that a replay lacks
            return [step._replace(lead=step.lead + cycles)]
        access = step._replace(kind=Kind.ACCESS, subject=Variant(index))
        if instruction.accesses[0][0].space is not REG:
            return [access]
        return [Step(0, Kind.DRAIN, Pipe.V, None, step.site), access._replace(lead=0, pipe=S)]

    def _meeting(self, row: int) -> tuple[Kind, Any]:
        """Software synchronisation follows whatever the other core had last done."""
        rows = self._rows
        sender = next(i for i, each in enumerate(rows.run.blocks) if each.index == rows.detail[row])
        if sender not in self._by_done:
            self._by_done[sender] = rows.program_order[rows.block[rows.program_order] == sender]
        theirs = self._by_done[sender]
        before = np.searchsorted(self._done[theirs], rows.end[row]) - 1
        if rows.end[row] == rows.start[row] or before < 0:
            return Kind.MEET, (NONE, int(rows.end[row] - rows.start[row]))
        return Kind.MEET, (int(theirs[before]), int(rows.end[row] - self._done[theirs[before]]))
