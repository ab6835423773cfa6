"""The chip during one launch: its cores, and all that they share."""

import contextvars
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import simpy

from ascendsim.chips import Chip
from ascendsim.diagnostics import FindingLog, Label, Location, Problem, Site, SiteTable
from ascendsim.isa.pipe import Pipe
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import Array
from ascendsim.memory.poison import poisoned
from ascendsim.memory.spaces import REG, Space
from ascendsim.memory.storage import GlobalMemory
from ascendsim.pipes.cross_core import Counters
from ascendsim.pipes.flights import Flight, Observer
from ascendsim.pipes.frontend import FrontEnd
from ascendsim.pipes.gm import MemorySystem
from ascendsim.pipes.instruction_cache import InstructionCache
from ascendsim.pipes.jitter import Jitter
from ascendsim.pipes.messages import Messages
from ascendsim.pipes.options import KernelType, Options
from ascendsim.pipes.plans import Planner
from ascendsim.pipes.polling import Polling
from ascendsim.pipes.rendezvous import Rendezvous
from ascendsim.pipes.scalar import Core
from ascendsim.pipes.tally import Tally
from ascendsim.pipes.totals import CoreTotals, StuckWait, totals_of
from ascendsim.pipes.trace import OpTable
from ascendsim.pipes.watchdog import Watchdog


