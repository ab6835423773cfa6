"""The kernel: a cube core multiplies tiles into a ring in GM, and its two vector cores finish."""

import ascendsim
from ascendsim.ascendc import (
    ASCEND_IS_AIC,
    EVENT_ID1,
    PIPE_FIX,
    PIPE_MTE3,
    PIPE_V,
    Add,
    Cast,
    CrossCoreSetFlag,
    CrossCoreWaitFlag,
    CubeFormat,
    DataCopyExtParams,
    DataCopyPad,
    DataCopyPadExtParams,
    DataCopyParams,
    GetBlockIdx,
    GetSubBlockIdx,
    GetTaskRation,
    GlobalTensor,
    HardEvent,
    LocalTensor,
    MatmulImpl,
    MatmulType,
    Mul,
    PipeBarrier,
    RoundMode,
    SetFlag,
    TBuf,
    TPipe,
    TPosition,
    TQue,
    WaitFlag,
    float32,
)
from ascendsim.cce import Pointer

from .._device import global_tensor
from .._host import BLOCK_BYTES
from ._tables import TableLoader, load_window, ub_pitch
from ._tiling import MAX_TILE, RING_SLOTS, Tile, Tiling

# Cross-core flags, in the mode that joins a cube core with its vector cores.
WITHIN_AI_CORE = 2
SLOT_READ = 1
SLOT_WRITTEN = 2

VECTOR_ROWS = MAX_TILE // 2


@ascendsim.kernel(type="MIX_AIC_1_2", auto_sync=False)
def rotate_matrix(
    x: Pointer,
    cos: Pointer,
    sin: Pointer,
    rotate: Pointer,
    y: Pointer,
    workspace: Pointer,
    tiling: Tiling,
) -> None:
    pipe, ring = TPipe(), global_tensor(workspace)
    if ASCEND_IS_AIC:
        _multiply_tiles(pipe, global_tensor(x), global_tensor(rotate), ring, tiling)
    else:
        core = VectorCore(
            pipe, global_tensor(x), global_tensor(cos), global_tensor(sin), global_tensor(y), tiling
        )
        core.finish_tiles(ring)


def _multiply_tiles(
    pipe: TPipe, x: GlobalTensor, rotate: GlobalTensor, ring: GlobalTensor, tiling: Tiling
) -> None:
    operand = MatmulType(TPosition.GM, CubeFormat.ND, x.dtype)
    mm = MatmulImpl(operand, operand, MatmulType(TPosition.GM, CubeFormat.ND, float32))
    mm.Init(tiling.matmul, pipe)
    core, dim = GetBlockIdx(), tiling.dim
    slots_in_use = 0
    for done, tile in enumerate(tiling.tiles_of(core)):
        mm.SetOrgShape(tiling.band_rows, dim, dim)
        mm.SetSingleShape(tile.rows, tile.columns, dim)
        mm.SetTensorA(x[tile.top * dim])
        mm.SetTensorB(rotate[tile.left])
        while mm.Iterate():
            mm.GetTensorC(ring[tiling.slot_offset(core, done)], 0, True)
        CrossCoreSetFlag(WITHIN_AI_CORE, PIPE_FIX, SLOT_WRITTEN)
        slots_in_use += 1
        if slots_in_use == RING_SLOTS:
            CrossCoreWaitFlag(SLOT_READ)
            slots_in_use -= 1
    # Counts left on a flag could release a wait of the next launch too early.
    for _ in range(slots_in_use):
        CrossCoreWaitFlag(SLOT_READ)


