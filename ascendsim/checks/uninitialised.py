"""Follows never-written bytes through a kernel, and reports them when they get out.

Each byte has a mark in a shadow plane: 0 if it is initialised, else the line that first read it.
Computing on dirty padding is silent. A store to an output, or a scalar load, is not.
"""

from functools import reduce

import numpy as np

from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.checks.byte_ranges import ranges_of
from ascendsim.diagnostics import Label, Problem, Site
from ascendsim.isa.pipe import S
from ascendsim.isa.steps import Step
from ascendsim.memory.dtypes import U8, Array, DType
from ascendsim.memory.poison import NEVER_WRITTEN
from ascendsim.memory.regions import Region
from ascendsim.memory.spaces import GM, REG, Space
from ascendsim.memory.storage import Allocation, LazyPlanes, overhanging
from ascendsim.memory.units import POOL_BYTES
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.observers import Observer
from ascendsim.pipes.plans import Plan

_ZERO_BYTES = bytes(1 << 20)
_ZEROS = memoryview(_ZERO_BYTES)
_PAST_THE_END = np.full(POOL_BYTES, NEVER_WRITTEN, U8)
_KEPT_PLANS = 1 << 15
_HELP = "write those bytes first, or leave them out of the count or mask"
_OR_SCRATCH = "; if {} is only a workspace, allocate it with `ascendsim.empty(..., scratch=True)`"


class _Shadow(LazyPlanes):
    """One core's marks. `clean_plans` touch only initialised local bytes, until some get dirty."""

    __slots__ = ("clean_plans",)
    clean_plans: set[Plan]

    def is_clean(self, region: Region) -> bool:
        plane = self[region.space]
        if plane is None:
            return True
        span = region.stop - region.start
        if span <= min(len(_ZEROS), 16 * region.nbytes):
            start = region.start + (self.gm_offset if region.space is GM else 0)
            if _ZERO_BYTES.startswith(plane[start : start + span]):
                return True
            if region.dense:
                return False
        return not _bytes_of(region.read(self)).any()

    def clear_marks(self, region: Region) -> None:
        plane, span = self[region.space], region.stop - region.start
        if plane is None:
            return
        if region.dense and span <= len(_ZEROS):
            start = region.start + (self.gm_offset if region.space is GM else 0)
            plane[start : start + span] = _ZEROS[:span]
        else:
            region.write(self, np.zeros((), region.dtype))


