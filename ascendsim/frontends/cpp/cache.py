"""Where builds are kept, and when one may be used again."""

import hashlib
import os
import pickle
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import platformdirs

T = TypeVar("T")

_KEPT_SECONDS = 30 * 24 * 3600


def root() -> Path:
    chosen = os.environ.get("ASCENDSIM_CACHE")
    path = Path(chosen).absolute() if chosen else platformdirs.user_cache_path("ascendsim")
    with suppress(OSError):
        path.mkdir(parents=True, exist_ok=True)
    if not (path.is_dir() and os.access(path, os.W_OK)):
        raise OSError(
            f"builds cannot be kept in {path}; set ASCENDSIM_CACHE to a folder that you can write"
        )
    return path


def digest(*parts: object) -> str:
    hasher = hashlib.blake2b(digest_size=12)
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else ascii(part).encode())
        hasher.update(b"\0")
    return hasher.hexdigest()


def fingerprint(path: str | Path) -> str | None:
    """None if there is no such file."""
    try:
        return digest(Path(path).read_bytes())
    except OSError:
        return None


def folder(shelf: str, key: str, fill: Callable[[Path], object]) -> Path:
    """The folder for `key`. If there is none yet, `fill` makes its contents, all or nothing."""
    path = root() / shelf / key
    if path.is_dir():
        path.touch()
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    _forget_old(path.parent)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        (draft := Path(scratch, key)).mkdir()
        fill(draft)
        try:
            draft.rename(path)
        except OSError:
            if not path.is_dir():  # else another process was quicker
                raise
    return path


def remembered(key: str, make: Callable[[], tuple[T, Iterable[str], Iterable[Path]]]) -> T:
    """What `make` gave last time, unless a file that it read or looked for has changed.

    `make` gives its result, those files, and the files in the cache that the result refers to.
    """
    record = root() / "records" / key
    try:
        result: T
        result, inputs, products = pickle.loads(record.read_bytes())
        if all(fingerprint(path) == known for path, known in inputs.items()):
            for path in (record, *products, *(each.parent for each in products)):
                os.utime(path)
            return result
    except (OSError, EOFError, pickle.UnpicklingError):
        pass
    result, files, products = make()
    record.parent.mkdir(parents=True, exist_ok=True)
    _forget_old(record.parent)
    with tempfile.NamedTemporaryFile(dir=record.parent, delete=False) as draft:
        pickle.dump((result, {path: fingerprint(path) for path in files}, list(products)), draft)
    os.replace(draft.name, record)
    return result


def _forget_old(shelf: Path) -> None:
    for entry in os.scandir(shelf):
        try:
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                (shutil.rmtree if entry.is_dir() else os.remove)(entry.path)
        except OSError:
            continue  # another process is tidying too
