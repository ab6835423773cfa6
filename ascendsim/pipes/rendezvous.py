"""Software synchronisation between cores: the outcome of a polling loop, without the loop."""

from collections import defaultdict
from collections.abc import Hashable
from functools import reduce

from attrs import define, field

from ascendsim.diagnostics import Label
from ascendsim.isa.scalars import scalar_access
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import S32
from ascendsim.memory.spaces import GM
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.clocks import Knowledge, merge
from ascendsim.pipes.executions import Execution
from ascendsim.pipes.issuing import Issuer

SLOT_BYTES = 4


@define(eq=False)
class SlotUse:
    """One core's call that polls, or counts up, the words of GM at `slots`."""

    core: Issuer
    call: str
    allocation: Allocation
    slots: range
    is_barrier: bool
    began: Execution
    ended: Execution | None = None  # if other cores go on before this one stops polling
    flaw: str = ""  # what is wrong with the slots, if this is their first use

    def end(self) -> None:
        self.ended = self.core.moment(self.began.plan, self.began.site)


@define
class _Mailbox:
    full: bool = False
    in_use: bool = False
    sender: int = 0
    filled_by: Label | None = None
    knowledge: Knowledge = field(factory=dict)
    waiting: list[Issuer] = field(factory=list)


@define
class _Counter:
    # After each count: who made it, and all that was known by then.
    steps: list[tuple[int, Knowledge]] = field(factory=list)
    waiting: list[Issuer] = field(factory=list)


class Rendezvous:
    def __init__(self) -> None:
        self.meetings: defaultdict[Hashable, list[Issuer]] = defaultdict(list)
        self._mailboxes: defaultdict[Hashable, _Mailbox] = defaultdict(_Mailbox)
        self._counters: defaultdict[Hashable, _Counter] = defaultdict(_Counter)
        self._outcomes: dict[Issuer, tuple[int, Knowledge]] = {}
        self.slot_uses: list[SlotUse] = []
        self.arrays: set[Allocation] = set()  # those with slots in them
        self._used_slots: set[range] = set()

    def use_slots(
        self, core: Issuer, call: str, first: Address, count: int, stride: int, is_barrier: bool
    ) -> SlotUse:
        """Note the start of a call that relies on `count` words, `stride` bytes apart."""
        site, plan = core.site(), core.planner.plan((scalar_access, Address(GM, 0, S32), False))
        allocation = core.admit_gm(plan, first, site)[0]
        slots = range(first.address, min(first.address + count * stride, allocation.stop), stride)
        core.take_turn()
        use = SlotUse(core, call, allocation, slots, is_barrier, core.moment(plan, site))
        if core.launch.tracks_order:
            self.slot_uses.append(use)
            self.arrays.add(allocation)
            if slots not in self._used_slots:
                self._used_slots.add(slots)
                use.flaw = _flaw(use)
        return use

    def meet(self, core: Issuer, key: Hashable, parties: int, what: str) -> None:
        site = core.site()
        core.take_turn()
        reached = core.time
        present = self.meetings[key]
        present.append(core)
        if len(present) >= parties:
            del self.meetings[key]
            knowledge = reduce(merge, (each.knowledge(each.finished_clock()) for each in present))
            for each in present:
                self._outcomes[each] = (core.index, knowledge)
                if each is not core:
                    each.wake(reached + 1)
        else:
            core.block(("software", f"{parties} cores to reach {what}"), site)
        self._resume(core, what, reached, *self._outcomes.pop(core))

    def await_mailbox(self, core: Issuer, key: Hashable, fill: bool, what: str) -> None:
        site = core.site()
        core.take_turn()
        reached, mailbox = core.time, self._mailboxes[key]
        while mailbox.full == fill or mailbox.in_use:
            mailbox.waiting.append(core)
            state = "emptied by IBWait" if fill else "filled by IBSet"
            core.block(("software", f"the mailbox of {what} to be {state}"), site)
        mailbox.in_use = True
        self._resume(core, what, reached, mailbox.sender, mailbox.knowledge)

    def flip_mailbox(self, core: Issuer, key: Hashable) -> None:
        core.take_turn()
        mailbox = self._mailboxes[key]
        mailbox.full, mailbox.in_use, mailbox.sender = not mailbox.full, False, core.index
        mailbox.filled_by = core.label(core.site(), "fills it") if mailbox.full else None
        mailbox.knowledge = core.knowledge(core.finished_clock())
        while mailbox.waiting:
            mailbox.waiting.pop().wake(core.time + 1)

    def full_mailboxes(self) -> list[Label]:
        return [each.filled_by for each in self._mailboxes.values() if each.filled_by]

    def count_up(self, core: Issuer, key: Hashable) -> None:
        core.take_turn()
        counter, knowledge = self._counters[key], core.knowledge(core.finished_clock())
        if counter.steps:
            knowledge = merge(counter.steps[-1][1], knowledge)
        counter.steps.append((core.index, knowledge))
        while counter.waiting:
            counter.waiting.pop().wake(core.time + 1)

    def await_count(self, core: Issuer, key: Hashable, count: int, what: str, awaited: str) -> None:
        site = core.site()
        core.take_turn()
        reached, counter = core.time, self._counters[key]
        while len(counter.steps) < count:
            counter.waiting.append(core)
            core.block(("software", awaited), site)
        if count:
            self._resume(core, what, reached, *counter.steps[count - 1])

    def _resume(
        self, core: Issuer, what: str, reached: int, sender: int, knowledge: Knowledge
    ) -> None:
        core.time = max(reached, core.scheduler.now)
        core.software_stall += core.time - reached
        if core.launch.tracks_order:
            core.learn(knowledge)
        core.record(core.launch.ops.sync(what), core.site(), reached, sender)


def _flaw(use: SlotUse) -> str:
    allocation = use.allocation
    values = {}
    for slot in use.slots:
        offset = slot - allocation.start
        word = slice(offset, offset + SLOT_BYTES)
        if allocation.marks is not None and allocation.marks.any(word.start, word.stop):
            return f"nothing has written its bytes {word.start}..{word.stop}"
        if allocation.is_known(slot, SLOT_BYTES):
            values[offset] = int.from_bytes(allocation.view[word], "little", signed=True)
    # A barrier counts up, so it goes on from where an earlier launch left all its slots.
    if use.is_barrier and len(set(values.values())) == 1 and min(values.values()) > 0:
        return ""
    return next(
        (f"the slot at byte {at} holds {value}" for at, value in values.items() if value), ""
    )
