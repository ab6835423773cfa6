"""`ascendsim.sweep`: hands the points of a grid to workers."""

import inspect
import itertools
import sys
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import closing
from functools import partial
from typing import Any

import loky
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ascendsim.chips import Chip
from ascendsim.host.options import whole_number
from ascendsim.host.watching import is_strict
from ascendsim.tuning.points import Row, as_for_caller, evaluate, failure
from ascendsim.tuning.table import Sweep, ranked
from ascendsim.tuning.workers import Workers

Settings = dict[str, Any]

_POLL_SECONDS = 0.5  # a wait without a timeout ignores Ctrl-C on Windows


def sweep(
    function: Callable[..., Any],
    grid: Mapping[str, Iterable[Any]],
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Sweep:
    """Call `function` with every combination of `grid`'s values, and rank the results by time.

    `function` takes the grid's keys as keywords and returns a `Result`, or a list whose times add
    up. It runs in `workers` local processes (by default one a CPU), or on `executor`, such as a
    Dask client's `get_executor()`. Progress is shown if stderr is a terminal, unless `progress`
    says otherwise. After Ctrl-C the rows that had finished are returned, with `interrupted` set.
    """
    points = _points(function, grid)
    function = partial(as_for_caller, Chip.load(), is_strict(), function)
    if executor is None:
        count = loky.cpu_count() if workers is None else whole_number("workers", workers, 1)
        finished = _on_local_processes(function, points, count)
    elif workers is None:
        finished = _on_executor(function, points, executor)
    else:
        raise ValueError("give `workers` or `executor`, not both: an executor has its own workers")

    rows = [Row(settings, "cancelled", "interrupted") for settings in points]
    shown = bool(sys.stderr and sys.stderr.isatty()) if progress is None else progress
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not shown)
    try:
        with bar, closing(finished):
            task = bar.add_task("sweep", total=len(points))
            for index, row in finished:
                rows[index] = row
                bar.advance(task)
    except KeyboardInterrupt:
        return Sweep(ranked(rows), interrupted=True)
    return Sweep(ranked(rows))


def _points(function: Callable[..., Any], grid: Mapping[str, Iterable[Any]]) -> list[Settings]:
    if not isinstance(grid, Mapping):
        raise TypeError(f"`grid` must map each keyword to its values, got {grid!r}")
    axes = {}
    for name, values in grid.items():
        single = isinstance(values, str) or not isinstance(values, Iterable)
        axes[name] = [values] if single else list(values)
        if not axes[name]:
            raise ValueError(f"`grid` has no values for `{name}`")
    signature = inspect.signature(function)
    try:
        signature.bind(**axes)
    except TypeError as error:
        raise TypeError(f"the grid does not fit the function's {signature}: {error}") from None
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _on_executor(
    function: Callable[..., Any], points: list[Settings], executor: Executor
) -> Generator[tuple[int, Row], None, None]:
    running: dict[Future[Row], int] = {}
    try:
        for index, settings in enumerate(points):
            try:
                running[executor.submit(evaluate, function, settings)] = index
            except BrokenExecutor as error:
                yield index, failure(settings, error)
        while running:
            for future in _some_finished(running):
                index = running.pop(future)
                yield index, _row_of(future, points[index])
    finally:
        for future in running:
            future.cancel()


def _on_local_processes(
    function: Callable[..., Any], points: list[Settings], count: int
) -> Generator[tuple[int, Row], None, None]:
    waiting = list(enumerate(points))[::-1]
    idle = list(range(min(count, len(points))))
    workers, is_complete = Workers(len(idle)), False
    running: dict[Future[Row], tuple[int, int]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                worker, (index, settings) = idle.pop(), waiting.pop()
                running[workers.submit(worker, evaluate, function, settings)] = (worker, index)
            for future in _some_finished(running):
                worker, index = running.pop(future)
                if isinstance(future.exception(), BrokenExecutor):
                    workers.replace(worker)
                idle.append(worker)
                yield index, _row_of(future, points[index])
        is_complete = True
    finally:
        workers.close(at_once=not is_complete)


def _some_finished(futures: Iterable[Future[Row]]) -> set[Future[Row]]:
    return wait(list(futures), _POLL_SECONDS, FIRST_COMPLETED).done


def _row_of(future: Future[Row], settings: Settings) -> Row:
    if future.cancelled():
        return Row(settings, "cancelled", "the executor cancelled it")
    error = future.exception()
    if isinstance(error, KeyboardInterrupt):
        raise error
    if isinstance(error, BrokenExecutor):
        return Row(settings, "failed", f"the worker process died ({type(error).__name__})")
    return failure(settings, error) if error else future.result()
