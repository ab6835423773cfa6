"""Standard output and error, which may be closed, full, or unable to spell the user's text."""

import io
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO


def prepare_streams() -> None:
    """A closed stream becomes the null device, or else the next file opened would take over."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "r" if name == "stdin" else "w"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def drop_broken_streams() -> None:
    """Python flushes once more as it exits, and would complain."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def printing_to_stderr() -> Iterator[None]:
    """Keep standard output for the report, even from child processes."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


class Transcript:
    """A text stream that remembers the last of what passed through it.

    If it `must_go_on`, it keeps its `failure` for later: a run that has files to write is not to
    be stopped because nobody reads what it prints.
    """

    def __init__(self, stream: TextIO, must_go_on: bool) -> None:
        self._stream, self._must_go_on = stream, must_go_on
        self._pieces: deque[str] = deque(maxlen=10_000)
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        self._pieces.append(text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            if not self._must_go_on:
                raise
            self.failure = error

    def text(self) -> str:
        return "".join(self._pieces)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
