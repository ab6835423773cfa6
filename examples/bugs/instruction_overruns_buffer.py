"""A vector instruction runs far past its buffer.

"Not equal" is built from a compare and a NOT with the same repeat count. A repeat of the compare
writes 8 bytes, and one of the NOT rewrites 256, so the next buffer is inverted too.

Reduced from https://github.com/hw-native-sys/pto-isa, commit b0f4c061c28c
"""

import numpy as np

import ascendsim
from ascendsim.ascendc import *
from ascendsim.cce import *


@ascendsim.kernel(auto_sync=False)
def not_equal(x, y, fixed):
    pipe = TPipe()
    bits, keep, operands = TBuf(), TBuf(), TBuf()
    pipe.InitBuffer(bits, 64)
    pipe.InitBuffer(keep, 2048)
    pipe.InitBuffer(operands, 4096)
    words, live = bits.Get(uint16_t).GetPhyAddr(), keep.Get(float32).GetPhyAddr()
    a = operands.Get(float32).GetPhyAddr()
    vector_dup(live, 5.0, 8, 1, 1, 8, 8)
    copy_gm_to_ubuf(a, x, 0, 1, 128, 0, 0)
    pipe_barrier(PIPE_ALL)

    vcmpv_eq(words.cast(uint8_t), a, a + 512, 8, 1, 1, 1, 8, 8, 8)
    pipe_barrier(PIPE_V)
    if fixed:
        set_mask_count()
        set_vector_mask(0, 32)
        vnot(words, words, 1, 1, 1, 8, 8)
        set_mask_norm()
        set_vector_mask(-1, -1)
    else:
        vnot(words, words, 8, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, live, 0, 1, 64, 0, 0)


def run(fixed):
    x, kept = np.ones(1024, np.float32), ascendsim.empty(512, np.float32)
    return kept, ascendsim.launch(not_equal, x, kept, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
