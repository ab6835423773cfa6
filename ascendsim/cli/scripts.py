"""Running the user's Python files."""

import atexit
import importlib.util
import os
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from ascendsim.cli.signals import plain_ctrl_c
from ascendsim.cli.usage import refuse
from ascendsim.diagnostics.locations import is_simulator
from ascendsim.diagnostics.wording import printable


def read_script(path: Path) -> str:
    try:
        source = importlib.util.decode_source(path.read_bytes())
    except OSError as error:
        refuse(f"cannot read {path}: {error.strerror}")
    except (SyntaxError, UnicodeError) as error:
        refuse(f"cannot read {path} as Python source; save it as UTF-8 ({error})")
    if "\0" in source:
        refuse(f"cannot read {path} as Python source; save it as UTF-8 (it has null bytes)")
    return source


@contextmanager
def _as_main(path: Path, arguments: Sequence[str]) -> Iterator[ModuleType]:
    argv, search, main = sys.argv, list(sys.path), sys.modules["__main__"]
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = str(path.absolute())
    sys.argv = [str(path), *arguments]
    sys.path.insert(0, str(path.absolute().parent))
    try:
        yield module
    finally:
        sys.argv, sys.path[:], sys.modules["__main__"] = argv, search, main


def run_script(path: Path, source: str, arguments: Sequence[str], is_last: bool) -> None:
    """Run a file as `python FILE ARGUMENTS` would.

    If it `is_last` in this process, that includes what Python does before it exits: waiting for
    the threads and processes that the script has left running.
    """
    process = os.getpid()
    with _as_main(path, arguments) as module, plain_ctrl_c():
        try:
            exec(compile(source, str(module.__file__), "exec"), vars(module))
        except KeyboardInterrupt:
            is_last = False
            raise
        finally:
            if is_last and os.getpid() == process:
                # Joining the threads would not do: those of a pool wait to be told by these.
                threading._shutdown()  # type: ignore[attr-defined]
                atexit._run_exitfuncs()


def print_traceback(error: BaseException) -> None:
    """Show the frames of the user's own code."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not is_simulator(frame.filename)]
    for line in "".join(report.format()).splitlines():
        print(printable(line), file=sys.stderr)