class UninitialisedCheck(Observer):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._shadows: dict[CoreState, _Shadow] = {}
        self._marks: dict[tuple[Site, Space | None, bool], int] = {}
        self._origins: dict[int, Label] = {}
        self._overhang_marks: set[int] = set()  # of bytes from past the end of an array

    def landing(self, execution: Execution) -> None:
        shadow = self._shadows.get(execution.core) or self._new_shadow(execution.core)
        plan, allocation = execution.plan, execution.allocation
        if plan in shadow.clean_plans and (
            allocation is None or self._settle_gm(shadow, execution, allocation)
        ):
            return
        if allocation is not None:
            _map_gm(shadow, execution, allocation)
        if plan.pipe is S:
            self._scalar_access(shadow, execution)
            return
        stays_clean = self._check_padding(shadow, execution)
        for step in execution.steps:
            if step.undefined or not all(map(shadow.is_clean, step.srcs)):
                self._propagate(shadow, execution, step)
                stays_clean = False
            else:
                shadow.clear_marks(step.dst)
        if stays_clean and not plan.resolves and SHORTCUTS.clean_plans:
            shadow.clean_plans.add(plan)
            if len(shadow.clean_plans) > _KEPT_PLANS:
                shadow.clean_plans.clear()

    def finished(self, core: CoreState) -> None:
        self._shadows.pop(core, None)

    def _new_shadow(self, core: CoreState) -> _Shadow:
        def fresh(space: Space) -> memoryview:
            mark = 0 if space is REG else NEVER_WRITTEN
            return memoryview(bytearray([mark]) * self._machine.chip.capacity(space))

        shadow = self._shadows[core] = _Shadow(fresh)
        shadow.clean_plans = set()
        shadow[GM] = None
        return shadow

    def _settle_gm(self, shadow: _Shadow, execution: Execution, allocation: Allocation) -> bool:
        """The GM side of a transfer whose local side is clean; give whether that was all."""
        marks, plan = allocation.marks, execution.plan
        if marks is None:
            return plan.stores or execution.address + plan.gm_stop <= allocation.stop
        _map_gm(shadow, execution, allocation)
        for region, writes in plan.gm_accesses:
            if writes:
                shadow.clear_marks(region)
            elif not shadow.is_clean(region):
                return False
        return True

    def _propagate(self, shadow: _Shadow, execution: Execution, step: Step) -> None:
        dst = step.dst
        sources = [self._read(shadow, execution, src) for src in step.srcs]
        if step.undefined:
            marks = _spread(np.array(self._mark(shadow, execution, None), U8), dst)
        elif step.taint is None:
            marks = step.compute(*sources)
        else:
            tainted = [_per_element(each) for each in sources]
            if execution.plan.instruction.name == "vand":
                tainted = self._unless_masked_off(execution, step, tainted)
            marks = _spread(step.taint(*tainted), dst)
        worst = int(_bytes_of(marks).max())
        allocation = execution.allocation
        if dst.space is GM and allocation and not (allocation.scratch or execution.site.trusted):
            lost = execution.address + execution.plan.gm_stop - allocation.stop
            if worst and lost > 0:
                worst = int(_bytes_of(marks).ravel()[:-lost].max(initial=0))
            if worst:
                what = f"`{allocation.name}`"
                self._report(execution, worst, what, f"stores them to {what}")
            shadow.clear_marks(dst)
            return
        dst.write(shadow, marks)
        if worst and dst.space is not GM:
            shadow.clean_plans.clear()

    def _unless_masked_off(
        self, execution: Execution, step: Step, marks: list[Array]
    ) -> list[Array]:
        """Anything AND a written zero is zero. Without data, whatever was written may be one."""
        zeros = [each == 0 for each in marks]
        if self._machine.options.data:
            values = (src.read(execution.core.planes) for src in step.srcs)
            zeros = [z & (v.reshape(z.shape) == 0) for z, v in zip(zeros, values, strict=True)]
        left, right = marks
        return [left * ~zeros[1].reshape(left.shape), right * ~zeros[0].reshape(right.shape)]

    def _read(self, shadow: _Shadow, execution: Execution, region: Region) -> Array:
        """The marks of `region`, with this line as the first reader of never-written bytes."""
        if shadow[region.space] is None:
            return np.zeros(region.shape, region.dtype)
        marks = np.array(region.read(shadow), order="C")
        raw = _bytes_of(marks)
        fresh = raw == NEVER_WRITTEN
        if fresh.any():
            raw[fresh] = self._mark(shadow, execution, region)
        return marks

    def _mark(self, shadow: _Shadow, execution: Execution, read: Region | None) -> int:
        overhangs = read is not None and read.space is GM and _only_overhangs(execution)
        key = (execution.site, read.space if read else None, overhangs)
        if key not in self._marks:
            mark = self._marks[key] = min(len(self._marks) + 1, NEVER_WRITTEN - 1)
            name = execution.plan.instruction.name
            text = f"{name} leaves some bytes undefined"
            if read and overhangs:
                assert execution.allocation
                text = f"{name} reads past the end of `{execution.allocation.name}`"
                self._overhang_marks.add(mark)
            elif read:
                text = f"{name} reads never-written {_unwritten_part(shadow, read, execution)}"
            self._origins.setdefault(mark, execution.label(text))
        return self._marks[key]

    def _scalar_access(self, shadow: _Shadow, execution: Execution) -> None:
        ((region, writes),) = execution.plan.instruction.accesses
        if writes:
            shadow.clear_marks(region)
        elif not (execution.site.trusted or shadow.is_clean(region)):
            marks = _bytes_of(self._read(shadow, execution, region))
            worst, doubt = int(marks.max()), ""
            if worst in self._overhang_marks:
                doubt = "a loop over a rounded-up count loads the padding too, and may not use it"
            elif not marks.all():
                doubt = "only part of the value is unwritten, and the kernel may not use that part"
            self._report(execution, worst, "a scalar", "loads them", doubt)

    def _check_padding(self, shadow: _Shadow, execution: Execution) -> bool:
        """Warn of unwritten padding that the hardware may consume; give whether it is clean."""
        instruction = execution.plan.instruction
        dirty = [region for region in instruction.doubtful_reads if not shadow.is_clean(region)]
        if dirty and not execution.site.trusted:
            problem = Problem(
                "uninitialised",
                f"{instruction.name} may consume never-written K padding in {dirty[0].space.name}",
                "fill both operands with zeros up to a whole fractal along K",
                "warning",
                ("by one report from a device, an int8 mad sums whole groups of 32",),
            )
            self._machine.log.add(problem, execution.label("reads the padding"))
        return not dirty

    def _report(
        self, execution: Execution, mark: int, reaches: str, text: str, doubt: str = ""
    ) -> None:
        help = _HELP + (_OR_SCRATCH.format(reaches) if execution.plan.stores else "")
        if execution.plan.instruction.atomic and mark == self._marks.get(
            (execution.site, GM, False)
        ):
            help = (
                f"an atomic store combines with what GM holds: fill {reaches} first, from the host "
                "or with InitOutput on a vector core"
            )
        problem = Problem("uninitialised", f"never-written data reaches {reaches}", help)
        if doubt:
            problem = Problem(problem.code, problem.message, help, "warning", (doubt,))
        self._machine.log.add(problem, self._origins[mark], execution.label(text))


