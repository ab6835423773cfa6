"""Scalar stores from several cores share a cache line.

Each core stores its own word and cleans its cache at once. A line goes back whole, so each write-
back undoes the neighbours' stores: on a device 9 of 16 were lost.

Reduced from https://github.com/hw-native-sys/PTOAS/issues/915
"""

import numpy as np

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def one_word_each(out, stride):
    mine = out + stride * get_block_idx()
    mine[0] = 12345
    dcci(mine, SINGLE_CACHE_LINE)
    dsb(DSB_ALL)


def run(fixed):
    stride = 16 if fixed else 1
    out = np.zeros(16 * stride, np.int32)
    return out[::stride], ascendsim.launch(one_word_each, out, stride, block_dim=16, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
