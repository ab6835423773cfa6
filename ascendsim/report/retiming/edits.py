"""The changes that can be tried on one block's program. Sites are indices."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from itertools import chain, pairwise

from ascendsim.isa.pipe import Pipe, S, V
from ascendsim.report.retiming.programs import Kind, Program, Step, Token

_SYNC = Kind.SET, Kind.WAIT, Kind.BARRIER


def without_rows(rows: Set[int], steps: Iterable[Step]) -> Iterator[Step]:
    return (step.skipped() if step.row in rows else step for step in steps)


def narrowed(
    site: int, pairs: Sequence[tuple[Pipe, Pipe]], steps: Iterable[Step]
) -> Iterator[Step]:
    """Replace the barrier at `site` by a flag for each pair; equal pipes mean a barrier on one."""
    for step in steps:
        if step.site != site or step.kind != Kind.BARRIER:
            yield step
            continue
        yield step.skipped()
        for src, dst in pairs:
            if src is dst:
                yield Step(0, Kind.BARRIER, src, None, site)
            else:
                yield Step(0, Kind.SET, src, Token(src, dst, step.row), site)
                yield Step(0, Kind.WAIT, dst, Token(src, dst, step.row), site)


def made_free(sites: Collection[int], steps: Iterable[Step]) -> Iterator[Step]:
    """The instructions at `sites` take no time, nor does the scalar work that leads to them."""
    for step in steps:
        is_work = step.kind in (Kind.EXECUTE, Kind.ACCESS, Kind.NOTHING)
        yield step.skipped()._replace(lead=0) if is_work and step.site in sites else step


def without_scalar_work(steps: Iterable[Step]) -> Iterator[Step]:
    return (step._replace(lead=0) for step in steps)


def without_read_backs(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        awaits_v = step.kind == Kind.WAIT and step.subject[:2] == (V, S)
        yield step.skipped() if awaits_v or step.kind == Kind.DRAIN else step


def without_drains(steps: Iterable[Step]) -> Iterator[Step]:
    return (each.skipped() if each[1:3] == (Kind.BARRIER, V) else each for each in steps)


def without_conflicts(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        if step.kind == Kind.EXECUTE and step.pipe is V:
            step = step._replace(subject=step.subject._replace(conflicts=False))
        yield step


def one_turn_ahead(sites: Collection[int], steps: Iterable[Step]) -> Iterator[Step]:
    """Each wait at `sites` takes the set of the turn before, as with one more buffer."""
    earlier: dict[tuple[int, object], object] = {}
    for step in steps:
        if step.site not in sites or step.kind not in (Kind.WAIT, Kind.RECEIVE):
            yield step
            continue
        key = step.site, step.subject[:2] if step.kind == Kind.WAIT else step.subject
        yield step._replace(subject=earlier[key]) if key in earlier else step.skipped()
        earlier[key] = step.subject


def larger_tiles(site: int, factor: int, steps: Iterable[Step]) -> Program:
    """The loop that comes to `site` on each turn does `factor` turns' work in one.

    Its first turns keep their synchronisation, and take on the instructions of all.
    """
    program = list(steps)
    starts = [at for at, step in enumerate(program) if step[1::3] == (Kind.EXECUTE, site)]
    if len(starts) < 2 * factor:
        return program
    in_loop = {step.site for step in program[starts[0] : starts[-1]]}
    end = 1 + max(at for at, step in enumerate(program) if step.site in in_loop)
    turns = [program[first:stop] for first, stop in pairwise([*starts, end])]
    groups = [turns[first : first + factor] for first in range(0, len(turns), factor)]
    merged = chain.from_iterable(map(_merged, turns, groups))
    return _with_sets_only([*program[: starts[0]], *merged, *program[end:]])


def _merged(frame: Program, group: Sequence[Program]) -> Iterator[Step]:
    work: defaultdict[tuple[int, Pipe, int], Program] = defaultdict(list)
    for turn in group:
        for key, step in _numbered(turn):
            work[key].append(step)
    for key, step in _numbered(frame):
        alike = work[key]
        if step.kind in _SYNC or not alike:
            yield step
        elif step.kind == Kind.EXECUTE and not step.address:
            yield step._replace(subject=step.subject._replace(length=len(alike)))
        elif step.kind == Kind.EXECUTE:
            yield alike[0]._replace(lead=step.lead)
            yield from (each._replace(lead=0) for each in alike[1:])
        else:
            yield from alike


def _numbered(turn: Program) -> Iterator[tuple[tuple[int, Pipe, int], Step]]:
    seen: Counter[tuple[int, Pipe, Kind]] = Counter()
    for step in turn:
        seen[kind := (step.site, step.pipe, step.kind)] += 1
        yield (step.site, step.pipe, seen[kind] * len(Kind) + step.kind), step


def _with_sets_only(program: Program) -> Program:
    """Drop the waits whose sets are gone."""
    sets = {step.subject for step in program if step.kind == Kind.SET}
    return [step for step in program if step.kind != Kind.WAIT or step.subject in sets]


def joined(programs: Sequence[Program]) -> Program:
    """One block that does the work of several, and sets up only once."""
    first, *others = programs
    rest = ([each[0]._replace(lead=0), *each[1:]] for each in others if each)
    return [*first, *chain.from_iterable(rest)]
