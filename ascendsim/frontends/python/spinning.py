"""Stops a Python kernel that loops without issuing anything, which no count would notice.

Tracing its lines would slow every kernel, so a thread looks in now and then instead.
"""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FrameType

from ascendsim.frontends.python.missing_names import run_explaining

_LEAST_SECONDS = 2.0
_SECONDS_AN_INSTRUCTION = 5e-7
_LOOK_SECONDS = 0.25


class Spinning(BaseException):
    """Raised inside the kernel, wherever it has got to."""


def allowed_seconds(max_instructions: int) -> float:
    """The CPU time that a kernel may spend between two instructions."""
    return max(_LEAST_SECONDS, min(max_instructions, sys.maxsize) * _SECONDS_AN_INSTRUCTION)


class _Watch:
    """One launch, on the thread that makes this."""

    def __init__(self, issued: Callable[[], int], seconds: float) -> None:
        self._issued, self._seconds = issued, seconds
        self._thread = threading.get_ident()
        self._clock = _cpu_clock(self._thread)
        self._seen: object = None
        self._since = 0.0

    def look(self) -> None:
        kernel = _kernel_call(sys._current_frames().get(self._thread))
        if kernel is None:
            return
        if (now := (kernel, self._issued())) != self._seen:
            self._seen, self._since = now, self._clock()
        elif self._clock() - self._since >= self._seconds:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread), ctypes.py_object(Spinning)
            )


class _Watcher:
    """One thread for all launches, since starting one takes longer than a small launch does."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._watches: set[_Watch] = set()
        self._is_running = False

    def add(self, watch: _Watch) -> None:
        with self._lock:
            self._watches.add(watch)
            if not self._is_running:
                threading.Thread(target=self._run, name="ascendsim watcher", daemon=True).start()
                self._is_running = True

    def remove(self, watch: _Watch) -> None:
        with self._lock:
            self._watches.discard(watch)

    def _run(self) -> None:
        while True:
            time.sleep(_LOOK_SECONDS)
            with self._lock:
                if not self._watches:
                    self._is_running = False
                    return
                self._look()

    def _look(self) -> None:
        """Apart from `_run`, whose variables would keep a finished launch alive."""
        for watch in self._watches:
            watch.look()


_watcher = _Watcher()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_watcher.reset)


@contextmanager
def stopping_spins(issued: Callable[[], int], seconds: float) -> Iterator[None]:
    """Raise `Spinning` in this thread's kernel if it runs for `seconds` while `issued` stays."""
    watch = _Watch(issued, seconds)
    try:
        _watcher.add(watch)
        yield
    finally:
        _watcher.remove(watch)


def _cpu_clock(thread: int) -> Callable[[], float]:
    """One that stands still while the thread waits, as it does in a debugger."""
    if hasattr(time, "pthread_getcpuclockid"):
        return partial(time.clock_gettime, time.pthread_getcpuclockid(thread))
    return time.process_time


def _kernel_call(frame: FrameType | None) -> FrameType | None:
    """The frame that called the running kernel, unless the time is going into the machine."""
    while frame is not None and frame.f_code is not run_explaining.__code__:
        if frame.f_globals.get("__package__") == "ascendsim.pipes":
            return None
        frame = frame.f_back
    return frame
