"""How a scalar unit feeds the other pipes of its core, and orders them."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Final

from attrs import evolve

from ascendsim.diagnostics import Fault, Site
from ascendsim.isa.pipe import ALL, MTE2, QUEUED_PIPES_OF, Pipe, S, V
from ascendsim.memory.address import Address
from ascendsim.memory.storage import Allocation
from ascendsim.pipes import gm_bounds
from ascendsim.pipes.auto_sync import AutoSync
from ascendsim.pipes.clocks import join
from ascendsim.pipes.completions import Completions
from ascendsim.pipes.cross_core import Counters
from ascendsim.pipes.entries import BARRIER, CALL, EXECUTE, SET, SIGNAL, WAIT, GmOperand
from ascendsim.pipes.executions import Hooks
from ascendsim.pipes.flags import Flag, as_pipe, double_set, flag_key
from ascendsim.pipes.kernel_thread import KernelThread
from ascendsim.pipes.l1_banks import L1Traffic
from ascendsim.pipes.launch import Launch
from ascendsim.pipes.operand_registers import OperandRegisters
from ascendsim.pipes.pipeline import Pipeline
from ascendsim.pipes.plans import Plan, Planner, wrong_core
from ascendsim.pipes.unit_flags import UnitFlags

# A piece of code is numbered by its site, and by its instruction's name or its kind of entry.
_CODES_A_SITE: Final = 1 << 12


class Issuer(KernelThread):
    """A core as far as it has queues."""

    pipelines: dict[Pipe, Pipeline]
    planner: Planner
    completions: Completions
    unit_flags: UnitFlags
    counters: Counters
    auto_sync: AutoSync | None  # from the first tensor call on
    issued: int  # instructions for the other pipes
    drain_stall: int
    _operands: OperandRegisters
    _fetched: set[Hashable]
    _issue_cost: int
    _flag_cost: int

    def __init__(
        self, launch: Launch, kind: str, index: int, name: str, hooks: Hooks, counters: Counters
    ) -> None:
        KernelThread.__init__(self, launch, kind, index, name)
        self.planner = launch.planners[kind]
        self.completions = Completions(self, hooks)
        self.unit_flags, self.counters = UnitFlags(), counters
        shared = self.completions, self.unit_flags, L1Traffic(launch.chip.l1_banks), counters.signal
        self.pipelines = {
            pipe: Pipeline(self, pipe, self.rank + pipe, *shared) for pipe in QUEUED_PIPES_OF[kind]
        }
        self.auto_sync = None
        self.issued = self.drain_stall = 0
        self._operands = OperandRegisters(launch.chip)
        self._fetched = self.instruction_cache.held
        self._issue_cost, self._flag_cost = self.costs["issue"], self.costs["flag"]

    def issue(self, call: tuple[Any, ...], gm: Any = None, immediate: int = 0) -> None:
        """Queue the instruction that `call[0](*call[1:])` defines.

        `gm` is its GM operand, which the definition checks, and `immediate` the bits of its
        `Immediate`.
        """
        site = self.site()
        plan = self.planner.plan(call)
        operand = self.admit_gm(plan, gm, site) if gm is not None and plan.gm_accesses else None
        plan.issues += 1
        self.issued += 1
        if plan.pipe is V:
            self.vector_issues += 1
        if plan.pipe is not MTE2 or self.kind == "aic":  # which has no UB to poll through
            self.work += 1
        if plan.problems or self.api_site:
            self.admit(plan, site, operand[0] if operand else None)
        code = site.index * _CODES_A_SITE + CALL + 1 + plan.name_number
        if not (loop_length := self._operands.loop_length(code)):
            self._fetch_call(code)
        elif cycles := self._operands.cycles(loop_length):
            self.advance(cycles)
        self._push(
            self.pipelines[plan.pipe], EXECUTE, plan, site, self._issue_cost, operand, immediate
        )

    def admit(self, plan: Plan, site: Site, allocation: Allocation | None) -> None:
        """Report what is wrong with `plan` and, within an Ascend C call, give it auto-sync."""
        for problem in plan.problems:
            self.report(problem, site, plan.pipe)
        if self.has_auto_sync and self.api_site:
            if self.auto_sync is None:
                self.auto_sync = AutoSync(self, self)
            self.auto_sync.before(plan, site, allocation)

    def admit_gm(self, plan: Plan, at: Address, site: Site) -> GmOperand:
        address = at.address
        memory = self.launch.gm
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
            plan.route = self.launch.memory_system.route(plan.instruction)
        if at.bypass_l2:
            self.launch.bypassing_sites.add(site)
        return allocation, address, at.bypass_l2

    def _fetch_call(self, code: int) -> None:
        self.fetch(code, self.launch.chip.scalar_caches.call_bytes)

    def _push(
        self,
        pipeline: Pipeline,
        kind: int,
        subject: Any,
        site: Site,
        cost: int,
        gm: GmOperand | None = None,
        immediate: int = 0,
    ) -> None:
        if kind != EXECUTE and (code := site.index * _CODES_A_SITE + kind) not in self._fetched:
            self._fetch_call(code)
        if pipeline.length == pipeline.depth:
            pipeline.awaited_length = pipeline.depth - 1
            self.block(("queue", pipeline), site)
        entry = pipeline.append(site)
        time = entry.vacated
        if time > self.time:
            pipeline.queue_stall += time - self.time
            if self.trace is not None:
                self.launch.queue_stalls[self.index].extend((time + cost, time - self.time))
        else:
            time = self.time
        self.time = time = time + cost
        self.busy += cost
        self.notes.add(kind, pipeline.pipe, subject, site, gm)
        entry.kind, entry.subject, entry.issued = kind, subject, time
        entry.clock, entry.gm, entry.immediate = self.clock, gm, immediate
        entry.vector_issues, entry.work = self.vector_issues, self.work
        if pipeline.length == 1:
            pipeline.release(time)
        watchdog = self._watchdog
        watchdog.countdown -= 1
        if watchdog.countdown < 0:
            watchdog.inspect()

    # Synchronising

    def flag(self, call: str, src: Any, dst: Any, event_id: Any) -> Flag:
        """Check the arguments of a flag call, and give the flag that they name."""
        if type(event_id) is int and (known := self.flags.get((src, dst, event_id))) is not None:
            return known
        key, problem = flag_key(call, self.kind, src, dst, event_id)
        if problem:
            self.report(problem, self.site())
        if key not in self.flags:
            self.flags[key] = Flag(self.launch.ops, *key)
        return self.flags[key]

    def barrier_pipe(self, pipe: Any) -> Pipe:
        """Check the argument of `pipe_barrier`."""
        which = pipe if type(pipe) is Pipe else as_pipe("pipe_barrier", "pipe", pipe)
        if which is S:
            message = "pipe_barrier: there is no barrier on PIPE_S"
            raise Fault("illegal-instruction", message, "remove it: scalar code runs in order")
        if which is not ALL and which not in self.pipelines:
            raise wrong_core(f"pipe_barrier(PIPE_{which.name})", self.kind, self.launch.kernel_type)
        return which

    def _report_double_set(self, flag: Flag, site: Site) -> None:
        assert flag.last_set
        again = evolve(self.label(site, "set again here", flag.src), origin=self.journal.of_step())
        first = self.label(flag.last_set, "first set here", flag.src)
        key = "double-set", site.location.path()
        self.launch.log.add(double_set(flag, site), again, first, key=key)

    def set_flag(self, flag: Flag, site: Site) -> None:
        if flag.balance > 0:
            self._report_double_set(flag, site)
        flag.balance += 1
        flag.last_set = site
        if self.auto_sync is not None:
            self.auto_sync.saw_set(flag)
        if flag.src is not S:
            self._push(self.pipelines[flag.src], SET, flag, site, self._flag_cost)
            return
        self.spend("flag")
        self.notes.add(SET, S, flag, site, None)
        rises = self.time + self.launch.chip.sync.flag_latency
        flag.rise(rises, self.finished_clock())
        self.record(flag.set_op, site, self.time - 1)

    def wait_flag(self, flag: Flag, site: Site, by_queue: bool = False) -> None:
        flag.balance -= 1
        if self.auto_sync is not None:
            self.auto_sync.saw_wait(flag)
        if flag.dst is not S:
            self._push(
                self.pipelines[flag.dst], WAIT, flag, site, self._flag_cost, None, int(by_queue)
            )
            return
        self.spend("flag")
        self.notes.add(WAIT, S, flag, site, None)
        reached = self.time
        if not flag.raised:
            flag.waiter = self
            self.block(("flag", flag), site)
        raised, clock = flag.raised.pop(0)
        self.time = max(reached, raised)
        flag.stalled += self.time - reached
        self.clock = join(self.clock, clock)
        self.record(flag.wait_op, site, reached)

    def barrier(self, pipe: Pipe, site: Site) -> None:
        if self.auto_sync:
            self.auto_sync.saw_barrier(pipe)
        if pipe is not ALL:
            self._push(self.pipelines[pipe], BARRIER, None, site, self.costs["barrier"])
            return
        self.spend("barrier")
        self.notes.add(BARRIER, ALL, None, site, None)
        reached = self.time
        self.drain(self.pipelines.values(), site)
        self.time += self.launch.chip.sync.barrier_all
        self.drain_stall += self.launch.chip.sync.barrier_all
        if self.launch.tracks_order:
            self.clock = self.finished_clock()
            for pipeline in self.pipelines.values():
                self.clock = join(self.clock, pipeline.finished_clock())
        self.record(self.launch.barrier_op, site, reached)

    def drain(self, pipelines: Iterable[Pipeline], site: Site) -> None:
        """Wait until `pipelines` have completed all that they were given."""
        reached = self.time
        for pipeline in pipelines:
            if pipeline.length:
                pipeline.awaited_length = 0
                self.block(("drain", pipeline), site)
            self.time = max(self.time, pipeline.free, pipeline.done)
        if not self.returned:
            self.drain_stall += self.time - reached

    def signal(self, pipe: Pipe, mode: int, flag_id: int, site: Site) -> None:
        self._push(self.pipelines[pipe], SIGNAL, (mode, flag_id), site, self.costs["cross_core"])

    def when_finished(
        self, pipe: Pipe, action: Callable[[Pipeline, int], None], site: Site
    ) -> None:
        """Have `action` called with the cycle at which `pipe` finishes what it has been given."""
        self._push(self.pipelines[pipe], CALL, action, site, self._issue_cost)

    def settle_local_memory(self) -> None:
        """Bring this core's own memories to the scalar unit's time."""
        completions = self.completions
        if completions.are_needed and (
            completions.events or any(each.length for each in self.pipelines.values())
        ):
            self.catch_up()
        completions.land_until(self.time)
