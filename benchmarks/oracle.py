"""A brute-force judge of races, to test the checks against. It shares no code with them.

A program is a list of operations for each core. They become a graph of moments (an instruction
is issued, starts, ends; a flag rises) with an edge for each rule of the hardware. Two accesses
race if they share a byte, one writes it, and neither's end leads to the other's start.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import count
from typing import Any

from attrs import Factory, frozen

Moment = Hashable


@frozen(eq=False)
class Touch:
    """An instruction or scalar access. Each memory maps to a set of bytes: anything with `&`."""

    pipe: str
    line: Hashable
    reads: Mapping[Hashable, Any] = Factory(dict)
    writes: Mapping[Hashable, Any] = Factory(dict)
    # Accesses with the same token commute: atomic adds, or accumulations that the cube orders.
    commutes: Hashable = None


@frozen
class Set:
    src: str
    dst: str
    id: int


@frozen
class Wait:
    src: str
    dst: str
    id: int


@frozen
class Barrier:
    pipe: str


@frozen
class Signal:
    """A cross-core set, which counts on each of `receivers`."""

    pipe: str
    id: int
    receivers: Sequence[Hashable]


@frozen
class Await:
    id: int


Operation = Touch | Set | Wait | Barrier | Signal | Await


class _Graph:
    def __init__(self) -> None:
        self.before: defaultdict[Moment, list[Moment]] = defaultdict(list)
        self.starts: dict[Moment, Touch] = {}
        self.ends: dict[Moment, Touch] = {}
        self._numbers = count()

    def after(self, *moments: Moment) -> Moment:
        moment = next(self._numbers)
        self.before[moment] += moments
        return moment

    def add_core(self, core: Hashable, operations: Sequence[Operation]) -> None:
        # For each pipe: when it may take its next entry, and when all its work so far has ended.
        ready: defaultdict[str, Moment] = defaultdict(self.after)
        ended: defaultdict[str, Moment] = defaultdict(self.after)
        seen: Counter[Hashable] = Counter()

        def nth(*what: Hashable) -> int:
            seen[what] += 1
            return seen[what]

        def reach(pipe: str, *also: Moment) -> Moment:
            ready[pipe] = self.after(ready[pipe], ready["S"], *also)
            return ready[pipe]

        for op in operations:
            match op:
                case Touch(pipe):
                    start = self.after(reach(pipe), *([ended["S"]] if pipe == "S" else []))
                    end = self.after(start)
                    self.starts[start] = self.ends[end] = op
                    if pipe == "S" and ("GM" in op.reads or "GM" in op.writes):
                        # It acts on the data cache before anything more is issued.
                        self.before[end] = [ready["S"]]
                        reach("S", end)
                    ended[pipe] = self.after(ended[pipe], end)
                case Set(src, dst, id):
                    rise = (core, src, dst, id, nth(op))
                    self.before[rise] += [reach(src), ended[src]]
                case Wait(src, dst, id):
                    reach(dst, (core, src, dst, id, nth(op)))
                case Barrier("ALL"):
                    reach("S", *ready.values(), *ended.values())
                case Barrier(pipe):
                    reach(pipe, ended[pipe])
                case Signal(pipe, id, receivers):
                    fired, turn = self.after(reach(pipe), ended[pipe]), nth("signal", id)
                    for receiver in receivers:
                        self.before[receiver, id, turn].append(fired)
                case Await(id):
                    reach("S", (core, id, nth(op)))


def races(program: Mapping[Hashable, Sequence[Operation]]) -> Iterator[tuple[Touch, Touch]]:
    """Each pair that races. Every `Touch` must be a separate object."""
    graph = _Graph()
    for core, operations in program.items():
        graph.add_core(core, operations)
    touches = list(graph.starts.values())
    bit = {touch: 1 << number for number, touch in enumerate(touches)}

    # The transitive closure: for each moment, a bit for each access that has ended by then.
    ended_by: dict[Moment, int] = {}
    for moment in TopologicalSorter(graph.before).static_order():
        bits = bit[graph.ends[moment]] if moment in graph.ends else 0
        for earlier in graph.before.get(moment, ()):
            bits |= ended_by[earlier]
        ended_by[moment] = bits
    precede = {touch: ended_by[start] for start, touch in graph.starts.items()}

    users: defaultdict[Hashable, int] = defaultdict(int)
    for later in touches:
        suspects = 0
        for memory in {*later.reads, *later.writes}:
            suspects |= users[memory] & ~precede[later]
            users[memory] |= bit[later]
        while suspects:
            earlier = touches[suspects.bit_length() - 1]
            suspects ^= bit[earlier]
            if not precede[earlier] & bit[later] and _conflict(earlier, later):
                yield earlier, later


def share(a: Mapping[Hashable, Any], b: Mapping[Hashable, Any]) -> bool:
    return any(a[memory] & b[memory] for memory in a.keys() & b.keys())


def _conflict(a: Touch, b: Touch) -> bool:
    if a.commutes is not None and a.commutes == b.commutes:
        return False
    return share(a.writes, b.writes) or share(a.writes, b.reads) or share(a.reads, b.writes)
