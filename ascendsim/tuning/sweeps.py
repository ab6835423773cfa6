"""`ascendsim.sweep`: hands the points of a grid to workers."""

import inspect
import itertools
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import closing
from functools import partial
from typing import Any

import loky
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ascendsim.chips.chip import DEFAULT_CHIP
from ascendsim.host.options import whole_number
from ascendsim.tuning.points import Row, evaluate, failure, on_chip
from ascendsim.tuning.table import Sweep, ranked

Settings = dict[str, Any]

_POLL_SECONDS = 0.5  # a wait without a timeout ignores Ctrl-C on Windows
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def sweep(
    function: Callable[..., Any],
    grid: Mapping[str, Iterable[Any]],
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Sweep:
    """Call `function` with every combination of `grid`'s values, and rank the results by time.

    `function` takes the grid's keys as keywords and returns a `Result`. It runs in `workers`
    local processes (by default one a CPU), or on `executor`, such as a Dask client's
    `get_executor()`. Progress is shown if stderr is a terminal, unless `progress` says otherwise.
    After Ctrl-C the rows that had finished are returned, with `interrupted` set.
    """
    points = _points(function, grid)
    function = partial(on_chip, DEFAULT_CHIP.get(), function)
    if executor is None:
        count = loky.cpu_count() if workers is None else whole_number("workers", workers, 1)
        finished = _on_local_processes(function, points, count)
    elif workers is None:
        finished = _on_executor(function, points, executor)
    else:
        raise ValueError("give `workers` or `executor`, not both: an executor has its own workers")

    rows = [Row(settings, "cancelled", "interrupted") for settings in points]
    shown = sys.stderr.isatty() if progress is None else progress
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
    function: Callable[..., Any], points: list[Settings], workers: int
) -> Generator[tuple[int, Row], None, None]:
    """Each worker is a pool of its own, so that one that dies takes only its own point along."""
    waiting = list(enumerate(points))[::-1]
    pools = [_start_worker() for _ in range(min(workers, len(points)))]
    idle = list(range(len(pools)))
    running: dict[Future[Row], tuple[int, int]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                worker, (index, settings) = idle.pop(), waiting.pop()
                running[pools[worker].submit(evaluate, function, settings)] = (worker, index)
            for future in _some_finished(running):
                worker, index = running.pop(future)
                if isinstance(future.exception(), BrokenExecutor):
                    pools[worker].shutdown(kill_workers=True)
                    pools[worker] = _start_worker()
                idle.append(worker)
                yield index, _row_of(future, points[index])
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=bool(running))


def _start_worker() -> Any:
    # Ctrl-C reaches the whole process group, but stopping the workers is the parent's job.
    ignore_interrupts = (signal.SIGINT, signal.SIG_IGN)
    return loky.ProcessPoolExecutor(
        1, initializer=signal.signal, initargs=ignore_interrupts, env=_ONE_THREAD
    )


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
