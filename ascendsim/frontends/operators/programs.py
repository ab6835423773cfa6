"""Whole C++ programs, with the operators that they call."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from attrs import evolve

from ascendsim.chips.chip import DEFAULT_CHIP, Chip
from ascendsim.frontends.cpp.host import Outcome
from ascendsim.frontends.cpp.module import FilePath, as_paths, options_of, source_files
from ascendsim.frontends.cpp.program import Program
from ascendsim.frontends.operators.invocations import Invocations
from ascendsim.frontends.operators.packages import Package
from ascendsim.host.options import switch
from ascendsim.report.result import KernelError, Result

_NOT_FOR_PROGRAMS = ("block_dim", "tiling_key", "check")


def run_program(
    source: FilePath | Iterable[FilePath],
    arguments: Sequence[object] = (),
    *,
    include: FilePath | Iterable[FilePath] = (),
    define: Mapping[str, object] | None = None,
    auto_sync: bool = True,
    **options: Any,
) -> list[Result]:
    """Build and run a C++ program, and return the result of each launch.

    Raises `KernelError` if one has errors, and else `ChildProcessError` if the program fails or
    launches nothing. What it prints is passed on once it has ended.

    source: its files, and the folders of the operators that it calls.
    arguments: those of its `main`.
    include: folders in which to look for headers.
    define: macros, such as `{"TILE": 2048}`.
    auto_sync: the vendor's compiler option of that name, as for `kernel`.
    options: those of `launch`, but for `block_dim`, `tiling_key` and `check`.
    """
    __tracebackhide__ = True
    if refused := [name for name in _NOT_FOR_PROGRAMS if name in options]:
        raise TypeError(f"run_program takes no `{refused[0]}`")
    if isinstance(arguments, str):
        raise TypeError(f"`arguments` must be a list, such as {arguments.split()!r}")
    chip, names = Chip.load(options.pop("chip", None)), as_paths(source)
    folders = list(filter(os.path.isdir, names))
    paths = source_files(name for name in names if name not in folders)
    run = built(paths, folders, as_paths(include), define, switch("auto_sync", auto_sync))
    results: list[Result] = []
    default = DEFAULT_CHIP.set(chip)  # which the program's questions about the device see too
    try:
        words = list(map(str, arguments))
        outcome, refusals = run(words, listener=results.append, capture=True, **options)
    finally:
        DEFAULT_CHIP.reset(default)
    sys.stdout.write(outcome.output)
    if broken := next((result for result in results if not result.ok), None):
        raise KernelError(broken)
    if outcome.status or refusals or not results:
        raise ChildProcessError(f"the program {_complaint(outcome, refusals)}")
    return results


def _complaint(outcome: Outcome, refusals: int) -> str:
    what = "made a call that was refused" if refusals else "launched no kernel"
    last_line = outcome.output.strip().rpartition("\n")[2]
    return (outcome.ending if outcome.status else what) + f": {last_line}" * bool(last_line)


def built(
    paths: Sequence[Path],
    operator_folders: Iterable[FilePath],
    include: Sequence[FilePath],
    define: Mapping[str, object] | None,
    auto_sync: bool,
) -> Callable[..., tuple[Outcome, int]]:
    """Gives the `run` of a `Program`, with the operators among its libraries."""
    options = options_of(include, define)
    package = Package(map(Path, operator_folders), options, None if auto_sync else False)
    options = evolve(options, include=[*options.include, *package.include_folders()])
    program, library = Program(paths, options, auto_sync), partial(Invocations, package)
    return lambda arguments, **how: program.run(arguments, library, **how)
