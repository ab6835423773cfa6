"""The edits that are worth trying: of the flags and barriers near a finding."""

import re
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice, product, takewhile

from attrs import evolve

from ascendsim.checks.repairs.edits import Change, Insertion, Move, NewWait, pipes_of
from ascendsim.checks.repairs.passages import Call, passage
from ascendsim.diagnostics import Location
from ascendsim.diagnostics.excerpts import call_name
from ascendsim.diagnostics.locations import Chain, Line
from ascendsim.diagnostics.outline import Statement, block_of, nesting
from ascendsim.isa.pipe import EVENT_IDS, FLAG_PAIRS_OF, QUEUED_PIPES_OF, Pipe
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.entries import BARRIER, CALL, EXECUTE, SET, SIGNAL, WAIT

_MOST_LINES = 6  # tried on each side of an instruction
_MOST_STATEMENTS = 5  # that a call is moved past, unless it is to pass the instruction itself
# What the author wrote in order to synchronise, unlike a TPipe's destructor, say; or a macro.
_SYNCHRONISES = re.compile(
    r"(?i:flag|barrier|sync|event|(en|de)que|(free|alloc)_?tensor)|^[A-Z_]+$"
)
_TAKES_PIPES = re.compile(r"(?i)flag|barrier|cross_core|event")

_Use = tuple[Line, Call]  # a call, and the line of its chain that the author would edit


