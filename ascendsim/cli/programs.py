"""`ascendsim run main.asc`: building and running a C++ program."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from attrs import evolve

from ascendsim.chips import Chip
from ascendsim.cli.jobs import Job
from ascendsim.cli.reporting import Reporter
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, refusing
from ascendsim.cpp.errors import CompileError
from ascendsim.cpp.module import options_of, source_files
from ascendsim.cpp.program import Program
from ascendsim.host.watching import watching
from ascendsim.operators.invocations import Invocations
from ascendsim.operators.packages import Package


def run_program(
    names: Sequence[str],
    operator_folders: Sequence[str],
    arguments: Sequence[str],
    job: Job,
    chip: Chip,
    reporter: Reporter,
) -> int:
    flags = job.build
    with refusing():
        paths = source_files(names)
        reporter.check_paths(paths)
        try:
            options = options_of(flags.include, flags.macros())
            package = Package(
                map(Path, operator_folders), options, None if flags.auto_sync else False
            )
            options = evolve(options, include=[*options.include, *package.include_folders()])
            program = Program(paths, options, flags.auto_sync)
            with watching(reporter.add, chip):
                outcome, refusals = program.run(
                    arguments,
                    partial(Invocations, package),
                    **job.launch_options,
                    data=not job.no_data,
                )
        except CompileError as error:
            print(error, file=sys.stderr)
            return WRONG_USE
    if outcome.status:
        ending = (
            f"was ended by {outcome.crash}"
            if outcome.crash
            else f"exited with status {outcome.status}"
        )
        print(f"error: the program {ending}", file=sys.stderr)
    elif not reporter.launches:
        print(f"note: {names[0]} launched no kernel", file=sys.stderr)
    return FOUND_ERRORS if outcome.status or refusals else CLEAN
