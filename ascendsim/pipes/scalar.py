"""A core, seen from its scalar unit: it runs the kernel and feeds the other pipes."""

from collections.abc import Callable, Generator
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Final, NamedTuple

import simpy
from greenlet import GreenletExit, greenlet

from ascendsim.diagnostics import Fault, Site
from ascendsim.isa.pipe import MTE2, S
from ascendsim.isa.registers import Registers
from ascendsim.memory.extents import Extents
from ascendsim.pipes.actor import COMPLETION
from ascendsim.pipes.cross_core import Counters
from ascendsim.pipes.executions import Hooks
from ascendsim.pipes.issuing import Issuer
from ascendsim.pipes.jitter import Jitter
from ascendsim.pipes.launch import Launch
from ascendsim.pipes.messages import Messages
from ascendsim.pipes.player import Player
from ascendsim.pipes.rendezvous import Rendezvous
from ascendsim.pipes.scalar_memory import ScalarMemory
from ascendsim.pipes.watchdog import Activity


class KernelReturn(BaseException):
    """Ends the kernel on one core, as a `return` in a macro does."""


# Each kernel's greenlet has a context of its own, so launches on several threads stay apart.
_RUNNING: Final[ContextVar["Core | None"]] = ContextVar("core", default=None)


def running_core() -> "Core":
    core = _RUNNING.get()
    if core is None:
        raise RuntimeError(
            "this call works only inside a kernel: put it in a function decorated with "
            "@ascendsim.kernel, and run that with ascendsim.launch"
        )
    return core


def in_kernel() -> bool:
    return _RUNNING.get() is not None


class Links(NamedTuple):
    """The ways in which cores wait for each other."""

    counters: Counters
    rendezvous: Rendezvous
    messages: Messages


class Core(Issuer):
    """One block on one core, from start to end. Its events drive the kernel's greenlet."""

    registers: Registers
    scalar_memory: ScalarMemory
    rendezvous: Rendezvous
    messages: Messages

    extents: Extents
    fault_site: Site | None  # of the request in which a fault arose
    library_state: dict[type, Any]
    destructors: list[tuple[Callable[[], None], Site]]

    def __init__(
        self, launch: Launch, kind: str, index: int, name: str, hooks: Hooks, links: Links
    ) -> None:
        Issuer.__init__(self, launch, kind, index, name, hooks, links.counters)
        self.registers = Registers()
        self.scalar_memory = ScalarMemory(self, hooks)
        self.rendezvous, self.messages = links.rendezvous, links.messages
        self.extents = Extents()
        self.fault_site = None
        self.library_state, self.destructors = {}, []
        self._ended = self.scheduler.event()

    def run(self, player: Player) -> Generator[simpy.Event, None, bool]:
        """Run the block; give whether it finished."""
        self.player, self.thread = player, greenlet(self._main)
        self.thread.gr_context = self.launch.context.copy()
        self.proceed()
        yield self._ended
        return not self.launch.halted

    def proceed(self) -> None:
        if self.launch.halted:
            return
        self.thread.switch()
        if self.thread.dead:
            self.scheduler.schedule(self._ended, COMPLETION, self.scheduler.now)

    def close(self) -> None:
        """Let go of all that no finding can need, once the block has ended."""
        self.completions.close()
        for pipeline in self.pipelines.values():
            pipeline.close()

    def _main(self) -> None:
        launch = self.launch
        _RUNNING.set(self)
        try:
            if (seed := launch.options.jitter_seed) is not None:
                self.time += Jitter(seed, -1 - self.index).extra_latency()
            with suppress(KernelReturn):
                self.player.run()
            while self.destructors:
                destructor, self.api_site = self.destructors.pop()
                destructor()
            self.returned = True
            self.drain(self.pipelines.values(), self.sites.entry)
            self.take_turn()
            self.note_gm_access()
            self.scalar_memory.cache.clean()
        except GreenletExit:
            pass
        except Fault as fault:
            site = self.fault_site or self.api_site or self.player.fault_site(fault)
            launch.fault(fault.problem, self._blamed(site, S))
        except BaseException as error:
            error.add_note(f"in kernel `{launch.name}` on {self.title}, at cycle {self.time}")
            launch.abort(error)

    # For the watchdog

    def activity(self) -> Activity:
        others = sum(
            pipeline.count for pipe, pipeline in self.pipelines.items() if pipe is not MTE2
        )
        gm_reads = self.gm_accesses + self.pipelines[MTE2].count
        return Activity(self.busy, self.scalar_memory.loads, gm_reads, others)

    def is_stuck(self) -> bool:
        now = self.scheduler.now
        return self.blocked is not None and all(
            pipeline.done <= now for pipeline in self.pipelines.values()
        )

    def variables(self) -> object:
        return self.player.state()
