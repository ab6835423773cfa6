"""Sound kernels and buggy ones, on which two ways of running the engine are compared."""

import ml_dtypes
import numpy as np
import pytest

import ascendsim
from ascendsim.cce import *
from ascendsim.host import launching
from ascendsim.kernels import cast, fft, flash_attention, matmul, rope, transpose021
from benchmarks.streaming_add import operands, queue_add, raw_add
from tests.checks.random_programs import Program
from tests.checks.test_signals import POLLS, by_copy, hand_over
from tests.sync_harness import *


def launches_of(job):
    """The result of each launch that `job` makes, with the bytes that it leaves in GM."""
    seen = []

    def result_of(machine, *rest, original=launching.result_of):
        result = original(machine, *rest)
        seen.append((result, [each.data.tobytes() for each in machine.gm.allocations]))
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launching, "result_of", result_of)
        job()
    return seen


def normal(dtype, *shapes):
    generator = np.random.default_rng(0)
    return [generator.standard_normal(shape).astype(dtype) for shape in shapes]


def over_floats(body, *args, **options):
    return lambda: run(body, *normal(np.float32, 4800), *args, **options)


def far_behind(y, count):
    """A read that may overtake the first of many writes, though it is far too late to."""
    for at in range(count):
        fill(256 * at, at)
    for at in range(count):
        load(256 * count + 32 * at, y, blocks=1)
    sync(PIPE_MTE2, PIPE_MTE3)
    store(y + 64, 0)


def goes_stale(y):
    """The second store has the plan of the first, whose bytes were all written."""
    publish(y)
    pipe_barrier(PIPE_ALL)
    absolute(0, 1024)
    pipe_barrier(PIPE_ALL)
    store(y + 64, 0)


def retyped(y):
    load(0, y, blocks=16)
    sync(PIPE_MTE2, PIPE_V)
    for dtype in (float32, half):
        vabs(ubuf(0, dtype), ubuf(0, dtype), 1, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)
    sync(PIPE_V, PIPE_MTE3)
    copy_ubuf_to_gm(y, ubuf(0, float32), 0, 4, 2, 1, 3)


def peeks(y):
    """The scalar unit reads what V overwrites again and again, and waits for none of it."""
    for turn in range(40):
        fill(0, turn)
        y[turn] = ubuf(0, float32)[0]


def races_and_hangs(y):
    load(0, y)
    absolute(256, 0)
    wait_flag(PIPE_V, PIPE_S, 0)


def resumes(y):
    fills = (fill(at) for at in (0, 256))
    next(fills)
    next(fills)


def signals():
    for wait in POLLS:
        for fence in (pipe_barrier, lambda pipe: None):
            arrays = np.zeros(256, float32), np.zeros(64, int32_t)
            run(hand_over, *arrays, by_copy, wait, True, fence, block_dim=2)


SOUND = {
    "queues": lambda: ascendsim.launch(queue_add, *operands(), 12, check="report"),
    "eight cores": lambda: ascendsim.launch(raw_add, *operands(), 48, block_dim=8),
    "cast": lambda: cast.run(*normal(np.float32, (33, 77)), np.float16),
    "attention": lambda: flash_attention.run(*normal(np.float16, *[(1, 128, 64)] * 3)),
    "fft": lambda: fft.run(*normal(np.complex64, (1, 60))),
    "matmul": lambda: matmul.run(*normal(np.float16, (70, 200), (200, 50))),
    "rope": lambda: rope.run(*normal(ml_dtypes.bfloat16, (3, 96), (3, 48), (3, 24), (3, 24))),
    "transpose021": lambda: transpose021.run(*normal(np.float32, (5, 21, 13))),
    "retyped": over_floats(retyped),
    "resumes": over_floats(resumes),
}
BUGGY = {
    "40 behind": over_floats(far_behind, 40),
    "300 behind": over_floats(far_behind, 300, block_dim=2),
    "goes stale": over_floats(goes_stale),
    "peeks": over_floats(peeks),
    "races and hangs": over_floats(races_and_hangs),
    "signals": signals,
    "random": lambda: [Program(seed).launch() for seed in range(30)],
}
JOBS = SOUND | BUGGY
