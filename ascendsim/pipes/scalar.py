"""A core, seen from its scalar unit: it runs the kernel and feeds the other pipes."""

from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias, cast

import simpy
from attrs import define
from greenlet import GreenletExit, greenlet

from ascendsim.diagnostics import Fault, Label, Problem, Site, SiteTable
from ascendsim.isa.pipe import ALL, QUEUED_PIPES_OF, Pipe, S
from ascendsim.isa.registers import Registers
from ascendsim.memory.address import Address
from ascendsim.memory.extents import Extents
from ascendsim.memory.storage import Allocation, LazyPlanes
from ascendsim.pipes import gm_bounds
from ascendsim.pipes.actor import Actor
from ascendsim.pipes.auto_sync import AutoSync
from ascendsim.pipes.clocks import COMPONENT, EPOCH, Clock, Knowledge, advance, join, merge
from ascendsim.pipes.effects import Completions
from ascendsim.pipes.flags import Flag, double_set
from ascendsim.pipes.frontend import Player
from ascendsim.pipes.instruction_cache import INSTRUCTION_BYTES, InstructionCache
from ascendsim.pipes.journal import Journal
from ascendsim.pipes.l1_banks import L1Traffic
from ascendsim.pipes.lane import BARRIER, CALL, EXECUTE, SET, SIGNAL, WAIT, GmOperand, Lane
from ascendsim.pipes.operand_registers import OperandRegisters
from ascendsim.pipes.plans import Plan, wrong_core
from ascendsim.pipes.scalar_memory import ScalarMemory
from ascendsim.pipes.trace import pack_row
from ascendsim.pipes.unit_flags import UnitFlags
from ascendsim.pipes.watchdog import Watchdog

if TYPE_CHECKING:
    from ascendsim.pipes.machine import Machine

# Why a scalar unit is blocked: ("flag", Flag), ("queue", Lane), ("drain", Lane),
# ("counter", id), ("message", Expectation) or ("software", text).
Reason: TypeAlias = tuple[str, Any]

_RANKS_PER_CORE = 16
_KEPT_CALLS = 1024


class KernelReturn(BaseException):
    """Ends the kernel on one core, as a `return` in a macro does."""


class _NoCore:
    def __getattr__(self, name: str) -> NoReturn:
        raise RuntimeError(
            "this call works only inside a kernel: put it in a function decorated with "
            "@ascendsim.kernel, and run that with ascendsim.launch"
        )


# Each kernel's greenlet has a context of its own, so launches on several threads stay apart.
_RUNNING: ContextVar["Core"] = ContextVar("core", default=cast("Core", _NoCore()))  # noqa: B039
running_core: Callable[[], "Core"] = _RUNNING.get


def in_kernel() -> bool:
    return isinstance(running_core(), Core)


