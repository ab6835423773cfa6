"""The GM slots of the library's software barriers and mailboxes, which must start at zero.

The simulator works out such a wait without its polling loop, so what the slots hold would not
show in the run.
"""

from ascendsim.diagnostics import Label, Problem
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.observers import Observer
from ascendsim.pipes.rendezvous import SLOT_BYTES, SlotUse
from ascendsim.pipes.store_history import Store

_NOTE = ("on a device the wait may then pass too early, or never end",)


class SlotCheck(Observer):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._first_uses: dict[tuple[CoreState, range], SlotUse] = {}
        self._own_stores: dict[range, list[Execution]] = {}
        self._zeroed: dict[SlotUse, bool] = {}
        # The manual lets every core zero all the slots of a SyncAll, in no order.
        self.shared_zeroing: set[Execution] = set()

    def conclude(self) -> None:
        uses = self._machine.rendezvous.slot_uses
        for use in uses:
            self._first_uses.setdefault((use.began.core, use.slots), use)
        disturbed = {use.slots for use in uses if not self._is_undisturbed(use)}
        for use in uses:
            if use.flaw and use.slots not in disturbed:
                message = f"{use.call} needs `{use.allocation.name}` zeroed, but {use.flaw}"
                self._report(use, message, _zeroing_help(use))

    def _is_undisturbed(self, use: SlotUse) -> bool:
        """Report a store of the kernel's own that may land while the slots are in use."""
        if use.slots not in self._own_stores:
            stores = (each.execution for slot in use.slots for each in self._stores_to(use, slot))
            self._own_stores[use.slots] = [e for e in dict.fromkeys(stores) if not e.site.trusted]
        for store in self._own_stores[use.slots]:
            if use.began.follows(store) or store.follows(use.ended or use.began):
                continue
            if not (self._precedes_first_round(store, use) and self._is_zeroed_anyway(use)):
                self._report_store(use, store)
                return False
            self.shared_zeroing.add(store)
        return True

    def _stores_to(self, use: SlotUse, slot: int) -> list[Store]:
        return self._machine.polling.histories[use.allocation].to(slot, slot + SLOT_BYTES).stores

    def _is_zeroed_anyway(self, use: SlotUse) -> bool:
        """Whether each slot was zeroed by the host, or by a store that `use` does wait for."""
        if use not in self._zeroed:
            self._zeroed[use] = True
            for slot in use.slots:
                stores = self._stores_to(use, slot)
                own = (each.execution for each in stores if not each.execution.site.trusted)
                earlier = [each for each in own if use.began.follows(each)]
                self.shared_zeroing.update(earlier)
                self._zeroed[use] &= bool(earlier) or not stores or _was_zero(stores[0], slot)
        return self._zeroed[use]

    def _precedes_first_round(self, store: Execution, use: SlotUse) -> bool:
        arrival = self._first_uses.get((store.core, use.slots))
        is_first = use is self._first_uses[use.began.core, use.slots]
        return use.is_barrier and is_first and bool(arrival and arrival.began.follows(store))

    def _report_store(self, use: SlotUse, store: Execution) -> None:
        message = (
            f"{use.call} on {use.began.core.title} can use its slot of `{use.allocation.name}` "
            f"before or while {store.core.title} writes it"
        )
        self._report(use, message, _zeroing_help(use), store.label("writes the slot"))

    def _report(self, use: SlotUse, message: str, help: str, *others: Label) -> None:
        problem = Problem(
            "unzeroed-workspace", message, help, notes=_NOTE, explains=("uninitialised",)
        )
        key = (problem.code, use.allocation.name, *(each.location for each in others))
        self._machine.log.add(problem, use.began.label("polls the slot"), *others, key=key)


def _was_zero(first: Store, slot: int) -> bool:
    """Whether the host had zeroed a slot, going by the first store to it."""
    replaced = first.replaced and first.replaced[max(slot - first.start, 0) :][:SLOT_BYTES]
    return not first.was_first and replaced == bytes(SLOT_BYTES)


def _zeroing_help(use: SlotUse) -> str:
    on_each = ", or zero all of it on every core" if use.is_barrier else ""
    return (
        f"zero `{use.allocation.name}` from the host{on_each}, or put a hardware `SyncAll()` "
        "between the kernel's own stores to it and this call"
    )
