"""Vector clocks: how much of each pipe's work is known to have finished.

A clock covers one core, and is packed into one integer so that a join is a few operations.
What a core knows of other cores changes only when its scalar unit waits for them, so that is
kept as a list of snapshots, and a clock holds just its position in the list: its epoch.
"""

from collections.abc import Mapping
from typing import Final, TypeAlias

from ascendsim.isa.pipe import PIPES

Clock: TypeAlias = int
Knowledge: TypeAlias = Mapping[int, Clock]  # by core index

_WIDTH: Final = 40
_GUARD_BIT: Final = _WIDTH - 1  # kept clear, so that a subtraction compares all components at once
FIELD: Final = (1 << _GUARD_BIT) - 1

# A component is named by its bit position. That of S counts scalar accesses to UB. Those to GM
# have their own: they act on the data cache at once, and so precede all that is issued later.
COMPONENT: Final = {pipe: index * _WIDTH for index, pipe in enumerate(PIPES)}
SCALAR_GM: Final = len(PIPES) * _WIDTH
EPOCH: Final = SCALAR_GM + _WIDTH

ALL_COMPONENTS: Final = (1 << (EPOCH + _WIDTH)) - 1
_GUARDS: Final = sum(1 << (shift + _GUARD_BIT) for shift in range(0, EPOCH + 1, _WIDTH))


def join(a: Clock, b: Clock) -> Clock:
    """The component-wise maximum."""
    if not b or a == b:
        return a
    a_wins = ((a | _GUARDS) - b) & _GUARDS
    return b ^ ((a ^ b) & (a_wins - (a_wins >> _GUARD_BIT)))


def advance(clock: Clock, component: int, stamp: int) -> Clock:
    """`clock` with one component raised to `stamp`, which must be its latest."""
    return clock + ((stamp - (clock >> component & FIELD)) << component)


def merge(a: Knowledge, b: Knowledge) -> Knowledge:
    merged = dict(a)
    for core, clock in b.items():
        known = merged.get(core)
        if known != clock:
            merged[core] = clock if known is None else join(known, clock)
    return b if merged == b else merged  # so that all who pass one barrier share a snapshot
