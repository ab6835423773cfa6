"""How one stage's matrix product is cut into tiles that fit the cube's memories."""

from typing import NamedTuple

from .._host import round_up

MAX_RADIX = 128
FRACTAL_ROWS = 16
BLOCK_FLOATS = 8
TILE_FLOATS = 16384  # all of L0A or L0B, and half of L0C

_FULL_SIDE = 128


class Tile(NamedTuple):
    """A `rows` by `depth` piece of the DFT matrix, times a `depth` by `columns` piece of data."""

    rows: int
    columns: int
    depth: int


def tile_for(radix: int, columns: int, stage: int, stages: int) -> Tile:
    """The tile of stage number `stage` of `stages`, whose products have `columns` columns."""
    if not 1 <= radix <= MAX_RADIX:
        raise ValueError(f"`radix` must be from 1 to {MAX_RADIX}, got {radix}")
    if columns < 1:
        raise ValueError(f"`columns` must be at least 1, got {columns}")
    last = stage == stages - 1
    if radix <= 45 or (radix <= 64 and columns <= 8):
        # The whole DFT matrix is one tile, and the data is as wide as L0B allows.
        rows = round_up(2 * radix, FRACTAL_ROWS)
        depth = 2 * round_up(radix, FRACTAL_ROWS) if last else rows
        widest = TILE_FLOATS // depth // FRACTAL_ROWS * FRACTAL_ROWS
    else:
        rows = round_up(2 * radix if 2 * radix <= _FULL_SIDE else radix, FRACTAL_ROWS)
        depth = _FULL_SIDE if last else rows
        widest = _FULL_SIDE

    width = min(widest, round_up(columns, FRACTAL_ROWS))
    if width > _FULL_SIDE // 2 and (stages <= 3 or stage != stages - 2):
        wider = round_up(width, _FULL_SIDE)
        width = wider if depth * wider <= TILE_FLOATS else width // _FULL_SIDE * _FULL_SIDE
    return Tile(rows, width, depth)


def tile_columns(radix: int, columns: int, stage: int, stages: int) -> int:
    """The width of that tile alone."""
    return tile_for(radix, columns, stage, stages).columns


def is_power_of_3_5_or_7(length: int) -> bool:
    """Whether `length` is 1 or a power of just one of those primes."""
    return any(_without_factor(length, prime) == 1 for prime in (3, 5, 7))


def _without_factor(number: int, factor: int) -> int:
    while number > 1 and number % factor == 0:
        number //= factor
    return number
