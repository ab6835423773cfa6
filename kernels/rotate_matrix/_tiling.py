"""What the host tells every core."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from attrs import frozen

from ascendsim.ascendc import TCubeTiling

from .._host import ceil_div, round_up

MAX_TILE = 128
FRACTAL = 16
RING_SLOTS = 8  # tiles that a cube core may be ahead of its vector cores
HALF_L0_BYTES = 32768


class Layout(Enum):
    """Which of x's three leading axes the tables have (X) and which they are shared along (1)."""

    FULL = "XXX"
    THIRD = "11X"
    SECOND = "1X1"
    FIRST = "X11"
    FIRST_AND_THIRD = "X1X"
    FIRST_AND_SECOND = "XX1"
    SECOND_AND_THIRD = "1XX"
    ONE_ROW = "111"

    @classmethod
    def of(cls, x_axes: tuple[int, ...], table_axes: tuple[int, ...]) -> "Layout":
        """The first that fits: an axis of length 1 fits both ways."""
        for layout in cls:
            pattern = zip(x_axes, layout.value, strict=True)
            if table_axes == tuple(size if mark == "X" else 1 for size, mark in pattern):
                return layout
        raise ValueError(
            "each leading axis of `cos` and `sin` must be 1 or match that of `x`, "
            f"got {table_axes} against {x_axes}"
        )


class Tile(NamedTuple):
    """A part of x, seen as a matrix with D columns."""

    top: int
    left: int
    rows: int
    columns: int


@frozen(kw_only=True)
class Tiling:
    x_axes: tuple[int, ...]
    table_axes: tuple[int, ...]
    layout: Layout
    dim: int
    band_rows: int  # no tile crosses from one band of rows into the next
    tile_rows: int
    tile_columns: int
    cores: int
    matmul: TCubeTiling

    def tiles_of(self, core: int) -> Iterator[Tile]:
        """The cores take the tiles in turn."""
        first, second, third = self.x_axes
        across = ceil_div(self.dim, self.tile_columns)
        per_band = ceil_div(self.band_rows, self.tile_rows) * across
        for index in range(core, first * second * third // self.band_rows * per_band, self.cores):
            band, in_band = divmod(index, per_band)
            top, left = in_band // across * self.tile_rows, in_band % across * self.tile_columns
            yield Tile(
                top=band * self.band_rows + top,
                left=left,
                rows=min(self.tile_rows, self.band_rows - top),
                columns=min(self.tile_columns, self.dim - left),
            )

    def slot_offset(self, core: int, tiles_done: int) -> int:
        """Where in the workspace a core's next product goes."""
        return self.tile_rows * self.tile_columns * (tiles_done % RING_SLOTS * self.cores + core)

    @property
    def workspace_size(self) -> int:
        return self.tile_rows * self.tile_columns * RING_SLOTS * self.cores


def plan(
    x_shape: tuple[int, ...], table_shape: tuple[int, ...], itemsize: int, cores: int
) -> Tiling:
    first, second, third, dim = x_shape
    layout = Layout.of(x_shape[:3], table_shape[:3])
    # Table rows that are read in one piece must not wrap round within a tile.
    band_rows = {
        Layout.THIRD: third,
        Layout.FIRST_AND_THIRD: third,
        Layout.SECOND_AND_THIRD: second * third,
    }.get(layout, first * second * third)
    tile_rows, tile_columns = min(band_rows, MAX_TILE), min(round_up(dim, FRACTAL), MAX_TILE)
    return Tiling(
        x_axes=x_shape[:3],
        table_axes=table_shape[:3],
        layout=layout,
        dim=dim,
        band_rows=band_rows,
        tile_rows=tile_rows,
        tile_columns=tile_columns,
        cores=cores,
        matmul=_plan_matmul(band_rows, dim, round_up(tile_rows, FRACTAL), tile_columns, itemsize),
    )


def _plan_matmul(rows: int, dim: int, base_m: int, base_nk: int, itemsize: int) -> TCubeTiling:
    l0_buffers = 2 if max(base_m, base_nk) * base_nk * itemsize <= HALF_L0_BYTES else 1
    return TCubeTiling(
        usedCoreNum=1,
        M=rows,
        N=dim,
        Ka=dim,
        Kb=dim,
        singleCoreM=rows,
        singleCoreN=dim,
        singleCoreK=dim,
        baseM=base_m,
        baseN=base_nk,
        baseK=base_nk,
        depthA1=2,
        depthB1=2,
        stepM=1,
        stepN=1,
        stepKa=4,
        stepKb=4,
        dbL0A=l0_buffers,
        dbL0B=l0_buffers,
        dbL0C=2,
    )
