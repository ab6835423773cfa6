"""The text of the author's files, however they are encoded."""

import codecs
import linecache
import os
from contextlib import suppress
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
    lines = Path(file).read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    return [_decoded(line) for line in lines]


def _decoded(line: bytes) -> str:
    """A line at a time, since a file that several people have edited may mix encodings."""
    for encoding in ("utf-8", "gb18030"):
        with suppress(UnicodeDecodeError):
            return line.decode(encoding)
    return line.decode("utf-8", "replace")
