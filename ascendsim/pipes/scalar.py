"""A core, seen from its scalar unit: it runs the kernel and feeds the other pipes."""

from collections.abc import Callable, Generator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn, cast

import simpy
from greenlet import GreenletExit, greenlet

from ascendsim.diagnostics import Fault, Site
from ascendsim.isa.pipe import MTE2, S
from ascendsim.isa.registers import Registers
from ascendsim.memory.extents import Extents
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


class Links(NamedTuple):
    """The ways in which cores wait for each other."""

    counters: Counters
    rendezvous: Rendezvous
    messages: Messages


@dataclass(init=False, eq=False, repr=False, slots=True)
class Core(Issuer):
    """One block on one core, from start to end. A SimPy process drives the kernel's greenlet."""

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

    def run(self, player: Player) -> Generator[simpy.Event, None, bool]:
        """Run the block; give whether it finished."""
        launch, thread = self.launch, greenlet(self._main)
        self.player, self.thread = player, thread
        thread.gr_context = launch.context.copy()
        while not launch.halted:
            event = thread.switch()
            if thread.dead:
                break
            yield event
        return not launch.halted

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
        now = self.env.now
        return self.blocked is not None and all(
            pipeline.done <= now for pipeline in self.pipelines.values()
        )

    def variables(self) -> object:
        return self.player.state()
