"""The stages of a Stockham transform, and how their work is shared between cores.

Before a stage, a signal is `parts` sub-signals of `radix * rest` elements, each held as a plane of
real parts and then a plane of imaginary parts. The stage turns every one into `radix` shorter ones.
"""

from collections.abc import Iterator
from functools import cached_property
from math import isqrt, prod
from typing import NamedTuple

from attrs import frozen

from .._host import ceil_div, round_up
from .tiles import FRACTAL_ROWS, MAX_RADIX, TILE_FLOATS, Tile, tile_for

_BALANCED_BELOW = 32768


def radices_of(length: int) -> tuple[int, ...]:
    """Factors of `length`, none above 128, in the order in which the stages take them."""
    if length <= MAX_RADIX:
        return (length,)
    if length < _BALANCED_BELOW:
        if pair := _balanced_pair(length):
            return pair
        for first in range(2, MAX_RADIX + 1):
            if length % first == 0 and (pair := _balanced_pair(length // first)):
                return (first, *pair)
    radices, rest = [], length
    for radix in range(MAX_RADIX, 1, -1):
        while rest % radix == 0:
            radices.append(radix)
            rest //= radix
    if rest > 1:
        raise ValueError(
            f"the length of `x` must be a product of radices up to {MAX_RADIX}, "
            f"but {length} has the factor {rest}, which none of them divides"
        )
    return tuple(sorted(radices))


def _balanced_pair(length: int) -> tuple[int, int] | None:
    smaller = next(factor for factor in range(isqrt(length), 0, -1) if length % factor == 0)
    return (smaller, length // smaller) if length // smaller <= MAX_RADIX else None


def share_of(count: int, core: int, cores: int) -> range:
    """A core's contiguous share of `count` items. The first cores take one more."""
    each, extra = divmod(count, cores)
    start = core * each + min(core, extra)
    return range(start, start + each + (core < extra))


def pieces(extent: int, size: int) -> Iterator[range]:
    """`range(extent)`, cut into pieces of at most `size`."""
    return (range(start, min(start + size, extent)) for start in range(0, extent, size))


class Unit(NamedTuple):
    """One tile's columns of a group of products."""

    products: range
    columns: range


@frozen
class Stage:
    """Products of one real DFT matrix with the data, in which rows 2k and 2k + 1 are one result.

    A product is one sub-signal, as `2 * radix` rows of `rest` columns. In the last stage, where
    `rest` is 1, it is a whole signal instead, with a column for each sub-signal.
    """

    radix: int
    parts: int
    rest: int
    tile: Tile

    @property
    def last(self) -> bool:
        return self.rest == 1

    @property
    def plane(self) -> int:
        """The floats from a sub-signal's real parts to its imaginary parts."""
        return round_up(self.radix, FRACTAL_ROWS) if self.last else self.radix * self.rest

    @property
    def signal_floats(self) -> int:
        return 2 * self.parts * self.plane

    @property
    def rows(self) -> int:
        return 2 * self.radix

    @property
    def columns(self) -> int:
        return self.parts if self.last else self.rest

    @property
    def depth(self) -> int:
        return 2 * self.plane if self.last else self.rows

    @cached_property
    def group_size(self) -> int:
        """How many products the cube core hands over at once."""
        return TILE_FLOATS // (self.tile.depth * self.tile.columns)

    def unit_count(self, signals: int) -> int:
        groups = ceil_div(self._products(signals), self.group_size)
        return groups * ceil_div(self.columns, self.tile.columns)

    def units(self, signals: int, block: int, blocks: int) -> list[Unit]:
        """The work of one block, which its cube core and vector cores walk in step."""
        products, width = self._products(signals), self.tile.columns
        groups = ceil_div(products, self.group_size)
        units = []
        for index in share_of(self.unit_count(signals), block, blocks):
            column, first = index // groups * width, index % groups * self.group_size
            group = range(first, min(first + self.group_size, products))
            units.append(Unit(group, range(column, min(column + width, self.columns))))
        return units

    def _products(self, signals: int) -> int:
        return signals if self.last else signals * self.parts


def stages_of(length: int) -> tuple[Stage, ...]:
    radices = radices_of(length)
    stages = []
    for index, radix in enumerate(radices):
        parts, rest = prod(radices[:index]), prod(radices[index + 1 :])
        tile = tile_for(radix, parts if rest == 1 else rest, index, len(radices))
        stages.append(Stage(radix, parts, rest, tile))
    return tuple(stages)
