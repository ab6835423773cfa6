"""The kernel: one cube core and two vector cores a block, which take each stage together."""

from collections.abc import Iterator
from typing import NamedTuple

from attrs import frozen

import ascendsim
from ascendsim.ascendc import ASCEND_IS_AIC
from ascendsim.cce import Pointer, get_block_idx, get_block_num

from .._device import global_tensor
from .cube import CubeStage
from .handshake import join_vector_cores
from .stages import Stage, Unit, pieces
from .tiles import TILE_FLOATS
from .vector import VectorCore

SLOT_FLOATS = 2 * TILE_FLOATS  # of each block


@frozen
class Tiling:
    """The offsets and sizes count floats."""

    batch: int
    length: int
    pass_size: int  # the signals that go through all the stages together
    stages: tuple[Stage, ...]
    matrix_offsets: tuple[int, ...]
    twiddle_offsets: tuple[int, ...]
    buffer_size: int  # of each of the two that the stages use in turn


class _Step(NamedTuple):
    """A stage of one pass, as this block sees it."""

    number: int
    stage: Stage
    units: list[Unit]


def _steps(tiling: Tiling, signals: range) -> Iterator[_Step]:
    for number, stage in enumerate(tiling.stages):
        yield _Step(number, stage, stage.units(len(signals), get_block_idx(), get_block_num()))


@ascendsim.kernel(type="MIX_AIC_1_2", auto_sync=False)
def fft(
    x: Pointer, matrices: Pointer, twiddles: Pointer, y: Pointer, workspace: Pointer, tiling: Tiling
) -> None:
    buffers = [global_tensor(workspace + half * tiling.buffer_size) for half in (0, 1)]
    slots = global_tensor(workspace + 2 * tiling.buffer_size + get_block_idx() * SLOT_FLOATS)
    passes = pieces(tiling.batch, tiling.pass_size)
    if ASCEND_IS_AIC:
        for signals in passes:
            for number, stage, units in _steps(tiling, signals):
                matrix = global_tensor(matrices + tiling.matrix_offsets[number])
                CubeStage(stage, buffers[number % 2], slots).run(matrix, units)
        return

    core = VectorCore(slots)
    for signals in passes:
        start = 2 * signals.start * tiling.length
        if signals.start:
            join_vector_cores()  # the previous pass may still be reading the first buffer
        core.split(buffers[0], global_tensor(x + start), tiling.stages[0], len(signals))
        for number, stage, units in _steps(tiling, signals):
            join_vector_cores()
            following = None if stage.last else tiling.stages[number + 1]
            target = global_tensor(y + start) if stage.last else buffers[1 - number % 2]
            table = global_tensor(twiddles + tiling.twiddle_offsets[number])
            core.run_stage(stage, following, target, table, units)
