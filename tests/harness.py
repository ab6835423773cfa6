"""Run a few vector calls on arrays in UB, and read the arrays back."""

from typing import NamedTuple

import ml_dtypes
import numpy as np

import ascendsim
from ascendsim import ascendc, cce

SPACING = 256


class Run(NamedTuple):
    arrays: list  # each buffer as the body left it
    result: ascendsim.Result
    returned: object  # by the body

    @property
    def codes(self):
        return [finding.code for finding in self.result.findings]


def run_in_ub(body, *arrays, tensors=True, auto_sync=True, **options):
    """Copy `arrays` to UB, call `body` with a LocalTensor (or pointer) for each, and copy back.

    The buffers follow each other from UB byte 0, each at a multiple of 256 B. Findings are
    reported and not raised, unless `check` says otherwise.
    """
    arrays = [np.asarray(array) for array in arrays]
    starts = np.cumsum([0] + [-(-array.nbytes // SPACING) * SPACING for array in arrays]).tolist()
    image = np.zeros(starts[-1], np.uint8)
    for array, start in zip(arrays, starts, strict=False):
        image[start : start + array.nbytes] = array.ravel().view(np.uint8)
    returned = []

    @ascendsim.kernel(auto_sync=auto_sync)
    def kernel(gm):
        ub, blocks = cce.ubuf(0, np.uint8), image.size // 32
        cce.copy_gm_to_ubuf(ub, gm, 0, 1, blocks, 0, 0)
        cce.pipe_barrier(cce.PIPE_ALL)
        operands = [
            ascendc.LocalTensor(array.dtype, ascendc.TPosition.VECCALC, start, array.size)
            if tensors
            else cce.ubuf(start, array.dtype)
            for array, start in zip(arrays, starts, strict=False)
        ]
        returned.append(body(*operands))
        cce.pipe_barrier(cce.PIPE_ALL)
        cce.copy_ubuf_to_gm(gm, ub, 0, 1, blocks, 0, 0)
        cce.set_mask_norm()

    result = ascendsim.launch(kernel, image, **{"check": "report", **options})
    after = [
        image[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
        for array, start in zip(arrays, starts, strict=False)
    ]
    return Run(after, result, returned[0] if returned else None)


def on_tensors(body, *arrays, **options):
    """The arrays after `body`, which gets LocalTensors and must give no finding."""
    run = run_in_ub(body, *arrays, **options)
    assert not run.result.findings, "\n".join(map(str, run.result.findings))
    return run.arrays


def on_pointers(body, *arrays, **options):
    """The arrays after `body`, which gets UB pointers and must give no finding."""
    return on_tensors(body, *arrays, tensors=False, **options)


def only_finding(body, *arrays, **options):
    """The one finding that `body` must give."""
    findings = run_in_ub(body, *arrays, **options).result.findings
    assert len(findings) == 1, "\n".join(map(str, findings)) or "no finding"
    return findings[0]


def assert_same_bits(actual, expected):
    """Equal bit for bit once `expected` has the type of `actual`; any NaN matches any other."""
    with np.errstate(all="ignore"):
        expected = np.broadcast_to(np.asarray(expected).astype(actual.dtype), actual.shape)
        raw = f"u{actual.itemsize}"
        differs = actual.view(raw) != expected.view(raw)
        if actual.dtype.kind == "f" or actual.dtype == ml_dtypes.bfloat16:
            differs &= ~(np.isnan(actual) & np.isnan(expected))
    places = np.flatnonzero(differs)[:5]
    assert not places.size, (
        f"{differs.sum()} of {actual.size} elements differ, first at {places.tolist()}: "
        f"got {actual.ravel()[places]}, expected {expected.ravel()[places]}"
    )
