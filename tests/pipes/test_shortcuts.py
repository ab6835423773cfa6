"""The caches and fast paths give the bits, cycles and findings of the plain paths."""

import ml_dtypes
import numpy as np
import pytest

import ascendsim
from ascendsim.checks import local_races
from ascendsim.isa.numerics import halves
from ascendsim.kernels import cast, fft, matmul, rope, rotate_matrix, transpose021
from ascendsim.pipes import batching, effects, plans
from benchmarks.streaming_add import operands, queue_add


def normal(dtype, *shapes):
    generator = np.random.default_rng(0)
    return [generator.standard_normal(shape).astype(dtype) for shape in shapes]


def run_queue_add():
    x, y, z = operands()
    return z, ascendsim.launch(queue_add, x, y, z, 12)


JOBS = {
    "add": run_queue_add,
    "cast": lambda: cast.run(*normal(np.float32, (33, 77)), np.float16),
    "fft": lambda: fft.run(*normal(np.complex64, (2, 360))),
    "matmul": lambda: matmul.run(*normal(np.float16, (70, 200), (200, 50))),
    "rope": lambda: rope.run(*normal(ml_dtypes.bfloat16, (3, 96), (3, 48), (3, 24), (3, 24))),
    "rotate_matrix": lambda: rotate_matrix.run(
        *normal(np.float16, (2, 3, 30, 48), (1, 3, 1, 48), (1, 3, 1, 48), (48, 48))
    ),
    "transpose021": lambda: transpose021.run(*normal(np.float32, (5, 21, 13))),
}


def observed(job):
    output, result = job()
    arrays = output if isinstance(output, tuple) else (output,)
    return [array.tobytes() for array in arrays], list(result.timeline), result.findings


@pytest.mark.parametrize("name", JOBS)
def test_the_plain_paths_agree(name, monkeypatch):
    fast = observed(JOBS[name])
    monkeypatch.setattr(batching, "_BATCH", 0)
    monkeypatch.setattr(plans, "_CACHED_PLANS", 0)
    monkeypatch.setattr(effects, "shortcut", lambda plan, planes: effects.plain_effect)
    monkeypatch.setattr(local_races, "_SMALL_KERNEL", 0)
    monkeypatch.setattr(halves, "add", np.add)
    monkeypatch.setattr(halves, "multiply", np.multiply)
    monkeypatch.setattr(halves, "widen", lambda values: values.astype(np.float32))
    monkeypatch.setattr(halves, "narrow", lambda values: values.astype(np.float16))
    assert observed(JOBS[name]) == fast
