"""Lesson 3. Pipes and flags.

A kernel's calls do not run one after another. Each is put in the queue of a pipe, and the pipes
run at the same time: MTE2 loads from GM, V computes, and MTE3 stores to GM. No pipe notices that
another is using the same bytes. You must say who waits for whom:

    set_flag(A, B, id)     joins A's queue, and raises the flag once A's earlier work is done
    wait_flag(A, B, id)    joins B's queue, and holds B until the flag is up

Unlike pipe_barrier(PIPE_ALL), this holds up only the pipe that has to wait.

Try: remove the second pair of flags, or only one set_flag. `ascendsim explain race` says more.
"""

import numpy as np
from language import chosen

import ascendsim
from ascendsim.cce import *


@ascendsim.kernel
def twice(x, y, wait_for_load):
    tile = ubuf(0, float32)
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0)  # on MTE2: one burst of 8 blocks

    if wait_for_load:
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)

    vmuls(tile, tile, 2.0, 1, 1, 1, 8, 8)  # on V: one repeat, contiguous

    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)

    copy_ubuf_to_gm(y, tile, 0, 1, 8, 0, 0)  # on MTE3


def run(x, wait_for_load):
    y = ascendsim.empty(64, np.float32)
    # An error normally raises KernelError. With check="report" we get the result regardless.
    return y, ascendsim.launch(twice, x, y, wait_for_load, check="report")


def print_work(result):
    for step in result.timeline:
        if not step.name.endswith("_flag"):
            print(f"  {step.pipe:<5}{step.name:<16} from cycle {step.start:>4} to {step.end:>4}")


if __name__ == "__main__":
    twice = chosen(twice)  # --cpp picks the C++ form
    x = np.arange(64, dtype=np.float32)

    wrong, racy = run(x, wait_for_load=False)
    print("Without the first pair of flags, V is done long before the data arrives:")
    print_work(racy)
    print("  y =", wrong[:6], "...")

    print("\nA device would say nothing. The simulator names both lines, and the fix:\n")
    print(racy.errors[0])

    right, fixed = run(x, wait_for_load=True)
    print("\nWith the flags, each pipe waits its turn:")
    print_work(fixed)
    print("  y =", right[:6], "...")
    print(*fixed.findings or ["  no findings"], sep="\n\n")
