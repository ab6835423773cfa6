"""What C++ costs beside Python, and how long it takes to build: python -m benchmarks.compiled

Times are by the wall clock, since a compiled kernel runs in other processes.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ascendsim
from benchmarks.speed import TILES, ratio
from benchmarks.streaming_add import operands, queue_add, raw_add

SOURCE = Path(__file__).with_name("streaming_add.cpp")
PROGRAM = Path(__file__).parents[1] / "examples" / "cpp" / "square.asc"


@ascendsim.kernel
def scalar_sum(x, y, z, count):
    sum(x[i] for i in range(count))


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def launching(kernel, count=TILES, **options):
    arrays = operands()
    return lambda: seconds(lambda: ascendsim.launch(kernel, *arrays, count, **options))


def instructions(kernel):
    timeline = ascendsim.launch(kernel, *operands(), 96).timeline
    return [(each.pipe, each.name) for each in timeline]


def fresh_build():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernels.cpp")
        path.write_text(SOURCE.read_text().replace("ROWS = 96", f"ROWS = {time.time_ns() % 10**6}"))
        return seconds(lambda: ascendsim.compile(path))


def whole_command():
    command = [sys.executable, "-m", "ascendsim", "run", PROGRAM]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def measures(runs):
    module = ascendsim.compile(SOURCE)
    for kernel in (raw_add, queue_add):
        if instructions(module[kernel.name]) != instructions(kernel):
            raise SystemExit(f"{kernel.name} issues other instructions from C++")
    for title, kernel, options in [
        ("intrinsics", raw_add, {}),
        ("intrinsics on 48 cores", raw_add, {"block_dim": 48}),
        ("TQue", queue_add, {}),
        ("nothing but scalar loads", scalar_sum, {"count": 30_000}),
    ]:
        pair = launching(module[kernel.name], **options), launching(kernel, **options)
        yield f"C++ / Python, {title}", 1.2, ratio(*pair, runs)
    whole_command()
    for title, target, job in [
        ("a new kernel compiles, s", 5, fresh_build),
        ("a cached kernel loads, s", 1, lambda: seconds(lambda: ascendsim.compile(SOURCE))),
        ("a cached program, from the shell to its report, s", 1, whole_command),
    ]:
        yield title, target, statistics.median(job() for _ in range(runs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="repeats of each measurement")
    print(f"{'':52} {'figure':>6} {'target':>6}")
    for name, target, figure in measures(parser.parse_args().runs):
        print(f"{name:52} {figure:6.2f} {target:6}{'  missed' * (figure > target)}", flush=True)


if __name__ == "__main__":
    main()
