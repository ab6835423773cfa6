"""Edits of a kernel's source: what each does to a program, and how a help line says it."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Protocol

from attrs import frozen

from ascendsim.checks.repairs.passages import Call, Place, Program, step_at
from ascendsim.diagnostics import Label, Location
from ascendsim.diagnostics.excerpts import call_name
from ascendsim.diagnostics.locations import Chain, Line
from ascendsim.diagnostics.outline import Statement, nesting, statement_at
from ascendsim.isa.pipe import Pipe
from ascendsim.pipes.core_state import CoreState
from ascendsim.pipes.entries import BARRIER, EXECUTE, SET, SIGNAL, WAIT
from ascendsim.pipes.journal import RECEIVE


class Edit(Protocol):
    def applied(self, calls: list[Call]) -> list[Call]:
        """One core's calls, as the edited source would issue them."""

    def help(self) -> str: ...

    def labels(self) -> list[Label]:
        """The lines that it changes, with what is wrong with each."""


def edited(program: Program, edit: Edit) -> Program:
    return {core: edit.applied(calls) for core, calls in program.items()}


def flag_call(core: CoreState, kind: int, key: tuple[Pipe, Pipe, int]) -> Call:
    """A set or a wait that the kernel does not have."""
    return Call(kind, key[1] if kind == WAIT else key[0], key, (), (core, -1))


def barrier_call(core: CoreState, pipe: Pipe) -> Call:
    return Call(BARRIER, pipe, None, (), (core, -1))


def _label(place: Place, line: Line, text: str) -> Label:
    step = step_at(place)
    chain = (step.site.location, *step.site.location.callers())
    location = next(each for each in chain if (each.file, each.line) == line)
    return Label(location, text, place[0].title, step.pipe.name)


def _name(line: Line) -> str:
    return str(Location(*line))


@frozen
class Insertion:
    """New calls before a line. `between` is whether they also part its own instructions."""

    line: Line
    calls: tuple[Call, ...]
    spelling: str
    between: bool = False

    def applied(self, calls: list[Call]) -> list[Call]:
        result: list[Call] = []
        for is_here, run in groupby(calls, lambda call: self.line in call.path):
            for number, call in enumerate(run):
                if is_here and (not number or (self.between and call.kind == EXECUTE)):
                    result += self.calls
                result.append(call)
        return result

    def help(self) -> str:
        return f"add `{self.spelling}` before {_name(self.line)}"

    def labels(self) -> list[Label]:
        return []


@frozen
class NewWait:
    """Before a line, a wait for what a set that has none has raised since the last time."""

    line: Line
    unanswered: tuple[Line, Call]
    has_one_id: bool

    def applied(self, calls: list[Call]) -> list[Call]:
        setter, example = self.unanswered
        result: list[Call] = []
        raised: deque[Call] = deque()
        for is_here, run in groupby(calls, lambda call: self.line in call.path):
            if is_here and raised:
                result.append(flag_call(example.place[0], WAIT, raised.popleft().key))
            for call in run:
                result.append(call)
                if call.kind == SET and setter in call.path and pipes_of(call) == pipes_of(example):
                    raised.append(call)
        return result

    def help(self) -> str:
        step = step_at(self.unanswered[1].place)
        text = f"add `{step.subject.spell('wait', step.site.ascendc)}` before {_name(self.line)}"
        return text if self.has_one_id else f"{text}, with the id that the set has each time"

    def labels(self) -> list[Label]:
        line, call = self.unanswered
        return [_label(call.place, line, f"{_deed(call)}, which nothing waits for")]


