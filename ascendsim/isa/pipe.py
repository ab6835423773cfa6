"""The pipes of a core, and which of them may exchange flags."""

from enum import IntEnum
from itertools import permutations


class Pipe(IntEnum):
    """The vendor's `pipe_t`."""

    S = 0
    V = 1
    M = 2
    MTE1 = 3
    MTE2 = 4
    MTE3 = 5
    ALL = 6
    FIX = 10


S, V, M, MTE1, MTE2, MTE3, ALL, FIX = Pipe

PIPES = (S, V, M, MTE1, MTE2, MTE3, FIX)
QUEUED_PIPES_OF = {"aiv": (V, MTE2, MTE3), "aic": (M, MTE1, MTE2, MTE3, FIX)}

EVENT_IDS = 8
FLAG_PAIRS_OF = {
    "aiv": frozenset(permutations((S, V, MTE2, MTE3), 2)),
    "aic": (frozenset(permutations(QUEUED_PIPES_OF["aic"], 2)) - {(M, MTE3), (MTE3, M)})
    | {(S, MTE2), (MTE2, S), (S, MTE3), (MTE3, S), (M, S), (FIX, S)},
}