# Declared fields become slots, which matter here: every call of a kernel comes this way.
@define(init=False, eq=False, repr=False)
class Core(Actor):
    """One block on one core. The kernel runs in a greenlet, which a SimPy process drives."""

    machine: "Machine"
    kind: str
    index: int
    name: str
    title: str
    block_index: int
    sub_block: int
    started: int
    time: int  # the scalar unit's own, which may be ahead of SimPy's

    registers: Registers
    planes: LazyPlanes
    scalar_memory: ScalarMemory
    instruction_cache: InstructionCache | None
    operand_registers: OperandRegisters
    completions: Completions
    on_completion: list[Any]  # the callbacks of each Flight; none if nobody needs it
    lanes: dict[Pipe, Lane]
    flags: dict[tuple[Any, Any, Any], Flag]
    private_flags: dict[tuple[Pipe, Pipe, int], Flag]
    unit_flags: UnitFlags
    l1: L1Traffic
    auto_sync: AutoSync | None  # from the first tensor call on
    clock: Clock  # what has finished before anything issued from now on starts
    snapshots: list[Knowledge]

    player: Player
    sites: SiteTable
    extents: Extents
    plan: Callable[[tuple[Any, ...]], Plan]
    api_site: Site | None  # of the Ascend C call in progress
    api_calls: deque[tuple[int, str]]  # the latest ones: when each began, and its name
    fault_site: Site | None  # of the request in which a fault arose
    library_state: dict[type, Any]
    destructors: list[tuple[Callable[[], None], Site]]

    busy: int
    issued: int  # instructions for the other pipes
    drain_stall: int
    software_stall: int
    trace: bytearray | None
    journal: Journal
    blocked: tuple[Reason, Site] | None
    returned: bool
    thread: Any
    _wants_auto_sync: bool
    _costs: dict[str, int]
    _issue_cost: int
    _flag_cost: int
    _part_cycle: float
    _watchdog: Watchdog

    def __init__(self, machine: "Machine", kind: str, index: int, name: str) -> None:
        Actor.__init__(self, machine.env, index * _RANKS_PER_CORE)
        self.machine = machine
        self.kind, self.index, self.name = kind, index, name
        self.block_index, self.sub_block = machine.place(index)
        self.title = machine.title_of(index)
        self.sites = machine.sites
        self.plan = machine.planners[kind].plan
        self.started = self.time = int(self.env.now)

        self.registers = Registers()
        self.planes = LazyPlanes(machine.fresh_memory)
        self.scalar_memory = ScalarMemory(self)
        self.instruction_cache = machine.instruction_cache(name)
        self.operand_registers = OperandRegisters(machine.chip)
        self.completions = Completions(machine, self.planes)
        self.on_completion = [self.completions.land] if machine.needs_completions else []
        self.lanes = {
            pipe: Lane(self, pipe, self._rank + pipe, self.time) for pipe in QUEUED_PIPES_OF[kind]
        }
        self.flags = {}
        self.private_flags = {}
        self.unit_flags = UnitFlags()
        self.l1 = L1Traffic(machine.chip.l1_banks)
        self.auto_sync = None
        self._wants_auto_sync = machine.auto_sync and kind == "aiv"

        self.clock = 0
        self.snapshots = [{}]

        self.extents = Extents()
        self.api_site = None
        self.api_calls = deque(maxlen=_KEPT_CALLS)
        self.fault_site = None
        self.library_state = {}
        self.destructors = []

        self.busy = self.drain_stall = self.software_stall = 0
        self.issued = 0
        self.trace = bytearray() if machine.options.trace else None
        self.journal = Journal(machine.tracks_order)
        self.blocked = None
        self.returned = False
        self._costs = dict(machine.chip.scalar)
        self._issue_cost, self._flag_cost = self._costs["issue"], self._costs["flag"]
        self._part_cycle = 0
        self._watchdog = machine.watchdog
        self.thread = greenlet(self._main)
        self.player = machine.front_end.player(self)

    # Running the kernel

    def run(self) -> Generator[simpy.Event, None, bool]:
        """Run the block; give whether it finished."""
        self.thread.gr_context = self.machine.context.copy()
        while not self.machine.halted:
            event = self.thread.switch()
            if self.thread.dead:
                break
            yield event
        return not self.machine.halted

    def _main(self) -> None:
        machine = self.machine
        _RUNNING.set(self)
        try:
            self.time += machine.start_delay(self)
            with suppress(KernelReturn):
                self.player.run()
            while self.destructors:
                destructor, self.api_site = self.destructors.pop()
                destructor()
            self.returned = True
            self.drain(self.lanes.values(), self.sites.entry)
            self.take_turn()
            self.scalar_memory.note_gm_access()
            self.scalar_memory.cache.clean()
        except GreenletExit:
            pass
        except Fault as fault:
            site = self.fault_site or self.api_site or self.player.fault_site(fault)
            machine.fault(fault.problem, self._blamed(site, S))
        except BaseException as error:
            error.add_note(f"in kernel `{machine.name}` on {self.title}, at cycle {self.time}")
            machine.abort(error)

    def _yield(self, event: simpy.Event) -> None:
        if self.machine.halted:
            raise GreenletExit
        self.thread.parent.switch(event)

    def block(self, reason: Reason, site: Site) -> None:
        """Sleep until woken."""
        self.blocked = (reason, site)
        self._yield(self.park())
        self.blocked = None

    def catch_up(self) -> None:
        """Let all that completes by the scalar unit's time take effect."""
        if self.env.peek() <= self.time:
            self._yield(self.sleep_until(self.time))

    def take_turn(self) -> None:
        """Bring SimPy's time to the scalar unit's, before acting on what other cores see."""
        self._yield(self.sleep_until(self.time))

    def site(self) -> Site:
        return self.api_site or self.player.site(False)

    def label(self, site: Site, text: str = "", pipe: Pipe = S) -> Label:
        return Label(site.location, text, self.title, pipe.name, self.time)

    def report(self, problem: Problem, site: Site, pipe: Pipe = S) -> None:
        self.machine.log.add(problem, self._blamed(site, pipe))

    def _blamed(self, site: Site, pipe: Pipe) -> Label:
        origin = self.journal.of_call(site)
        return Label(site.location, "", self.title, pipe.name, self.time, origin=origin)

    def require(self, kind: str, name: str) -> None:
        if kind != self.kind:
            raise wrong_core(name, self.kind, self.machine.kernel_type)

    def spend(self, what: str) -> None:
        """Do scalar work: a row of the chip's scalar costs."""
        cost = self._costs[what]
        self.time += cost
        self.busy += cost
        watchdog = self._watchdog
        watchdog.countdown -= 1
        if watchdog.countdown < 0:
            watchdog.inspect()

    def run_library(self, what: str) -> None:
        """`spend`, on inlined code that has an instruction for each cycle."""
        self.fetch((self.site(), what), INSTRUCTION_BYTES * self._costs[what])
        self.spend(what)

    def fetch(self, code: Hashable, size: int) -> None:
        if self.instruction_cache:
            self.advance(self.instruction_cache.fetch(code, size))

    def advance(self, cycles: float, instructions: int = 0) -> None:
        """Do the kernel's own arithmetic. `instructions` count toward `max_instructions`."""
        whole = int(cycles := cycles + self._part_cycle)
        self._part_cycle = cycles - whole
        self.time += whole
        self.busy += whole
        watchdog = self._watchdog
        watchdog.countdown -= instructions
        if watchdog.countdown < 0:
            watchdog.inspect()

    def record(self, op: int, site: Site, start: int, detail: int = 0) -> None:
        """Add to the timeline what the scalar unit has been doing since `start`."""
        if self.trace is not None:
            self.trace += pack_row(op, site.index, start, start, self.time, 0, 0, detail)

    # Issuing

    def issue(self, call: tuple[Any, ...], gm: Address | None = None, immediate: int = 0) -> None:
        """Queue the instruction that `call[0](*call[1:])` defines.

        `gm` is its GM operand, and `immediate` the bits of its `Immediate`.
        """
        site = self.api_site or self.player.site(False)
        plan = self.plan(call)
        operand = self.admit_gm(plan, gm, site) if gm is not None and plan.gm_accesses else None
        plan.issues += 1
        self.issued += 1
        if plan.problems or site.ascendc:
            self.admit(plan, site, operand[0] if operand else None)
        if cycles := self.operand_registers.prepare((site, plan.instruction.name)):
            self.advance(cycles)
        self._push(self.lanes[plan.pipe], EXECUTE, plan, site, self._issue_cost, operand, immediate)

    def admit(self, plan: Plan, site: Site, allocation: Allocation | None) -> None:
        for problem in plan.problems:
            self.report(problem, site, plan.pipe)
        if site.ascendc and self._wants_auto_sync:
            if self.auto_sync is None:
                self.auto_sync = AutoSync(self)
            self.auto_sync.before(plan, site, allocation)

    def admit_gm(self, plan: Plan, at: Address, site: Site) -> GmOperand:
        address = at.address
        memory = self.machine.gm
        allocation = memory.by_buffer.get(at.buffer) or memory.find(at)
        if allocation is None:
            raise gm_bounds.unmapped(plan, at)
        start, stop = address + plan.gm_start, address + plan.gm_stop
        if (
            start < allocation.start
            or stop > allocation.stop
            or address % plan.gm_align
            or allocation.read_only
            or allocation.gaps is not None
        ) and (problem := gm_bounds.examine(plan, at, allocation)):
            self.report(problem, site, plan.pipe)
        if plan.stores:
            self._watchdog.progress += 1
            allocation.note_store(start, stop)
        if plan.route is None and plan.pipe is not S:
            plan.route = self.machine.memory_system.route(plan.instruction)
        if at.bypass_l2:
            self.machine.bypassing_sites.add(site)
        return allocation, address, at.bypass_l2

    def _push(
        self,
        lane: Lane,
        kind: int,
        subject: Any,
        site: Site,
        cost: int,
        gm: GmOperand | None = None,
        immediate: int = 0,
    ) -> None:
        if cache := self.instruction_cache:
            code = site, subject.instruction.name if kind == EXECUTE else kind
            if code not in cache.held:
                self.fetch(code, self.machine.chip.scalar_caches.call_bytes)
        if not lane.vacancies:
            lane.vacancies_awaited = 1
            self.block(("queue", lane), site)
        time = lane.vacancies.popleft()
        if time > self.time:
            lane.queue_stall += time - self.time
            if self.trace is not None:
                self.machine.queue_stalls[self.index].extend((time + cost, time - self.time))
        else:
            time = self.time
        self.time = time = time + cost
        self.busy += cost
        journal = self.journal
        if len(journal.fields) < journal.limit:  # `note`, without the cost of a call
            journal.fields += kind, lane.pipe, subject, site, gm
        lane.queue.append((kind, subject, site, time, self.clock, gm, immediate))
        if lane.idle:
            lane.idle = False
            lane.wake(time)
        watchdog = self._watchdog
        watchdog.countdown -= 1
        if watchdog.countdown < 0:
            watchdog.inspect()

    # Synchronising

    def set_flag(self, flag: Flag, site: Site) -> None:
        if flag.balance > 0:
            double_set(self, flag, site)
        flag.balance += 1
        flag.last_set = site
        if self.auto_sync is not None:
            self.auto_sync.saw_set(flag)
        if flag.setter is not None:
            self._push(flag.setter, SET, flag, site, self._flag_cost)
            return
        self.spend("flag")
        self.journal.note(SET, S, flag, site, None)
        rises = self.time + self.machine.chip.sync.flag_latency
        flag.raised.append((rises, self.finished_clock()))
        flag.wake_waiter(rises)
        self.record(flag.set_op, site, self.time - 1)

    def wait_flag(self, flag: Flag, site: Site, by_queue: bool = False) -> None:
        flag.balance -= 1
        if self.auto_sync is not None:
            self.auto_sync.saw_wait(flag)
        if flag.getter is not None:
            self._push(flag.getter, WAIT, flag, site, self._flag_cost, None, by_queue)
            return
        self.spend("flag")
        self.journal.note(WAIT, S, flag, site, None)
        reached = self.time
        if not flag.raised:
            flag.waiter = self
            self.block(("flag", flag), site)
        raised, clock = flag.raised.popleft()
        self.time = max(reached, raised)
        flag.stalled += self.time - reached
        self.clock = join(self.clock, clock)
        self.record(flag.wait_op, site, reached)

    def barrier(self, pipe: Pipe, site: Site) -> None:
        if self.auto_sync:
            self.auto_sync.saw_barrier(pipe)
        if pipe is not ALL:
            self._push(self.lanes[pipe], BARRIER, None, site, self._costs["barrier"])
            return
        self.spend("barrier")
        self.journal.note(BARRIER, ALL, None, site, None)
        reached = self.time
        self.drain(self.lanes.values(), site)
        self.time += self.machine.chip.sync.barrier_all
        self.drain_stall += self.machine.chip.sync.barrier_all
        if self.machine.tracks_order:
            self.clock = self.finished_clock()
            for lane in self.lanes.values():
                self.clock = join(self.clock, lane.finished_clock())
        self.record(self.machine.barrier_op, site, reached)

    def drain(self, lanes: Iterable[Lane], site: Site) -> None:
        """Wait until `lanes` have completed all that they were given."""
        reached = self.time
        for lane in lanes:
            if lane.queue:
                lane.vacancies_awaited = lane.depth
                self.block(("drain", lane), site)
            self.time = max(self.time, lane.free, lane.done)
        if not self.returned:
            self.drain_stall += self.time - reached

    def signal(self, pipe: Pipe, mode: int, flag_id: int, site: Site) -> None:
        self._push(self.lanes[pipe], SIGNAL, (mode, flag_id), site, self._costs["cross_core"])

    def when_finished(self, pipe: Pipe, action: Callable[[Lane, int], None], site: Site) -> None:
        """Have `action` called with the cycle at which `pipe` finishes what it has been given."""
        self._push(self.lanes[pipe], CALL, action, site, self._issue_cost)

    # What happens before what

    def finished_clock(self) -> Clock:
        """What has finished once the scalar unit's own accesses have."""
        return advance(self.clock, COMPONENT[S], self.scalar_memory.local_accesses)

    def knowledge(self, clock: Clock) -> Knowledge:
        """All that one of this core's clocks implies, in the form that other cores take."""
        if not self.machine.tracks_order:
            return {}
        return {**self.snapshots[clock >> EPOCH], self.index: clock}

    def learn(self, knowledge: Knowledge) -> None:
        self.snapshots.append(merge(self.snapshots[-1], knowledge))
        clock = join(self.clock, knowledge.get(self.index, 0))
        self.clock = advance(clock, EPOCH, len(self.snapshots) - 1)
