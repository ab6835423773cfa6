"""Lesson 2. Repeats, strides and masks.

One vector instruction is a small loop. Each turn, a repeat, takes 8 blocks of 32 bytes from each
operand: 64 lanes of a 32-bit type, or 128 of a 16-bit one. Block b of repeat r is block number

    r * repeat_stride + b * block_stride

from the operand's start. These are NumPy's strides, counted in blocks. The mask says which lanes
of each repeat are written, and it stays in force until you change it.

To make that visible the data here is text, an int32 a letter and eight like letters a block.
Adding -32 turns a letter into its capital.

Try: predict the picture for block_stride=3, repeat_stride=1. Then run it.
"""

import numpy as np
from language import chosen

import ascendsim
from ascendsim.cce import *

LETTERS = np.repeat(np.arange(ord("a"), ord("z") + 1, dtype=np.int32), 8)  # aaaaaaaabbbbbbbb...
ALL_LANES = 2**64 - 1


@ascendsim.kernel
def capitalise(x, y, block_stride, repeat_stride, mask):
    src, dst = ubuf(0, int32_t), ubuf(1024, int32_t)
    copy_gm_to_ubuf(src, x, sid=0, nBurst=1, lenBurst=26, srcGap=0, dstGap=0)
    copy_gm_to_ubuf(dst, y, sid=0, nBurst=1, lenBurst=16, srcGap=0, dstGap=0)
    pipe_barrier(PIPE_ALL)

    set_vector_mask(high=0, low=mask)  # a bit for each lane; `high` holds lanes 64 to 127
    vadds(
        dst,
        src,
        -32,
        repeat=2,
        dstBlockStride=1,
        srcBlockStride=block_stride,
        dstRepeatStride=8,
        srcRepeatStride=repeat_stride,
    )
    set_vector_mask(-1, -1)  # leave every lane on for whatever comes next
    pipe_barrier(PIPE_ALL)

    copy_ubuf_to_gm(y, dst, sid=0, nBurst=1, lenBurst=16, srcGap=0, dstGap=0)


def show(title, block_stride=1, repeat_stride=8, mask=ALL_LANES):
    """Print the destination, a repeat a line. It starts out as dots."""
    y = np.full((2, 64), ord("."), np.int32)
    ascendsim.launch(capitalise, LETTERS, y, block_stride, repeat_stride, mask)
    print(title)
    for repeat in y:
        print(" ", *("".join(map(chr, block)) for block in repeat.reshape(8, 8)))
    print()


if __name__ == "__main__":
    capitalise = chosen(capitalise)  # --cpp picks the C++ form
    show("Block stride 1 and repeat stride 8 read straight through:")
    show("Repeat stride 0 reads the same row again, like broadcasting:", repeat_stride=0)
    show("Block stride 0 spreads one block over a repeat:", block_stride=0, repeat_stride=1)
    show("Block stride 2 parts the even blocks from the odd:", block_stride=2, repeat_stride=1)
    show("A mask of 20 low bits leaves the other lanes as they were:", mask=2**20 - 1)
    show("Any pattern of bits will do:", mask=0x5555_5555_5555_5555)
