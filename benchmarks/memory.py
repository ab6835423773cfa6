"""How much memory a launch takes beyond its arrays: python -m benchmarks.memory JOB LENGTH

The checks are on and `trace=False`. Each figure is the rise in a fresh process's peak.
"""

import resource
import subprocess
import sys
from functools import partial

import numpy as np

import ascendsim
from ascendsim.cce import *
from benchmarks.streaming_add import operands, raw_add

# Lengths at which everything that a launch keeps for its findings has reached its bound.
LONG_RUNS = {"tiles": 80_000, "new_operands": 70_000, "scalar_accesses": 280_000}


@ascendsim.kernel
def store_once(y):
    vector_dup(ubuf(0, float32), 1.0, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, ubuf(0, float32), 0, 1, 8, 0, 0)


@ascendsim.kernel
def fill_by_masks(count):
    for number in range(count):
        set_vector_mask(0, number + 1)
        vector_dup(ubuf(0, float32), 1.0, 1, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)


@ascendsim.kernel
def copy_elements(x, y, count):
    first = 1024 * get_block_idx()
    for number in range(count // get_block_num()):
        y[first + number % 1024] = x[first + number % 1024] + number


def sparse_output(megabytes):
    return partial(ascendsim.launch, store_once, ascendsim.empty(megabytes * 250_000, float32))


def tiles(count):
    return partial(ascendsim.launch, raw_add, *operands(), count, block_dim=2)


def new_operands(count):
    return partial(ascendsim.launch, fill_by_masks, count)


def scalar_accesses(count):
    return partial(ascendsim.launch, copy_elements, *np.zeros((2, 2048), "i4"), count, block_dim=2)


def megabytes(job, length):
    command = [sys.executable, "-m", "benchmarks.memory", job, str(length)]
    return float(subprocess.check_output(command))


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


if __name__ == "__main__":
    launch = globals()[sys.argv[1]](int(sys.argv[2]))
    before = peak_megabytes()
    launch(trace=False)
    print(peak_megabytes() - before)
