"""The wait comes too late, and a routine reuses its id.

The kernel stores a buffer and calls a routine that sends it on, but waits for the store only after
the call. The routine loads stale data, and sets the same flag again.

Reduced from https://github.com/hw-native-sys/PTOAS/issues/706
"""

import numpy as np

import ascendsim
from ascendsim.cce import *


def forward(dst, src):
    staging = ubuf(512, float32)
    copy_gm_to_ubuf(staging, src, 0, 1, 8, 0, 0)
    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(dst, staging, 0, 1, 8, 0, 0)
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)


@ascendsim.kernel
def send(outbox, remote, fixed):
    message = ubuf(0, float32)
    vector_dup(message, 7.0, 1, 1, 1, 8, 8)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(outbox, message, 0, 1, 8, 0, 0)
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    if fixed:
        wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    forward(remote, outbox)
    if not fixed:
        wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)


def run(fixed):
    outbox, remote = np.zeros(64, np.float32), ascendsim.empty(64, np.float32)
    return remote, ascendsim.launch(send, outbox, remote, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
