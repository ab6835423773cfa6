"""x * sigmoid(x), written for pyasc. It imports nothing of the simulator's.

    ascendsim run examples/pyasc_swish.py -- --length 100000

Remove an `enque` and its `deque` to see a race, reported at these lines and in pyasc's names.
"""

import argparse

import asc
import numpy as np
from asc.language.core.struct import Field, Struct
from asc.runtime import config

CORES, TILE, BUFFERS = 8, 4096, 2


class Tiling(Struct):
    length = Field(asc.int32)
    tiles = Field(asc.int32)


@asc.jit
def swish(x: asc.GlobalAddress, y: asc.GlobalAddress, tiling: Tiling, tile: asc.ConstExpr[int]):
    x_gm = asc.GlobalTensor()
    y_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x, tiling.length)
    y_gm.set_global_buffer(y, tiling.length)

    pipe = asc.TPipe()
    inputs = asc.TQue(asc.TPosition.VECIN, 1)
    outputs = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(inputs, BUFFERS, tile * x.dtype.sizeof())
    pipe.init_buffer(outputs, BUFFERS, tile * y.dtype.sizeof())

    for index in asc.range(asc.get_block_idx(), tiling.tiles, asc.get_block_num()):
        start = index * tile
        left = tiling.length - start
        count = left if left < tile else tile
        # Unlike data_copy, data_copy_pad moves a last tile of any length.
        whole = asc.DataCopyExtParams(block_count=1, block_len=count * x.dtype.sizeof())

        x_local = inputs.alloc_tensor(x.dtype)
        asc.data_copy_pad(x_local, x_gm[start:], whole, asc.DataCopyPadExtParams(x.dtype))
        inputs.enque(x_local)

        x_local = inputs.deque(x.dtype)
        y_local = outputs.alloc_tensor(y.dtype)
        swish_of_tile(y_local, x_local, count)
        inputs.free_tensor(x_local)
        outputs.enque(y_local)

        y_local = outputs.deque(y.dtype)
        asc.data_copy_pad(y_gm[start:], y_local, whole)
        outputs.free_tensor(y_local)


@asc.jit
def swish_of_tile(y: asc.LocalTensor, x: asc.LocalTensor, count: int):
    asc.muls(y, x, -1.0, count)
    asc.exp(y, y, count)
    asc.adds(y, y, 1.0, count)
    asc.div(y, x, y, count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--length", type=int, default=100_003)
    length = parser.parse_args().length

    config.set_platform(config.Backend.Model, config.Platform.Ascend910B4)
    x = np.random.default_rng(0).normal(scale=3, size=length).astype(np.float32)
    y = np.zeros_like(x)
    swish[CORES](x, y, Tiling(length=length, tiles=asc.ceildiv(length, TILE)), TILE)
    np.testing.assert_allclose(y, x / (1 + np.exp(-x.astype(np.float64))), rtol=1e-5)
