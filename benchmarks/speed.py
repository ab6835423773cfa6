"""How fast the simulator is, as ratios within one run: python -m benchmarks.speed [--jobs]

Times are CPU time. The two sides of a ratio run in turn, and the median ratio is shown.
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
from ascendsim.kernels import fft, matmul, rope, rotate_matrix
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


def traced_memory(tiles, **options):
    """The bytes that a launch keeps, the most that it held at once, and its result."""
    arrays = operands()
    gc.collect()
    tracemalloc.start()
    result = ascendsim.launch(raw_add, *arrays, tiles, **options)
    gc.collect()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return kept, peak, result


def measures(runs):
    bare, defaults = adding(bare_add), adding(raw_add)
    timing_only = adding(raw_add, data=False, **LEAN)
    defaults()  # imports and caches
    yield "defaults / bare loop", 2.0, ratio(defaults, bare, runs)
    yield "timing only / bare loop", 0.8, ratio(timing_only, bare, runs)
    yield "TQue, defaults / bare loop", 3.0, ratio(adding(queue_add), bare, runs)
    yield "48 cores / 1 core", 1.3, ratio(adding(raw_add, block_dim=48), defaults, runs)
    few, many = TILES // 4, 10 * TILES // 4
    yield "10 x tiles, time", 11, ratio(adding(raw_add, many), adding(raw_add, few), runs)
    peaks = [traced_memory(tiles, **LEAN)[1] for tiles in (few, many)]
    yield "10 x tiles, peak memory without checks or trace", 1.1, peaks[1] / peaks[0]
    kept, _, result = traced_memory(few)
    yield "timeline, bytes an instruction", 64, kept / len(result.timeline)
    command, numpy = starting("-m", "ascendsim", "--help"), starting("-c", "import numpy")
    yield "ascendsim --help / import numpy", 2.5, ratio(command, numpy, runs)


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
    arguments = parser.parse_args()
    if arguments.jobs:
        for name, job in real_jobs():
            print(f"{name:48} {cpu_seconds(job):6.1f} s", flush=True)
        return
    print(f"bare loop: {1e6 * adding(bare_add)() / TILES:.0f} us a tile")
    print(f"{'':48} {'figure':>6} {'target':>6}")
    for name, target, figure in measures(arguments.runs):
        verdict = "" if figure <= target else "  missed"
        print(f"{name:48} {figure:6.2f} {target:6}{verdict}", flush=True)


if __name__ == "__main__":
    main()
