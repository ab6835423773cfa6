"""Writing a report file whole, or not at all."""

import csv
import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeAlias

from ascendsim.diagnostics.wording import inert

Destination: TypeAlias = str | os.PathLike[str]
Cell = str | int | float

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_path(destination: Destination) -> Path:
    if not isinstance(destination, str | os.PathLike):
        raise TypeError(f"a report needs a path to write to, got {destination!r}")
    if not os.fspath(destination):
        raise ValueError("a report needs a path to write to, got an empty one")
    return Path(destination)


@contextmanager
def replacing(destination: Destination) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `destination` only once it is complete."""
    with (
        drafting(destination) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


@contextmanager
def drafting(destination: Destination) -> Iterator[Path]:
    """A path to write to, which is moved to `destination` if the block ends well."""
    path = as_path(destination)
    with _naming(path):
        if path.exists() and not path.is_file():
            yield path  # a pipe or a device cannot be replaced, and a folder gives its own error
            return
        target = Path(os.path.realpath(path))
        _check_replaceable(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Raise what writing the file `path` would, and leave nothing behind."""
    with _naming(path):
        if path.exists() and not path.is_file():
            return
        target = Path(os.path.realpath(path))
        _check_replaceable(target)
        # Permission bits do not tell the whole story, so try it.
        tempfile.TemporaryFile(dir=next(filter(Path.exists, target.parents))).close()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, f"cannot write {path}: {error.strerror or error}") from None


def _check_replaceable(target: Path) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "the file is read-only")
    folder = next(filter(Path.exists, target.parents))
    if not folder.is_dir():
        raise OSError(errno.ENOTDIR, f"{folder} is a file, not a folder")
    if not os.access(folder, os.W_OK):
        raise OSError(errno.EACCES, f"the folder {folder} is read-only")


def write_csv(path: Destination, header: Sequence[str], lines: Iterable[Iterable[Cell]]) -> None:
    with replacing(path) as file:
        table = csv.writer(file)
        table.writerow(map(_cell, header))
        table.writerows(map(_cell, line) for line in lines)


def _cell(value: Cell) -> str:
    """A spreadsheet would run text that starts like a formula, unless a quote comes first."""
    if isinstance(value, str):
        risky = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
        return "'" * risky + inert(value, "\t\n")
    return f"{value:.6f}" if isinstance(value, float) else str(value)
