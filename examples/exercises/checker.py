"""The check that every exercise ends with.

`--cpp` checks the kernel in the .cpp file beside the script, and `--solution` the solution's.
"""

import argparse
import inspect
import runpy
import sys
from pathlib import Path

import numpy as np

import ascendsim

SLACK = 1.1  # a timed exercise may take this many times the cycles of its solution


def check(kernel, *inputs, expected, timed=False):
    """Launch `kernel(*inputs, y)`. Exit with the reasons unless it is right, clean and fast."""
    parser = argparse.ArgumentParser(description="Edit the kernel until this script passes.")
    parser.add_argument("--cpp", action="store_true", help="check the kernel in the .cpp file")
    parser.add_argument("--solution", action="store_true", help="check the solution instead")
    options = parser.parse_args()

    script = Path(inspect.getfile(inspect.unwrap(kernel)))
    exercise = script.with_suffix(".cpp") if options.cpp else script
    solution = exercise.parent / "solutions" / exercise.name
    if options.solution or options.cpp:
        kernel = load(solution if options.solution else exercise, kernel.name)
    y, result = run(kernel, inputs, expected)

    problems = []
    if codes := dict.fromkeys(finding.code for finding in result.findings):
        print(*result.findings, sep="\n\n", end="\n\n")
        problems.append(f"the checks found {', '.join(codes)}")
    if len(wrong := np.flatnonzero(~np.isclose(y, expected, rtol=1e-5, atol=0))):
        first = wrong[0]
        problems.append(
            f"{len(wrong):,} of {y.size:,} outputs are wrong, starting at element {first}: "
            f"got {y.flat[first]:g}, expected {expected.flat[first]:g}"
        )
    if timed and not problems:
        goal = round(SLACK * run(load(solution, kernel.name), inputs, expected)[1].cycles)
        if result.cycles > goal:
            print(result, end="\n\n")
            problems.append(f"too slow: {result.cycles:,} cycles, and the goal is {goal:,}")

    if problems:
        sys.exit("\n".join(f"Not yet: {problem}" for problem in problems))
    print(f"Passed, in {result.cycles:,} cycles.")


def run(kernel, inputs, expected):
    y = ascendsim.empty(expected.shape, expected.dtype)
    return y, ascendsim.launch(kernel, *inputs, y, check="report")


def load(source, name):
    if source.suffix == ".py":
        return runpy.run_path(str(source))[name]
    try:
        return ascendsim.compile(source)[name]
    except ascendsim.CompileError as error:
        sys.exit(str(error))
