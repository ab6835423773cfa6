"""Software synchronisation between cores: the outcome of a polling loop, without the loop."""

from collections import defaultdict
from collections.abc import Hashable
from functools import reduce
from typing import TYPE_CHECKING

from attrs import define, field

from ascendsim.pipes.clocks import Knowledge, merge

if TYPE_CHECKING:
    from ascendsim.pipes.scalar import Core


@define
class _Mailbox:
    full: bool = False
    in_use: bool = False
    sender: int = 0
    knowledge: Knowledge = field(factory=dict)
    waiting: "list[Core]" = field(factory=list)


@define
class _Counter:
    # After each count: who made it, and all that was known by then.
    steps: list[tuple[int, Knowledge]] = field(factory=list)
    waiting: "list[Core]" = field(factory=list)


class Rendezvous:
    def __init__(self) -> None:
        self.meetings: defaultdict[Hashable, list[Core]] = defaultdict(list)
        self._mailboxes: defaultdict[Hashable, _Mailbox] = defaultdict(_Mailbox)
        self._counters: defaultdict[Hashable, _Counter] = defaultdict(_Counter)
        self._outcomes: dict[Core, tuple[int, Knowledge]] = {}

    def meet(self, core: "Core", key: Hashable, parties: int, what: str) -> None:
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

    def await_mailbox(self, core: "Core", key: Hashable, fill: bool, what: str) -> None:
        site = core.site()
        core.take_turn()
        reached, mailbox = core.time, self._mailboxes[key]
        while mailbox.full == fill or mailbox.in_use:
            mailbox.waiting.append(core)
            state = "emptied by IBWait" if fill else "filled by IBSet"
            core.block(("software", f"the mailbox of {what} to be {state}"), site)
        mailbox.in_use = True
        self._resume(core, what, reached, mailbox.sender, mailbox.knowledge)

    def flip_mailbox(self, core: "Core", key: Hashable) -> None:
        core.take_turn()
        mailbox = self._mailboxes[key]
        mailbox.full, mailbox.in_use, mailbox.sender = not mailbox.full, False, core.index
        mailbox.knowledge = core.knowledge(core.finished_clock())
        while mailbox.waiting:
            mailbox.waiting.pop().wake(core.time + 1)

    def count_up(self, core: "Core", key: Hashable) -> None:
        core.take_turn()
        counter, knowledge = self._counters[key], core.knowledge(core.finished_clock())
        if counter.steps:
            knowledge = merge(counter.steps[-1][1], knowledge)
        counter.steps.append((core.index, knowledge))
        while counter.waiting:
            counter.waiting.pop().wake(core.time + 1)

    def await_count(self, core: "Core", key: Hashable, count: int, what: str, awaited: str) -> None:
        site = core.site()
        core.take_turn()
        reached, counter = core.time, self._counters[key]
        while len(counter.steps) < count:
            counter.waiting.append(core)
            core.block(("software", awaited), site)
        if count:
            self._resume(core, what, reached, *counter.steps[count - 1])

    def _resume(
        self, core: "Core", what: str, reached: int, sender: int, knowledge: Knowledge
    ) -> None:
        core.time = max(reached, int(core.env.now))
        core.software_stall += core.time - reached
        if core.machine.tracks_order:
            core.learn(knowledge)
        core.record(core.machine.ops.sync(what), core.site(), reached, sender)