class Machine:
    """Each block of each kind of core has an index: first every AIC, then every AIV."""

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
        self.name, self.front_end = name, front_end
        self.kernel_type, self.auto_sync = kernel_type, auto_sync
        self.chip, self.options, self.gm = chip, options, gm
        self.context = contextvars.copy_context()

        self.env = simpy.Environment()
        self.memory_system = MemorySystem(chip, gm.size)
        self.resident, self.dirty_l2 = list(resident), dirty_l2
        if dirty_l2:
            self.memory_system.l2.fill_with_dirty_lines()
        self.memory_system.warm(self.resident)
        self.counters = Counters(self)
        self.rendezvous = Rendezvous()
        self.polling = Polling()
        self.messages = Messages()
        self.watchdog = Watchdog(self, on_progress)
        self.tally = Tally()
        self._instruction_caches: dict[str, InstructionCache] = {}
        self.planners = {kind: Planner(self, kind) for kind in ("aic", "aiv")}

        self.sites = SiteTable(entry)
        self.ops = OpTable()
        self.barrier_op = self.ops.sync("pipe_barrier")
        self.log = FindingLog(front_end.language)
        # What auto-sync inserted: (before which call, from which pipe, to which).
        self.insertions: Counter[tuple[Site, Pipe, Pipe]] = Counter()
        self.buffers: set[tuple[Space, Buffer]] = set()  # declared with InitBuffer
        # What a replay needs and the timeline lacks: see `recording.py`.
        self.queue_stalls: defaultdict[int, array[int]] = defaultdict(partial(array, "q"))
        self.bypassing_sites: set[Site] = set()
        self.observers: Sequence[Observer] = ()
        self.local_hooks: list[Callable[[Flight], None]] = []
        self.gm_hooks: list[Callable[[Flight], None]] = []
        self.tracks_order = options.check != "off"
        self.needs_completions = options.data or self.tracks_order

        self.running: dict[int, Core] = {}
        self.totals: dict[int, CoreTotals] = {}
        self.stuck: list[StuckWait] = []
        self.halted = False
        self._error: BaseException | None = None

    def indices(self, kind: str, block: int | None = None) -> range:
        """The cores of one kind, in one block or in all."""
        each = self.kernel_type.aics if kind == "aic" else self.kernel_type.aivs
        first = 0 if kind == "aic" else self.kernel_type.aics * self.options.block_dim
        if block is None:
            return range(first, first + each * self.options.block_dim)
        return range(first + each * block, first + each * (block + 1))

    def place(self, index: int) -> tuple[int, int]:
        """The block and sub-block that a core runs."""
        aivs = self.indices("aiv")
        return divmod(index - aivs.start, self.kernel_type.aivs) if index in aivs else (index, 0)

    def title_of(self, index: int) -> str:
        """What messages call a core: its name or, if blocks take turns on cores, its block."""
        kind = "aiv" if index in self.indices("aiv") else "aic"
        if not self.takes_turns(kind):
            return f"{kind}{index - self.indices(kind).start}"
        block, sub_block = self.place(index)
        has_twin = len(self.indices(kind, block)) > 1
        return f"{kind} block {block}.{sub_block}" if has_twin else f"{kind} block {block}"

    def takes_turns(self, kind: str) -> bool:
        """Whether the cores of this kind run more than one block each."""
        return bool(self.indices(kind)) and self.options.block_dim > self._capacity()

    def _capacity(self) -> int:
        """How many blocks the chip runs at once."""
        chip, needs = self.chip, self.kernel_type
        pools = (chip.aic_count, needs.aics), (chip.aiv_count, needs.aivs)
        return min(cores // each for cores, each in pools if each)

    def fresh_memory(self, space: Space) -> Array:
        size = self.chip.capacity(space)
        return np.zeros(size, np.uint8) if space is REG else poisoned(size)

    def instruction_cache(self, core_name: str) -> InstructionCache | None:
        """None in a repeated launch, where all the code is there already."""
        if self.options.start == "repeat":
            return None
        cold = InstructionCache(self.chip.scalar_caches)
        return self._instruction_caches.setdefault(core_name, cold)

    def start_delay(self, core: Core) -> int:
        seed = self.options.jitter_seed
        return 0 if seed is None else Jitter(seed, -1 - core.index).extra_latency()

    def run(self, observers: Sequence[Observer]) -> None:
        """Run until every block has ended, a fault has stopped them, or none can go on."""
        self.observers = observers
        watchers = [each for each in observers if type(each).landing is not Observer.landing]
        self.gm_hooks = [each.landing for each in watchers]
        self.local_hooks = [each.landing for each in watchers if not each.gm_only]
        if self.takes_turns("aic") and self.takes_turns("aiv"):
            blocks = iter(range(self.options.block_dim))
            for number in range(self._capacity()):
                self.env.process(self._serve_together(number, blocks))
        else:
            for kind in ("aic", "aiv"):
                cores = self._capacity() if self.takes_turns(kind) else len(self.indices(kind))
                indices = iter(self.indices(kind))
                for number in range(cores):
                    self.env.process(self._serve(kind, f"{kind}{number}", indices))
        try:
            with np.errstate(all="ignore"):
                self.env.run()
                if self._error is not None:
                    raise self._error
                for observer in observers:
                    observer.conclude()
        finally:
            self.halted = True
            for core in self.running.values():
                core.thread.throw()
                self.totals[core.index] = totals_of(core)
            for planner in self.planners.values():
                planner.retire()

    def _serve(
        self, kind: str, name: str, blocks: Iterable[int]
    ) -> Generator[simpy.Event, None, None]:
        """One physical core, which takes the next block whenever it is free."""
        for index in blocks:
            core = self.running[index] = Core(self, kind, index, name)
            if not (yield from core.run()):
                return
            for observer in self.observers:
                observer.finished(core)
            self.totals[index] = totals_of(self.running.pop(index))
            core.completions.release()

    def _serve_together(
        self, number: int, blocks: Iterator[int]
    ) -> Generator[simpy.Event, Any, None]:
        """An AIC and its AIVs, which take the next block when all of them are free."""
        for block in blocks:
            serving = []
            for kind in ("aic", "aiv"):
                indices = self.indices(kind, block)
                for core, index in enumerate(indices, number * len(indices)):
                    serving.append(self.env.process(self._serve(kind, f"{kind}{core}", [index])))
            yield self.env.all_of(serving)
            if self.halted:
                return

    def fault(self, problem: Problem, label: Label) -> None:
        """Stop every scalar unit. What they have issued still runs, for the timeline's sake."""
        if not self.halted:
            self.log.add(problem, label)
        self.halted = True

    def abort(self, error: BaseException) -> None:
        if not self.halted:
            self._error = error
        self.halted = True
