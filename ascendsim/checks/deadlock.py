"""Explains a run that ends with cores still blocked, by following who waits for whom."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from attrs import evolve

from ascendsim.checks.repairs.for_hangs import repair_hang
from ascendsim.checks.repairs.passages import Place
from ascendsim.checks.repairs.trials import Bench
from ascendsim.diagnostics import Label, Location, Problem, Site
from ascendsim.isa.pipe import FIX, M, S
from ascendsim.pipes.cross_core import Group
from ascendsim.pipes.entries import SET, SIGNAL, WAIT
from ascendsim.pipes.flags import Flag
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.messages import Expectation
from ascendsim.pipes.observers import Observer
from ascendsim.pipes.pipeline import Pipeline
from ascendsim.pipes.scalar import Core
from ascendsim.pipes.totals import StuckWait

Party: TypeAlias = Core | Pipeline

_CONSEQUENCES = ("race", "double-set", "leftover-flag", "uninitialised")
_HELD_IN = {
    "flag": "wait_flag",
    "counter": "wait_flag_dev",
    "drain": "pipe_barrier",
    "queue": "full queue",
    "software": "software sync",
    "message": "wait_message",
}
_TOO_MANY = "cores that wait for each other must all run at once: lower `block_dim`"


class _Wait(NamedTuple):
    """A blocked party, and the party that would have to move for it to go on."""

    label: Label
    awaited: str  # empty if it only waits for its own pipes to make room or drain
    blocker: Party | None = None
    why: str = ""
    help: str = ""
    stuck_set: Label | None = None
    leads: bool = False  # whether it explains a cycle better than the other waits in it
    place: Place | None = None  # of a wait for a flag, if the journal has it


class DeadlockCheck(Observer):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._bench = Bench()
        self._reported: set[object] = set()
        self._by_help: dict[str, object] = {}

    def conclude(self) -> None:
        if self._machine.halted:
            return
        explained: set[Party] = set()
        for core in self._machine.running.values():
            chain: dict[Party, _Wait] = {}
            party: Party | None = core
            while party is not None and party not in chain and party not in explained:
                chain[party] = self._wait_of(party)
                party = chain[party].blocker
            # A chain that runs into an explained one is only a consequence of it.
            if chain and party not in explained:
                self._report(chain, party)
            explained.update(chain)
            if self._machine.options.trace:
                held: list[Party] = [
                    core,
                    *(pipeline for pipeline in core.pipelines.values() if pipeline.queue),
                ]
                self._machine.stuck += (_stuck(each, self._explained_wait(each)) for each in held)

    def _report(self, chain: dict[Party, _Wait], closes_at: Party | None) -> None:
        waits = list(chain.values())
        start = list(chain).index(closes_at) if closes_at else len(waits) - 1
        cause, victims = waits[start:], waits[:start]
        # In a cycle, begin with a wait whose set was never issued, or else the earliest wait.
        head = min(
            (wait for wait in cause if wait.awaited),
            key=lambda wait: (not wait.leads, wait.stuck_set is not None, wait.label.time or 0),
        )
        cause = cause[cause.index(head) :] + cause[: cause.index(head)]
        notes = [f"{_who(wait)} waits for {wait.awaited}: {wait.why}" for wait in cause if wait.why]
        if len(cause) > 1:
            notes.append("the cycle: " + " -> ".join(_who(wait) for wait in [*cause, head]))
        labels = [label for wait in cause for label in (wait.label, wait.stuck_set) if label]
        labels += [wait.label for wait in reversed(victims) if wait.awaited]
        message = f"{_who(head)} waits for ever for {head.awaited}"
        key = "deadlock", head.label.location.path()
        problem = Problem("deadlock", message, head.help, notes=tuple(notes), fatal=True)
        places = [wait.place for wait in cause if wait.place]
        repair = None if key in self._reported else repair_hang(self._bench, places)
        self._reported.add(key)
        if repair:
            subjects = repair.help, *repair.subjects
            problem = evolve(problem, help=repair.help, explains=_CONSEQUENCES, subjects=subjects)
            first = self._by_help.setdefault(repair.help, key)
            self._machine.log.add(problem, *labels, key=key, related=repair.labels, under=first)
        else:
            self._machine.log.add(problem, *labels, key=key)

    def _wait_of(self, party: Party) -> _Wait:
        wait, place = self._explained_wait(party), _place_of(party)
        if place is None:
            return wait
        label = evolve(wait.label, origin=place[0].journal.of_step(place[1]))
        return wait._replace(label=label, place=place)

    def _explained_wait(self, party: Party) -> _Wait:
        if isinstance(party, Pipeline):
            head = party.queue[0]
            core = self._machine.running[party.core.index]
            if head.kind == WAIT:
                return self._flag_wait(core, head.subject, head.site, head.issued)
            return _unit_flag_wait(core, party, head.site, head.issued)
        assert party.blocked
        (reason, subject), site = party.blocked
        if reason == "flag":
            return self._flag_wait(party, subject, site, party.time)
        if reason == "counter":
            return self._counter_wait(party, subject, site)
        if reason == "software":
            return self._software_wait(party, subject, site)
        if reason == "message":
            return self._message_wait(party, subject, site)
        pipe = subject.pipe.name
        text = f"the {pipe} queue is full" if reason == "queue" else f"waits for {pipe} to finish"
        return _Wait(party.label(site, text), "", subject)

    def _flag_wait(self, core: Core, flag: Flag, site: Site, issued: int) -> _Wait:
        awaited = f"flag {flag}"
        label = Label(site.location, f"waits for {awaited}", core.title, flag.dst.name, issued)
        call = flag.spell("set", site.ascendc)
        pipeline = core.pipelines.get(flag.src)
        for entry in pipeline.queue if pipeline else ():
            if pipeline and entry.kind == SET and entry.subject is flag:
                at, behind = _caller(core, entry.site), _caller(core, pipeline.queue[0].site)
                why = f"the set at {at} is stuck behind {behind}"
                stuck = core.label(entry.site, "the matching set, never reached", flag.src)
                help = (
                    f"if the set is for a loop's next iteration, add `{call}` before the loop; "
                    "otherwise move it ahead of the wait"
                )
                return _Wait(label, awaited, pipeline, why, help, stuck)
        why = "no matching set was ever issued"
        help = (
            f"add `{call}` before {_caller(core, site)} (before the loop, if the loop sets it too)"
        )
        # While its queue is full, the scalar unit may simply not have reached the set.
        may_follow = core.blocked and core.blocked[0][0] == "queue"
        if flag.last_set:
            why += f": the last, at {_caller(core, flag.last_set)}, went to an earlier wait"
        elif not may_follow and (similar := _similar_flag(core, flag)):
            assert similar.last_set
            stray = _caller(core, similar.last_set)
            why += f", but {stray} sets {similar}, which nothing waits for"
            help = f"give the set and the wait the same pipes and id, as in `{call}`"
        if core.returned or flag.dst is S or not core.blocked:
            return _Wait(label, awaited, None, why, help)
        why += f", and the scalar unit is held at {_caller(core, core.blocked[1])}"
        return _Wait(label, awaited, core, why, help)

    def _counter_wait(self, core: Core, flag_id: int, site: Site) -> _Wait:
        machine = self._machine
        if site in machine.barriers:
            return self._barrier_wait(core, flag_id, site)
        awaited = f"cross-core flag {flag_id}"
        label = core.label(site, f"waits for {awaited}")
        help = (
            f"set flag {flag_id} once for each wait, on every core that takes part, "
            "even one without work"
        )
        for group, sender in self._missing_senders(core, flag_id):
            name, other = machine.title_of(sender), machine.running.get(sender)
            if sender in machine.totals or other is core:
                ended = "has not set it" if other else "ended without setting it"
                again = " again" if machine.counters.counters[core.index, flag_id].received else ""
                why = f"{name} {ended}{again}{self._stray_set(sender)}"
                return _Wait(label, awaited, None, why, help)
            if other is None:
                return _Wait(label, awaited, None, f"{name} has no core to run on", _TOO_MANY)
            for pipeline in other.pipelines.values():
                for entry in pipeline.queue:
                    if entry.kind == SIGNAL and entry.subject == (group.mode, flag_id):
                        ahead = _caller(other, pipeline.queue[0].site)
                        why = f"the set on {name} is stuck behind {ahead}"
                        stuck = other.label(
                            entry.site, "the matching set, never reached", pipeline.pipe
                        )
                        return _Wait(label, awaited, pipeline, why, help, stuck)
            why = f"{name} has not issued a matching set"
            return _Wait(label, awaited, other, why, help)
        return _Wait(label, awaited, None, "no matching set was ever issued", help)

    def _barrier_wait(self, core: Core, flag_id: int, site: Site) -> _Wait:
        """SyncAll's flags are its own affair, so this speaks only of who has not called it."""
        machine, awaited = self._machine, "the other cores to reach SyncAll()"
        label = core.label(site, "waits for the other cores")
        help = "call SyncAll() equally often, and in one form, on every core, even one without work"
        for _, sender in self._missing_senders(core, flag_id):
            name, other = machine.title_of(sender), machine.running.get(sender)
            if sender in machine.totals:
                again = " again" if machine.counters.counters[core.index, flag_id].received else ""
                return _Wait(label, awaited, None, f"{name} ended without calling it{again}", help)
            if other is None:
                return _Wait(label, awaited, None, f"{name} has no core to run on", _TOO_MANY)
            if other.blocked and other is not core:
                why = f"{name} is held at {_caller(other, other.blocked[1])}"
                return _Wait(label, awaited, other, why, help)
        return _Wait(label, awaited, None, "this kernel has no cube core to join in", help)

    def _stray_set(self, sender: int) -> str:
        """A set that was probably meant for the wait, but has another id or mode."""
        machine = self._machine
        peers = machine.indices("aiv" if sender in machine.indices("aiv") else "aic")
        for (receiver, flag_id), counter in machine.counters.counters.items():
            for count in counter.counts:
                if count.sender in peers:
                    return (
                        f"; the set at {count.label.location} went to flag {flag_id} of "
                        f"{machine.title_of(receiver)}, which has not waited for it"
                    )
        return ""

    def _missing_senders(self, core: Core, flag_id: int) -> Iterator[tuple[Group, int]]:
        """Who has yet to set the flag: in the mode that is in use for it, or else in mode 2."""
        counters = self._machine.counters
        groups = [g for g in counters.pending if g.flag_id == flag_id and core.index in g.receivers]
        partners = self._machine.indices("aiv" if core.kind == "aic" else "aic", core.block_index)
        receivers = self._machine.indices(core.kind, core.block_index)
        for group in groups or [Group(2, flag_id, partners, receivers)]:
            arrived = counters.pending.get(group, {})
            yield from ((group, sender) for sender in group.senders if sender not in arrived)

    def _message_wait(self, core: Core, expectation: Expectation, site: Site) -> _Wait:
        awaited, help, partners = expectation
        label = core.label(site, f"waits for {awaited}")
        for other in filter(None, map(self._machine.running.get, partners)):
            return _Wait(label, awaited, other, f"{other.title} is blocked", help, leads=True)
        why = f"{self._machine.title_of(partners[0])} has ended"
        return _Wait(label, awaited, None, why, help)

    def _software_wait(self, core: Core, awaited: str, site: Site) -> _Wait:
        machine = self._machine
        blocks = len(machine.indices("aic")) + len(machine.indices("aiv"))
        label = core.label(site, "polls GM here")
        if len(machine.running) + len(machine.totals) < blocks:
            return _Wait(label, awaited, None, "some blocks have no core to run on", _TOO_MANY)
        help = "make the matching call on every core that takes part, with the same arguments"
        for other in machine.running.values():
            if other.blocked and other.blocked[0][0] != "software":
                return _Wait(label, awaited, other, f"{other.title} is blocked elsewhere", help)
        why = "every other core has ended, or is polling too"
        return _Wait(label, awaited, None, why, help)


