"""A line on the terminal while a long launch runs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import parent_process

from ascendsim.chips import Chip

_QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.2
_ERASE_LINE = "\r\x1b[K"


@contextmanager
def progress_line(name: str, chip: Chip) -> Iterator[Callable[[int, int], None] | None]:
    """A callback for (instructions, cycle), or None where nobody is watching."""
    stream = sys.stderr
    if stream is None or not stream.isatty() or parent_process() is not None:
        yield None
        return
    started = time.monotonic()
    due = first_due = started + _QUIET_SECONDS

    def show(instructions: int, cycle: int) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + _REFRESH_SECONDS
            device_us = cycle / chip.clock_mhz
            text = f"{instructions:,} instructions, {device_us:,.0f} us, {now - started:.0f} s"
            stream.write(f"{_ERASE_LINE}{name!a:.24}: {text}")
            stream.flush()

    try:
        yield show
    finally:
        if due != first_due:
            stream.write(_ERASE_LINE)
            stream.flush()
