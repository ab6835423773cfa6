"""The edit that removes a race."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, product

from ascendsim.checks.repairs.edits import Change, Edit, Insertion, Move, NewWait, pipes_of
from ascendsim.checks.repairs.occurrences import Pair
from ascendsim.checks.repairs.passages import step_at
from ascendsim.checks.repairs.trials import (
    FAR,
    NEAR,
    Bench,
    Races,
    Repair,
    Trial,
    mended_events,
    strangeness,
)
from ascendsim.isa.pipe import Pipe
from ascendsim.pipes.entries import BARRIER, SET, SIGNAL, WAIT
from ascendsim.pipes.journal import RECEIVE

_MOST_PROOFS = 4
_MOST_RACES = 6  # whose pipes a flag is tried on


def repair_race(
    bench: Bench, race: Hashable, races: Races, insertion: Insertion | None
) -> Repair | None:
    """`insertion` is the new synchronisation that would do if none that is there can."""
    pair = races[race][0]
    near = bench.trial(pair, NEAR, races)
    pairs = [pair, *(each[0] for each in islice(races.values(), _MOST_RACES))]
    needs = list(dict.fromkeys((step_at(a).pipe, step_at(b).pipe) for a, b in pairs))
    edits = list(_candidates(bench, near, pair, needs))
    if insertion:
        earlier = near.split(pair[1])[0]
        edits += [*bench.lines_of(pair[0][0]).missing_waits(earlier, insertion), insertion]
    ranks = {}
    for edit, after in bench.rehearsed(near, edits):
        removed = near.removed(after)
        if race in removed and near.is_safe(edit, after):
            ranks[edit] = (
                -len(removed),
                -near.as_reported(after),
                len(after.stuck) + len(after.doubled),
                not _is_meant_for(edit, needs[0]),
                strangeness(edit),
                after.ordered_pairs(),
            )
    best = sorted(ranks, key=ranks.__getitem__)
    far = bench.trial(pair, FAR, races, near) if best else near
    for edit in dict.fromkeys([*best[:_MOST_PROOFS], *(e for e in best if e is insertion)]):
        after = bench.rehearse(far, edit)
        if race in (removed := far.removed(after)) and far.is_safe(edit, after):
            events = mended_events(edit, far.before, after)
            return Repair(edit.help(), edit.labels(), removed, events)
    return None


def _candidates(
    bench: Bench, trial: Trial, pair: Pair, needs: Sequence[tuple[Pipe, Pipe]]
) -> Iterator[Edit]:
    """Sets before the first instruction and waits after the second may be misplaced, and so may
    the links of a chain between the two."""
    (before, a, after_a), (before_b, b, after) = map(trial.split, pair)
    here, there = (bench.lines_of(core) for core, _ in pair)
    if here is there:
        after_a = [call for call in after_a if call.place[1] < b.place[1]]
        before_b = after_a[::-1]
    sides = (
        (here, (before, after_a), (SET, SIGNAL), a),
        (there, (after, before_b), (WAIT, RECEIVE), b),
    )
    for lines, stretches, kinds, goal in sides:
        searches = product(stretches, kinds[::-1] if here is not there else kinds[:1])
        uses = [use for calls, kind in searches for use in lines.near(calls, [kind])]
        for use in uses:
            yield from lines.moves(use, goal is a, goal.path)
        for (_, call), pipes in product(uses, needs):
            yield from lines.changes(call, *pipes)
    # Barriers are not moved: one more costs little, and other shapes may need this one.
    for _, barrier in here.near(after_a if here is there else (), (BARRIER,)):
        yield from here.changes(barrier, a.pipe, b.pipe)


def _is_meant_for(edit: Edit, pipes: tuple[Pipe, Pipe]) -> bool:
    """Whether it edits a flag or barrier that is, or becomes, the very one that the race lacks."""
    if isinstance(edit, Change):
        return edit.pipes in (pipes, pipes[:1])
    if isinstance(edit, Move):
        calls = [call for _, call in edit.calls]
        return any(call.kind in (SIGNAL, RECEIVE) or pipes_of(call) == pipes for call in calls)
    return isinstance(edit, NewWait)
