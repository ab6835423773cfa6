"""The steps that a cube core and its two vector cores go through, and how they hand data over.

A step is one tile of queries against one block of keys. It passes through four stages:

    cube    scores = Q K^T          -> SCORES_READY
    vector  weights = exp(scores)   -> WEIGHTS_READY
    cube    product = weights V     -> PRODUCT_READY
    vector  output += product

Each core runs its second stage `LAG` steps behind its first, so it has work while the other kind
is busy. The data travels through `SLOTS` slots of GM. No flag frees a slot: by the time a core
comes round to it again, it has waited for a result that was computed after the slot was read.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ascendsim.ascendc import GlobalTensor

from .._host import ceil_div, round_up
from .._rows import Shape

SCORES_READY, WEIGHTS_READY, PRODUCT_READY = range(3)
CUBE_AND_VECTORS = 2  # the mode of the cross-core flags
LAG = 2
SLOTS = LAG + 1

FRACTAL = 16
BLOCK_KEYS = 512
LARGEST_DEPTH = 256


class Memory(NamedTuple):
    """The arguments, and the three workspaces."""

    q: GlobalTensor
    k: GlobalTensor
    v: GlobalTensor
    out: GlobalTensor
    scores: GlobalTensor
    weights: GlobalTensor
    products: GlobalTensor


class Problem(NamedTuple):
    heads: int
    queries: int
    keys: int
    depth: int
    causal: bool
    scale: float

    @property
    def padded_depth(self) -> int:
        return round_up(self.depth, FRACTAL)

    @property
    def tile_side(self) -> int:
        """Queries in a tile, and keys in one `Mmad`: as many as half of L0A or L0B holds."""
        return 128 if self.depth <= 128 else 64

    @property
    def tiles(self) -> int:
        return self.heads * ceil_div(self.queries, self.tile_side)

    @property
    def scores_size(self) -> int:
        """Elements in a slot of scores or of weights."""
        return self.tile_side * BLOCK_KEYS

    @property
    def product_size(self) -> int:
        return self.tile_side * self.padded_depth

    def keys_seen_by(self, query: int) -> int:
        """The last query sees every key. The count is negative well before the first key."""
        return query + 1 + self.keys - self.queries if self.causal else self.keys


class Step(NamedTuple):
    head: int
    query: int
    key: int
    scores: Shape
    is_last: bool
    slot: int  # among those of all cores

    @property
    def is_first(self) -> bool:
        return self.key == 0

    def panels(self, side: int) -> Iterator[tuple[int, int]]:
        """The first key of each `Mmad` within the block, and how many keys it takes.

        Scores cross GM as one dense panel for each.
        """
        width = self.scores.width
        return ((key, min(side, width - key)) for key in range(0, width, side))


def own_steps(problem: Problem, core: int, cores: int) -> list[Step]:
    steps: list[Step] = []
    for head, query in _own_tiles(problem, core, cores):
        rows = min(problem.tile_side, problem.queries - query)
        keys = max(1, problem.keys_seen_by(query + rows - 1))
        for key in range(0, keys, BLOCK_KEYS):
            width, slot = min(BLOCK_KEYS, keys - key), core * SLOTS + len(steps) % SLOTS
            scores = Shape(rows, width, round_up(width, FRACTAL))
            steps.append(Step(head, query, key, scores, key + width == keys, slot))
    return steps


def _own_tiles(problem: Problem, core: int, cores: int) -> Iterator[tuple[int, int]]:
    """Later queries cost more under a causal mask, so they go first, dealt out to and fro."""
    last = problem.tiles // problem.heads - 1
    for turn, first in enumerate(range(0, problem.tiles, cores)):
        number = first + (cores - 1 - core if turn % 2 else core)
        if number < problem.tiles:
            from_last, head = divmod(number, problem.heads)
            yield head, (last - from_last) * problem.tile_side


def interleave(
    steps: list[Step], first: Callable[[Step], None], second: Callable[[Step], None]
) -> None:
    for number in range(len(steps) + LAG):
        if number < len(steps):
            first(steps[number])
        if number >= LAG:
            second(steps[number - LAG])
