"""Loads windows of GM matrices, and gives each row of a tile its row of cos or sin."""

from ascendsim.ascendc import (
    EVENT_ID0,
    PIPE_V,
    Broadcast,
    DataCopyExtParams,
    DataCopyPad,
    DataCopyPadExtParams,
    GlobalTensor,
    HardEvent,
    LocalTensor,
    PipeBarrier,
    SetFlag,
    WaitFlag,
)

from .._host import BLOCK_BYTES, round_up
from ._tiling import Layout, Tile, Tiling


def ub_pitch(tile: Tile, itemsize: int) -> int:
    """Elements from one row of the tile to the next in UB."""
    return round_up(tile.columns, BLOCK_BYTES // itemsize)


def load_window(dst: LocalTensor, matrix: GlobalTensor, window: Tile, dim: int) -> None:
    size = dst.dtype.itemsize
    bursts = DataCopyExtParams(window.rows, window.columns * size, (dim - window.columns) * size)
    DataCopyPad(dst, matrix[window.top * dim + window.left], bursts, DataCopyPadExtParams())


class TableLoader:
    def __init__(self, staging: LocalTensor, tiling: Tiling) -> None:
        self.staging, self.tiling = staging, tiling
        first, second, third = tiling.x_axes
        # How many consecutive rows of x share one row of the tables, if any do.
        if tiling.layout is Layout.ONE_ROW:
            self.sharing = first * second * third
        elif tiling.table_axes[1] == 1:
            self.sharing = second * third
        else:
            self.sharing = third

    def load(self, dst: LocalTensor, table: GlobalTensor, tile: Tile) -> None:
        if self.tiling.table_axes[2] > 1:
            load_window(dst, table, tile._replace(top=self._table_row(tile.top)), self.tiling.dim)
        elif self.tiling.layout is Layout.SECOND:
            self._load_wrapping(dst, table, tile)
        else:
            self._load_shared(dst, self.staging, table, tile)

    def _table_row(self, x_row: int) -> int:
        _, second, third = self.tiling.x_axes
        indices = x_row // (second * third), x_row // third % second, x_row % third
        row = 0
        for index, size in zip(indices, self.tiling.table_axes, strict=True):
            row = row * size + (index if size > 1 else 0)
        return row

    def _load_wrapping(self, dst: LocalTensor, table: GlobalTensor, tile: Tile) -> None:
        """The table starts again with every step of x's first axis, so load it in pieces."""
        _, second, third = self.tiling.x_axes
        period, pitch = second * third, ub_pitch(tile, dst.dtype.itemsize)
        done = staged = 0
        while done < tile.rows:
            top = tile.top + done
            piece = tile._replace(top=top, rows=min(tile.rows - done, period - top % period))
            staged += self._load_shared(
                dst[done * pitch], self.staging[staged * pitch], table, piece
            )
            done += piece.rows

    def _load_shared(
        self, dst: LocalTensor, staging: LocalTensor, table: GlobalTensor, tile: Tile
    ) -> int:
        """Load each table row once and repeat it in UB. Returns the number of rows staged."""
        sharing, pitch = self.sharing, ub_pitch(tile, dst.dtype.itemsize)
        head = min(tile.rows, sharing - tile.top % sharing)
        whole_runs, tail = divmod(tile.rows - head, sharing)
        staged = 1 + whole_runs + (tail > 0)
        window = tile._replace(top=self._table_row(tile.top), rows=staged)
        load_window(staging, table, window, self.tiling.dim)
        SetFlag(HardEvent.MTE2_V, EVENT_ID0)
        WaitFlag(HardEvent.MTE2_V, EVENT_ID0)

        def repeat(staged_row: int, top: int, rows: int) -> None:
            source = staging[staged_row * pitch]
            Broadcast(dst[top * pitch], source, (rows, pitch), (1, pitch), dim=2, axis=0)

        repeat(0, 0, head)
        if whole_runs:
            PipeBarrier(PIPE_V)
            for run in range(whole_runs):
                repeat(1 + run, head + run * sharing, sharing)
        if tail:
            PipeBarrier(PIPE_V)
            repeat(1 + whole_runs, tile.rows - tail, tail)
        return staged
