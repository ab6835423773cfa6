"""Copying what reports need out of a finished machine, so that the machine can be freed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from ascendsim.diagnostics import Finding, Location
from ascendsim.isa.immediates import Immediate
from ascendsim.isa.instruction import Instruction, Shown
from ascendsim.isa.pipe import M, V
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import type_name
from ascendsim.memory.spaces import GM, Space
from ascendsim.pipes import trace
from ascendsim.pipes.machine import Machine
from ascendsim.report.excerpts import excerpts
from ascendsim.report.run import Arithmetic, Extent, Insertion, Op, Role, Run, Traffic

_SMALLEST_BUFFER = 256
_BLANK = "\0"  # in place of a scalar that differs from issue to issue
_SYNC_ROLES = {
    "set_flag": Role.SET,
    "wait_flag": Role.WAIT,
    "pipe_barrier": Role.BARRIER,
    "ffts_cross_core_sync": Role.SIGNAL,
    "wait_flag_dev": Role.RECEIVE,
    "SyncAll": Role.MEET,
    "IBSet": Role.MEET,
    "IBWait": Role.MEET,
    "wait_message": Role.MEET,
}
_SPACE_NAMES = {space: space.name for space in Space}


def capture(machine: Machine, findings: list[Finding]) -> Run:
    chip, memory, planners = machine.chip, machine.memory_system, machine.planners.values()
    blocks = [machine.totals[index] for index in sorted(machine.totals)]
    cycles = max(block.end for block in blocks)
    overhead_us = chip.launch_overhead_us(
        len({block.name for block in blocks}), machine.options.start
    )
    sites = [site.location for site in machine.sites.sites]
    reported = [label.location for each in findings for label in (*each.labels, *each.related)]
    insertions: Counter[tuple[Location, str, str]] = Counter()
    for (site, src, dst), count in machine.insertions.items():
        insertions[site.location, src.name, dst.name] += count
    return Run(
        kernel=machine.name,
        kernel_type=machine.kernel_type.name,
        block_dim=machine.options.block_dim,
        start=machine.options.start,
        chip=chip,
        cycles=cycles,
        duration_us=cycles / chip.clock_mhz + overhead_us,
        findings=findings,
        traced=machine.options.trace,
        blocks=blocks,
        ops=list(_describe(machine.ops.ops)) if machine.options.trace else [],
        sites=sites,
        sources=excerpts([*sites, *reported]),
        insertions=[Insertion(*key, count) for key, count in insertions.items()],
        arithmetic=list(_arithmetic(machine)),
        traffic=Traffic(
            memory.read_bytes, memory.written_bytes, memory.l2_hit_bytes, memory.hbm_bytes
        ),
        high_water={s.name: top for planner in planners for s, top in planner.high_water.items()},
        buffers=_buffers(machine),
        stuck=tuple(machine.stuck),
    )


def _describe(ops: Iterable[trace.Op]) -> Iterator[Op]:
    describe_once = cache(_describe_instruction)
    for op in ops:
        if op.instruction is None:
            yield _describe_sync(op)
        elif (immediate := op.instruction.immediate) is None:
            yield _describe_instruction(op.instruction)
        else:
            blank, scalar = describe_once(op.instruction), immediate.text(op.immediate)
            yield blank._replace(operands=blank.operands.replace(_BLANK, scalar))


def _describe_sync(op: trace.Op) -> Op:
    operands = ""
    if op.flag:
        operands = f"src={op.flag[0].name}, dst={op.flag[1].name}, id={op.flag[2]}"
    elif op.counter:
        operands = f"id={op.counter[1]}"
    return Op(op.name, int(_SYNC_ROLES.get(op.name, Role.WORK)), operands)


def _describe_instruction(instruction: Instruction) -> Op:
    operands = ", ".join([f"{name}={_operand_text(value)}" for name, value in instruction.operands])
    target = ("", 0)
    if instruction.steps and (written := instruction.steps[-1].dst).space is not GM:
        buffer = written.buffer
        target = (buffer.name, buffer.start) if buffer else ("", written.start)
    work = instruction.work
    size = (work.nbytes, work.bursts) if isinstance(work, TransferWork) else (0, 0)
    return Op(instruction.name, int(Role.WORK), operands, *target, *size)


def _operand_text(value: Shown) -> str:
    if isinstance(value, Address):
        return _pointer_text(value)
    return _BLANK if isinstance(value, Immediate) else str(value)


def _pointer_text(at: Address) -> str:
    """A GM address is not part of the instruction: each row of the timeline has its own."""
    text = f"{type_name(at.dtype)}* {_SPACE_NAMES[at.space]}"
    if at.space is GM:
        return text
    return f"{text} {at.address:#x} ({at.buffer.name})" if at.buffer else f"{text} {at.address:#x}"


def _arithmetic(machine: Machine) -> Iterator[Arithmetic]:
    vector, cube = machine.tally.vector_operations, machine.tally.cube_operations
    chip = machine.chip
    for (dtype, hf32), operations in (+cube).items():
        peak = chip.peak_flops_per_cycle(M, dtype) // chip.k_per_cycle(dtype)
        name = "hf32" if hf32 else type_name(dtype)
        yield Arithmetic(M.name, name, operations, peak * chip.k_per_cycle(dtype, hf32))
    for dtype, operations in (+vector).items():
        yield Arithmetic(V.name, type_name(dtype), operations, chip.peak_flops_per_cycle(V, dtype))


def _buffers(machine: Machine) -> list[Extent]:
    """The declared buffers, and the ranges that instructions write outside any of them."""
    declared = machine.buffers
    written = {
        (space, start, stop)
        for space, start, stop, buffer in machine.tally.written
        if (space, buffer) not in declared
    }
    bare: list[Extent] = []
    for space, start, stop in sorted(written):
        name = _SPACE_NAMES[space]
        # Neighbours stay apart if they are large enough to be buffers of their own.
        margin = _SMALLEST_BUFFER if stop - start < _SMALLEST_BUFFER else 0
        if bare and bare[-1].space == name and start < bare[-1].stop + margin:
            bare[-1] = bare[-1]._replace(stop=max(stop, bare[-1].stop))
        else:
            bare.append(Extent(name, start, stop, ""))
    return sorted([*bare, *(Extent(s.name, b.start, b.stop, b.name) for s, b in declared)])
