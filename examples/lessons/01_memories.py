"""Lesson 1. Memories, and a first copy.

Your arrays live in global memory (GM), which is large, slow and shared by all cores. A vector
core computes only in its own unified buffer (UB) of 192 KiB. Nothing moves by itself: a kernel
copies data in, works on it, and copies it out.

A kernel sees no shapes, only pointers. Copies count in blocks of 32 bytes: they move `nBurst`
runs of `lenBurst` blocks, and skip a gap after each. That is enough to cut a tile from a matrix.

Each lesson has its kernels twice: here in Python, and in C++ in the file of the same name. Run
the script with --cpp for those.

Try: fetch x[:, 8:24] into a wider y. Then ask for a fifth row, and read the error.
"""

import numpy as np
from language import chosen

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def cut_tile(x, y):
    """y = x[:, 8:16], where x is 4 x 32 float32. A block holds 8 of those, so a row is 4 blocks."""
    tile = ubuf(0, float32)  # UB has no allocator: this is simply byte address 0

    # Start 8 elements in. Four times over, take one block and skip three. (`sid` is always 0.)
    copy_gm_to_ubuf(tile, x + 8, sid=0, nBurst=4, lenBurst=1, srcGap=3, dstGap=0)

    # The call above only starts the copy. Wait for it; lesson 3 has a finer way.
    pipe_barrier(PIPE_ALL)

    # The four blocks now lie side by side, and leave as one burst.
    copy_ubuf_to_gm(y, tile, sid=0, nBurst=1, lenBurst=4, srcGap=0, dstGap=0)


if __name__ == "__main__":
    cut_tile = chosen(cut_tile)  # --cpp picks the C++ form
    x = np.arange(4 * 32, dtype=np.float32).reshape(4, 32)
    y = ascendsim.empty((4, 8), np.float32)  # like np.empty, but unwritten bytes are tracked
    result = ascendsim.launch(cut_tile, x, y)

    print("The kernel wrote x[:, 8:16] into y:")
    print(y)

    print("\nEven 128 bytes take hundreds of cycles to come and go, so real kernels move far more:")
    for step in result.timeline:
        print(f"  {step.name:<16} from cycle {step.start:>4} to {step.end:>4}")
