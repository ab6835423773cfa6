"""A kernel as text, so that tests can edit it between runs as its author would."""

import runpy
from pathlib import Path

import numpy as np

import ascendsim

KERNEL = """\
import ascendsim
from ascendsim.cce import *

def load(tile, source, blocks):
    copy_gm_to_ubuf(tile, source, 0, 1, blocks, 0, 0)

@ascendsim.kernel
def add(x, y):
    a, b = ubuf(0, half), ubuf(32768, half)
    load(a, x, 256)
    pipe_barrier(PIPE_ALL)
    load(b, y, 8)
    pipe_barrier(PIPE_ALL)
    vadd(a, a, b, 1, 1, 1, 1, 8, 8, 8)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, a, 0, 1, 8, 0, 0)
"""
ADD = "    vadd(a, a, b, 1, 1, 1, 1, 8, 8, 8)\n"
BARRIER = "    pipe_barrier(PIPE_ALL)\n"
LONGER_LOAD = ("load(a, x, 256)", "load(a, x, 1024)")
RACE = (ADD + BARRIER, ADD)
HANG = (ADD, ADD + "    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)\n")


def version(*edits, file="kernel.py", output=None, **options):
    """The result of the kernel after `edits`, written to `file` in the working folder."""
    text = KERNEL
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    path = Path(file).absolute()
    path.write_text(text, encoding="utf-8")
    (kernel,) = (v for v in runpy.run_path(str(path)).values() if isinstance(v, ascendsim.Kernel))
    x = np.ones(1 << 14, np.float16)
    y = x.copy() if output is None else output
    return ascendsim.launch(kernel, x, y, check="report", **options)
