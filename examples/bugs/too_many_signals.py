"""More than 15 cross-core signals are outstanding.

The vector cores signal once for each expert on one id, and nothing holds them back while the cube
core catches up. With more than 16 experts the device hung.

Reduced from https://github.com/vllm-project/vllm-ascend/pull/6416
"""

import ascendsim
from ascendsim.cce import *

EXPERTS = 32


@ascendsim.kernel(type="MIX_AIC_1_2")
def dispatch(slices, cube_repeats, fixed):
    if ASCEND_IS_AIV:
        vector_dup(ubuf(0, half), 1.0, 1, 1, 1, 8, 8)
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    for expert in range(EXPERTS):
        flag_id = expert // 15 if fixed else 0
        if ASCEND_IS_AIV:
            mine = slices + 256 * expert + 128 * get_subblockid()
            copy_ubuf_to_gm(mine, ubuf(0, half), 0, 1, 8, 0, 0)
            ffts_cross_core_sync(PIPE_MTE3, 1 | 2 << 4 | flag_id << 8)
        else:
            wait_flag_dev(flag_id)
            for _ in range(cube_repeats):
                copy_gm_to_cbuf(cbuf(512 * expert, half), slices + 256 * expert, 0, 1, 16, 0, 0, 0)
                pipe_barrier(PIPE_ALL)


def run(fixed, cube_repeats=8):
    slices = ascendsim.empty((EXPERTS, 256), half)
    return slices, ascendsim.launch(dispatch, slices, cube_repeats, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
