"""The edit that ends a deadlock."""

import re
from collections.abc import Hashable, Iterator, Sequence

from attrs import evolve

from ascendsim.checks.repairs.edits import Edit, Move, flag_call
from ascendsim.checks.repairs.passages import Call, Place, Program, step_at
from ascendsim.checks.repairs.rehearsal import Rehearsal
from ascendsim.checks.repairs.trials import FAR, Bench, Repair, Trial, mended_events, strangeness
from ascendsim.diagnostics import Label
from ascendsim.diagnostics.excerpts import call_name
from ascendsim.diagnostics.outline import LOOPS, Statement, block_of, nesting, statement_at
from ascendsim.pipes.entries import SET, SIGNAL, WAIT
from ascendsim.pipes.journal import RECEIVE

_CROSS_CORE_SET = r"CrossCoreSetFlag|NotifyEvent|ffts_cross_core_sync"


def repair_hang(bench: Bench, waits: Sequence[Place]) -> Repair | None:
    """`waits` hold each other up. One core's own flags are looked at first."""
    for core in dict.fromkeys(core for core, _ in waits):
        own = [wait for wait in waits if wait[0] is core and step_at(wait).kind == WAIT]
        if own and (repair := _rehearsed_repair(bench, own)):
            return repair
    if any(step_at(wait).kind == RECEIVE for wait in waits) and (
        repair := _rehearsed_repair(bench, waits)
    ):
        return repair
    # Of several such sets, nothing tells which is meant to lead.
    unreached = [repair for wait in waits for repair in _unreached_sets(wait)]
    return unreached[0] if len(unreached) == 1 else None


def _rehearsed_repair(bench: Bench, waits: Sequence[Place]) -> Repair | None:
    """The best edit, unless it would do better to add the sets that the waits lack."""
    trial = bench.trial(waits, FAR, {})
    waits = [wait for wait in waits if wait in trial.before.stuck]

    def rank(after: Rehearsal, stuck: set[Place]) -> tuple[int, ...]:
        unmet = sum(bits.bit_count() for bits in trial.unmet(after))
        return len(stuck), unmet, len(after.doubled), after.left_raised

    ranks = {}
    for edit, after in bench.rehearsed(trial, _candidates(bench, trial, waits)):
        stuck = after.stuck - _beyond_the_hang(edit, waits)
        if len(stuck) < len(trial.before.stuck) and not stuck.issuperset(waits):
            ranks[edit] = rank(after, stuck), strangeness(edit), after.ordered_pairs()
    if not ranks:
        return None
    edit = min(ranks, key=ranks.__getitem__)
    best, _, ordered_pairs = ranks[edit]
    for after in (Rehearsal(each) for wait in waits for each in _with_new_sets(trial, wait)):
        rival = rank(after, after.stuck)
        # To move a set ahead of its wait also mends a loop that is not primed, but serialises it.
        is_faster = isinstance(edit, Move) and after.ordered_pairs() < ordered_pairs
        if rival < best or (is_faster and rival[:-1] == best[:-1]):
            return None
    return Repair(edit.help(), edit.labels(), set(), _subjects(bench, trial, edit))


def _candidates(bench: Bench, trial: Trial, waits: Sequence[Place]) -> Iterator[Edit]:
    for place in waits:
        before, wait, after = trial.split(place)
        lines = bench.lines_of(place[0])
        yield from lines.corrections([wait, *_alternately(before, after)])
        for use in lines.near(after, (SET, SIGNAL)):
            yield from lines.moves(use, False, wait.path)
        # The wait itself may be early, or one before it that took its set.
        rivals = (call for call in (wait, *before) if call.key == wait.key)
        for use in lines.near(rivals, (WAIT, RECEIVE)):
            yield from lines.moves(use, True, wait.path)


def _alternately(a: list[Call], b: list[Call]) -> list[Call]:
    return [call for _, call in sorted([*enumerate(a), *enumerate(b)], key=lambda each: each[0])]


def _beyond_the_hang(edit: Edit, waits: Sequence[Place]) -> set[Place]:
    """Calls that are moved past the statement in which a core hangs: their sets are yet to come."""
    if not isinstance(edit, Move):
        return set()
    places = {call.place for _, call in edit.calls}.difference(waits)
    return {
        (core, position)
        for core, position in places
        if not core.returned and any(map(edit.target.holds, core.journal.paths[-1]))
    }


def _with_new_sets(trial: Trial, place: Place) -> Iterator[Program]:
    """With the flags of a wait's line set once at the start; and with one set before each wait."""
    core, wait = place[0], trial.split(place)[1]
    if wait.kind == WAIT:
        calls = trial.program[core]
        sets = {
            call: flag_call(core, SET, call.key)
            for call in calls
            if call.kind == WAIT and call.path == wait.path
        }
        yield {**trial.program, core: [*dict.fromkeys(sets.values()), *calls]}
        answered = (each for call in calls for each in (sets.get(call), call) if each)
        yield {**trial.program, core: list(answered)}


def _subjects(bench: Bench, trial: Trial, edit: Edit) -> set[Hashable]:
    """The flags that do not tally, and the lines and buffers that went unordered for it."""
    after = bench.rehearse(trial, edit)
    subjects = mended_events(edit, trial.before, after)
    for core in trial.program:
        subjects.update(flag.event for flag in core.flags.values() if flag.balance)
    for core, position in trial.now_ordered(after):
        subjects |= {core.journal.paths[position], *core.journal.of_step(position).buffers()}
    return subjects


def _unreached_sets(wait: Place) -> Iterator[Repair]:
    """Sets that the core never came to, and so only the source can show."""
    journal, (kind, _, flag, site, _) = wait[0].journal, step_at(wait)
    names = _CROSS_CORE_SET
    if kind == WAIT:
        names = rf"(?i:set).*(\b|_){flag.src.name}(_|, *(PIPE_)?){flag.dst.name}\b"
    reached = {line for path in set(journal.paths) for line in path}
    here = journal.wrappers.outside(site.location)
    for obstacle, count in _obstacles((here.file, here.line)):
        block = block_of((obstacle.file, obstacle.first))
        for statement in [each for each in block if each.first > obstacle.first][:count]:
            there = evolve(here, line=statement.first)
            is_set = re.search(names, there.source) and not statement.keyword
            if is_set and (there.file, there.line) not in reached:
                help = f"move `{call_name(there)}` at {there} to before {obstacle}"
                if kind == RECEIVE:  # the source does not show which flag it sets
                    help = f"if it is the set that is missing, {help}"
                yield Repair(help, [Label(there, "is never reached", wait[0].title)], set(), set())


def _obstacles(wait: tuple[str, int]) -> Iterator[tuple[Statement, int]]:
    """A wait and the loops around it, each with how far behind it a misplaced set may lie."""
    loops = [each for each in nesting(wait) if each.keyword in LOOPS]
    # In a loop, a set further on is likely meant for the next iteration.
    if statement := statement_at(wait):
        yield statement, 1 if loops else 2
    yield from ((loop, 2) for loop in loops)
