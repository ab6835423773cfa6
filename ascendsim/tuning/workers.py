"""The local processes of a sweep, which end with it however it ends."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import loky
import psutil

T = TypeVar("T")

_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_HAS_MASKS = hasattr(signal, "pthread_sigmask")


class Workers:
    """Each is a pool of its own, so that one that dies takes only its own point along.

    All watch one pipe, and exit once it can be read: because the parent wrote to it, or died.
    """

    def __init__(self, count: int) -> None:
        self._watched, self._alarm = multiprocessing.Pipe(duplex=False)
        self._pools = [self._new_pool() for _ in range(count)]

    def submit(self, worker: int, function: Callable[..., T], *arguments: Any) -> Future[T]:
        with _holding_ctrl_c():
            future: Future[T] = self._pools[worker].submit(function, *arguments)
        return future

    def replace(self, worker: int) -> None:
        self._pools[worker].shutdown(kill_workers=True)
        self._pools[worker] = self._new_pool()

    def close(self, at_once: bool) -> None:
        with self._watched, self._alarm:
            if at_once:
                self._alarm.send_bytes(b"")  # a second Ctrl-C may cut the rest short
            for pool in self._pools:
                pool.shutdown(kill_workers=at_once)

    def _new_pool(self) -> Any:
        return loky.ProcessPoolExecutor(
            1, initializer=_begin, initargs=(self._watched,), env=_ONE_THREAD
        )


@contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """A process started inside does not see Ctrl-C until it is ready to."""
    if not _HAS_MASKS:
        yield
        return
    resource_tracker.ensure_running()  # whose own start would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _begin(watched: Connection) -> None:
    # Ctrl-C reaches the whole process group, but stopping the workers is the parent's job.
    signal.signal(signal.SIGINT, lambda *_: None)
    if _HAS_MASKS:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    threading.Thread(target=_exit_when_readable, args=(watched,), daemon=True).start()


def _exit_when_readable(watched: Connection) -> None:
    try:
        watched.poll(None)
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    finally:
        os._exit(1)
