"""A matrix streamed through UB as float32 tiles, for kernels that work along the last axis."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ascendsim import ascendc as ac
from ascendsim.ascendc import GlobalTensor, LocalTensor, RoundMode, TPosition
from ascendsim.cce import Pointer

from ._device import global_tensor
from ._host import (
    BLOCK_BYTES,
    Array,
    as_array,
    ceil_div,
    chip_of,
    core_limit,
    round_up,
    scaled_to_ub,
)
from ._rows import BLOCK, LANES, MOST_ROWS, Shape, new_floats

_FLOAT = np.dtype(ac.float32)
# By type: how far a result may be from the exact one, relative to it.
_TOLERANCE = {np.dtype(ac.half): 2.0**-10, np.dtype(ac.bfloat16_t): 2.0**-7, _FLOAT: 1e-5}
_TILE_FLOATS = 8192


class Tiling(NamedTuple):
    """A matrix of `rows` x `width`, and the largest tile of it."""

    rows: int
    width: int
    tile: Shape

    @property
    def splits_rows(self) -> bool:
        return self.tile.width < self.width


class Window(NamedTuple):
    """A tile's place in the matrix. It holds whole rows, or a part of one."""

    row: int
    column: int
    shape: Shape


def float_rows(name: str, value: Any) -> Array:
    array = as_array(value)
    if array.dtype not in _TOLERANCE:
        raise ValueError(f"`{name}` must be float16, bfloat16 or float32, got {array.dtype}")
    if not (array.ndim and array.size):
        raise ValueError(f"`{name}` needs an axis, and no empty one; got shape {array.shape}")
    return array


def plan(x: Array, launch_options: Mapping[str, Any]) -> tuple[Tiling, int]:
    """The tiling of `x`, and how many vector cores it occupies."""
    width = x.shape[-1]
    chip = chip_of(launch_options)
    tile_floats = scaled_to_ub(_TILE_FLOATS, chip)
    rows, tile_width = x.size // width, min(width, tile_floats)
    pitch = round_up(tile_width, BLOCK_BYTES // x.itemsize)
    cores = min(rows, core_limit(launch_options, chip.aiv_count))
    tile_rows = min(tile_floats // pitch, MOST_ROWS, ceil_div(rows, cores))
    return Tiling(rows, width, Shape(tile_rows, tile_width, pitch)), cores


def close_in_its_type(output: Array, expected: Array) -> bool:
    """Each element to its type's tolerance, or to the smallest step that it can take."""
    if output.shape != expected.shape or output.dtype != expected.dtype:
        return False
    floor = 2.0**-24 if expected.dtype == ac.half else 2.0**-126
    got, wanted = output.astype(np.float64), expected.astype(np.float64)
    return np.allclose(got, wanted, _TOLERANCE[expected.dtype], floor, equal_nan=True)


def own_tiles(tiling: Tiling) -> Iterator[list[Window]]:
    """This core's share of the rows, a few at a time: as one window, or several for a long row."""
    core, cores, tile = ac.GetBlockIdx(), ac.GetBlockNum(), tiling.tile
    first, stop = tiling.rows * core // cores, tiling.rows * (core + 1) // cores
    for row in range(first, stop, tile.rows):
        rows, windows = min(tile.rows, stop - row), []
        for column in range(0, tiling.width, tile.width):
            width = min(tile.width, tiling.width - column)
            pitch = tile.pitch if width == tile.width else round_up(width, BLOCK)
            windows.append(Window(row, column, Shape(rows, width, pitch)))
        yield windows


class _Stream:
    def __init__(
        self, pipe: ac.TPipe, position: TPosition, matrix: Pointer, tiling: Tiling, buffers: int
    ) -> None:
        self._matrix, self._width, self._dtype = global_tensor(matrix), tiling.width, matrix.dtype
        # A reduction reads rows of one block in eights.
        self._size = round_up(tiling.tile.size, 2 * LANES)
        self._pipe, self._queue = pipe, ac.TQue(position, 1)
        pipe.InitBuffer(self._queue, buffers, self._size * matrix.dtype.itemsize)
        self._floats: LocalTensor | None = None

    def allocate_floats(self) -> None:
        """The spare 256 B put the next such buffer in the other half of the banks."""
        if self._dtype != _FLOAT:
            self._floats = new_floats(self._pipe, self._size + LANES)

    def _place(self, window: Window) -> tuple[GlobalTensor, ac.DataCopyExtParams]:
        rows, row_bytes = window.shape.rows, window.shape.width * self._dtype.itemsize
        if row_bytes % BLOCK_BYTES == 0:
            rows, row_bytes = 1, rows * row_bytes
        start = window.row * self._width + window.column
        return self._matrix[start], ac.DataCopyExtParams(rows, row_bytes)


class Reader(_Stream):
    def __init__(self, pipe: ac.TPipe, matrix: Pointer, tiling: Tiling, buffers: int = 2) -> None:
        super().__init__(pipe, TPosition.VECIN, matrix, tiling, buffers)

    @contextmanager
    def read(self, window: Window) -> Iterator[LocalTensor]:
        """The window as float32, which may be overwritten."""
        raw = self._queue.AllocTensor(self._dtype)
        ac.DataCopyPad(raw, *self._place(window), ac.DataCopyPadExtParams())
        self._queue.EnQue(raw)
        raw = self._queue.DeQue(self._dtype)
        if self._floats is None:
            yield raw
            self._queue.FreeTensor(raw)
        else:
            ac.Cast(self._floats, raw, RoundMode.CAST_NONE, window.shape.size)
            self._queue.FreeTensor(raw)
            yield self._floats


class Writer(_Stream):
    def __init__(self, pipe: ac.TPipe, matrix: Pointer, tiling: Tiling) -> None:
        super().__init__(pipe, TPosition.VECOUT, matrix, tiling, 2)

    @contextmanager
    def write(self, window: Window) -> Iterator[LocalTensor]:
        """Room for the window as float32, which is stored on leaving."""
        if self._floats is None:
            raw = self._queue.AllocTensor(self._dtype)
            yield raw
        else:
            yield self._floats
            raw = self._queue.AllocTensor(self._dtype)
            ac.Cast(raw, self._floats, RoundMode.CAST_RINT, window.shape.size)
        self._queue.EnQue(raw)
        raw = self._queue.DeQue(self._dtype)
        target, bursts = self._place(window)
        ac.DataCopyPad(target, raw, bursts)
        self._queue.FreeTensor(raw)


def open_streams(pipe: ac.TPipe, x: Pointer, y: Pointer, tiling: Tiling) -> tuple[Reader, Writer]:
    """The queues fill the first 64 KiB of UB and the floats the next, so casts share no bank."""
    reader, writer = Reader(pipe, x, tiling), Writer(pipe, y, tiling)
    writer.allocate_floats()
    reader.allocate_floats()
    return reader, writer
