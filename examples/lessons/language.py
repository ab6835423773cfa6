"""The switch that every lesson has: `--cpp` runs the kernels of the .cpp file beside the script."""

import argparse
import inspect
import sys
from pathlib import Path

import ascendsim


def chosen(kernel):
    """The Python `kernel`, or with `--cpp` the C++ kernel of the same name."""
    source = Path(inspect.getfile(inspect.unwrap(kernel))).with_suffix(".cpp")
    parser = argparse.ArgumentParser(description="Read the lesson, run it, and change its kernel.")
    parser.add_argument("--cpp", action="store_true", help=f"run the kernels of {source.name}")
    if not parser.parse_args().cpp:
        return kernel
    try:
        return ascendsim.compile(source)[kernel.name]
    except ascendsim.CompileError as error:
        sys.exit(str(error))
