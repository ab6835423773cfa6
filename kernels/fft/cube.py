"""The cube core's side of a stage: DFT products, from the stage's input into two GM slots."""

from ascendsim.ascendc import (
    PIPE_FIX,
    Fixpipe,
    FixpipeParamsV220,
    GlobalTensor,
    HardEvent,
    LoadData,
    LoadData2DParams,
    LoadData2dTransposeParams,
    LoadDataWithTranspose,
    LocalTensor,
    Mmad,
    MmadParams,
    SetFlag,
    TPosition,
    WaitFlag,
    float32,
)
from ascendsim.cce import wait_flag_dev

from .._host import round_up
from .copies import FLOAT_BYTES, load_zn, load_zz
from .handshake import INPUT_READY, SLOT_FREE, SLOT_FULL, signal
from .stages import Stage, Unit, pieces
from .tiles import BLOCK_FLOATS, FRACTAL_ROWS, MAX_RADIX, TILE_FLOATS

_FRACTAL_FLOATS = FRACTAL_ROWS * BLOCK_FLOATS
_RESULT_FRACTAL_FLOATS = FRACTAL_ROWS * FRACTAL_ROWS
_MATRIX_FLOATS = (2 * MAX_RADIX) ** 2
_UNIT_FLOATS = 2 * TILE_FLOATS  # a product is at most two tiles deep
NEEDED_BYTES = {
    "l1": FLOAT_BYTES * (_MATRIX_FLOATS + 2 * _UNIT_FLOATS),
    "l0a": FLOAT_BYTES * TILE_FLOATS,
    "l0b": FLOAT_BYTES * TILE_FLOATS,
    "l0c": FLOAT_BYTES * 2 * TILE_FLOATS,
}

# Up while their buffer is free: two for data in L1, one for L0A with L0B, two for halves of L0C.
_FREE_FLAGS = (
    (HardEvent.MTE1_MTE2, 0),
    (HardEvent.MTE1_MTE2, 1),
    (HardEvent.M_MTE1, 0),
    (HardEvent.FIX_M, 0),
    (HardEvent.FIX_M, 1),
)


def _buffer(position: TPosition, start: int, floats: int) -> LocalTensor:
    return LocalTensor(float32, position, FLOAT_BYTES * start, floats)


def _padded(extent: range) -> int:
    return round_up(len(extent), FRACTAL_ROWS)


def _hand_over(event: HardEvent) -> None:
    SetFlag(event, 0)
    WaitFlag(event, 0)


