"""Speed on real kernels, beside that of version 0.1.0: python -m benchmarks.suite [JOB ...]

Each measurement has a process of its own, and counts the CPU time of its second launch, with
that of its children.
"""

import argparse
import gc
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import jobs

FIRST_RELEASE = "47b9728"
ROOT = Path(__file__).parents[1]
MODES = {"defaults": {}, "timing only": {"data": False, "check": "off", "trace": False}}
SYNC = {"set_flag", "wait_flag", "pipe_barrier"}


def measure_here(name, mode):
    launch = getattr(jobs, name)()
    launch(**MODES[mode])  # so that imports are not timed
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    gc.collect()
    before = sum(os.times()[:4])
    result = launch(**MODES[mode])
    seconds = sum(os.times()[:4]) - before
    instructions = sum(each.name not in SYNC for each in result.timeline)
    print(json.dumps([seconds, instructions, result.cycles, peak]))


def measure(name, mode, package_folder):
    """Seconds, instructions other than flags and barriers, cycles, and peak megabytes."""
    command = [sys.executable, "-P", "-m", "benchmarks.suite", "--here", mode, name]
    environment = {"PYTHONPATH": f"{package_folder}{os.pathsep}{ROOT}", "OPENBLAS_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


def unpack_first_release(folder):
    for part, prefix in (("ascendsim", "ascendsim/"), ("kernels", "ascendsim/kernels/")):
        archive = ["git", "archive", f"--prefix={prefix}", f"{FIRST_RELEASE}:{part}"]
        files = subprocess.check_output(archive, cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)


def report(chosen, runs, old_folder):
    print(f"{'':18}{'instr./s':>10}{'cycles/s':>10}{'MB':>6}", end="")
    print("".join(f"{mode + ', s':>16}{'speed-up':>10}" for mode in MODES))
    speed_ups = {mode: [] for mode in MODES}
    for job in chosen:
        cells, name = "", job.__name__
        folders = [ROOT, old_folder] if job in jobs.SINCE_THE_FIRST_RELEASE else [ROOT]
        for mode in MODES:
            rounds = [[measure(name, mode, folder) for folder in folders] for _ in range(runs)]
            (seconds, instructions, cycles, peak), *old = map(min, zip(*rounds, strict=True))
            if not cells:
                cells = f"{instructions / seconds:10,.0f}{cycles / seconds:10,.0f}{peak:6.0f}"
            speed_ups[mode] += [each[0] / seconds for each in old]
            cells += f"{seconds:16.2f}" + (f"{speed_ups[mode][-1]:10.2f}" if old else " " * 10)
        print(f"{name:18}{cells}", flush=True)
    for mode, ratios in speed_ups.items():
        if ratios:
            print(
                f"geometric mean of the speed-ups, {mode}: {statistics.geometric_mean(ratios):.2f}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="JOB", help="default: all")
    parser.add_argument("--runs", type=int, default=3, help="the fastest of so many counts")
    parser.add_argument("--here", choices=MODES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.here:
        measure_here(*arguments.names, arguments.here)
        return
    with tempfile.TemporaryDirectory() as folder:
        unpack_first_release(folder)
        chosen = [getattr(jobs, name) for name in arguments.names] or jobs.JOBS
        report(chosen, arguments.runs, folder)


if __name__ == "__main__":
    main()
