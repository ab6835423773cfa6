"""What the command asks of every launch, whichever thread or child process makes it.

Threads inherit no context variables, and a spawned process no globals, so what must reach both
is kept in the environment.
"""

import os
import pickle
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from ascendsim.chips import Chip
from ascendsim.chips.chip import DEFAULT_CHIP
from ascendsim.report.result import Result

_STRICT = "_ASCENDSIM_STRICT"
_INBOX = "_ASCENDSIM_INBOX"  # a folder, in which child processes leave their results


class _Watcher(NamedTuple):
    listener: Callable[[Result], None]
    process: int
    lock: threading.RLock


_watchers: list[_Watcher] = []
# Inside `unwatched`: whether launches are strict.
_APART: ContextVar[bool | None] = ContextVar("apart", default=None)


def is_strict() -> bool:
    return _APART.get() or _STRICT in os.environ


def announce(result: Result) -> None:
    """Tell whoever is watching that a launch has ended."""
    if _APART.get() is not None:
        return
    if _watchers and (watcher := _watchers[-1]).process == os.getpid():
        with watcher.lock:
            watcher.listener(result)
    elif inbox := os.environ.get(_INBOX):
        draft = Path(inbox, f"{time.time_ns()}-{os.getpid()}-{threading.get_ident()}.part")
        with suppress(FileNotFoundError):  # this process has outlived the command
            draft.write_bytes(pickle.dumps(result))
            draft.rename(draft.with_suffix(".result"))


@contextmanager
def watching(
    listener: Callable[[Result], None], chip: str | os.PathLike[str] | Chip | None = None
) -> Iterator[None]:
    """Pass this process's results to `listener`, one at a time.

    `chip` is for this thread's launches that name none.
    """
    defaulting = DEFAULT_CHIP.set(Chip.load(chip))
    _watchers.append(_Watcher(listener, os.getpid(), threading.RLock()))
    try:
        yield
    finally:
        _watchers.pop()
        DEFAULT_CHIP.reset(defaulting)


@contextmanager
def watching_children(listener: Callable[[Result], None]) -> Iterator[None]:
    """At the end, pass the results of child processes to `listener`, oldest first."""
    inbox, process = tempfile.mkdtemp(prefix="ascendsim-"), os.getpid()
    try:
        with exported(_INBOX, inbox):
            yield
    finally:
        if os.getpid() == process:
            try:
                for path in sorted(Path(inbox).glob("*.result")):
                    listener(pickle.loads(path.read_bytes()))
            finally:
                shutil.rmtree(inbox, ignore_errors=True)


@contextmanager
def strictly(strict: bool) -> Iterator[None]:
    """If `strict`, so is every launch inside, whatever its own options say."""
    with exported(_STRICT, "1" if strict else None):
        yield


@contextmanager
def unwatched(chip: Chip, strict: bool) -> Iterator[None]:
    """For a sweep's worker, which may be on another machine, and reports in its table."""
    defaulting, parting = DEFAULT_CHIP.set(chip), _APART.set(strict)
    try:
        yield
    finally:
        _APART.reset(parting)
        DEFAULT_CHIP.reset(defaulting)


@contextmanager
def exported(name: str, value: str | None) -> Iterator[None]:
    """Set an environment variable for a while, unless `value` is None."""
    before = os.environ.get(name)
    if value is not None:
        os.environ[name] = value
    try:
        yield
    finally:
        os.environ.pop(name, None)
        if before is not None:
            os.environ[name] = before
