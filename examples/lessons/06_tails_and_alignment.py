"""Lesson 6. Tails and alignment.

Real sizes are not multiples of 32 bytes, and three rules follow from that:

    Vector calls take any count: they mask off the spare lanes.
    DataCopy moves whole blocks, and rounds its count down. DataCopyPad counts in bytes.
    In UB an operand must start on a block. In GM any element will do.

Four kernels negate 13 floats, which is one block and five elements. Each stores them differently.

Try: COUNT = 16. Which mistakes does such a test hide?
"""

import numpy as np
from language import chosen

import ascendsim
from ascendsim.ascendc import *

COUNT = 13


def in_gm(pointer):
    tensor = GlobalTensor(float32)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def one_burst(count):
    return DataCopyExtParams(blockCount=1, blockLen=count * 4)


def negated(x, count):
    InitSocState()  # with no TPipe to do it, reset the mask and modes that another kernel left
    tile = LocalTensor(float32, TPosition.VECCALC, 0, 16)  # in UB, leave room for whole blocks
    DataCopyPad(tile, in_gm(x), one_burst(count), DataCopyPadExtParams())
    PipeBarrier(PIPE_ALL)
    Muls(tile, tile, -1.0, count)
    PipeBarrier(PIPE_ALL)
    return tile


@ascendsim.kernel
def rounded_down(x, y, count):
    DataCopy(in_gm(y), negated(x, count), count)


@ascendsim.kernel
def rounded_up(x, y, count):
    DataCopy(in_gm(y), negated(x, count), 16)


@ascendsim.kernel
def last_eight_again(x, y, count):
    tile = negated(x, count)
    DataCopy(in_gm(y), tile, 8)
    PipeBarrier(PIPE_MTE3)
    DataCopy(in_gm(y)[count - 8], tile[count - 8], 8)


@ascendsim.kernel
def exact(x, y, count):
    DataCopyPad(in_gm(y), negated(x, count), one_burst(count))


def show(title, kernel):
    x = np.arange(1, COUNT + 1, dtype=np.float32)
    y = np.zeros(16, np.float32)  # what lies past COUNT stands for somebody else's data
    result = ascendsim.launch(chosen(kernel), x, y, COUNT, check="report")  # --cpp picks C++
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
