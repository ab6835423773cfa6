"""Makes Python's cycle collector run less often while a launch does.

Queued instructions live just long enough to be scanned and promoted, and none is ever garbage
that needs the collector.
"""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ascendsim._speed.shortcuts import SHORTCUTS

_YOUNG_OBJECTS = 200_000

_lock = threading.Lock()
_saved: list[tuple[int, int, int]] = []  # one entry for each launch that is running


@contextmanager
def rare_collections() -> Iterator[None]:
    with _lock:
        thresholds = _saved[0] if _saved else gc.get_threshold()
        _saved.append(thresholds)
        if 0 < thresholds[0] < _YOUNG_OBJECTS and SHORTCUTS.rare_collections:
            gc.set_threshold(_YOUNG_OBJECTS, *thresholds[1:])
    try:
        yield
    finally:
        with _lock:
            _saved.pop()
            if not _saved:
                gc.set_threshold(*thresholds)
