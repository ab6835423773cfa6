"""Speed and memory, as ratios within one run: python -m benchmarks.speed [--jobs|--memory]

Times are CPU time. The two sides of a ratio run in turn, and the median ratio is shown.
`benchmarks.suite` compares real kernels with the first release.
"""

import argparse
import gc
import os
import statistics
import subprocess
import sys
import time
import tracemalloc

import ml_dtypes
import numpy as np

import ascendsim
from ascendsim import cce
from ascendsim.kernels import fft, matmul, rope, rotate_matrix
from benchmarks import memory
from benchmarks.streaming_add import bare_add, operands, queue_add, raw_add

TILES = 9600
LEAN = {"check": "off", "trace": False}


def cpu_seconds(job):
    gc.collect()
    start = time.process_time()
    job()
    return time.process_time() - start


def adding(kernel, tiles=TILES, **options):
    """A function that times one add of `tiles` tiles, and checks its answer."""

    def timed():
        x, y, z = operands()
        if kernel is bare_add:
            seconds = cpu_seconds(lambda: bare_add(x, y, z, tiles))
        else:
            seconds = cpu_seconds(lambda: ascendsim.launch(kernel, x, y, z, tiles, **options))
        if options.get("data", True) and not np.array_equal(z, x + y):
            raise SystemExit("the add gave a wrong answer")
        return seconds

    return timed


def starting(*arguments):
    """A function that times one start of Python with `arguments`."""

    def timed():
        before = os.times()
        for _ in range(5):
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        after = os.times()
        return sum(after[2:4]) - sum(before[2:4])

    return timed


def ratio(job, baseline, runs):
    return statistics.median(job() / baseline() for _ in range(runs))


@ascendsim.kernel
def scaling(calls, step):
    data = cce.ubuf(0, np.float32)
    cce.vector_dup(data, 1.0, 1, 1, 1, 8, 8)
    for call in range(calls):
        cce.pipe_barrier(cce.PIPE_V)
        cce.vmuls(data, data, 1.0 + call * step, 1, 1, 1, 8, 8)


def scaled(step):
    return lambda: cpu_seconds(lambda: ascendsim.launch(scaling, TILES, step))


def timeline_bytes():
    """What a launch keeps, for each instruction."""
    arrays = operands()
    ascendsim.launch(raw_add, *arrays, 1)  # imports and caches
    gc.collect()
    tracemalloc.start()
    result = ascendsim.launch(raw_add, *arrays, TILES // 4)
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return kept / len(result.timeline)


def speeds(runs):
    bare, defaults = adding(bare_add), adding(raw_add)
    timing_only = adding(raw_add, data=False, **LEAN)
    defaults()  # imports and caches
    yield "defaults / bare loop", 0.7, ratio(defaults, bare, runs)
    yield "timing only / bare loop", 0.25, ratio(timing_only, bare, runs)
    yield "TQue, defaults / bare loop", 1.1, ratio(adding(queue_add), bare, runs)
    yield "a changing scalar / a constant one", 1.5, ratio(scaled(2**-20), scaled(0), runs)
    yield "48 cores / 1 core", 1.2, ratio(adding(raw_add, block_dim=48), defaults, runs)
    few, many = TILES // 4, 10 * TILES // 4
    yield "10 x tiles, time", 11, ratio(adding(raw_add, many), adding(raw_add, few), runs)
    command, numpy = starting("-m", "ascendsim", "--help"), starting("-c", "import numpy")
    yield "ascendsim --help / import numpy", 2.5, ratio(command, numpy, runs)


def memories():
    yield "timeline, bytes an instruction", 64, timeline_bytes()
    yield "MB beyond a 400 MB output, 256 B stored", 50, memory.megabytes("sparse_output", 400)
    for job, length in memory.LONG_RUNS.items():
        short, long = (memory.megabytes(job, each) for each in (length, 2 * length))
        yield f"2 x {job}, peak memory (from {short:.0f} MB)", 1.1, long / short


def real_jobs():
    generator = np.random.default_rng(0)

    def normal(dtype, *shapes):
        return [generator.standard_normal(shape, np.float32).astype(dtype) for shape in shapes]

    bf16 = ml_dtypes.bfloat16
    tokens = normal(bf16, (4096, 4096), (4096, 1024), (4096, 128), (4096, 128))
    yield "rope, 4096 Llama-3-8B tokens", lambda: rope.run(*tokens)
    square = normal(np.float16, (2048, 2048), (2048, 2048))
    yield "matmul, 2048 cubed, fp16", lambda: matmul.run(*square)
    heads = normal(bf16, (1, 24, 4096, 128), (1, 1, 4096, 128), (1, 1, 4096, 128), (128, 128))
    yield "rotate_matrix, bf16 [1, 24, 4096, 128]", lambda: rotate_matrix.run(*heads)
    signals = normal(np.float32, (8, 2 * 46200))[0].view(np.complex64)
    yield "fft, 46200 x 8", lambda: fft.run(signals)
    huge = np.zeros((2, 8192, 8192), np.float16)
    yield "matmul, 8192 cubed, data=False", lambda: matmul.run(*huge, data=False)
    yield "  without checks or trace", lambda: matmul.run(*huge, data=False, **LEAN)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7, help="repeats of each measurement")
    parser.add_argument("--jobs", action="store_true", help="time the real jobs instead")
    parser.add_argument("--memory", action="store_true", help="measure memory instead")
    arguments = parser.parse_args()
    if arguments.jobs:
        for name, job in real_jobs():
            print(f"{name:48} {cpu_seconds(job):6.1f} s", flush=True)
        return
    if not arguments.memory:
        print(f"bare loop: {1e6 * adding(bare_add)() / TILES:.0f} us a tile")
    print(f"{'':48} {'figure':>6} {'target':>6}")
    for name, target, figure in memories() if arguments.memory else speeds(arguments.runs):
        verdict = "" if figure <= target else "  missed"
        print(f"{name:48} {figure:6.2f} {target:6}{verdict}", flush=True)


if __name__ == "__main__":
    main()
