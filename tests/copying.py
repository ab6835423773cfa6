"""Run a few copies between one GM array and one image of UB or L1."""

from typing import NamedTuple

import numpy as np

import ascendsim
from ascendsim import ascendc, cce


class Copied(NamedTuple):
    gm: np.ndarray
    local: np.ndarray
    result: ascendsim.Result

    @property
    def codes(self):
        return [finding.code for finding in self.result.findings]

    @property
    def names(self):
        """The transfers that the body issued."""
        return [op.name for op in self.result.timeline if op.name.startswith("c")][1:-1]


def global_tensor(pointer, dtype=None):
    tensor = ascendc.GlobalTensor(dtype or pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def run_copies(body, gm, local, *, l1=False, tensors=False, **options):
    """Call `body(gm, local)` with pointers or tensors; give both arrays as it left them.

    `local` is whole blocks, and lies at byte 0 of UB, or of L1 on a cube core.
    """
    gm, local = gm.copy(), local.copy()
    blocks = local.nbytes // 32

    @ascendsim.kernel(type="AIC_ONLY" if l1 else "AIV_ONLY")
    def kernel(data, image):
        position = ascendc.TPosition.A1 if l1 else ascendc.TPosition.VECIN
        tensor = ascendc.LocalTensor(local.dtype, position, 0, local.size)
        at = tensor.GetPhyAddr()
        (cce.copy_gm_to_cbuf if l1 else cce.copy_gm_to_ubuf)(at, image, 0, 1, blocks, 0, 0)
        cce.pipe_barrier(cce.PIPE_ALL)
        body(*((global_tensor(data), tensor) if tensors else (data, at)))
        cce.pipe_barrier(cce.PIPE_ALL)
        cce.set_atomic_none()
        (cce.copy_cbuf_to_gm if l1 else cce.copy_ubuf_to_gm)(image, at, 0, 1, blocks, 0, 0)

    return Copied(gm, local, ascendsim.launch(kernel, gm, local, check="report", **options))


def clean_copies(body, gm, local, **options):
    """Like `run_copies`, for a body that must give no finding."""
    run = run_copies(body, gm, local, **options)
    assert not run.result.findings, "\n".join(map(str, run.result.findings))
    return run


def sole_finding(body, dtype=np.float16, **options):
    """The one finding that `body` must give, on 8192 elements of GM and of local memory."""
    zeros = np.zeros(8192, dtype)
    findings = run_copies(body, zeros, zeros, **options).result.findings
    assert len(findings) == 1, "\n".join(map(str, findings)) or "no finding"
    return findings[0]


def counting(count, dtype=np.float16):
    """1, 2, 3 and so on."""
    return np.arange(1, count + 1).astype(dtype)


def noise(count, dtype=np.uint8, seed=0):
    """Random bits."""
    rng = np.random.default_rng(seed)
    return rng.integers(0, 256, count * np.dtype(dtype).itemsize, np.uint8).view(dtype)
