from pathlib import Path

import pytest

COPIES = """
import numpy as np
import ascendsim
from ascendsim.cce import *

@ascendsim.kernel
def copy(x, y, synchronised):
    copy_gm_to_ubuf(ubuf(0, half), x, 0, 1, 8, 0, 0)
    if synchronised:
        pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(y, ubuf(0, half), 0, 1, 8, 0, 0)

def launch(synchronised=True):
    x = np.ones(128, np.float16)
    return ascendsim.launch(copy, x, x.copy(), synchronised, check="report")
"""


@pytest.fixture
def write_script(tmp_path, monkeypatch):
    """Writes `main.py` in a new working folder. The text follows a function, `launch`."""
    monkeypatch.chdir(tmp_path)
    return lambda text: Path("main.py").write_text(COPIES + text, encoding="utf-8")
