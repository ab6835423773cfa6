"""A decoded instruction."""

from collections.abc import Callable

from attrs import Factory, frozen

from ascendsim.diagnostics import Problem
from ascendsim.isa.immediates import Immediate
from ascendsim.isa.pipe import Pipe
from ascendsim.isa.steps import Step
from ascendsim.isa.work import Work
from ascendsim.memory.address import Address
from ascendsim.memory.regions import Planes, Region

Shown = Address | Immediate | int | float | str
Operands = tuple[tuple[str, Shown], ...]


@frozen
class UnitFlag:
    """`mode` 2 or 3 over `units`, which has one bit for each 512 B of L0C."""

    mode: int
    units: int


@frozen(eq=False)
class Instruction:
    """An intrinsic with its operands checked. GM regions are relative to the GM operand."""

    name: str
    pipe: Pipe
    steps: tuple[Step, ...]
    work: Work
    operands: Operands = ()
    problems: tuple[Problem, ...] = ()
    # For addresses that depend on data: gives the true steps when the instruction completes.
    # `steps` then holds what is known beforehand, and stands in when there is no data.
    resolve: Callable[[Planes], tuple[Step, ...]] | None = None
    # "add", "max" or "min" for an atomic store, whose steps also read their destination.
    atomic: str | None = None
    unit_flag: UnitFlag | None = None
    immediate: Immediate | None = None
    # Padding that the hardware may consume although the result here does not depend on it.
    doubtful_reads: tuple[Region, ...] = ()
    accesses: "tuple[tuple[Region, bool], ...]" = Factory(
        lambda self: accesses_of(self.steps), takes_self=True
    )
    # Where `resolve` may lead beyond `accesses`. Auto-sync, which sees no data, must allow for it.
    possible_accesses: "tuple[tuple[Region, bool], ...]" = ()
    # Why it may reach further in a local memory than its author expects.
    overrun_help: str = ""


def accesses_of(steps: tuple[Step, ...]) -> tuple[tuple[Region, bool], ...]:
    """Each region that `steps` touch, once for reading and once for writing (True)."""
    reads = [(src, False) for step in steps for src in step.srcs]
    return tuple(dict.fromkeys(reads + [(step.dst, True) for step in steps]))
