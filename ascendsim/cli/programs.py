"""`ascendsim run main.asc`: building and running a C++ program."""

import sys
from collections.abc import Sequence

from ascendsim.chips import Chip
from ascendsim.cli.jobs import Job
from ascendsim.cli.reporting import Reporter
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, refusing
from ascendsim.cpp.errors import CompileError
from ascendsim.cpp.module import options_of, source_files
from ascendsim.cpp.program import Program
from ascendsim.host.watching import watching


def run_program(
    names: Sequence[str],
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
            program = Program(paths, options_of(flags.include, flags.macros()), flags.auto_sync)
        except CompileError as error:
            print(error, file=sys.stderr)
            return WRONG_USE
        with watching(reporter.add, chip):
            outcome, refusals = program.run(arguments, **job.launch_options, data=not job.no_data)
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
