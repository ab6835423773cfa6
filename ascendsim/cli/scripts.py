"""Running the user's Python files."""

import runpy
import sys
import traceback
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ascendsim.diagnostics.locations import is_simulator
from ascendsim.diagnostics.wording import printable


class Transcript:
    """A text stream that remembers the last of what passed through it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._pieces: deque[str] = deque(maxlen=10_000)

    def write(self, text: str) -> int:
        written = self._stream.write(text)
        self._pieces.append(text)
        return written

    def flush(self) -> None:
        self._stream.flush()

    def text(self) -> str:
        return "".join(self._pieces)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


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
