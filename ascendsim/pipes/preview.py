"""Looking at memory from inside a kernel, without waiting and without being seen."""

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import S4, U8, Array, bit_width
from ascendsim.memory.spaces import GM
from ascendsim.memory.storage import Allocation, LazyPlanes
from ascendsim.memory.units import ceil_div
from ascendsim.pipes.effects import map_gm, perform
from ascendsim.pipes.entries import EXECUTE
from ascendsim.pipes.plans import Plan
from ascendsim.pipes.scalar import Core


def preview(core: Core, at: Address, count: int) -> Array | None:
    """`count` elements at `at` once this core's pending instructions have run, in program order.

    They run on copies, so the simulation does not move.
    """
    if not core.launch.options.data:
        return None
    core.catch_up()
    core.settle_local_memory()
    planes = LazyPlanes(lambda space: core.planes[space].copy())
    copies: dict[Allocation, Allocation] = {}
    for plan, allocation, address, immediate in _pending(core):
        if allocation is not None:
            if plan.stores and allocation not in copies:
                copies[allocation] = Allocation("", allocation.start, allocation.data.copy())
            map_gm(planes, plan, copies.get(allocation, allocation), address)
        if plan.immediate:
            plan.immediate.load(immediate)
        instruction = plan.instruction
        try:
            with np.errstate(all="ignore"):
                resolve = instruction.resolve
                perform(resolve(planes) if resolve else instruction.steps, planes)
        except (Fault, TypeError, ValueError):
            break  # addresses out of bounds, which the run itself reports when it gets there

    if at.space is GM:
        allocation = core.launch.gm.find(at)
        if allocation is None:
            raise ValueError(f"nothing is allocated at GM address {at.address:#x}")
        memory, offset = copies.get(allocation, allocation).data, at.address - allocation.start
    else:
        memory, offset = planes[at.space], at.address
    nbytes = ceil_div(count * bit_width(at.dtype), 8)
    if offset < 0 or offset + nbytes > memory.size:
        raise ValueError(
            f"cannot look at bytes {offset}..{offset + nbytes}: the memory has {memory.size}"
        )
    raw = memory[offset : offset + nbytes].copy()
    for line in core.scalar_memory.cache.lines.values() if at.space is GM else ():
        for byte in range(line.dirty.bit_length()):
            if line.dirty >> byte & 1 and 0 <= (index := line.address + byte - at.address) < nbytes:
                raw[index] = line.copy[byte]
    if at.dtype == S4:
        return np.stack([raw & 15, raw >> 4], -1).astype(U8).view(S4).reshape(-1)[:count]
    values: Array = raw.view(at.dtype)
    return values


def _pending(core: Core) -> list[tuple[Plan, Allocation | None, int, int]]:
    by_issue: dict[int, tuple[Plan, Allocation | None, int, int]] = {}
    for execution in core.completions.pending:
        by_issue[execution.issued] = (
            execution.plan,
            execution.allocation,
            execution.address,
            execution.immediate,
        )
    for pipeline in core.pipelines.values():
        for entry in pipeline.queue:
            if entry.kind == EXECUTE:
                allocation, address, _ = entry.gm or (None, 0, False)
                by_issue[entry.issued] = (entry.subject, allocation, address, entry.immediate)
    return [by_issue[issued] for issued in sorted(by_issue)]
