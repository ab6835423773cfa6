"""Cross-core flags: sixteen counters on each core, raised by rounds of sets."""

from collections import defaultdict, deque
from functools import partial, reduce
from typing import NamedTuple

from ascendsim.diagnostics import Fault, Label, Problem, Severity, Site
from ascendsim.isa.pipe import S
from ascendsim.pipes.actor import Actor
from ascendsim.pipes.clocks import EPOCH, Knowledge, merge
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.journal import RECEIVE
from ascendsim.pipes.kernel_thread import KernelThread
from ascendsim.pipes.launch import Launch
from ascendsim.pipes.pipeline import Pipeline

COUNTERS = 16
COUNTER_LIMIT = 15


class Signal(NamedTuple):
    """A set that has fired or, with the latest set of a round, one count."""

    time: int
    knowledge: Knowledge
    sender: int
    label: Label


class Counter:
    def __init__(self) -> None:
        self.counts: deque[Signal] = deque()
        self.received = 0
        self.waiter: Actor | None = None
        self.stalled = 0
        # The receiver's epoch after each of its waits.
        self.wait_epochs: list[int] = []


class Group(NamedTuple):
    """Once every sender has set `flag_id`, each receiver gets one count. Cores are indices."""

    mode: int
    flag_id: int
    senders: range
    receivers: range


def group_of(core: CoreState, mode: int, flag_id: int) -> Group:
    launch, kind = core.launch, core.launch.kernel_type
    aics, aivs = (
        launch.indices("aic", core.block_index),
        launch.indices("aiv", core.block_index),
    )
    if mode == 0:
        everyone = launch.indices(core.kind)
        return Group(mode, flag_id, everyone, everyone)
    if mode == 1 and core.kind == "aiv":
        return Group(mode, flag_id, aivs, aivs)
    if mode == 2 and aics and aivs:
        aivs = launch.addressees.get((core.index, flag_id), aivs)
        return Group(mode, flag_id, *((aics, aivs) if core.kind == "aic" else (aivs, aics)))
    raise Fault(
        "illegal-instruction",
        f"the {core.kind.upper()} of a {kind.name} kernel has no cross-core mode {mode}",
        "mode 0 joins all cores of one kind, 1 the two AIVs of a block, 2 an AIC and its AIVs",
    )


class Counters:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self.counters: defaultdict[tuple[int, int], Counter] = defaultdict(Counter)
        # For each group, the sets of each sender that still wait for the rest of their round.
        self.pending: defaultdict[Group, dict[int, deque[Signal]]] = defaultdict(dict)
        self.barrier_ids: set[int] = set()  # the flags that SyncAll uses

    def of(self, core: int) -> list[tuple[int, Counter]]:
        """The counters of one core that have been used, with their ids."""
        return [(i, self.counters[core, i]) for i in range(COUNTERS) if (core, i) in self.counters]

    def require_hardware(self, call: str) -> None:
        kernel_type = self._launch.kernel_type
        if not kernel_type.syncs:
            enabled = "MIX_AIV_1_0" if kernel_type.aivs else "MIX_AIC_1_0"
            raise Fault(
                "illegal-instruction",
                f"{call}: cross-core flags are not enabled in an {kernel_type.name} kernel",
                f'declare it with @ascendsim.kernel(type="{enabled}"), '
                'or "MIX_AIC_1_2" for cube and vector cores together',
            )

    def signal(self, pipeline: Pipeline, mode: int, flag_id: int, site: Site, time: int) -> None:
        """A set fires on `pipeline` at `time`."""
        core, launch = pipeline.core, self._launch
        group = group_of(core, mode, flag_id)
        text = "calls SyncAll()" if site in self._launch.barriers else f"sets flag {flag_id}"
        label = Label(site.location, text, core.title, pipeline.pipe.name, time)
        signal = Signal(time, core.knowledge(pipeline.finished_clock()), core.index, label)
        waiting = self.pending[group]
        waiting.setdefault(core.index, deque()).append(signal)
        if len(waiting[core.index]) > COUNTER_LIMIT and len(waiting) < len(group.senders):
            launch.scheduler.call_at(time + 1, partial(self._check_lead, group, signal))
        if len(waiting) < len(group.senders):
            return
        signals = [waiting[sender].popleft() for sender in group.senders]
        self.pending[group] = {sender: rest for sender, rest in waiting.items() if rest}
        last = max(signals, key=lambda each: each.time)
        count = last._replace(
            time=last.time + launch.chip.sync.cross_core_latency,
            knowledge=reduce(merge, (each.knowledge for each in signals)),
        )
        launch.scheduler.call_at(count.time, partial(self._deliver, group, count))

    def _check_lead(self, group: Group, signal: Signal) -> None:
        unmatched = self.pending[group].get(signal.sender, ())
        if sum(each.time <= signal.time for each in unmatched) > COUNTER_LIMIT:
            message = f"cross-core flag {group.flag_id} is set 16 times before a partner sets it"
            self._overflow(message, "error", signal)

    def _deliver(self, group: Group, count: Signal) -> None:
        for receiver in group.receivers:
            counter = self.counters[receiver, group.flag_id]
            counter.counts.append(count)
            counter.received += 1
            self._check_room(counter, receiver, group.flag_id, count)
            if counter.waiter is not None:
                counter.waiter.wake(count.time)
                counter.waiter = None

    def _check_room(self, counter: Counter, receiver: int, flag_id: int, count: Signal) -> None:
        needed = counter.received - COUNTER_LIMIT
        if needed <= 0:
            return
        whose = f"the counter of cross-core flag {flag_id} on {self._launch.title_of(receiver)}"
        if len(counter.counts) > COUNTER_LIMIT:
            self._overflow(f"{whose} passes {COUNTER_LIMIT}", "error", count)
        elif self._launch.tracks_order:
            seen_epoch = count.knowledge.get(receiver, 0) >> EPOCH
            if seen_epoch < counter.wait_epochs[needed - 1]:
                message = f"nothing but timing keeps {whose} from passing {COUNTER_LIMIT}"
                self._overflow(message, "warning", count)

    def _overflow(self, message: str, severity: Severity, signal: Signal) -> None:
        help = (
            "have the receiver answer with a flag of its own, and wait for that answer "
            f"before getting more than {COUNTER_LIMIT} sets ahead"
        )
        self._launch.log.add(Problem("flag-overflow", message, help, severity), signal.label)

    def wait(self, core: KernelThread, flag_id: int, site: Site) -> None:
        """Block the scalar unit until it can take a count."""
        counter = self.counters[core.index, flag_id]
        core.notes.add(RECEIVE, S, flag_id, site, None)
        if core.api_site is site and core.api_calls.names[-1:] == ["SyncAll"]:
            self._launch.barriers.add(site)
            self.barrier_ids.add(flag_id)
        core.work += 1
        core.catch_up()
        reached = core.time
        if not counter.counts:
            counter.waiter = core
            core.block(("counter", flag_id), site)
        count = counter.counts.popleft()
        core.time = max(reached, count.time)
        counter.stalled += core.time - reached
        if self._launch.tracks_order:
            core.learn(count.knowledge)
            counter.wait_epochs.append(core.clock >> EPOCH)
        op = self._launch.ops.sync("wait_flag_dev", counter=(None, flag_id))
        core.record(op, site, reached, count.sender)
