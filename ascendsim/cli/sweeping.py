"""`ascendsim sweep`."""

import inspect
import json
import sys
import types
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

from attrs import frozen

from ascendsim.cli.destinations import check_destinations
from ascendsim.cli.scripts import print_traceback, read_script
from ascendsim.cli.signals import interrupted_status
from ascendsim.cli.streams import printing_to_stderr
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, refuse, refusing
from ascendsim.cli.values import items, literal, typed_path
from ascendsim.diagnostics.wording import nearest
from ascendsim.tuning.sweeps import sweep

_CONNECT_SECONDS = 10


@cache
def _load(path: str, source: str) -> types.ModuleType:
    module = sys.modules["__sweep__"] = types.ModuleType("__sweep__")
    module.__file__ = path
    sys.path.insert(0, str(Path(path).parent))
    exec(compile(source, path, "exec"), vars(module))
    return module


@frozen
class _FileFunction:
    """A function that travels with its file's text, so that workers need no copy of the file."""

    path: str
    source: str
    name: str

    @property
    def _function(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(_load(self.path, self.source), self.name)
        return function

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self._function)

    def __call__(self, /, **settings: Any) -> Any:
        # Standard output is for the table.
        with redirect_stdout(sys.stderr):
            return self._function(**settings)


def run_sweep(
    target: str,
    axes: list[str],
    workers: int | None,
    scheduler: str | None,
    csv: Path | None,
    as_json: bool,
) -> int:
    with refusing():
        grid = _grid(axes)
    file, _, name = target.rpartition(":")
    if not file or not name.isidentifier():
        refuse(f"expected FILE:FUNCTION, such as add.py:measure, got {target!r}")
    path, csv = typed_path(file), csv and typed_path(csv)
    check_destinations([("--csv", csv)], sources=[path])
    source, path, csv = read_script(path), path.absolute(), csv and csv.absolute()
    try:
        with printing_to_stderr():
            module = _load(str(path), source)
    except Exception as error:
        print_traceback(error)
        return WRONG_USE
    if not callable(getattr(module, name, None)):
        own = [k for k, v in vars(module).items() if getattr(v, "__module__", "") == "__sweep__"]
        refuse(f"{file} has no function {name!r}" + (f"; {nearest(name, own)}" if own else ""))

    with printing_to_stderr(), _cluster(scheduler) as executor, refusing():
        function = _FileFunction(str(path), source, name)
        table = sweep(function, grid, executor=executor, workers=workers)
    # Neither is lost if the other fails.
    try:
        with refusing():
            if csv:
                table.write_csv(csv)
    finally:
        print(json.dumps(table.to_dict(), indent=2) if as_json else table)
    return interrupted_status() if table.interrupted else CLEAN if table.best else FOUND_ERRORS


def _grid(axes: list[str]) -> dict[str, list[Any]]:
    grid = {}
    for axis in axes:
        name, _, values = (part.strip() for part in axis.partition("="))
        name, written = name.replace("-", "_"), items(values)
        if len(written) == 1 and values.startswith("[") and values.endswith("]"):
            written = items(values[1:-1])
        if not (name.isidentifier() and written and all(written)):
            refuse(f"--set expects NAME=V1,V2, such as tile=1024,2048, got {axis!r}")
        if name in grid:
            refuse(f"--set names `{name}` twice; list all its values at once")
        grid[name] = [literal(item) for item in written]
    return grid


@contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        refuse('--scheduler needs Dask: install ascendsim with the "dask" extra')
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        refuse(f"cannot reach a Dask scheduler at {address}: {error}")
    with client:
        yield client.get_executor(pure=False)
