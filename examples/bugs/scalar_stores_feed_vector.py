"""Scalar stores feed a vector instruction.

A scalar loop writes a ramp, which is then guarded as if V had written it. On a device the last few
elements were stale in most runs.

Reduced from https://github.com/hw-native-sys/PTOAS/issues/771
"""

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def ramp(y, fixed):
    indices, floats = ubuf(0, int32_t), ubuf(256, float32)
    for i in range(64):
        indices[i] = i
    if fixed:
        set_flag(PIPE_S, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_S, PIPE_V, EVENT_ID0)
    else:
        pipe_barrier(PIPE_V)
    vconv_s322f32(floats, indices, 1, 1, 1, 8, 8)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y, floats, 0, 1, 8, 0, 0)


def run(fixed):
    y = ascendsim.empty(64, float32)
    return y, ascendsim.launch(ramp, y, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
