"""Plans: instructions that have been decoded, checked against the chip, and priced."""

from collections.abc import Callable
from typing import Any

from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.chips import Chip
from ascendsim.diagnostics import Fault, Problem
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import QUEUED_PIPES_OF, S
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.footprints import Footprint
from ascendsim.memory.regions import Region
from ascendsim.memory.spaces import GM, REG, SPACES_OF, UB, Space
from ascendsim.pipes.calls import Call, are_same, fingerprint
from ascendsim.pipes.costs import price
from ascendsim.pipes.l1_banks import slabs_of
from ascendsim.pipes.options import KernelType
from ascendsim.pipes.routes import Route
from ascendsim.pipes.tally import Tally
from ascendsim.pipes.trace import OpTable

_CORE_NAMES = {"aic": "a cube core", "aiv": "a vector core"}
_CACHED_PLANS = 1 << 15


def wrong_core(name: str, kind: str, kernel_type: KernelType) -> Fault:
    other = "AIV" if kind == "aic" else "AIC"
    help = f"put it under `if ASCEND_IS_{other}:`"
    if not kernel_type.is_mixed:
        help = (
            f'declare the kernel with type="{other}_ONLY", or "MIX_AIC_1_2" for both kinds of core'
        )
    return Fault("illegal-instruction", f"{name} cannot run on {_CORE_NAMES[kind]}", help)


class Plan:
    """All that is the same whenever an instruction is issued with the same operands."""

    def __init__(self, instruction: Instruction, problems: list[Problem], chip: Chip):
        self.instruction = instruction
        # What the hot paths ask of the instruction, one lookup nearer.
        self.name, self.pipe, self.steps = instruction.name, instruction.pipe, instruction.steps
        self.unit_flag, self.resolves = instruction.unit_flag, instruction.resolve is not None
        self.immediate = instruction.immediate
        self.problems = problems
        self.op = 0  # its number in the timeline's table
        self.number = 0  # among those of its kind of core
        self.name_number = 0  # the same for all plans of this name
        self.issues = 0
        self.spills: tuple[Region, ...] = ()  # the regions that it writes beyond their buffers
        self.footprint = Footprint(instruction.accesses)
        # The footprint, with all that some data could add to it.
        possible = instruction.possible_accesses
        self.reach = Footprint(instruction.accesses + possible) if possible else self.footprint

        self.gm_accesses = [access for access in instruction.accesses if access[0].space is GM]
        self.gm_start = min((region.start for region, _ in self.gm_accesses), default=0)
        self.gm_stop = max((region.stop for region, _ in self.gm_accesses), default=0)
        self.stores = any(writes for _, writes in self.gm_accesses)
        # One whose addresses depend on data may fault, which must stop the others in time.
        self.needs_event = (
            bool(self.gm_accesses) or self.resolves or not SHORTCUTS.quiet_completions
        )
        self.gm_align = _gm_alignment(instruction)
        # Routed on first issue: only then is it known that the GM footprint is of a sane size.
        self.route: Route | None = None

        self.l1_slabs = slabs_of(instruction, chip.l1_banks)
        self.nbytes = instruction.work.nbytes if isinstance(instruction.work, TransferWork) else 0
        self.occupancy, self.latency, self.conflict = 1, 1, 0
        if not self.gm_accesses and (instruction.steps or not _is_transfer(instruction)):
            self.occupancy, self.latency, self.conflict = price(instruction, chip)

    @property
    def rounds_to_blocks(self) -> bool:
        work = self.instruction.work
        return isinstance(work, TransferWork) and work.form == "burst"


def _is_transfer(instruction: Instruction) -> bool:
    return isinstance(instruction.work, TransferWork)


def _gm_alignment(instruction: Instruction) -> int:
    work = instruction.work
    if not isinstance(work, TransferWork):
        return 1
    if instruction.pipe is S or (work.form == "burst" and UB in (work.src, work.dst)):
        pointers = (value for _, value in instruction.operands if isinstance(value, Address))
        return next((at.dtype.itemsize for at in pointers if at.space is GM), 1)
    return 1


