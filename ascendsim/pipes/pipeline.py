"""One queued pipe of one core."""

from collections.abc import Callable
from typing import Final

from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.diagnostics import Site
from ascendsim.isa.pipe import MTE1, MTE2, M, Pipe, V
from ascendsim.pipes.actor import Actor
from ascendsim.pipes.clocks import ALL_COMPONENTS, COMPONENT, FIELD, Clock, join
from ascendsim.pipes.completions import Completions
from ascendsim.pipes.entries import BARRIER, EXECUTE, SET, SIGNAL, WAIT, Entry
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.flags import Flag
from ascendsim.pipes.jitter import Jitter
from ascendsim.pipes.kernel_thread import KernelThread
from ascendsim.pipes.l1_banks import L1Traffic
from ascendsim.pipes.plans import Plan
from ascendsim.pipes.trace import pack_row
from ascendsim.pipes.unit_flags import UnitFlags

# How far a pipe may work ahead of SimPy's time. It bounds the completions that are pending.
_HORIZON: Final = 4096
_NOT_YET: Final = -1


class Pipeline(Actor):
    """Takes its entries in order. An instruction may start before the one before it ends."""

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
        super().__init__(launch.scheduler, rank)
        self.core = core
        self.pipe = pipe
        self._completions, self._unit_flags, self._l1 = completions, unit_flags, l1
        self._on_signal = on_signal

        self.depth = launch.chip.queue_depth(pipe)
        self._ring_of_entries: list[Entry] = []  # it grows to `depth`
        self._head = self._tail = 0
        self.length = 0
        self.awaited_length = _NOT_YET  # at which to wake the scalar unit, if it is blocked here
        self.free = start  # when the next entry may start
        self.done = start  # when all that has started will have completed
        self._admitted = _NOT_YET  # when unit flags let the next instruction start

        self.component = COMPONENT[pipe]
        self._other_components = ALL_COMPONENTS ^ (FIELD << self.component)
        self.count = 0
        self.known: Clock = 0  # finished before the next instruction starts
        self.implied: Clock = 0  # finished once the last one has, by unit flags
        self._issuer_clock: Clock = 0  # the latest that `known` includes

        self.busy = self.barrier_stall = self.unit_flag_stall = self.queue_stall = 0
        self.bank_delay = self.bandwidth_delay = 0
        self.trace = bytearray() if launch.options.trace else None
        seed = launch.options.jitter_seed
        self._jitter = None if seed is None else Jitter(seed, rank)
        self._port = launch.memory_system.port()
        chip = launch.chip
        self._horizon = _HORIZON if SHORTCUTS.working_ahead else 0
        if pipe is MTE1 and self._horizon:
            # It must know of every write that reaches L1 before it starts.
            paths = chip.paths["gm_to_l1"], chip.paths["gm_to_l1_nd2nz"]
            self._horizon = min(path.latency_cycles for path in paths)
        self._barrier_cycles = chip.vector.barrier_cycles if pipe is V else 0
        self._flag_latency = chip.sync.flag_latency
        self._queue_cycles = chip.vector.queue_cycles if pipe is V else 0
        # What the next instruction pays if the pipe is idle.
        self._wake_cycles = self._usual_wake_cycles = chip.cube.wake_cycles if pipe is M else 0

    @property
    def queue(self) -> list[Entry]:
        """Those that wait, oldest first."""
        entries = self._ring_of_entries
        return (entries[self._head :] + entries[: self._head])[: self.length]

    def append(self, site: Site) -> Entry:
        """The next place in the queue, which must have one, for the scalar unit to fill in."""
        entries = self._ring_of_entries
        if self._tail == len(entries):
            entries.append(Entry(site))
        entry = entries[self._tail]
        entry.site = site
        self._tail = (self._tail + 1) % self.depth
        self.length += 1
        return entry

    def close(self) -> None:
        """Free the queue, once the block has ended."""
        self._ring_of_entries.clear()

    def finished_clock(self) -> Clock:
        """What has finished once everything that this pipe has started has."""
        clock = (self.known & self._other_components) | self.count << self.component
        return join(clock, self.implied) if self.implied else clock

    def release(self, time: int) -> None:
        if SHORTCUTS.working_ahead:
            self.proceed()  # it works out its own times
        else:
            self.wake(time)

    def proceed(self) -> None:
        while self.length:
            entry = self._ring_of_entries[self._head]
            if entry.clock != self._issuer_clock:
                self._issuer_clock = entry.clock
                self.known = join(self.known, entry.clock)
            time = self._take(entry, entry.issued if entry.issued > self.free else self.free)
            if time == _NOT_YET:
                return
            entry.vacated = time
            self._head = (self._head + 1) % self.depth
            self.length -= 1
            if self.length <= self.awaited_length:
                self.awaited_length = _NOT_YET
                self.core.wake(time)

    def _take(self, entry: Entry, time: int) -> int:
        """Give when `entry` leaves the queue, or arrange to be woken for another try."""
        kind = entry.kind
        if kind == EXECUTE:
            return self._start(entry, entry.subject, time)
        if kind == WAIT:
            return self._wait(entry, entry.subject, time)
        if kind == BARRIER:
            self.free = self._barrier(entry.site, entry.issued, time)
            return self.free
        self.free = time
        finished = self.done if self.done > time else time
        if kind == SET:
            self._set(entry, entry.subject, finished + self._flag_latency)
        elif kind == SIGNAL:
            self._signal(entry.subject, entry.site, entry.issued, finished)
        else:
            entry.subject(self, finished)
        return time

    def _start(self, entry: Entry, plan: Plan, time: int) -> int:
        if plan.unit_flag is not None:
            if self._admitted == _NOT_YET:
                if not self._unit_flags.are_ready(self, plan):
                    return _NOT_YET
                self._admitted = self._unit_flags.admit(self, plan, entry.site, time)
            time = self._admitted
        # GM is shared, so its requests must be made in order of time.
        if time > self.scheduler.now + (self._horizon if entry.gm is None else 0):
            self.wake(time)
            return _NOT_YET
        self._admitted = _NOT_YET
        self._execute(entry, plan, time)
        return time

    def _set(self, entry: Entry, flag: Flag, rises: int) -> None:
        flag.rise(rises, self.finished_clock() if self.core.launch.tracks_order else 0)
        if self.trace is not None:
            row = pack_row(flag.set_op, entry.site.index, entry.issued, rises - 1, rises, 0, 0, 0)
            self.trace += row

    def _wait(self, entry: Entry, flag: Flag, reached: int) -> int:
        if not flag.raised:
            flag.waiter = self
            return _NOT_YET
        end, clock = flag.raised.pop(0)
        if end <= reached:
            end = reached
        elif end > self.done:  # with work in flight, the pipe still counts as busy
            flag.stalled += end - (reached if reached > self.done else self.done)
        if self.trace is not None:
            site, by_queue = entry.site.index, entry.immediate
            self.trace += pack_row(flag.wait_op, site, entry.issued, reached, end, 0, 0, by_queue)
        self.free = end
        if entry.immediate and self._queue_cycles:
            self._wake_cycles = self._queue_cycles
        if clock:
            self.known = join(self.known, clock)
        return end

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
        assert route
        # What the earlier loads lost matters only if this one follows them closely.
        held = l1.lost_by_writes(start) * (start <= self.done)
        self.bank_delay += held
        free, end, delay = self._port.transfer(route, address, bypass_l2, start, held)
        l1.write(start, route.latency, end, plan.l1_slabs, route.nbytes)
        return free, end, delay

    def _execute(self, entry: Entry, plan: Plan, start: int) -> None:
        core, done, site, issued, gm = self.core, self.done, entry.site, entry.issued, entry.gm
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
                assert plan.route
                free, end, delay = self._port.transfer(plan.route, address, bypass_l2, start)
            self.bandwidth_delay += delay
        if self._jitter is not None:
            end += self._jitter.extra_latency()
        if end < done:
            end = done
        self.count += 1
        if plan.unit_flag is not None:
            free, end = self._unit_flags.occupy(self, plan, start, free, end)
        self.busy += end - (start if start > done else done)
        self.free, self.done = free, end

        if self.trace is not None:
            op = plan.op
            if plan.immediate is not None:
                op = core.launch.ops.with_immediate(plan.instruction, entry.immediate)
            self.trace += pack_row(op, site.index, issued, start, end, free - start, delay, address)
        if self._completions.are_needed:
            execution = Execution(
                core, plan, site, issued, start, allocation, address,
                self.component, self.count, self.known, entry.immediate, end,
            )  # fmt: skip
            execution.vector_issues, execution.work = entry.vector_issues, entry.work
            self._completions.add(execution)