class CubeStage:
    def __init__(self, stage: Stage, source: GlobalTensor, slots: GlobalTensor) -> None:
        self.stage, self.source, self.slots = stage, source, slots
        self.matrix_l1 = _buffer(TPosition.A1, 0, _MATRIX_FLOATS)
        self.data_l1 = [
            _buffer(TPosition.B1, _MATRIX_FLOATS + half * _UNIT_FLOATS, _UNIT_FLOATS)
            for half in (0, 1)
        ]
        self.matrix_l0 = _buffer(TPosition.A2, 0, TILE_FLOATS)
        self.data_l0 = _buffer(TPosition.B2, 0, TILE_FLOATS)
        self.results = [_buffer(TPosition.CO1, half * TILE_FLOATS, TILE_FLOATS) for half in (0, 1)]
        self.depths = list(pieces(stage.depth, stage.tile.depth))
        self.matrix_height = round_up(stage.rows, FRACTAL_ROWS)
        self.in_l0a: tuple[range, range] | None = None

    def run(self, matrix: GlobalTensor, units: list[Unit]) -> None:
        stage, slot = self.stage, 0
        if units:
            width = round_up(stage.depth, FRACTAL_ROWS)
            load_zn(self.matrix_l1, matrix, self.matrix_height, width, stage.rows, width, width)
        for event, buffer in _FREE_FLAGS:
            SetFlag(event, buffer)
        wait_flag_dev(INPUT_READY)

        for index, unit in enumerate(units):
            half = index % 2
            WaitFlag(HardEvent.MTE1_MTE2, half)
            self._fetch(self.data_l1[half], unit)
            _hand_over(HardEvent.MTE2_MTE1)
            for rows in pieces(stage.rows, stage.tile.rows):
                self._multiply(slot, self.data_l1[half], unit, rows)
                self._deliver(slot, unit, rows)
                slot ^= 1
            SetFlag(HardEvent.MTE1_MTE2, half)

        for event, buffer in _FREE_FLAGS:
            WaitFlag(event, buffer)
        for flag in SLOT_FREE:
            wait_flag_dev(flag)

    def _fetch(self, data: LocalTensor, unit: Unit) -> None:
        """GM to L1: for each tile of the depth, the unit's products one after another."""
        stage, columns, count = self.stage, unit.columns, len(unit.products)
        for index, depth in enumerate(self.depths):
            # The last stage's data is stored transposed, which is how L0B holds it.
            if stage.last:
                load, down, across, pitch = load_zn, columns, depth, stage.depth
            else:
                load, down, across, pitch = load_zz, depth, columns, stage.columns
            size = stage.depth * stage.columns
            corner = self.source[unit.products.start * size + down.start * pitch + across.start]
            shapes = (_padded(down), _padded(across), len(down), len(across))
            load(data[index * TILE_FLOATS], corner, *shapes, pitch, count, size)

    def _multiply(self, slot: int, data: LocalTensor, unit: Unit, rows: range) -> None:
        width = _padded(unit.columns)
        WaitFlag(HardEvent.FIX_M, slot)
        for index, depth in enumerate(self.depths):
            WaitFlag(HardEvent.M_MTE1, 0)
            self._load_matrix(rows, depth)
            self._load_data(data[index * TILE_FLOATS], len(unit.products) * _padded(depth), width)
            _hand_over(HardEvent.MTE1_M)
            params = MmadParams(len(rows), len(unit.columns), len(depth), 0, False, index == 0)
            params.kDirectionAlign = True
            for product in range(len(unit.products)):
                result = self.results[slot][product * _padded(rows) * width]
                Mmad(result, self.matrix_l0, self.data_l0[product * _padded(depth) * width], params)
            SetFlag(HardEvent.M_MTE1, 0)
        _hand_over(HardEvent.M_FIX)

    def _load_matrix(self, rows: range, depth: range) -> None:
        """L1 to L0A, a strip of 16 rows at a time, unless that tile is there already."""
        if self.in_l0a == (rows, depth):
            return
        self.in_l0a = (rows, depth)
        height, width = self.matrix_height, _padded(depth)
        params = LoadData2DParams(0, width // BLOCK_FLOATS, height // FRACTAL_ROWS)
        for row in rows[::FRACTAL_ROWS]:
            strip = self.matrix_l1[depth.start * height + row * BLOCK_FLOATS]
            LoadData(self.matrix_l0[(row - rows.start) * width], strip, params)

    def _load_data(self, data: LocalTensor, height: int, width: int) -> None:
        """L1 to L0B, for a group's tiles stacked into one matrix of `height` by `width`."""
        if self.stage.last:
            LoadData(self.data_l0, data, LoadData2DParams(0, height * width // _FRACTAL_FLOATS, 1))
            return
        # An instruction transposes one line of 16 by 16 squares: let it take the longer way.
        down, across = height // FRACTAL_ROWS, width // FRACTAL_ROWS
        if down <= across:
            for row in range(down):
                params = LoadData2dTransposeParams(row * across, across, 1, 0, across - 1)
                LoadDataWithTranspose(self.data_l0[row * FRACTAL_ROWS * width], data, params)
        else:
            for column in range(across):
                params = LoadData2dTransposeParams(column, down, across, 2 * across - 1, across - 1)
                LoadDataWithTranspose(self.data_l0[column * _FRACTAL_FLOATS], data, params)

    def _deliver(self, slot: int, unit: Unit, rows: range) -> None:
        """L0C to the GM slot, where each product takes a whole tile, row by row."""
        tile = self.stage.tile
        params = FixpipeParamsV220(len(unit.columns), len(rows), _padded(rows), tile.columns, False)
        params.ndNum = len(unit.products)
        params.srcNdStride = _padded(rows) * _padded(unit.columns) // _RESULT_FRACTAL_FLOATS
        params.dstNdStride = tile.rows * tile.columns
        wait_flag_dev(SLOT_FREE[slot])
        Fixpipe(self.slots[slot * TILE_FLOATS], self.results[slot], params)
        SetFlag(HardEvent.FIX_M, slot)
        signal(PIPE_FIX, SLOT_FULL[slot])
