"""Sets of bytes or elements, as the ranges that a message lists."""

from collections.abc import Iterable

import numpy as np

from ascendsim.memory.dtypes import Array

_LISTED = 3


def ranges_of(pieces: Iterable[Array], first: int = 0) -> str:
    """The runs of true values in consecutive `pieces`: "0..8, 32..40 and 6 more ranges"."""
    edges: list[int] = []
    count, last = 0, False
    for piece in filter(len, pieces):
        changes = np.flatnonzero(np.diff(piece, prepend=last))
        edges += (changes[: 2 * (_LISTED + 1) - len(edges)] + first).tolist()
        count, last, first = count + changes.size, piece[-1], first + piece.size
    runs = (count + 1) // 2
    shown = runs if runs <= _LISTED + 1 else _LISTED
    edges.append(first)
    parts = [f"{edges[2 * run]}..{edges[2 * run + 1]}" for run in range(shown)]
    if shown < runs:
        parts.append(f"{runs - shown} more ranges")
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
