"""Ctrl-C and `kill`: both unwind the command, so that it keeps its work and leaves no litter."""

import atexit
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

_GRACE_SECONDS = 10
_STOPPING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]

_received: list[int] = []


def stop_in_good_order() -> None:
    """Make each stopping signal a `KeyboardInterrupt`, unless it is ignored, as under nohup."""
    for number in _STOPPING:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_restore_defaults)


def was_stopped() -> bool:
    return bool(_received)


def interrupted_status() -> int:
    """The shell's number for a process that the signal has ended."""
    return 128 + (_received[0] if _received else signal.SIGINT)


@contextmanager
def plain_ctrl_c() -> Iterator[None]:
    """For a script, which may catch Ctrl-C and go on."""
    is_ours = signal.getsignal(signal.SIGINT) is _stop
    if is_ours:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, _stop)


def _stop(number: int, frame: FrameType | None) -> None:
    """A second signal would cut the cleaning up short, so a deadline takes its place."""
    if _received:
        return
    _received.append(number)
    atexit.register(_ignore_more)
    deadline = threading.Timer(_GRACE_SECONDS, _give_up)
    deadline.daemon = True
    deadline.start()
    _end_children()
    raise KeyboardInterrupt


def _ignore_more() -> None:
    """As it exits, Python gives each handled signal its default action, which is to kill."""
    for number in _STOPPING:
        signal.signal(number, signal.SIG_IGN)


def _give_up() -> None:
    _end_children()
    os._exit(interrupted_status())


def _end_children() -> None:
    """Such as a compiler, which another thread may be waiting for."""
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.terminate()


def _restore_defaults() -> None:
    for number in _STOPPING:
        if signal.getsignal(number) is _stop:
            is_ctrl_c = number == signal.SIGINT
            signal.signal(number, signal.default_int_handler if is_ctrl_c else signal.SIG_DFL)
