"""The greenlet in which a kernel runs, and the time that its scalar unit keeps."""

from collections.abc import Hashable
from typing import Any, TypeAlias

from greenlet import GreenletExit

from ascendsim.diagnostics import Label, Problem, Site, SiteTable
from ascendsim.isa.pipe import Pipe, S
from ascendsim.pipes.clocks import SCALAR_GM
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.instruction_cache import INSTRUCTION_BYTES, InstructionCache
from ascendsim.pipes.launch import Launch
from ascendsim.pipes.plans import Plan, wrong_core
from ascendsim.pipes.player import Player
from ascendsim.pipes.trace import pack_row
from ascendsim.pipes.watchdog import Watchdog

# Why a scalar unit is blocked: ("flag", Flag), ("queue", Pipeline), ("drain", Pipeline),
# ("counter", id), ("message", Expectation) or ("software", text).
Reason: TypeAlias = tuple[str, Any]


class KernelThread(CoreState):
    """A core as far as it runs scalar code: where in the kernel it is, and when."""

    thread: Any
    player: Player
    sites: SiteTable
    api_site: Site | None  # of the Ascend C call in progress
    blocked: tuple[Reason, Site] | None

    started: int
    time: int  # the scalar unit's own, which may be ahead of SimPy's
    busy: int
    software_stall: int
    trace: bytearray | None
    instruction_cache: InstructionCache
    costs: dict[str, int]
    _part_cycle: float
    _watchdog: Watchdog

    def __init__(self, launch: Launch, kind: str, index: int, name: str) -> None:
        CoreState.__init__(self, launch, kind, index, name)
        self.thread, self.sites = None, launch.sites
        self.api_site = self.blocked = None

        self.started = self.time = self.scheduler.now
        self.busy = self.software_stall = 0
        self.trace = bytearray() if launch.options.trace else None
        self.instruction_cache = launch.instruction_cache(name)
        self.costs = dict(launch.chip.scalar)
        self._part_cycle = 0.0
        self._watchdog = launch.watchdog

    def _sleep(self) -> None:
        if self.launch.halted:
            raise GreenletExit
        self.thread.parent.switch()

    def block(self, reason: Reason, site: Site) -> None:
        """Sleep until woken."""
        self.blocked = (reason, site)
        self._sleep()
        self.blocked = None

    def catch_up(self) -> None:
        """Let all that completes by the scalar unit's time take effect."""
        if self.scheduler.env.peek() <= self.time:
            self.take_turn()

    def take_turn(self) -> None:
        """Bring SimPy's time to the scalar unit's, before acting on what other cores see."""
        self.wake(self.time)
        self._sleep()

    def site(self) -> Site:
        return self.api_site or self.player.site(False)

    def label(self, site: Site, text: str = "", pipe: Pipe = S) -> Label:
        return Label(site.location, text, self.title, pipe.name, self.time)

    def report(self, problem: Problem, site: Site, pipe: Pipe = S) -> None:
        self.launch.log.add(problem, self._blamed(site, pipe))

    def _blamed(self, site: Site, pipe: Pipe) -> Label:
        origin = self.journal.of_call(site)
        return Label(site.location, "", self.title, pipe.name, self.time, origin=origin)

    def require(self, kind: str, name: str) -> None:
        if kind != self.kind:
            raise wrong_core(name, self.kind, self.launch.kernel_type)

    def spend(self, what: str, then: str = "") -> None:
        """Do scalar work: a row of the chip's scalar costs, and perhaps a second."""
        cost, watchdog = self.costs[what], self._watchdog
        if then:
            cost += self.costs[then]
            watchdog.countdown -= 1
        self.time += cost
        self.busy += cost
        watchdog.countdown -= 1
        if watchdog.countdown < 0:
            watchdog.inspect()

    def run_library(self, what: str) -> None:
        """`spend`, on inlined code that has an instruction for each cycle."""
        self.fetch((self.site(), what), INSTRUCTION_BYTES * self.costs[what])
        self.spend(what)

    def fetch(self, code: Hashable, size: int) -> None:
        if cycles := self.instruction_cache.fetch(code, size):
            self.advance(cycles)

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

    def moment(self, plan: Plan, site: Site) -> Execution:
        """The present, as an execution that others can follow. It takes no time."""
        stamp = self.note_gm_access()
        return Execution(
            self, plan, site, self.time, self.time, None, 0, SCALAR_GM, stamp, self.clock
        )
