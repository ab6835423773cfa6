"""The text of the author's files."""

import linecache
import os
from functools import lru_cache
from pathlib import Path

_MAX_BYTES = 1 << 24


def lines_of(file: str) -> list[str]:
    """The lines of a file, or none if it cannot be read."""
    if file.endswith(".py") or not os.path.isfile(file):
        return linecache.getlines(file)  # which knows notebook cells and Python's own encodings
    try:
        status = os.stat(file)
        return _read(file, status.st_mtime_ns, status.st_size)
    except OSError:
        return []


@lru_cache(64)
def _read(file: str, modified: int, size: int) -> list[str]:
    if size > _MAX_BYTES:
        return []
    # Comments in another encoding, such as GBK, lose their letters but keep their lines.
    return Path(file).read_text("utf-8-sig", errors="replace").removesuffix("\n").split("\n")
