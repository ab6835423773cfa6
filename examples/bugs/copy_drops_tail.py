"""DataCopy drops an unaligned tail.

The count form of DataCopy rounds down to whole 32-byte blocks, so of each row of 12 floats only 8
are stored.

Reduced from https://github.com/vllm-project/vllm-ascend/pull/11940
"""

import ascendsim
from ascendsim.ascendc import *


@ascendsim.kernel
def fill_rows(y, width, fixed):
    out = GlobalTensor(float32)
    out.SetGlobalBuffer(y)
    row = LocalTensor(float32, TPosition.VECOUT, 0, width)
    Duplicate(row, 1.0, width)
    SetFlag(HardEvent.V_MTE3, EVENT_ID0)
    WaitFlag(HardEvent.V_MTE3, EVENT_ID0)
    for i in range(4):
        if fixed:
            DataCopyPad(out[width * i], row, DataCopyExtParams(1, 4 * width, 0, 0, 0))
        else:
            DataCopy(out[width * i], row, width)


def run(fixed, width=12):
    y = ascendsim.empty((4, width), float32)
    return y, ascendsim.launch(fill_rows, y, width, fixed, check="report")


if __name__ == "__main__":
    print("Broken:", *run(fixed=False)[1].findings, sep="\n")
    print("\nFixed:", *run(fixed=True)[1].findings or ["no findings"], sep="\n")