def _place_of(party: Party) -> Place | None:
    """The wait for a flag at which a pipe or a scalar unit stands."""
    core = party.core if isinstance(party, Pipeline) else party
    if not core.journal.is_whole:
        return None
    steps = core.journal.steps
    if isinstance(party, Pipeline):
        own = [position for position, step in enumerate(steps) if step.pipe is party.pipe]
        return (core, own[-len(party.queue)]) if party.queue[0].kind == WAIT else None
    waits = core.blocked and core.blocked[0][0] in ("flag", "counter")
    return (core, len(steps) - 1) if waits else None


def _caller(core: Core, site: Site) -> Location:
    """A call's line or, if that is in a wrapper, the line that calls the wrapper."""
    return core.journal.wrappers.outside(site.location) if core.journal.is_whole else site.location


def _stuck(party: Party, wait: _Wait) -> StuckWait:
    if isinstance(party, Pipeline):
        head = party.queue[0]
        name = "wait_flag" if head.kind == WAIT else head.subject.name
        since = max(head.issued, party.free, party.done)
    else:
        assert party.blocked
        name = "end of the kernel" if party.returned else _HELD_IN[party.blocked[0][0]]
        since = party.time
    awaited_core, awaited_pipe = _seat(wait.blocker) if wait.blocker else (None, "")
    return StuckWait(
        *_seat(party),
        name,
        wait.label.location,
        since,
        wait.label.text,
        wait.why,
        awaited_core,
        awaited_pipe,
        wait.stuck_set.location if wait.stuck_set else None,
    )


