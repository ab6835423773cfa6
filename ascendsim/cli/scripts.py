"""Running the user's Python files."""

import runpy
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ascendsim.diagnostics.findings import printable
from ascendsim.diagnostics.locations import is_simulator


@contextmanager
def _as_if_started(path: Path, arguments: Sequence[str]) -> Iterator[None]:
    argv, search = sys.argv, list(sys.path)
    sys.argv = [str(path), *arguments]
    sys.path.insert(0, str(path.absolute().parent))
    try:
        yield
    finally:
        sys.argv, sys.path[:] = argv, search


def run_script(path: Path, arguments: Sequence[str]) -> None:
    """Run a file as `python FILE ARGUMENTS` would."""
    with _as_if_started(path, arguments):
        runpy.run_path(str(path), run_name="__main__")


def print_traceback(error: BaseException) -> None:
    """Show the frames of the user's own code."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if not is_simulator(frame.filename) and "runpy" not in frame.filename
    ]
    for line in "".join(report.format()).splitlines():
        print(printable(line), file=sys.stderr)
