"""The chip during one launch: it starts each block on a core, and runs them all to the end."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import simpy

from ascendsim.chips import Chip
from ascendsim.diagnostics import Location
from ascendsim.memory.storage import GlobalMemory
from ascendsim.pipes.cross_core import Counters
from ascendsim.pipes.executions import Hooks
from ascendsim.pipes.frontend import FrontEnd
from ascendsim.pipes.launch import Launch
from ascendsim.pipes.messages import Messages
from ascendsim.pipes.observers import Observer, attach
from ascendsim.pipes.options import KernelType, Options
from ascendsim.pipes.polling import Polling
from ascendsim.pipes.rendezvous import Rendezvous
from ascendsim.pipes.scalar import Core, Links
from ascendsim.pipes.totals import CoreTotals, StuckWait, totals_of


class Machine(Launch):
    def __init__(
        self,
        *,
        name: str,
        front_end: FrontEnd,
        entry: Location,
        kernel_type: KernelType,
        auto_sync: bool,
        chip: Chip,
        options: Options,
        gm: GlobalMemory,
        resident: Iterable[tuple[int, int]] = (),
        dirty_l2: bool = False,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.running: dict[int, Core] = {}
        super().__init__(
            name=name,
            language=front_end.language,
            entry=entry,
            kernel_type=kernel_type,
            auto_sync=auto_sync,
            chip=chip,
            options=options,
            gm=gm,
            running=self.running,
            on_progress=on_progress,
        )
        self._front_end = front_end
        self.resident, self.dirty_l2 = list(resident), dirty_l2
        if dirty_l2:
            self.memory_system.l2.fill_with_dirty_lines()
        self.memory_system.warm(self.resident)

        self.counters, self.rendezvous = Counters(self), Rendezvous()
        self._links = Links(self.counters, self.rendezvous, Messages())
        self.polling = Polling(self.running)
        self.hooks = Hooks()
        self._observers: Sequence[Observer] = ()
        for planner in self.planners.values():
            planner.on_overflow = self._close_journals

        self.totals: dict[int, CoreTotals] = {}
        self.stuck: list[StuckWait] = []

    def run(self, observers: Sequence[Observer]) -> None:
        """Run until every block has ended, a fault has stopped them, or none can go on."""
        self._observers, env = observers, self.scheduler.env
        attach(observers, self.hooks)
        if self.takes_turns("aic") and self.takes_turns("aiv"):
            blocks = iter(range(self.options.block_dim))
            for number in range(self.capacity()):
                env.process(self._serve_together(number, blocks))
        else:
            for kind in ("aic", "aiv"):
                cores = self.capacity() if self.takes_turns(kind) else len(self.indices(kind))
                indices = iter(self.indices(kind))
                for number in range(cores):
                    env.process(self._serve(kind, f"{kind}{number}", indices))
        try:
            with np.errstate(all="ignore"):
                env.run()
                for core in self.running.values():
                    core.completions.land_all()
                if self._error is not None:
                    raise self._error
                for observer in observers:
                    observer.conclude()
        finally:
            self.halted = True
            for core in self.running.values():
                if core.thread is not None:
                    core.thread.throw()
                self.totals[core.index] = totals_of(core)
            for planner in self.planners.values():
                planner.retire()

    def _serve(
        self, kind: str, name: str, blocks: Iterable[int]
    ) -> Generator[simpy.Event, None, None]:
        """One physical core, which takes the next block whenever it is free."""
        for index in blocks:
            core = self.running[index] = Core(self, kind, index, name, self.hooks, self._links)
            if not (yield from core.run(self._front_end.player(core))):
                return
            core.completions.land_all()
            for observer in self._observers:
                observer.finished(core)
            self.totals[index] = totals_of(self.running.pop(index))
            core.close()

    def _serve_together(
        self, number: int, blocks: Iterator[int]
    ) -> Generator[simpy.Event, Any, None]:
        """An AIC and its AIVs, which take the next block when all of them are free."""
        env = self.scheduler.env
        for block in blocks:
            serving = []
            for kind in ("aic", "aiv"):
                indices = self.indices(kind, block)
                for core, index in enumerate(indices, number * len(indices)):
                    serving.append(env.process(self._serve(kind, f"{kind}{core}", [index])))
            yield env.all_of(serving)
            if self.halted:
                return

    def _close_journals(self) -> None:
        """They would keep every plan of a kernel whose operands never repeat."""
        for core in self.running.values():
            core.notes.close()
