"""How an instruction's bytes move."""

from collections.abc import Callable
from typing import TypeAlias

from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.isa.steps import Step, unchanged
from ascendsim.memory.poison import poisoned
from ascendsim.memory.regions import Region, Strided
from ascendsim.memory.spaces import GM
from ascendsim.memory.storage import Allocation, LazyPlanes, overhanging
from ascendsim.memory.units import POOL_BYTES
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.plans import Plan

Effect: TypeAlias = Callable[[Execution], None]


def map_gm(planes: LazyPlanes, plan: Plan, allocation: Allocation, address: int) -> None:
    """Make the GM plane that of one instruction's GM operand."""
    offset = address - allocation.start
    if address + plan.gm_stop <= allocation.stop:
        planes[GM], planes.gm_offset = allocation.data, offset
    else:
        planes[GM] = overhanging(allocation.data, offset, plan.gm_stop, poisoned(POOL_BYTES))
        planes.gm_offset = 0


def perform(steps: tuple[Step, ...], planes: LazyPlanes) -> None:
    for step in steps:
        step.dst.write(planes, step.compute(*[src.read(planes) for src in step.srcs]))


def plain_effect(execution: Execution) -> None:
    """Move an instruction's bytes. Every shortcut does the same, with less to look up."""
    planes = execution.core.planes
    plan, allocation = execution.plan, execution.allocation
    if allocation is not None:
        map_gm(planes, plan, allocation, execution.address)
    perform(execution.steps, planes)
    if allocation is not None and plan.stores and planes[GM] is not allocation.data:
        inside = allocation.data[execution.address - allocation.start :]
        inside[:] = planes[GM][: inside.size]


def effect_of(plan: Plan, planes: LazyPlanes) -> Effect:
    """The effect of `plan` on one core, with its views of local memory made in advance."""
    steps = plan.instruction.steps
    if len(steps) != 1 or plan.resolves or not SHORTCUTS.prepared_effects:
        return plain_effect
    (step,) = steps
    regions = (step.dst, *step.srcs)
    if not plan.gm_accesses and all(type(region) is Strided for region in regions):
        return _on_views(step, planes)
    if plan.gm_accesses and step.compute is unchanged and all(map(_is_flat, regions)):
        return _memcpy(step, planes)
    return plain_effect


def _is_flat(region: Region) -> bool:
    return type(region) is Strided and region.strides is None


def _on_views(step: Step, planes: LazyPlanes) -> Effect:
    target, compute, shape, size = (
        step.dst.read(planes),
        step.compute,
        step.dst.shape,
        step.dst.size,
    )
    sources = [src.read(planes) for src in step.srcs]

    def effect(execution: Execution) -> None:
        values = compute(*sources)
        reshapes = values.shape != shape and values.size == size
        target[...] = values.reshape(shape) if reshapes else values

    return effect


def _memcpy(step: Step, planes: LazyPlanes) -> Effect:
    stores = step.dst.space is GM
    remote, local = (step.dst, step.srcs[0]) if stores else (step.srcs[0], step.dst)
    if remote.nbytes != local.nbytes:
        return plain_effect
    window, first, nbytes = (
        planes[local.space][local.start : local.stop].data,
        remote.start,
        local.nbytes,
    )

    def effect(execution: Execution) -> None:
        allocation = execution.allocation
        assert allocation is not None
        start = execution.address + first - allocation.start
        if len(in_gm := allocation.view[start : start + nbytes]) != nbytes:
            plain_effect(execution)
        elif stores:
            in_gm[:] = window
        else:
            window[:] = in_gm

    return effect