def _only_overhangs(execution: Execution) -> bool:
    """Whether all that a load takes from inside its array has been written."""
    allocation = execution.allocation
    if allocation is None or execution.address + execution.plan.gm_stop <= allocation.stop:
        return False
    start = execution.address + execution.plan.gm_start - allocation.start
    return allocation.marks is None or not allocation.marks.any(start, allocation.data.size)


def _map_gm(shadow: _Shadow, execution: Execution, allocation: Allocation) -> None:
    """Make the GM plane that of the execution's operand."""
    plan, offset = execution.plan, execution.address - allocation.start
    marks, plane = allocation.marks, None
    if marks is not None:
        plane = marks.plane(offset + plan.gm_start, offset + plan.gm_stop)
    if execution.address + plan.gm_stop > allocation.stop and not plan.stores:
        if plane is None:
            plane, offset = memoryview(bytes(max(allocation.stop - execution.address, 0))), 0
        plane, offset = overhanging(plane, offset, plan.gm_stop, _PAST_THE_END).data, 0
    shadow[GM], shadow.gm_offset = plane, offset


def _unwritten_part(shadow: _Shadow, region: Region, execution: Execution) -> str:
    """Which of the bytes of `region` nothing has written, in words."""
    start = region.start + (shadow.gm_offset if region.space is GM else 0)
    span = np.frombuffer(shadow[region.space], U8, region.stop - region.start, start)
    edges = np.zeros(span.size + 1, np.int8)
    edges[region.runs[0] - region.start], edges[region.runs[1] - region.start] = 1, -1
    unwritten = (span == NEVER_WRITTEN) & edges.cumsum(dtype=np.int8)[:-1].view(bool)
    if region.space is GM and execution.allocation:
        first = execution.address + region.start - execution.allocation.start
        return f"bytes {ranges_of([unwritten], first)} of `{execution.allocation.name}`"
    name = f" in `{region.buffer.name}`" if region.buffer else ""
    return f"{region.space.name} bytes {ranges_of([unwritten], region.start)}{name}"


def _bytes_of(marks: Array) -> Array:
    return np.ascontiguousarray(marks).reshape(-1).view(U8)


def _per_element(marks: Array) -> Array:
    columns = _bytes_of(marks).reshape(-1, marks.dtype.itemsize).T
    worst: Array = reduce(np.maximum, columns)
    return worst.reshape(marks.shape)


def _spread(marks: Array, dst: Region) -> Array:
    """Marks for the elements of `dst`, or for groups or parts of them, as marks for its bytes."""
    marks = np.asarray(marks, U8)
    if marks.ndim == len(dst.shape) and marks.size < dst.size and marks.ndim > 1:
        marks = np.broadcast_to(marks, dst.shape)
    flat = marks.reshape(-1)
    if flat.size > dst.size:
        flat = flat.reshape(dst.size, -1).max(axis=1)
    elif 1 < flat.size < dst.size:
        flat = flat.repeat(dst.size // flat.size)
    return _widen(flat, dst.dtype)


def _widen(marks: Array, dtype: DType) -> Array:
    if dtype.itemsize > 8:
        return marks.repeat(dtype.itemsize).view(dtype)
    wide = marks.astype(f"u{dtype.itemsize}")
    wide *= int.from_bytes(b"\1" * dtype.itemsize)
    return wide.view(dtype)
