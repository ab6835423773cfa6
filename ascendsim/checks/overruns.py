"""Bytes that a write spills out of its buffer, and that are then read through another one."""

from collections import defaultdict

from attrs import define

from ascendsim.diagnostics import Problem
from ascendsim.memory.address import Buffer
from ascendsim.memory.regions import Region
from ascendsim.memory.units import BLOCK_BYTES, ceil_div
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.observers import Observer


@define(eq=False)
class _Spill:
    execution: Execution
    region: Region
    buffer: Buffer
    blocks: int  # one bit for each block outside `buffer` that nothing has written since


class OverrunCheck(Observer):
    """It starts to watch at the first overrun, so other kernels pay nothing for it."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._spills: defaultdict[CoreState, list[_Spill]] = defaultdict(list)
        for planner in machine.planners.values():
            planner.on_spill = self._start

    def _start(self) -> None:
        if self._watch not in self._machine.hooks.local:
            self._machine.hooks.local.append(self._watch)
            self._machine.hooks.gm.append(self._watch)

    def finished(self, core: CoreState) -> None:
        self._spills.pop(core, None)

    def _watch(self, execution: Execution) -> None:
        spills = self._spills[execution.core]
        for region, writes in execution.plan.instruction.accesses if spills else ():  # reads first
            for spill in spills:
                if spill.region.space is region.space and spill.blocks & region.blocks:
                    if writes:
                        spill.blocks &= ~region.blocks
                    else:
                        self._judge(spill, execution, region)
        spills[:] = [spill for spill in spills if spill.blocks]
        for region in execution.plan.spills:
            assert region.buffer
            outside = region.blocks & ~_blocks_of(region.buffer)
            spills.append(_Spill(execution, region, region.buffer, outside))

    def _judge(self, spill: _Spill, execution: Execution, read: Region) -> None:
        victim = read.buffer
        # Buffers that overlap are views of the same memory.
        if victim is None or _blocks_of(victim) & _blocks_of(spill.buffer):
            return
        blocks, shared = spill.blocks & read.blocks & _blocks_of(victim), read.shared(spill.region)
        if not (blocks and shared):
            return
        start = max(shared[0], ((blocks & -blocks).bit_length() - 1) * BLOCK_BYTES)
        stop = min(shared[1], blocks.bit_length() * BLOCK_BYTES)
        writer, reader = spill.execution.plan.instruction, execution.plan.instruction
        name, first, last = spill.buffer
        problem = Problem(
            "tensor-overrun",
            f"{writer.name} runs out of `{name}` and overwrites {read.space.name} bytes "
            f"{start}..{stop} in `{victim.name}`, which are then read",
            writer.overrun_help or f"reduce the count or the repeats, or make `{name}` larger",
            notes=("to fill neighbouring buffers at once, cut both tensors from one buffer",),
            explains=("tensor-overrun",),
        )
        written = f"{spill.region.start}..{spill.region.stop}"
        self._machine.log.add(
            problem,
            spill.execution.label(f"writes bytes {written}, but `{name}` is {first}..{last}"),
            execution.label(f"{reader.name} reads them as `{victim.name}`"),
            key=(problem.code, spill.execution.site.location),
        )


def _blocks_of(buffer: Buffer) -> int:
    return (1 << ceil_div(buffer.stop, BLOCK_BYTES)) - (1 << buffer.start // BLOCK_BYTES)