class VectorCore:
    """Computes y = x * cos + product * sin in float32, on its half of each tile's rows."""

    def __init__(
        self,
        pipe: TPipe,
        x: GlobalTensor,
        cos: GlobalTensor,
        sin: GlobalTensor,
        y: GlobalTensor,
        tiling: Tiling,
    ) -> None:
        self.x, self.cos, self.sin, self.y, self.tiling = x, cos, sin, y, tiling
        self.dtype = x.dtype
        self.widens = x.dtype != float32

        size = VECTOR_ROWS * tiling.tile_columns
        wide_bytes, own_bytes = 4 * size, x.dtype.itemsize * size
        self.product_queue = TQue(TPosition.VECIN, 1)
        self.table_queue = TQue(TPosition.VECIN, 1)
        self.x_queue = TQue(TPosition.VECIN, 1)
        self.y_queue = TQue(TPosition.VECOUT, 1)
        pipe.InitBuffer(self.product_queue, 1, wide_bytes)
        for queue in (self.table_queue, self.x_queue, self.y_queue):
            pipe.InitBuffer(queue, 1, own_bytes)

        scratch = TBuf(TPosition.VECCALC)
        staging_offset = 2 * wide_bytes if self.widens else 0
        pipe.InitBuffer(scratch, staging_offset + own_bytes)
        if self.widens:
            self.wide_x = scratch.GetWithOffset(float32, size, 0)
            self.wide_table = scratch.GetWithOffset(float32, size, wide_bytes)
        self.tables = TableLoader(scratch.GetWithOffset(x.dtype, size, staging_offset), tiling)

    def finish_tiles(self, ring: GlobalTensor) -> None:
        core, takes_lower_rows = GetBlockIdx() // GetTaskRation(), GetSubBlockIdx() == 1
        for done, tile in enumerate(self.tiling.tiles_of(core)):
            middle = tile.rows // 2
            skipped, rows = (middle, tile.rows - middle) if takes_lower_rows else (0, middle)
            if rows:
                product = ring[self.tiling.slot_offset(core, done) + skipped * tile.columns]
                self._finish(tile._replace(top=tile.top + skipped, rows=rows), product)
            else:
                CrossCoreWaitFlag(SLOT_WRITTEN)
            CrossCoreSetFlag(WITHIN_AI_CORE, PIPE_MTE3, SLOT_READ)

    def _finish(self, tile: Tile, product_gm: GlobalTensor) -> None:
        count = tile.rows * ub_pitch(tile, self.dtype.itemsize)

        # All that does not need the cube's product goes first.
        cos = self._load_table(self.cos, tile)
        x = self._load_x(tile)
        x_cos = self._multiply_by_cos(x, cos, count)
        self.table_queue.FreeTensor(cos)
        sin = wide_sin = self._load_table(self.sin, tile)
        if self.widens:
            wide_sin = self.wide_table
            Cast(wide_sin, sin, RoundMode.CAST_NONE, count)
            PipeBarrier(PIPE_V)

        CrossCoreWaitFlag(SLOT_WRITTEN)
        product = self._load_product(product_gm, tile)
        y = self.y_queue.AllocTensor(self.dtype)
        Mul(product, product, wide_sin, count)
        PipeBarrier(PIPE_V)
        if self.widens:
            Add(product, product, x_cos, count)
            PipeBarrier(PIPE_V)
            Cast(y, product, RoundMode.CAST_RINT, count)
        else:
            Add(y, product, x_cos, count)
        self.y_queue.EnQue(y)
        y = self._store_y(tile)

        self.table_queue.FreeTensor(sin)
        self.x_queue.FreeTensor(x)
        self.product_queue.FreeTensor(product)
        self.y_queue.FreeTensor(y)

    def _multiply_by_cos(self, x: LocalTensor, cos: LocalTensor, count: int) -> LocalTensor:
        if self.widens:
            Cast(self.wide_x, x, RoundMode.CAST_NONE, count)
            Cast(self.wide_table, cos, RoundMode.CAST_NONE, count)
            PipeBarrier(PIPE_V)  # Mul reads both
            x, cos = self.wide_x, self.wide_table
        Mul(x, x, cos, count)
        PipeBarrier(PIPE_V)
        return x

    def _load_table(self, table: GlobalTensor, tile: Tile) -> LocalTensor:
        rows = self.table_queue.AllocTensor(self.dtype)
        self.tables.load(rows, table, tile)
        self.table_queue.EnQue(rows)
        return self.table_queue.DeQue(self.dtype)

    def _load_x(self, tile: Tile) -> LocalTensor:
        x = self.x_queue.AllocTensor(self.dtype)
        load_window(x, self.x, tile, self.tiling.dim)
        self.x_queue.EnQue(x)
        return self.x_queue.DeQue(self.dtype)

    def _load_product(self, product_gm: GlobalTensor, tile: Tile) -> LocalTensor:
        # The float32 rows need the same pitch in elements as x, which can take one more block.
        gap = 4 * (ub_pitch(tile, self.dtype.itemsize) - tile.columns) // BLOCK_BYTES
        product = self.product_queue.AllocTensor(float32)
        bursts = DataCopyExtParams(tile.rows, 4 * tile.columns, 0, gap)
        DataCopyPad(product, product_gm, bursts, DataCopyPadExtParams())
        self.product_queue.EnQue(product)
        return self.product_queue.DeQue(float32)

    def _store_y(self, tile: Tile) -> LocalTensor:
        y = self.y_queue.DeQue(self.dtype)
        SetFlag(HardEvent.V_MTE3, EVENT_ID1)
        WaitFlag(HardEvent.V_MTE3, EVENT_ID1)
        dim, size = self.tiling.dim, self.dtype.itemsize
        bursts = DataCopyParams(tile.rows, tile.columns * size, 0, (dim - tile.columns) * size)
        DataCopyPad(self.y[tile.top * dim + tile.left], y, bursts)
        return y
