"""A kernel with settings, some of which are bad. The sweep and command tests use it."""

import os
import signal
import time

import numpy as np

import ascendsim
from ascendsim.cce import *

LENGTH = 1 << 14


@ascendsim.kernel
def copy(x, y, tile, synchronised):
    buffer = ubuf(0, float32)
    for at in range(0, LENGTH, tile):
        copy_gm_to_ubuf(buffer, x + at, 0, 1, tile // 8, 0, 0)
        if synchronised:
            pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(y + at, buffer, 0, 1, tile // 8, 0, 0)
        if synchronised:
            pipe_barrier(PIPE_ALL)


def measure(tile, synchronised=True, chip="910B2"):
    if tile == "die":
        os._exit(1)
    if tile == "interrupt":
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(60)
    if tile % 8:
        raise ValueError(f"=tile {tile} is not\x1b[31m whole blocks")
    x = np.zeros(LENGTH, np.float32)
    return ascendsim.launch(copy, x, x.copy(), tile, synchronised, chip=chip)
