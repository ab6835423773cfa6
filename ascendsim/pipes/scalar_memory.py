"""The scalar unit's own loads and stores."""

from collections import deque
from typing import Any

from ascendsim.isa.pipe import S, V
from ascendsim.isa.scalars import scalar_access
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import FLOATS, Array, to_bits
from ascendsim.memory.placeholder import Placeholder
from ascendsim.memory.spaces import GM
from ascendsim.pipes.clocks import COMPONENT, SCALAR_GM, Clock, advance
from ascendsim.pipes.data_cache import DataCache
from ascendsim.pipes.entries import EXECUTE
from ascendsim.pipes.executions import Execution, Hooks
from ascendsim.pipes.issuing import Issuer
from ascendsim.pipes.l2 import LINE_BYTES

_KEPT_LOADS = 4096  # a loop that loads from more addresses is taken to be at work


class ScalarMemory:
    def __init__(self, core: Issuer, hooks: Hooks) -> None:
        self._core, self._hooks = core, hooks
        self.cache = DataCache(core.launch, hooks)
        self.loads = 0
        self.bypasses_cache = False
        # The core's `issued` at the first uncached store that may be in flight, and its stamp.
        self._unsettled = (-1, 0)
        self._last_loaded: dict[tuple[int, int], bytes] = {}
        # A polling loop may keep a few variables in UB. One that fills a buffer is at work.
        self._lately_stored: deque[int] = deque(maxlen=8)

    def load(self, at: Address) -> Any:
        """The element at `at`, as a Python number."""
        core = self._core
        execution, element = self.access(at, None)
        self.loads += 1
        allocation = execution.allocation
        if not core.launch.options.data and (
            allocation is None or not allocation.is_known(at.address, element.size)
        ):
            core.launch.watchdog.progress += 1
            return Placeholder(execution.site.location)
        raw = element.tobytes()
        if self._last_loaded.get(key := (at.space, at.address)) != raw:
            if len(self._last_loaded) >= _KEPT_LOADS:
                self._last_loaded.clear()
            self._last_loaded[key] = raw
            core.launch.watchdog.progress += 1
        for observe in self._hooks.loads:
            observe(execution)
        value = element.view(at.dtype)[0]
        return float(value) if at.dtype in FLOATS else int(value)

    def store(self, at: Address, value: Any) -> None:
        """Store `value`, converted as in C."""
        core, bits = self._core, to_bits(value, at.dtype)
        execution, element = self.access(at, bits)
        if core.launch.options.data:
            element.data[:] = bits.to_bytes(element.size, "little")
        if at.space is GM:
            core.work += 1
            if self.bypasses_cache and self._unsettled[0] != core.issued:
                self._unsettled = (core.issued, execution.stamp)
        elif at.address not in self._lately_stored:
            self._lately_stored.append(at.address)
            core.launch.watchdog.progress += 1

    def visible_clock(self) -> Clock:
        """What has finished before another core can see the store or `dcci` in progress.

        That leaves out the other lines of the same `dcci`, and uncached stores that neither a
        `dsb` nor other work has followed.
        """
        issued, stamp = self._unsettled
        first_in_flight = stamp if issued == self._core.issued else self._core.gm_accesses
        return advance(self._core.clock, SCALAR_GM, first_in_flight - 1)

    def preload(self, at: Address) -> None:
        """Fill a line of the data cache in the background."""
        core = self._core
        site = core.site()
        plan = core.planner.plan((scalar_access, Address(GM, 0, at.dtype), False))
        allocation = core.admit_gm(plan, at, site)[0]
        core.spend("issue")
        core.take_turn()
        stamp = core.note_gm_access()
        fill = Execution(
            core, plan, site, core.time, core.time, allocation, at.address,
            SCALAR_GM, stamp, core.clock,
        )  # fmt: skip
        self.cache.access(fill, 1)

    def read_register(self, at: Address) -> Any:
        """A register that vector instructions write. Reading waits for V, but orders nothing."""
        core = self._core
        core.require("aiv", "reading a vector register")
        core.drain([core.pipelines[V]], core.site())
        return self.load(at)

    def access(self, at: Address, stored_bits: int | None) -> tuple[Execution, Array]:
        """Spend the time of an access and show it to the observers; give the element's bytes."""
        core, size = self._core, at.dtype.itemsize
        site, in_gm, is_store = core.site(), at.space is GM, stored_bits is not None
        plan = core.planner.plan(
            (scalar_access, Address(GM, 0, at.dtype) if in_gm else at, is_store)
        )
        allocation = core.admit_gm(plan, at, site)[0] if in_gm else None
        core.admit(plan, site, allocation)
        operand = (allocation, at.address, False) if allocation else None
        core.notes.add(EXECUTE, S, plan, site, operand)
        start = core.time
        if in_gm:
            core.spend(self._gm_cost(at.address))
            component, stamp = SCALAR_GM, core.note_gm_access()
            core.take_turn()
        else:
            core.spend("store" if is_store else "load")
            core.local_accesses += 1
            component, stamp = COMPONENT[S], core.local_accesses
            core.settle_local_memory()
        core.record(plan.op, site, start, at.address if in_gm else 0)

        execution = Execution(
            core, plan, site, core.time, start, allocation, at.address,
            component, stamp, advance(core.clock, component, stamp), stored_bits or 0,
        )  # fmt: skip
        if allocation and self.bypasses_cache:
            element = allocation.data[at.address - allocation.start :][:size]
        elif allocation:
            line = execution.line = self.cache.access(execution, size)
            element = line.copy[at.address - line.address :][:size]
        else:
            element = core.planes[at.space][at.address : at.address + size]
        for observe in self._hooks.gm if in_gm else self._hooks.local:
            observe(execution)
        return execution, element

    def _gm_cost(self, address: int) -> str:
        if self.cache.hits(address) and not self.bypasses_cache:
            return "gm_hit"
        self._core.take_turn()
        absent = self._core.launch.memory_system.l2.use_run(address // LINE_BYTES, 1, False)
        return "gm_miss" if absent else "gm_l2_hit"

    def clean(self, address: int | None) -> None:
        """`dcci`, on one line or on the whole cache."""
        core = self._core
        site, start = core.site(), core.time
        core.spend("dcci_all" if address is None else "dcci")
        core.take_turn()
        core.note_gm_access()
        self.cache.clean(address)
        core.record(core.launch.ops.sync("dcci"), site, start)

    def settle(self, local: bool) -> None:
        """`dsb`: earlier scalar accesses, to UB too if `local`, precede all that follows."""
        core = self._core
        site, start = core.site(), core.time
        core.spend("dsb")
        self._unsettled = (-1, 0)
        if local:
            core.clock = core.finished_clock()
            if core.auto_sync:
                core.auto_sync.saw_barrier(S)
        core.record(core.launch.ops.sync("dsb"), site, start)