def _seat(party: Party) -> tuple[int, str]:
    return (
        (party.core.index, party.pipe.name)
        if isinstance(party, Pipeline)
        else (party.index, S.name)
    )


def _similar_flag(core: Core, flag: Flag) -> Flag | None:
    """A set that was probably meant for `flag`: it has another id, or its pipes swapped."""
    pipes = {flag.src, flag.dst}
    unanswered = (other for other in core.flags.values() if other.balance > 0)
    return next((f for f in unanswered if {f.src, f.dst} == pipes), None)


def _unit_flag_wait(core: Core, pipeline: Pipeline, site: Site, issued: int) -> _Wait:
    fills = pipeline.pipe is M
    awaited = f"its units of L0C to be {'emptied by a fixpipe' if fills else 'filled by a mad'}"
    label = Label(site.location, f"waits for {awaited}", core.title, pipeline.pipe.name, issued)
    help = (
        "use unitFlag 3 on the last mad of a tile and on its fixpipe, and store all that the "
        "mad computed"
    )
    other = core.pipelines[FIX if fills else M]
    if other.queue:
        why = f"{other.pipe.name} is stuck at {other.queue[0].site.location}"
        return _Wait(label, awaited, other, why, help)
    return _Wait(label, awaited, None, "none with unitFlag 3 was issued for them", help)


def _who(wait: _Wait) -> str:
    return f"{wait.label.core} {wait.label.pipe}"
