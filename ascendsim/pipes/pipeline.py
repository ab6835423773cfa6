"""One queued pipe of one core, as a SimPy process."""

from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass

import simpy

from ascendsim.diagnostics import Site
from ascendsim.isa.pipe import MTE1, MTE2, M, Pipe, V
from ascendsim.pipes.actor import Actor
from ascendsim.pipes.clocks import ALL_COMPONENTS, COMPONENT, FIELD, Clock, join
from ascendsim.pipes.completions import Completions
from ascendsim.pipes.entries import BARRIER, EXECUTE, SET, SIGNAL, WAIT, Entry, GmOperand
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.gm import Port
from ascendsim.pipes.jitter import Jitter
from ascendsim.pipes.kernel_thread import KernelThread
from ascendsim.pipes.l1_banks import L1Traffic
from ascendsim.pipes.plans import Plan
from ascendsim.pipes.trace import pack_row
from ascendsim.pipes.unit_flags import UnitFlags

# How far a pipe may work ahead of SimPy's time. It bounds the completions that are pending.
_HORIZON = 4096


@dataclass(init=False, eq=False, repr=False, slots=True)
class Pipeline(Actor):
    """Takes its entries in order. An instruction may start before the one before it ends."""

    core: KernelThread
    pipe: Pipe
    queue: deque[Entry]
    idle: bool
    depth: int
    vacancies: deque[int]  # the cycle from which each empty place in the queue has been empty
    vacancies_awaited: int  # by the scalar unit, if it is blocked on this pipe
    free: int  # when the next entry may start
    done: int  # when all that has started will have completed

    component: int
    _other_components: int
    count: int
    known: Clock  # finished before the next instruction starts
    implied: Clock  # finished once the last one has, by unit flags

    busy: int
    barrier_stall: int
    unit_flag_stall: int
    queue_stall: int
    bank_delay: int
    bandwidth_delay: int
    trace: bytearray | None
    _jitter: Jitter | None
    _port: Port
    _completions: Completions
    _unit_flags: UnitFlags
    _l1: L1Traffic
    _on_signal: "Callable[[Pipeline, int, int, Site, int], None]"
    _horizon: int
    _barrier_cycles: int
    _wake_cycles: int  # that the next instruction pays if the pipe is idle
    _usual_wake_cycles: int

    def __init__(
        self,
        core: KernelThread,
        pipe: Pipe,
        rank: int,
        completions: Completions,
        unit_flags: UnitFlags,
        l1: L1Traffic,
        on_signal: "Callable[[Pipeline, int, int, Site, int], None]",
    ) -> None:
        """`on_signal` gets the mode, id, site and cycle of each cross-core set that fires."""
        launch, start = core.launch, core.time
        Actor.__init__(self, launch.env, rank)
        self.core = core
        self.pipe = pipe
        self._completions, self._unit_flags, self._l1 = completions, unit_flags, l1
        self._on_signal = on_signal
        self.queue = deque()
        self.idle = False
        self.depth = launch.chip.queue_depth(pipe)
        self.vacancies = deque([start] * self.depth)
        self.vacancies_awaited = 0
        self.free = start
        self.done = start

        self.component = COMPONENT[pipe]
        self._other_components = ALL_COMPONENTS ^ (FIELD << self.component)
        self.count = 0
        self.known = 0
        self.implied = 0

        self.busy = self.barrier_stall = self.unit_flag_stall = self.queue_stall = 0
        self.bank_delay = self.bandwidth_delay = 0
        self.trace = bytearray() if launch.options.trace else None
        seed = launch.options.jitter_seed
        self._jitter = None if seed is None else Jitter(seed, rank)
        self._port = launch.memory_system.port()
        chip = launch.chip
        self._horizon = _HORIZON
        if pipe is MTE1:
            # It must know of every write that reaches L1 before it starts.
            paths = chip.paths["gm_to_l1"], chip.paths["gm_to_l1_nd2nz"]
            self._horizon = min(path.latency_cycles for path in paths)
        self._barrier_cycles = chip.vector.barrier_cycles if pipe is V else 0
        self._wake_cycles = self._usual_wake_cycles = chip.cube.wake_cycles if pipe is M else 0
        self.env.process(self._run())

    def finished_clock(self) -> Clock:
        """What has finished once everything that this pipe has started has."""
        clock = (self.known & self._other_components) | self.count << self.component
        return join(clock, self.implied) if self.implied else clock

    def _run(self) -> Generator[simpy.Event, None, None]:
        core, env, queue, vacancies = self.core, self.env, self.queue, self.vacancies
        launch, trace = core.launch, self.trace
        ordered, flag_latency = launch.tracks_order, launch.chip.sync.flag_latency
        horizon, issuer, now = self._horizon, 0, env.now
        queue_cycles = launch.chip.vector.queue_cycles if self.pipe is V else 0
        while True:
            if not queue:
                self.idle = True
                yield self.park()
                now = env.now
            kind, subject, site, issued, clock, gm, immediate = queue[0]
            time = self.free
            if issued > time:
                time = issued
            if clock is not issuer:
                issuer = clock
                self.known = join(self.known, clock)

            if kind == EXECUTE:
                if subject.unit_flag:
                    time = yield from self._unit_flags.admit(self, subject, site, time)
                    now = env.now
                # GM is shared, so its requests must be made in order of time.
                if time > (now + horizon if gm is None else now):
                    yield self.sleep_until(time)
                    now = time
                self._execute(subject, site, issued, time, gm, immediate, now)
            elif kind == SET:
                self.free = time
                end = (self.done if self.done > time else time) + flag_latency
                subject.raised.append((end, self.finished_clock() if ordered else 0))
                if subject.waiter is not None:
                    subject.wake_waiter(end)
                if trace is not None:
                    trace += pack_row(subject.set_op, site.index, issued, end - 1, end, 0, 0, 0)
            elif kind == WAIT:
                if not subject.raised:
                    subject.waiter = self
                    yield self.park()
                    now = env.now
                end, clock = subject.raised.popleft()
                if end > time:
                    if end > self.done:  # with work in flight, the pipe still counts as busy
                        subject.stalled += end - (time if time > self.done else self.done)
                else:
                    end = time
                if trace is not None:
                    trace += pack_row(
                        subject.wait_op, site.index, issued, time, end, 0, 0, immediate
                    )
                self.free = time = end
                if immediate and queue_cycles:
                    self._wake_cycles = queue_cycles
                if clock:
                    self.known = join(self.known, clock)
            elif kind == BARRIER:
                self.free = time = self._barrier(site, issued, time)
            elif kind == SIGNAL:
                self.free = time
                self._signal(subject, site, issued, max(time, self.done))
            else:
                self.free = time
                subject(self, max(time, self.done))

            queue.popleft()
            vacancies.append(time)
            if self.vacancies_awaited and len(vacancies) >= self.vacancies_awaited:
                self.vacancies_awaited = 0
                core.wake(time)

    def _barrier(self, site: Site, issued: int, start: int) -> int:
        launch, end = self.core.launch, self.done + self._barrier_cycles
        if end < start:
            end = start
        self.barrier_stall += end - start
        if launch.tracks_order:
            self.known = self.finished_clock()
        if self.trace is not None:
            self.trace += pack_row(launch.barrier_op, site.index, issued, start, end, 0, 0, 0)
        return end

    def _signal(self, counter: tuple[int, int], site: Site, issued: int, time: int) -> None:
        launch = self.core.launch
        op = launch.ops.sync("ffts_cross_core_sync", counter=counter)
        self._on_signal(self, *counter, site, time)
        if self.trace is not None:
            self.trace += pack_row(op, site.index, issued, time, time + 1, 0, 0, 0)

    def _load_l1(
        self, plan: Plan, address: int, bypass_l2: bool, start: int
    ) -> tuple[int, int, int]:
        l1, route = self._l1, plan.route
        # What the earlier loads lost matters only if this one follows them closely.
        held = l1.lost_by_writes(start) * (start <= self.done)
        self.bank_delay += held
        free, end, delay = self._port.transfer(route, address, bypass_l2, start, held)
        l1.write(start, route.latency, end, plan.l1_slabs, route.nbytes)
        return free, end, delay

    def _execute(
        self,
        plan: Plan,
        site: Site,
        issued: int,
        start: int,
        gm: GmOperand | None,
        immediate: int,
        now: float,
    ) -> None:
        core, done = self.core, self.done
        if gm is None:
            allocation, address, delay, extra = None, 0, plan.conflict, 0
            if self._wake_cycles:
                extra = self._wake_cycles if start > done else 0
                self._wake_cycles = self._usual_wake_cycles
            elif plan.l1_slabs and self.pipe is MTE1:
                delay = extra = self._l1.read(start, plan.occupancy, plan.l1_slabs, plan.nbytes)
            free, end = start + plan.occupancy + extra, start + plan.latency + extra
            self.bank_delay += delay
        else:
            allocation, address, bypass_l2 = gm
            if plan.l1_slabs and self.pipe is MTE2:
                free, end, delay = self._load_l1(plan, address, bypass_l2, start)
            else:
                free, end, delay = self._port.transfer(plan.route, address, bypass_l2, start)
            self.bandwidth_delay += delay
        if self._jitter is not None:
            end += self._jitter.extra_latency()
        if end < done:
            end = done
        self.count += 1
        if plan.unit_flag:
            free, end = self._unit_flags.occupy(self, plan, start, free, end)
        self.busy += end - (start if start > done else done)
        self.free, self.done = free, end

        if self.trace is not None:
            op = plan.op
            if plan.immediate:
                op = core.launch.ops.with_immediate(plan.instruction, immediate)
            self.trace += pack_row(op, site.index, issued, start, end, free - start, delay, address)
        if self._completions.are_needed:
            execution = Execution(
                core, plan, site, issued, start, allocation, address,
                self.component, self.count, self.known, immediate,
            )  # fmt: skip
            self._completions.add(execution, end, now)
