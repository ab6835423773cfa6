"""Run library calls with no automatic syncs, so that a barrier missing inside one is a finding."""

import numpy as np

from ascendsim import ascendc
from tests import harness


def scratch(nbytes):
    """An array to pass as `sharedTmpBuffer`. Read as floats, it is NaN."""
    return np.full(nbytes, 0xFF, np.uint8)


def run(body, *arrays, **options):
    """The arrays after `body`, which gets a LocalTensor for each and must give no finding."""
    return harness.on_tensors(body, *arrays, **{"auto_sync": False, **options})


def only_finding(body, *arrays, **options):
    """The one finding that `body` must give."""
    return harness.only_finding(body, *arrays, **{"auto_sync": False, **options})


def reserve(*tensors):
    """Make a TPipe that has allocated the memory of `tensors`, so the stack lies above them."""
    end = max(int(t.GetPhyAddr()) + t.GetSize() * t.dtype.itemsize for t in tensors)
    pipe = ascendc.TPipe()
    pipe.InitBuffer(ascendc.TBuf(ascendc.TPosition.VECCALC), end)
    return pipe
