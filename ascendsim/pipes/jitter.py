"""Unlucky schedules, on request."""

import random


class Jitter:
    """Repeatable delays for one pipe or core.

    Each gets its own scale, from a few cycles to longer than any ordinary instruction, so that a
    seed makes some pipes consistently slow and leaves others fast.
    """

    def __init__(self, seed: int, rank: int) -> None:
        self._random = random.Random(f"{seed}/{rank}")
        self._scale = 2 ** self._random.uniform(3, 13)

    def extra_latency(self) -> int:
        draw = self._random.random
        if draw() < 0.5:
            return 0
        return int(draw() * (self._scale if draw() < 0.8 else 4096))
