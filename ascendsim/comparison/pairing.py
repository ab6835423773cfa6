"""Finding the items of one sequence again in another."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Generic, TypeVar

T = TypeVar("T")


class Pairing(Generic[T]):
    """Pairs are made in rounds, by ever looser keys, and each round respects those before it."""

    def __init__(self, before: Sequence[T], after: Sequence[T]) -> None:
        self._before, self._after = before, after
        self._partners: dict[int, int] = {}  # positions in `before`, by those in `after`

    def in_place(self, key: Callable[[T], Hashable]) -> None:
        """As a diff would, so that neighbours tell items of one key apart."""
        taken = set(self._partners.values())
        old = [i if i in taken else (key(each),) for i, each in enumerate(self._before)]
        new = [self._partners.get(j, (key(each),)) for j, each in enumerate(self._after)]
        for i, j, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            self._partners.update(zip(range(j, j + size), range(i, i + size), strict=True))

    def anywhere(self, key: Callable[[T], Hashable]) -> None:
        """Those that are in place, and then those that have moved."""
        self.in_place(key)
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for i in self._unpaired():
            free[key(self._before[i])].append(i)
        for j, each in enumerate(self._after):
            if j not in self._partners and (candidates := free[key(each)]):
                self._partners[j] = candidates.popleft()

    def __iter__(self) -> Iterator[tuple[T | None, T | None]]:
        """In the order of `after`. What was removed comes last."""
        for j, each in enumerate(self._after):
            yield self._before[self._partners[j]] if j in self._partners else None, each
        for i in self._unpaired():
            yield self._before[i], None

    def _unpaired(self) -> list[int]:
        return sorted(set(range(len(self._before))) - set(self._partners.values()))
