"""`ascendsim sweep`."""

import inspect
import json
import sys
import types
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from attrs import frozen

from ascendsim.cli.destinations import check_destinations
from ascendsim.cli.jobs import Job
from ascendsim.cli.running import check_options, is_folder, is_source
from ascendsim.cli.scripts import print_traceback, read_script
from ascendsim.cli.signals import interrupted_status
from ascendsim.cli.streams import printing_to_stderr
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, refuse, refusing
from ascendsim.cli.values import axis, literal, typed_path
from ascendsim.diagnostics.wording import nearest, printable
from ascendsim.tuning.sweeps import sweep
from ascendsim.tuning.table import Sweep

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


class Sweeping(NamedTuple):
    """The options that every kind of target shares."""

    workers: int | None
    scheduler: str | None
    csv: Path | None
    json: bool


def run_sweep(
    targets: list[str], arguments: list[str], chips: str | None, job: Job, how: Sweeping
) -> int:
    """Only a C++ program has several `targets`."""
    target = targets[0]
    if is_source(target) or is_folder(target):
        from ascendsim.cli.cpp_sweeps import planned

        check_options(targets, arguments, job, (), is_project=not is_source(target))
        with refusing():
            trial, grid = planned(targets, arguments, chips, job)
            check_destinations([("--csv", how.csv)], trial.files())
        return _swept(trial, grid, how, suspects=trial.macros())
    others = [flag for flag in job.flags() if flag != "--set"]
    if others or arguments or chips or job.build.are_given():
        refuse(
            f"{target} is no C++ file or operator's folder, and a FILE:FUNCTION takes only "
            "--set NAME=V1,V2"
        )
    with refusing():
        grid = _grid(job.settings)
    return _sweep_function(target, grid, how)


def _sweep_function(target: str, grid: dict[str, list[Any]], how: Sweeping) -> int:
    file, _, name = target.rpartition(":")
    if not file or not name.isidentifier():
        refuse(
            "expected a C++ file, an operator's folder or FILE:FUNCTION, such as add.py:measure, "
            f"got {target!r}"
        )
    if not grid:
        refuse("there is nothing to vary: give --set NAME=V1,V2")
    path = typed_path(file)
    check_destinations([("--csv", how.csv)], sources=[path])
    source, path = read_script(path), path.absolute()
    how = how._replace(csv=how.csv and how.csv.absolute())  # the file may change the folder
    try:
        with printing_to_stderr():
            module = _load(str(path), source)
    except Exception as error:
        print_traceback(error)
        return WRONG_USE
    if not callable(getattr(module, name, None)):
        own = [k for k, v in vars(module).items() if getattr(v, "__module__", "") == "__sweep__"]
        refuse(f"{file} has no function {name!r}" + (f"; {nearest(name, own)}" if own else ""))
    return _swept(_FileFunction(str(path), source, name), grid, how)


def _swept(
    function: Callable[..., Any],
    grid: dict[str, list[Any]],
    how: Sweeping,
    suspects: Iterable[str] = (),
) -> int:
    """`suspects` are macros, which a compiler accepts whether or not the source heeds them."""
    with printing_to_stderr(), _cluster(how.scheduler) as executor, refusing():
        table = sweep(function, grid, executor=executor, workers=how.workers)
    # Neither is lost if the other fails.
    try:
        with refusing():
            if how.csv:
                table.write_csv(how.csv)
    finally:
        print(json.dumps(table.to_dict(), indent=2) if how.json else table, flush=True)
    for name in suspects:
        if table.best and _has_no_effect(name, table):
            print(
                f"note: {printable(name)} changed nothing; check its spelling, and that any "
                "#define of it is inside #ifndef",
                file=sys.stderr,
            )
    return interrupted_status() if table.interrupted else CLEAN if table.best else FOUND_ERRORS


def _has_no_effect(name: str, table: Sweep) -> bool:
    outcomes = defaultdict(set)
    for row in table:
        others = tuple(value for key, value in row.settings.items() if key != name)
        outcomes[others].add((row.status, row.cycles))
    return all(len(each) == 1 for each in outcomes.values())


def _grid(axes: list[str]) -> dict[str, list[Any]]:
    grid = {}
    for text in axes:
        name, written = axis("--set", text)
        if not (name := name.replace("-", "_")).isidentifier():
            refuse(f"--set expects NAME=V1,V2, such as tile=1024,2048, got {text!r}")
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
