"""Stops a Python kernel that loops without issuing anything, which no count would notice.

Tracing its lines would slow every kernel, so a thread looks in now and then instead.
"""

import ctypes
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FrameType

from ascendsim.host.missing_names import run_explaining

_LEAST_SECONDS = 2.0
_SECONDS_AN_INSTRUCTION = 5e-7
_LOOKS = 8  # in the time allowed


class Spinning(BaseException):
    """Raised inside the kernel, wherever it has got to."""


def allowed_seconds(max_instructions: int) -> float:
    """The CPU time that a kernel may spend between two instructions."""
    return max(_LEAST_SECONDS, min(max_instructions, 2**40) * _SECONDS_AN_INSTRUCTION)


@contextmanager
def stopping_spins(issued: Callable[[], int], seconds: float) -> Iterator[None]:
    """Raise `Spinning` in this thread's kernel if it runs for `seconds` while `issued` stays."""
    ended, target = threading.Lock(), threading.get_ident()
    ended.acquire()
    arguments = target, _cpu_clock(target), issued, seconds, ended
    watcher = threading.Thread(
        target=_watch, args=arguments, name="ascendsim watchdog", daemon=True
    )
    try:
        watcher.start()
        yield
    finally:
        ended.release()
    watcher.join()


def _cpu_clock(thread: int) -> Callable[[], float]:
    """One that stands still while the thread waits, as it does in a debugger."""
    if hasattr(time, "pthread_getcpuclockid"):
        return partial(time.clock_gettime, time.pthread_getcpuclockid(thread))
    return time.process_time


def _watch(
    target: int,
    clock: Callable[[], float],
    issued: Callable[[], int],
    seconds: float,
    ended: threading.Lock,
) -> None:
    seen, since = None, 0.0
    while not ended.acquire(timeout=seconds / _LOOKS):
        kernel = _kernel_call(sys._current_frames().get(target))
        if kernel is None:
            continue
        if (now := (kernel, issued())) != seen:
            seen, since = now, clock()
        elif clock() - since >= seconds:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(target), ctypes.py_object(Spinning)
            )


def _kernel_call(frame: FrameType | None) -> FrameType | None:
    """The frame that called the running kernel, unless the time is going into the machine."""
    while frame is not None and frame.f_code is not run_explaining.__code__:
        if frame.f_globals.get("__package__") == "ascendsim.pipes":
            return None
        frame = frame.f_back
    return frame
