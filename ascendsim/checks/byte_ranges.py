"""Sets of bytes, as the ranges that a message lists."""

import numpy as np

from ascendsim.memory.dtypes import Array

_LISTED = 3


def ranges_of(chosen: Array, first: int = 0) -> str:
    """The runs of true values, numbered from `first`: "0..8, 32..40 and 6 more ranges"."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2) + first
    shown = len(edges) if len(edges) <= _LISTED + 1 else _LISTED
    parts = [f"{start}..{stop}" for start, stop in edges[:shown]]
    if shown < len(edges):
        parts.append(f"{len(edges) - shown} more ranges")
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
