"""What the rebuilt kernels share."""

import numpy as np

import ascendsim
from ascendsim.ascendc import CacheMode, GlobalTensor
from ascendsim.cce import set_flag, wait_flag

TIMING_ONLY = {"data": False, "check": "off", "trace": False}


def launch(kernel, *args, **options):
    return ascendsim.launch(kernel, *args, **TIMING_ONLY | options)


def tensor(*shape, dtype=np.float16):
    """An array that takes no memory, as long as nothing touches it."""
    return np.zeros(shape, dtype)


def bypassing_l2(pointer):
    hinted = GlobalTensor(pointer.dtype)
    hinted.SetGlobalBuffer(pointer)
    hinted.SetL2CacheHint(CacheMode.CACHE_MODE_DISABLE)
    return hinted.GetPhyAddr()


def hand_over(source, target, event=0):
    set_flag(source, target, event)
    wait_flag(source, target, event)
