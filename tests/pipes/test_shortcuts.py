"""The caches and fast paths give the bits, cycles and findings of the plain paths."""

import ml_dtypes
import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import _copies
from ascendsim.cce import *
from ascendsim.checks import local_races, uninitialised
from ascendsim.isa.numerics import halves
from ascendsim.kernels import cast, fft, matmul, rope, rotate_matrix, transpose021
from ascendsim.memory.footprints import History
from ascendsim.pipes import completions, effects, lane, plans
from benchmarks.streaming_add import operands, queue_add
from tests.checks.random_programs import Program
from tests.sync_harness import *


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


def stream(x, y, forgets):
    """Hundreds of unordered instructions a core, then a read of the first that may not wait."""
    row = get_block_idx() * 600
    for tile in range(600):
        load(32 * tile, x + 8 * (row + tile), blocks=1)
    if not forgets:
        sync(PIPE_MTE2, PIPE_MTE3)
    for tile in range(600):
        store(y + 8 * (row + tile), 32 * tile, blocks=1)


def run_stream(forgets):
    x, y = normal(np.float32, (2, 4800), (2, 4800))
    return y, run(stream, x, y, forgets, block_dim=2)


def goes_stale(y):
    """The second store has the plan of the first, whose bytes were all written."""
    publish(y)
    pipe_barrier(PIPE_ALL)
    absolute(0, 1024)
    pipe_barrier(PIPE_ALL)
    store(y + 64, 0)


def run_goes_stale():
    y = np.zeros(128, np.float32)
    return y, run(goes_stale, y)


JOBS |= {"stream": lambda: run_stream(False)}
BROKEN_JOBS = {"stream": lambda: run_stream(True), "uninitialised": run_goes_stale}


def observed(job):
    output, result = job()
    arrays = output if isinstance(output, tuple) else (output,)
    return [array.tobytes() for array in arrays], list(result.timeline), result.findings


def take_plain_paths(monkeypatch):
    monkeypatch.setattr(lane, "_HORIZON", 0)
    monkeypatch.setattr(plans.Planner, "plan", lambda planner, call: planner._make(*call))
    monkeypatch.setattr(completions, "shortcut", lambda plan, planes: effects.plain_effect)
    monkeypatch.setattr(local_races, "_BATCH", 1)
    monkeypatch.setattr(History, "_SHORT", History.LIMIT)
    monkeypatch.setattr(uninitialised, "_KEPT_PLANS", 0)
    monkeypatch.setattr(_copies, "_STREAMS", {})
    monkeypatch.setattr(halves, "add", np.add)
    monkeypatch.setattr(halves, "multiply", np.multiply)
    monkeypatch.setattr(halves, "widen", lambda values: values.astype(np.float32))
    monkeypatch.setattr(halves, "narrow", lambda values: values.astype(np.float16))


@pytest.mark.parametrize("name", JOBS)
def test_the_plain_paths_agree(name, monkeypatch):
    fast = observed(JOBS[name])
    take_plain_paths(monkeypatch)
    assert observed(JOBS[name]) == fast


@pytest.mark.parametrize("name", BROKEN_JOBS)
def test_they_agree_on_a_broken_kernel(name, monkeypatch):
    fast = observed(BROKEN_JOBS[name])
    assert fast[-1], "the kernel must have findings to compare"
    take_plain_paths(monkeypatch)
    assert observed(BROKEN_JOBS[name]) == fast


def test_they_agree_on_which_lines_of_random_programs_race(monkeypatch):
    def verdicts():
        results = [Program(seed).launch() for seed in range(40)]
        found = [
            {(f.code, f.severity, frozenset(f.locations)) for f in r.findings} for r in results
        ]
        return [result.cycles for result in results], found

    fast = verdicts()
    assert sum(map(bool, fast[1])) > 20
    take_plain_paths(monkeypatch)
    assert verdicts() == fast
