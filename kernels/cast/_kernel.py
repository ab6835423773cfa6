"""The load-cast-store kernels around `cast_extend` and `cast_extend_2d`, and their tiling."""

from attrs import frozen

import ascendsim
from ascendsim.ascendc import (
    PIPE_V,
    DataCopyExtParams,
    DataCopyPad,
    DataCopyPadExtParams,
    GetBlockIdx,
    GetBlockNum,
    GlobalTensor,
    LocalTensor,
    PipeBarrier,
    TBuf,
    TPipe,
    TPosition,
    TQue,
    uint8_t,
)
from ascendsim.cce import Pointer

from .._host import BLOCK_BYTES, ceil_div, scaled_to_ub
from ._extend import cast_extend, cast_extend_2d, tmp_bytes_2d
from ._routes import DType, byte_count, middle_types

TILE_BYTES = 32768
TMP_BYTES = 8192
MAX_BURSTS = 4095


@frozen(kw_only=True)
class Tiling:
    """The data as rows, of which the cores take `tile_rows` in turn. Flat data has rows of one."""

    src_type: DType
    dst_type: DType
    rows: int
    tile_rows: int
    columns: int = 1
    src_pitch: int = 1
    dst_pitch: int = 1
    buffers: int = 2
    tmp_bytes: int = TMP_BYTES

    @property
    def tiles(self) -> int:
        return ceil_div(self.rows, self.tile_rows)


def plan_flat(src_type: DType, dst_type: DType, count: int, chip: ascendsim.Chip) -> Tiling:
    tile = scaled_to_ub(TILE_BYTES, chip) // max(src_type.itemsize, dst_type.itemsize)
    return Tiling(src_type=src_type, dst_type=dst_type, rows=count, tile_rows=tile)


def plan_rows(
    src_type: DType,
    dst_type: DType,
    shape: tuple[int, ...],
    src_pitch: int,
    dst_pitch: int,
    ub_bytes: int,
) -> Tiling:
    """As many rows to a tile as fit, double-buffered unless a row is too long for that."""
    rows, columns = shape
    row_bytes = byte_count(src_pitch, src_type) + byte_count(dst_pitch, dst_type)
    row_tmp_bytes = tmp_bytes_2d(dst_type, src_type, 1, columns)
    if row_bytes + row_tmp_bytes > ub_bytes:
        raise ValueError(
            f"one row with pitches {src_pitch} and {dst_pitch} needs "
            f"{row_bytes + row_tmp_bytes} bytes of UB, but there are {ub_bytes}"
        )
    buffers = 2 if 2 * row_bytes + row_tmp_bytes <= ub_bytes else 1
    tile_rows = min(rows, ub_bytes // (buffers * row_bytes + row_tmp_bytes), MAX_BURSTS)
    return Tiling(
        src_type=src_type,
        dst_type=dst_type,
        rows=rows,
        tile_rows=tile_rows,
        columns=columns,
        src_pitch=src_pitch,
        dst_pitch=dst_pitch,
        buffers=buffers,
        tmp_bytes=tmp_bytes_2d(dst_type, src_type, tile_rows, columns),
    )


@ascendsim.kernel(auto_sync=False)
def cast_flat(x: Pointer, y: Pointer, tiling: Tiling) -> None:
    stream = Stream(x, y, tiling)
    for first, count in stream.own_tiles():
        src_bytes, dst_bytes = (byte_count(count, t) for t in (tiling.src_type, tiling.dst_type))
        src, dst = stream.load(first, DataCopyExtParams(1, src_bytes, 0, 0, 0))
        cast_extend(dst, src, count, stream.tmp)
        stream.store(first, dst, src, DataCopyExtParams(1, dst_bytes, 0, 0, 0))


@ascendsim.kernel(auto_sync=False)
def cast_rows(x: Pointer, y: Pointer, tiling: Tiling) -> None:
    columns, src_pitch, dst_pitch = tiling.columns, tiling.src_pitch, tiling.dst_pitch
    src_bytes, dst_bytes = (byte_count(columns, t) for t in (tiling.src_type, tiling.dst_type))
    src_gap = (byte_count(src_pitch, tiling.src_type) - src_bytes) // BLOCK_BYTES
    dst_gap = (byte_count(dst_pitch, tiling.dst_type) - dst_bytes) // BLOCK_BYTES
    stream = Stream(x, y, tiling)
    for first, rows in stream.own_tiles():
        src, dst = stream.load(first, DataCopyExtParams(rows, src_bytes, 0, src_gap, 0))
        cast_extend_2d(dst, src, rows, columns, src_pitch, dst_pitch, stream.tmp)
        stream.store(first, dst, src, DataCopyExtParams(rows, dst_bytes, dst_gap, 0, 0))


class Stream:
    """Takes tiles from GM through UB and back. They move as bytes, as DMA has no int4 form."""

    def __init__(self, x: Pointer, y: Pointer, tiling: Tiling) -> None:
        self.tiling = tiling
        self.x, self.y = GlobalTensor(uint8_t), GlobalTensor(uint8_t)
        self.x.SetGlobalBuffer(x)
        self.y.SetGlobalBuffer(y)
        self.in_queue, self.out_queue = TQue(TPosition.VECIN, 1), TQue(TPosition.VECOUT, 1)
        tmp = TBuf(TPosition.VECCALC)
        src_bytes = byte_count(tiling.tile_rows * tiling.src_pitch, tiling.src_type)
        dst_bytes = byte_count(tiling.tile_rows * tiling.dst_pitch, tiling.dst_type)
        pipe = TPipe()
        pipe.InitBuffer(self.in_queue, tiling.buffers, src_bytes)
        pipe.InitBuffer(self.out_queue, tiling.buffers, dst_bytes)
        pipe.InitBuffer(tmp, tiling.tmp_bytes)
        self.tmp = tmp.Get(uint8_t)

    def own_tiles(self) -> list[tuple[int, int]]:
        """The first row and the number of rows of each tile that this core converts."""
        rows, tile = self.tiling.rows, self.tiling.tile_rows
        firsts = range(GetBlockIdx() * tile, rows, GetBlockNum() * tile)
        return [(first, min(tile, rows - first)) for first in firsts]

    def load(self, first_row: int, bursts: DataCopyExtParams) -> tuple[LocalTensor, LocalTensor]:
        """A loaded source tile, and a free destination."""
        tiling = self.tiling
        at = byte_count(first_row * tiling.columns, tiling.src_type)
        raw = self.in_queue.AllocTensor(uint8_t)
        DataCopyPad(raw, self.x[at], bursts, DataCopyPadExtParams())
        self.in_queue.EnQue(raw)
        return self.in_queue.DeQue(tiling.src_type), self.out_queue.AllocTensor(tiling.dst_type)

    def store(
        self, first_row: int, dst: LocalTensor, src: LocalTensor, bursts: DataCopyExtParams
    ) -> None:
        """Write `dst` to GM and give both tensors back."""
        self.out_queue.EnQue(dst)
        self.in_queue.FreeTensor(src)
        if middle_types(src.dtype, dst.dtype):
            PipeBarrier(PIPE_V)  # the next tile overwrites tmp
        at = byte_count(first_row * self.tiling.columns, self.tiling.dst_type)
        raw = self.out_queue.DeQue(uint8_t)
        DataCopyPad(self.y[at], raw, bursts)
        self.out_queue.FreeTensor(raw)
