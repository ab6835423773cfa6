"""Lesson 6. Tails and alignment.

Real sizes are not multiples of 32 bytes, and three rules follow from that:

    Vector calls take any count: they mask off the spare lanes.
    DataCopy moves whole blocks, and rounds its count down. DataCopyPad counts in bytes.
    In UB an operand must start on a block. In GM any element will do.

The kernel negates 13 floats, which is one block and five elements, and stores them in four ways.

Try: COUNT = 16. Which mistakes does such a test hide?
"""

import numpy as np

import ascendsim
from ascendsim.ascendc import *

COUNT = 13


@ascendsim.kernel
def negate(x, y, store):
    x_gm, y_gm = GlobalTensor(float32), GlobalTensor(float32)
    x_gm.SetGlobalBuffer(x)
    y_gm.SetGlobalBuffer(y)
    tile = LocalTensor(float32, TPosition.VECCALC, 0, 16)  # in UB, leave room for whole blocks

    one_burst = DataCopyExtParams(blockCount=1, blockLen=COUNT * 4)
    DataCopyPad(tile, x_gm, one_burst, DataCopyPadExtParams())
    PipeBarrier(PIPE_ALL)
    Muls(tile, tile, -1.0, COUNT)
    PipeBarrier(PIPE_ALL)
    store(y_gm, tile)


def rounded_down(y_gm, tile):
    DataCopy(y_gm, tile, COUNT)


def rounded_up(y_gm, tile):
    DataCopy(y_gm, tile, 16)


def last_eight_again(y_gm, tile):
    DataCopy(y_gm, tile, 8)
    PipeBarrier(PIPE_MTE3)
    DataCopy(y_gm[COUNT - 8], tile[COUNT - 8], 8)


def exact(y_gm, tile):
    DataCopyPad(y_gm, tile, DataCopyExtParams(blockCount=1, blockLen=COUNT * 4))


def show(title, store):
    x = np.arange(1, COUNT + 1, dtype=np.float32)
    y = np.zeros(16, np.float32)  # what lies past COUNT stands for somebody else's data
    result = ascendsim.launch(negate, x, y, store, check="report")
    print(title)
    print("  y =", *y[:COUNT].astype(int), "|", *y[COUNT:].astype(int))
    for finding in result.findings:
        print(f"  {finding.severity}[{finding.code}]: {finding.message}")
    print()
    return y, result


if __name__ == "__main__":
    short = show("DataCopy of 13 elements loses the tail:", rounded_down)
    spilt = show(
        "DataCopy of 16 tramples the neighbours, silently, as the memory exists:", rounded_up
    )
    fault = show("A second copy of the last 8 would start in mid-block:", last_eight_again)
    right = show("DataCopyPad stores exactly 52 bytes:", exact)