@frozen
class Move:
    """Takes the calls on some lines past the statements from `home` to `target`.

    `home` is their own statement, or else the `if` or the call that they are taken out of.
    """

    calls: tuple[tuple[Line, Call], ...]  # one of each line
    home: Statement
    target: Statement
    past_yield: bool = False
    leaves_branch: bool = False

    @property
    def is_later(self) -> bool:
        return self.target.first > self.home.first

    @property
    def leaves_function(self) -> bool:
        return not self.home.holds(self.calls[0][0])

    def applied(self, calls: list[Call]) -> list[Call]:
        lines = {line for line, _ in self.calls}
        result: list[Call] = []
        carried: list[Call] = []
        passes: Callable[[Chain], bool] = bool
        has_passed = False
        for call in calls if self.is_later else reversed(calls):
            moves = not lines.isdisjoint(call.path)
            if carried and (has_passed if moves else not passes(call.path)):
                result += carried
                carried = []
            if moves and not carried:
                passes = self._way_from(call.path)
            (carried if moves else result).append(call)
            has_passed = not moves
        result += carried
        return result if self.is_later else result[::-1]

    def _way_from(self, start: Chain) -> Callable[[Chain], bool]:
        """Tells, call after call, whether they are still on the way to the target."""
        depth = next((n for n, line in enumerate(start) if self.home.holds(line)), None)
        if depth is None:
            return lambda path: False
        callers, home, target = start[:depth], self.home, self.target
        way = home._replace(first=min(home.first, target.first), last=max(home.last, target.last))
        body = statement_at(callers[-1]) if self.past_yield and callers else None
        function = [home, *nesting((home.file, home.first))][-1] if body else None
        has_left = False

        def passes(path: Chain) -> bool:
            nonlocal has_left
            is_beside = path[:depth] == callers and len(path) > depth
            if is_beside and (not function or function.holds(path[depth])):
                if home.holds(path[depth]):
                    return not has_left  # or else a loop has come round
                has_left = True
                return way.holds(path[depth])
            # While a generator yields, its caller runs the body of a `with` or of a loop.
            inside = path[: depth - 1] == callers[:-1] and len(path) >= depth
            return bool(body and inside and body.holds(path[depth - 1]))

        return passes

    def help(self) -> str:
        calls = " and ".join(
            f"`{call_name(Location(*line))}` at {_name(line)}" for line, _ in self.calls
        )
        condition = ", under the same condition" if self.leaves_branch else ""
        return f"move {calls} to {'after' if self.is_later else 'before'} {self.target}{condition}"

    def labels(self) -> list[Label]:
        fault = "too early" if self.is_later else "too late"
        return [_label(call.place, line, f"{_deed(call)} {fault}") for line, call in self.calls]


@frozen
class Change:
    """Gives the calls on some lines other pipes, or another id."""

    calls: tuple[tuple[Line, Call], ...]  # one of each line; all have the same pipes
    pipes: tuple[Pipe, ...]  # source and destination, or the one pipe of other calls
    event_id: int | None = None

    def applied(self, calls: list[Call]) -> list[Call]:
        lines, old = {line for line, _ in self.calls}, pipes_of(self.calls[0][1])
        kinds = (SET, WAIT) if len(old) == 2 else (self.calls[0][1].kind,)
        return [
            self._changed(call)
            if call.kind in kinds and pipes_of(call) == old and not lines.isdisjoint(call.path)
            else call
            for call in calls
        ]

    def _changed(self, call: Call) -> Call:
        if call.kind not in (SET, WAIT):
            return call._replace(pipe=self.pipes[0])
        event_id = call.key[2] if self.event_id is None else self.event_id
        return call._replace(pipe=self.pipes[call.kind == WAIT], key=(*self.pipes, event_id))

    def help(self) -> str:
        line, call = self.calls[0]
        changes = list(self._changes(call, "PIPE_" not in Location(*line).source))
        *others, last = (_name(line) for line, _ in self.calls)
        where = f"{', '.join(others)} and {last}" if others else last
        return f"change {' and '.join(changes)} at {where}"

    def _changes(self, call: Call, as_event: bool) -> Iterator[str]:
        if pipes_of(call) != self.pipes:
            old, new = (
                "_".join(pipe.name for pipe in pipes)
                if as_event and len(pipes) == 2
                else ", ".join(f"PIPE_{pipe.name}" for pipe in pipes)
                for pipes in (pipes_of(call), self.pipes)
            )
            yield f"`{old}` to `{new}`"
        if self.event_id is not None:
            yield f"the id to {self.event_id}"

    def labels(self) -> list[Label]:
        old = pipes_of(self.calls[0][1])
        if old == self.pipes:
            fault = "with the wrong id"
        else:
            fault = "the wrong way round" if old == self.pipes[::-1] else "on the wrong pipe"
        return [_label(call.place, line, f"{_deed(call)} {fault}") for line, call in self.calls]


def pipes_of(call: Call) -> tuple[Pipe, ...]:
    return tuple(call.key[:2]) if call.kind in (SET, WAIT) else (call.pipe,)


def _deed(call: Call) -> str:
    step = step_at(call.place)
    if step.site in call.place[0].launch.barriers:
        return "meets the other cores"
    if call.kind in (SET, WAIT):
        return f"{'sets' if call.kind == SET else 'waits for'} {step.subject}"
    if call.kind == SIGNAL:
        return f"sets cross-core flag {call.key[0]}"
    return f"waits for cross-core flag {call.key}" if call.kind == RECEIVE else "is a barrier"
