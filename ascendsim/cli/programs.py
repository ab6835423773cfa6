"""`ascendsim run main.asc`: building and running a C++ program."""

import sys
from collections.abc import Sequence

from ascendsim.chips import Chip
from ascendsim.cli.jobs import Job
from ascendsim.cli.reporting import Reporter
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, refusing
from ascendsim.frontends.cpp.errors import CompileError
from ascendsim.frontends.cpp.module import source_files
from ascendsim.frontends.operators.programs import built
from ascendsim.host.watching import watching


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
            run = built(paths, operator_folders, flags.include, flags.macros(), flags.auto_sync)
            with watching(reporter.add, chip):
                outcome, refusals = run(arguments, **job.launch_options, data=not job.no_data)
        except CompileError as error:
            print(error, file=sys.stderr)
            return WRONG_USE
    if outcome.status:
        print(f"error: the program {outcome.ending}", file=sys.stderr)
    elif not reporter.launches:
        print(f"note: {names[0]} launched no kernel", file=sys.stderr)
    return FOUND_ERRORS if outcome.status or refusals else CLEAN
