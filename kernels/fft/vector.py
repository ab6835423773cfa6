"""A vector core's side: the split into planes, each stage's twiddles, and the output."""

from ascendsim.ascendc import (
    PIPE_MTE2,
    PIPE_MTE3,
    GetBlockIdx,
    GetBlockNum,
    GetSubBlockIdx,
    GetTaskRation,
    GlobalTensor,
    LocalTensor,
    TPipe,
    TPosition,
    TQue,
    float32,
)
from ascendsim.cce import wait_flag_dev

from .._host import ceil_div, round_up
from .copies import FLOAT_BYTES, load_rows, store_rows
from .handshake import INPUT_READY, SLOT_FREE, SLOT_FULL, signal
from .planes import PLANE_FLOATS, Planes, clear_padding, interleave, multiply, separate
from .stages import Stage, Unit, pieces, share_of
from .tiles import BLOCK_FLOATS, FRACTAL_ROWS, TILE_FLOATS

_PAIR_FLOATS = 2 * PLANE_FLOATS


class VectorCore:
    """An input buffer holds two pairs of planes: the data, then twiddles or scratch."""

    def __init__(self, slots: GlobalTensor) -> None:
        self.slots = slots
        self.pipe = TPipe()
        self.inputs, self.outputs = TQue(TPosition.VECIN, 1), TQue(TPosition.VECOUT, 1)
        self.pipe.InitBuffer(self.inputs, 2, 2 * _PAIR_FLOATS * FLOAT_BYTES)
        self.pipe.InitBuffer(self.outputs, 1, _PAIR_FLOATS * FLOAT_BYTES)

    def split(self, target: GlobalTensor, x: GlobalTensor, first: Stage, signals: int) -> None:
        """This core's share of turning interleaved signals into the input of stage `first`."""
        length = first.radix * first.rest
        pitch = min(PLANE_FLOATS, round_up(length, FRACTAL_ROWS))
        height, across = PLANE_FLOATS // pitch, ceil_div(length, pitch)
        tiles = ceil_div(signals, height) * across
        for tile in share_of(tiles, GetBlockIdx(), GetBlockNum() * GetTaskRation()):
            row, column = tile // across * height, tile % across * pitch
            rows, columns = min(height, signals - row), min(pitch, length - column)
            loaded = self.inputs.AllocTensor(float32)
            corner = x[2 * (row * length + column)]
            load_rows(loaded, corner, rows, 2 * columns, 2 * length, 2 * pitch)

            loaded, result = self._begin_compute(loaded)
            separate(Planes.within(result), loaded, rows * pitch)
            if first.last:
                clear_padding(Planes.within(result), rows, columns, pitch)
                columns = pitch
            result = self._end_compute(loaded, result)

            for part, plane in enumerate(Planes.within(result)):
                corner = target[(2 * row + part) * first.plane + column]
                store_rows(corner, plane, rows, columns, pitch, 2 * first.plane)
            self.outputs.FreeTensor(result)

    def run_stage(
        self,
        stage: Stage,
        following: Stage | None,
        target: GlobalTensor,
        twiddles: GlobalTensor,
        units: list[Unit],
    ) -> None:
        """Take the cube core's products from the slots. The last stage's `target` is the output."""
        signal(PIPE_MTE3, INPUT_READY)
        for flag in SLOT_FREE:
            signal(PIPE_MTE2, flag)
        slot = 0
        for unit in units:
            for rows in pieces(stage.rows, stage.tile.rows):
                share = _Share(stage, unit, rows, slot)
                if not share.results:
                    wait_flag_dev(SLOT_FULL[slot])
                    signal(PIPE_MTE2, SLOT_FREE[slot])
                elif following is None:
                    self._write_output(share, target)
                else:
                    self._twiddle(share, following, target, twiddles)
                slot ^= 1

    def _twiddle(
        self, share: "_Share", following: Stage, target: GlobalTensor, twiddles: GlobalTensor
    ) -> None:
        stage, (products, columns), results = share.stage, share.unit, share.results
        rows, width, tile_width = len(results), len(columns), stage.tile.columns
        pitch = following.plane if following.last else round_up(width, BLOCK_FLOATS)
        loaded = self.inputs.AllocTensor(float32)
        factors = Planes.within(loaded[_PAIR_FLOATS])
        table = twiddles[2 * (columns.start * stage.radix + results.start * tile_width)]
        _load_planes(factors, table, rows, width, tile_width, pitch)
        self._read_slot(loaded, share, pitch)

        loaded, result = self._begin_compute(loaded)
        multiply(Planes.within(result), Planes.within(loaded), factors, rows * pitch, len(products))
        if following.last:
            # The last stage sums over its padding, where even a zero would not cancel a NaN.
            clear_padding(Planes.within(result), len(products) * rows, width, pitch)
            width = pitch
        result = self._end_compute(loaded, result)

        # Row k of sub-signal p becomes sub-signal k * parts + p of the following stage.
        for index, product in enumerate(products):
            signal_index, part = divmod(product, stage.parts)
            sub_signal = (signal_index * stage.radix + results.start) * stage.parts + part
            for side, plane in enumerate(Planes.within(result[index * rows * pitch])):
                corner = target[(2 * sub_signal + side) * following.plane + columns.start]
                store_rows(corner, plane, rows, width, pitch, 2 * following.plane * stage.parts)
        self.outputs.FreeTensor(result)

    def _write_output(self, share: "_Share", output: GlobalTensor) -> None:
        stage, (signals, columns), results = share.stage, share.unit, share.results
        rows, pitch = len(results), round_up(len(columns), BLOCK_FLOATS)
        loaded = self.inputs.AllocTensor(float32)
        self._read_slot(loaded, share, pitch)

        loaded, result = self._begin_compute(loaded)
        interleave(result, Planes.within(loaded), loaded[_PAIR_FLOATS], len(signals) * rows * pitch)
        result = self._end_compute(loaded, result)

        # Row k and column p are element k * parts + p of the signal's transform.
        for index, signal_index in enumerate(signals):
            element = (signal_index * stage.radix + results.start) * stage.parts + columns.start
            pairs = result[2 * index * rows * pitch]
            store_rows(
                output[2 * element], pairs, rows, 2 * len(columns), 2 * pitch, 2 * stage.parts
            )
        self.outputs.FreeTensor(result)

    def _read_slot(self, loaded: LocalTensor, share: "_Share", pitch: int) -> None:
        tile, rows, width = share.stage.tile, len(share.results), len(share.unit.columns)
        wait_flag_dev(SLOT_FULL[share.slot])
        for index in range(len(share.unit.products)):
            first_row = index * tile.rows + share.first_row
            corner = self.slots[share.slot * TILE_FLOATS + first_row * tile.columns]
            planes = Planes.within(loaded[index * rows * pitch])
            _load_planes(planes, corner, rows, width, tile.columns, pitch)
        signal(PIPE_MTE2, SLOT_FREE[share.slot])

    def _begin_compute(self, loaded: LocalTensor) -> tuple[LocalTensor, LocalTensor]:
        self.inputs.EnQue(loaded)
        return self.inputs.DeQue(float32), self.outputs.AllocTensor(float32)

    def _end_compute(self, loaded: LocalTensor, result: LocalTensor) -> LocalTensor:
        self.inputs.FreeTensor(loaded)
        self.outputs.EnQue(result)
        return self.outputs.DeQue(float32)


class _Share:
    """This core's half of the rows in a slot. `results` numbers their pairs within a product."""

    def __init__(self, stage: Stage, unit: Unit, rows: range, slot: int) -> None:
        self.stage, self.unit, self.slot = stage, unit, slot
        results = range(rows.start // 2, rows.stop // 2)
        middle = len(results) // 2
        self.results = results[middle:] if GetSubBlockIdx() else results[:middle]
        self.first_row = 2 * self.results.start - rows.start


def _load_planes(
    dst: Planes, src: GlobalTensor, rows: int, columns: int, src_pitch: int, dst_pitch: int
) -> None:
    """`rows` pairs of GM rows, a real one and an imaginary one."""
    for side, plane in enumerate(dst):
        load_rows(plane, src[side * src_pitch], rows, columns, 2 * src_pitch, dst_pitch)