class Planner:
    """Makes the plans of one kind of core, each only once."""

    def __init__(
        self, chip: Chip, kind: str, kernel_type: KernelType, tally: Tally, ops: OpTable | None
    ) -> None:
        self._chip, self._kind, self._kernel_type = chip, kind, kernel_type
        self._tally, self._ops = tally, ops
        self._plans: list[Plan] = []
        self._by_fingerprint: dict[int, list[tuple[Call, Plan]]] = {}
        self._made = 0
        self._name_numbers: dict[str, int] = {}
        self.high_water: dict[Space, int] = {}
        self.on_spill: Callable[[], None] = lambda: None  # called for each plan with `spills`
        self.on_overflow: Callable[[], None] = lambda: None  # called when there are too many

    def plan(self, call: Call) -> Plan:
        """The plan of the instruction that `call[0](*call[1:])` defines."""
        if not SHORTCUTS.known_plans:
            return self._make(*call)
        try:
            key = fingerprint(call)
        except TypeError:
            return self._make(*call)  # an operand is unhashable: let the definition name it
        if (alike := self._by_fingerprint.get(key)) is not None:
            for earlier, plan in alike:
                if are_same(call, earlier):
                    return plan
        plan = self._make(*call)
        self._by_fingerprint.setdefault(key, []).append((call, plan))
        return plan

    def retire(self) -> None:
        """Add the plans so far to the tally, and forget them."""
        for plan in self._plans:
            self._tally.add(plan.instruction, plan.issues)
            plan.footprint.forget_clashes()
            plan.reach.forget_clashes()
        self._plans.clear()
        self._by_fingerprint.clear()

    def _make(self, define: Callable[..., Instruction], *operands: Any) -> Plan:
        if len(self._plans) >= _CACHED_PLANS:
            self.retire()
            self.on_overflow()
        instruction = define(*operands)
        name = instruction.name
        pointers = [(key, at) for key, at in instruction.operands if isinstance(at, Address)]
        runs_here = instruction.pipe is S or instruction.pipe in QUEUED_PIPES_OF[self._kind]
        if not runs_here or any(at.space not in SPACES_OF[self._kind] for _, at in pointers):
            raise wrong_core(name, self._kind, self._kernel_type)
        for key, at in pointers:
            if at.space is not GM:
                self._check_base(name, key, at)
        overruns, spills = [], []
        for region, writes in instruction.accesses:
            if region.space is not GM:
                self.check_bounds(name, region, writes)
                if problem := _overrun(name, region, writes, instruction.overrun_help):
                    overruns.append(problem)
                    spills += [region] * writes
        plan = Plan(instruction, [*instruction.problems, *overruns[-1:]], self._chip)
        plan.number = self._made = self._made + 1
        plan.name_number = self._name_numbers.setdefault(name, len(self._name_numbers))
        if self._ops is not None and plan.immediate is None:
            plan.op = self._ops.instruction(instruction)
        if spills:
            plan.spills = tuple(spills)
            self.on_spill()
        self._plans.append(plan)
        return plan

    def _check_base(self, name: str, operand: str, at: Address) -> None:
        capacity = self._chip.capacity(at.space)
        if not 0 <= at.address < capacity:
            raise Fault(
                "out-of-bounds",
                f"`{operand}` of {name} is at byte {at.address}, "
                f"outside the {capacity} bytes of {at.space.name}",
                "the address is checked even when there is nothing to do: skip the call then",
            )

    def check_bounds(self, name: str, region: Region, writes: bool) -> None:
        space = region.space
        capacity = self._chip.capacity(space)
        if region.start < 0 or region.stop > capacity:
            raise Fault(
                "out-of-bounds",
                f"{name} {'writes' if writes else 'reads'} {space.name} bytes "
                f"{region.start}..{region.stop}, but {space.name} has {capacity}",
                "check the address, the count, and the units of lengths and strides",
            )
        if space is not REG and region.stop > self.high_water.get(space, 0):
            self.high_water[space] = region.stop


def _overrun(name: str, region: Region, writes: bool, help: str) -> Problem | None:
    buffer = region.buffer
    if buffer is None or buffer.start <= region.start <= region.stop <= buffer.stop:
        return None
    message = (
        f"{name} {'writes' if writes else 'reads'} {region.space.name} bytes "
        f"{region.start}..{region.stop}, but `{buffer.name}` is bytes {buffer.start}..{buffer.stop}"
    )
    help = help or "reduce the count or the repeats, or allocate a larger buffer"
    return Problem("tensor-overrun", message, help, "warning")
