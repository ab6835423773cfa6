"""Exit statuses, and the way out for wrong input."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import typer

from ascendsim.diagnostics.findings import printable

CLEAN, FOUND_ERRORS, WRONG_USE, INTERRUPTED = 0, 1, 2, 130


def refuse(message: str) -> NoReturn:
    print("error:", "\n".join(map(printable, message.splitlines())), file=sys.stderr)
    raise typer.Exit(WRONG_USE)


@contextmanager
def refusing() -> Iterator[None]:
    """Turn the library's complaints about its input into the command's."""
    try:
        yield
    except (ValueError, TypeError, OSError) as error:
        refuse(str(error))


def check_destination(option: str, path: Path | None, *, folder: bool = False) -> None:
    """Refuse a path that cannot be written now, rather than after a long run."""
    if path is None:
        return
    if path.exists() and path.is_dir() != folder:
        refuse(f"{option} needs a {'folder' if folder else 'file'}, but {path} is not one")
    existing = next(parent for parent in path.absolute().parents if parent.exists())
    if not existing.is_dir():
        refuse(f"{option}: cannot create {path}, since {existing} is not a folder")
