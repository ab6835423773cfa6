"""The text of the author's files."""

import linecache
import os
import sys
from functools import lru_cache
from pathlib import Path
from types import CodeType

_MAX_BYTES = 1 << 24
_CELLS: dict[str, str] = {}  # the file that stands behind each name of a notebook's cell


def file_of(code: CodeType) -> str:
    """Its file or, in IPython and Jupyter, its cell, such as "In[3]"."""
    file, ipython = code.co_filename, sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    # Older shells have no names for their cells.
    named = shell and getattr(shell.compile, "format_code_name", lambda _: None)(file)
    # Cells that run outside the history share a number, which then names only the first.
    return str(named[1]) if named and _CELLS.setdefault(named[1], file) == file else file


def lines_of(file: str) -> list[str]:
    """The lines of a file, or none if it cannot be read."""
    file = _CELLS.get(file, file)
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