class Synchronisation:
    """The lines at which one core synchronises, and the ways to edit them."""

    def __init__(self, core: CoreState) -> None:
        self._core = core
        self._source = cache(lambda line: Location(*line).source)
        self._block = cache(block_of)
        self._own_line = cache(self._find_own_line)
        journal = core.journal
        paths = zip(journal.paths, journal.steps, strict=True)
        working = {path for path, step in paths if step.kind in (EXECUTE, CALL)}
        self._working = {line for path in working for line in path}

    def near(self, calls: Iterable[Call], kinds: Sequence[int]) -> list[_Use]:
        """The first few lines among `calls` that make a call of these kinds."""
        uses: dict[Line, Call] = {}
        for call in calls:
            if call.kind in kinds and (line := self._own_line(call.path)):
                uses.setdefault(line, call)
                if len(uses) == _MOST_LINES:
                    break
        return list(uses.items())

    def _find_own_line(self, path: Chain) -> Line | None:
        """The outermost line that does nothing but synchronise: the call of a wrapper, if any."""
        if _SYNCHRONISES.search(call_name(Location(*path[-1]))):
            return next((line for line in path if line not in self._working), None)
        return None

    # Moves

    def moves(self, use: _Use, later: bool, goal: Chain) -> Iterator[Move]:
        """Of one call, and of a set together with the wait that follows it, toward `goal`."""
        line, call = use
        yield from self._moves_in_block((use,), later, goal)
        if partner := self._partners.get((line, later)):
            yield from self._moves_in_block(tuple(sorted((use, partner))), later, goal)
        depth = next(
            (n for n, (a, b) in enumerate(zip(call.path, goal, strict=False)) if a != b), 0
        )
        if goal and depth < call.path.index(line) and len(self._callers[line]) == 1:
            block = self._block(call.path[depth])
            home, target = (_holding(block, path[depth]) for path in (call.path, goal))
            if home and target and home != target and (target.first > home.first) == later:
                yield Move((use,), home, target)

    def _moves_in_block(self, uses: tuple[_Use, ...], later: bool, goal: Chain) -> Iterator[Move]:
        block = self._block(uses[0][0])
        own = [n for n, each in enumerate(block) if any(each.holds(line) for line, _ in uses)]
        if len(own) != len(uses) or own[-1] - own[0] >= len(own):
            return
        home = block[own[0]]._replace(last=block[own[-1]].last)
        yield from _along(block, Move(uses, home, home), later, goal)
        for branch in takewhile(lambda each: each.keyword == "if", nesting(uses[0][0])):
            move = Move(uses, branch, branch, leaves_branch=True)
            yield from _along(self._block((branch.file, branch.first)), move, later, goal)

    @cached_property
    def _partners(self) -> dict[tuple[Line, bool], _Use]:
        """The wait that a set takes along when it moves later, and the reverse."""
        partners = {}
        for first, second in self._pairs:
            a, b = self._own_line(first.path), self._own_line(second.path)
            if a and b and a != b and second.place[1] == first.place[1] + 1:
                partners[a, True], partners[b, False] = (b, second), (a, first)
        return partners

    @cached_property
    def _callers(self) -> dict[Line, set[Chain]]:
        callers = defaultdict(set)
        for path in set(self._core.journal.paths):
            for depth, line in enumerate(path):
                callers[line].add(path[:depth])
        return callers

    def missing_waits(self, calls: Iterable[Call], at: Insertion) -> Iterator[NewWait]:
        """For sets among `calls` of the pipes that `at` is for, which are left without waits."""
        for line, call in self.near(calls, (SET,)):
            is_left = self._core.flags[call.key].balance > 0 and self._naming_line(call)
            if is_left and pipes_of(call) == pipes_of(at.calls[0]):
                yield NewWait(at.line, (line, call), len(self._ids[line, call.key[:2]]) == 1)

    # Changes of pipes and ids

    def changes(self, call: Call, src: Pipe, dst: Pipe) -> Iterator[Change]:
        """That bring a flag, with all its sets and waits, nearer to ordering `src` before `dst`."""
        if not (line := self._naming_line(call)):
            return
        if call.kind not in (SET, WAIT):
            can_serve = call.kind == SIGNAL or (call.kind == BARRIER and src is dst)
            if can_serve and src is not call.pipe and src in QUEUED_PIPES_OF[self._core.kind]:
                yield Change(((line, call),), (src,))
            return
        old, family = pipes_of(call), self._families.get((line, pipes_of(call)))
        options = [(src, old[1]), (old[0], dst), *[old[::-1]] * (dst is old[0] or src is old[1])]
        for pipes in dict.fromkeys(options):
            if family and pipes != old and pipes in FLAG_PAIRS_OF[self._core.kind]:
                uses = tuple(sorted(family.items()))
                yield Change(uses, pipes)
                if len({i for each in family for i in self._ids[each, old]}) == 1:
                    free = (i for i in range(EVENT_IDS) if (*pipes, i) not in self._core.flags)
                    yield from (Change(uses, pipes, i) for i in islice(free, 1))

    def corrections(self, calls: Iterable[Call]) -> Iterator[Change]:
        """That give one line the flag of another, among flags whose sets and waits do not tally."""
        odd = [flag for flag in self._core.flags.values() if flag.balance]
        keys = [flag.key for flag in sorted(odd, key=lambda flag: flag.balance)]
        uses: dict[Hashable, _Use] = {}
        for call in calls:
            if call.kind in (SET, WAIT) and call.key in keys and (line := self._naming_line(call)):
                uses.setdefault((line, pipes_of(call)), (line, call))
        for (line, call), key in product(islice(uses.values(), 2 * _MOST_LINES), keys):
            if key[:2] != pipes_of(call):
                yield Change(((line, call),), key[:2])
            elif self._ids[line, key[:2]] == {call.key[2]} != {key[2]}:
                yield Change(((line, call),), key[:2], key[2])

    def _naming_line(self, call: Call) -> Line | None:
        """The line that says which pipes a call is for. A queue's calls have none."""
        if not self._own_line(call.path):
            return None
        pipes = [pipe.name for pipe in pipes_of(call)]
        naming = re.compile(rf"(\b|_){'(_|, *[A-Za-z_.:]*)'.join(pipes)}\b")
        for line in reversed(call.path):
            if line not in self._working and naming.search(self._source(line)):
                return line
        is_flag = _TAKES_PIPES.search(call_name(Location(*call.path[-1])))
        return self._own_line(call.path) if is_flag else None

    @cached_property
    def _flag_calls(self) -> list[Call]:
        (calls,) = passage({self._core: range(len(self._core.journal.steps))}).values()
        return [call for call in calls if call.kind in (SET, WAIT)]

    @cached_property
    def _pairs(self) -> list[tuple[Call, Call]]:
        """A set and the wait that takes it, once for each two chains of lines."""
        pending: defaultdict[Hashable, deque[Call]] = defaultdict(deque)
        pairs: dict[Hashable, tuple[Call, Call]] = {}
        for call in self._flag_calls:
            queue = pending[call.key]
            if not queue or queue[0].kind == call.kind:
                queue.append(call)
                continue
            # A wait is meant for a set right before it, even if another set is still up.
            other = queue.pop() if queue[-1].place[1] + 1 == call.place[1] else queue.popleft()
            pairs.setdefault((other.path, call.path, call.key), (other, call))
        return list(pairs.values())

    @cached_property
    def _families(self) -> dict[Hashable, dict[Line, Call]]:
        """By line and pipes: the lines whose sets and waits answer each other."""
        families: dict[Hashable, dict[Line, Call]] = {}
        for pair in self._pairs:
            pipes = pipes_of(pair[0])
            if all(map(self._naming_line, pair)):
                members = {line: call for call in pair if (line := self._naming_line(call))}
                for line in list(members):
                    members |= families.get((line, pipes), {})
                families.update({(line, pipes): members for line in members})
        return families

    @cached_property
    def _ids(self) -> dict[tuple[Line, tuple[Pipe, ...]], set[int]]:
        ids = defaultdict(set)
        for path, key in {(call.path, call.key) for call in self._flag_calls}:
            for line in path:
                ids[line, key[:2]].add(key[2])
        return ids


def _along(block: list[Statement], start: Move, later: bool, goal: Chain) -> Iterator[Move]:
    """`start`, taken past the next few statements, and past those from the goal's on."""
    if later:
        way = [each for each in block if each.first > start.home.last]
    else:
        way = [each for each in reversed(block) if each.first < start.home.first]
    reach = next((n for n, each in enumerate(way) if any(map(each.holds, goal))), 0)
    for number, target in enumerate(way):
        if number < _MOST_STATEMENTS or 0 <= number - reach < _MOST_STATEMENTS:
            past_yield = any(each.keyword == "yield" for each in way[: number + 1])
            yield evolve(start, target=target, past_yield=past_yield)


def _holding(block: list[Statement], line: Line) -> Statement | None:
    return next((each for each in block if each.holds(line)), None)
