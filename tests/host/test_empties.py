import sys

import numpy as np

import ascendsim
from ascendsim.cce import *
from tests.sync_harness import *


@ascendsim.kernel
def forward(x, y):
    load(0, x)
    sync(PIPE_MTE2, PIPE_MTE3)
    store(y, 0)


def press_ctrl_c(frame, event, argument):
    """Python acts on a signal only in Python code, so this is the worst moment for one."""
    if event == "call":
        raise KeyboardInterrupt


def test_ctrl_c_while_an_array_is_freed_is_not_swallowed_and_hides_no_finding(monkeypatch):
    swallowed = []
    monkeypatch.setattr(sys, "unraisablehook", swallowed.append)
    for _ in range(20):
        written = ascendsim.empty(64, np.float32)
        ascendsim.launch(forward, np.ones(64, np.float32), written)
        sys.setprofile(press_ctrl_c)
        del written
        sys.setprofile(None)
        # The allocator hands the same bytes out again, under another array object.
        taking_its_place = [np.zeros(1) for _ in range(8)]
        fresh = ascendsim.empty(64, np.float32)
        result = ascendsim.launch(forward, fresh, np.ones(64, np.float32), check="report")
        assert [each.code for each in result.findings] == ["uninitialised"]
        del taking_its_place
    assert not swallowed
