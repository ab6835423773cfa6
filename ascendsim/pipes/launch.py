"""One launch: what it was asked to do, and what every part of the machine shares during it."""

import contextvars
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from ascendsim.chips import Chip
from ascendsim.diagnostics import FindingLog, Label, Language, Location, Problem, Site, SiteTable
from ascendsim.isa.pipe import Pipe
from ascendsim.memory.address import Buffer
from ascendsim.memory.spaces import Space
from ascendsim.memory.storage import GlobalMemory
from ascendsim.pipes.actor import Scheduler
from ascendsim.pipes.gm import MemorySystem
from ascendsim.pipes.instruction_cache import InstructionCache
from ascendsim.pipes.options import KernelType, Options
from ascendsim.pipes.plans import Planner
from ascendsim.pipes.tally import Tally
from ascendsim.pipes.trace import OpTable
from ascendsim.pipes.watchdog import Watchdog, Watched


class Launch:
    """It knows cores only by their indices: first every block's AIC, then every AIV."""

    def __init__(
        self,
        *,
        name: str,
        language: Language,
        entry: Location,
        kernel_type: KernelType,
        auto_sync: bool,
        chip: Chip,
        options: Options,
        gm: GlobalMemory,
        running: Mapping[int, Watched],
        on_progress: Callable[[int, int], None] | None,
    ) -> None:
        self.name, self.language = name, language
        self.kernel_type, self.auto_sync = kernel_type, auto_sync
        self.chip, self.options, self.gm = chip, options, gm
        self.tracks_order = options.check != "off"
        self.context = contextvars.copy_context()

        self.scheduler = Scheduler()
        self.memory_system = MemorySystem(chip, gm.size)
        self.watchdog = Watchdog(self.scheduler, running, options.max_instructions, on_progress)
        self._instruction_caches: dict[str, InstructionCache] = {}

        self.sites = SiteTable(entry)
        self.log = FindingLog(language)
        self.tally = Tally()
        self.ops = OpTable()
        self.barrier_op = self.ops.sync("pipe_barrier")
        traced = self.ops if options.trace else None
        self.planners = {
            kind: Planner(chip, kind, kernel_type, self.tally, traced) for kind in ("aic", "aiv")
        }
        # What auto-sync inserted: (before which call, from which pipe, to which).
        self.insertions: Counter[tuple[Site, Pipe, Pipe]] = Counter()
        self.buffers: set[tuple[Space, Buffer]] = set()  # declared with InitBuffer
        # What a replay needs and the timeline lacks: see `recording.py`.
        self.queue_stalls: defaultdict[int, array[int]] = defaultdict(partial(array, "q"))
        self.bypassing_sites: set[Site] = set()
        # By cube core and flag: the one vector core that counts its sets, where not both do.
        self.addressees: dict[tuple[int, int], range] = {}
        self.barriers: set[Site] = set()  # the calls of SyncAll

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
        return bool(self.indices(kind)) and self.options.block_dim > self.capacity()

    def capacity(self) -> int:
        """How many blocks the chip runs at once."""
        chip, needs = self.chip, self.kernel_type
        pools = (chip.aic_count, needs.aics), (chip.aiv_count, needs.aivs)
        return min(cores // each for cores, each in pools if each)

    def instruction_cache(self, core_name: str) -> InstructionCache:
        fresh = InstructionCache(self.chip.scalar_caches, is_warm=self.options.start == "repeat")
        return self._instruction_caches.setdefault(core_name, fresh)

    def fault(self, problem: Problem, label: Label) -> None:
        """Stop every scalar unit. What they have issued still runs, for the timeline's sake."""
        if not self.halted:
            self.log.add(problem, label)
        self.halted = True

    def abort(self, error: BaseException) -> None:
        if not self.halted:
            self._error = error
        self.halted = True
