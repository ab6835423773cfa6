"""Tensors packed by their exact sizes lose their alignment.

Four floats take 16 bytes, so the tensor after them starts in the middle of a block, and the vector
unit faults.

Reduced from https://github.com/vllm-project/vllm-ascend/pull/6707
"""

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def clear_second(y, fixed):
    first_bytes = 4 * 4
    second = ubuf(-(-first_bytes // 32) * 32 if fixed else first_bytes, float32)
    set_vector_mask(0, 1)
    vector_dup(second, 0.0, 1, 1, 1, 8, 8)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm_align_b32(y, second, 0, 1, 4, 0, 0, 0, 0)


def run(fixed):
    y = ascendsim.empty(1, float32)
    return y, ascendsim.launch(clear_second, y, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
