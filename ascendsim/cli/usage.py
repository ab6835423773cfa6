"""Exit statuses, and the way out for wrong input."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from ascendsim.cli.signals import interrupted_status
from ascendsim.cli.streams import drop_broken_streams
from ascendsim.diagnostics.wording import printable

CLEAN, FOUND_ERRORS, WRONG_USE, PIPE_CLOSED = 0, 1, 2, 141


def refuse(message: str) -> NoReturn:
    print("error:", "\n".join(map(printable, message.splitlines())), file=sys.stderr)
    raise typer.Exit(WRONG_USE)


@contextmanager
def refusing() -> Iterator[None]:
    """Turn the library's complaints about its input into the command's."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (ValueError, TypeError, OSError, MemoryError) as error:
        refuse(reason(error))


def reason(error: Exception) -> str:
    """What went wrong, without an `[Errno 13]` in front."""
    if isinstance(error, OSError) and error.strerror and not error.filename:
        return error.strerror
    return str(error) or type(error).__name__


@contextmanager
def leaving_quietly() -> Iterator[None]:
    """No traceback on Ctrl-C, or if standard output is full or its reader has left."""
    try:
        try:
            # Were ml_dtypes to import it first, Ctrl-C in that time would become an ImportError.
            import numpy  # noqa: F401

            yield
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        raise typer.Exit(interrupted_status()) from None
    except OSError as error:
        drop_broken_streams()
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(PIPE_CLOSED) from None
        refuse(reason(error))
