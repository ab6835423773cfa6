"""`ascendsim run`."""

import sys
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path

from ascendsim.chips import Chip
from ascendsim.cli.catalogue import installed_kernels
from ascendsim.cli.jobs import Job, run_kernel
from ascendsim.cli.reporting import Reporter, Reports
from ascendsim.cli.scripts import Transcript, print_traceback, run_script
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, refuse, refusing
from ascendsim.diagnostics.wording import nearest
from ascendsim.host.launching import watching
from ascendsim.pyasc import providing_asc
from ascendsim.report.result import KernelError

_SOURCE_SUFFIXES = {".asc", ".cce", ".cpp", ".cc", ".cxx", ".c", ".h", ".hpp"}
# Of a kernel's options, those that also suit each launch of a program.
_PROGRAM_FLAGS = {"--l2", "--start", "--jitter-seed", "--no-data"}


def is_source(name: str) -> bool:
    return Path(name).suffix.lower() in _SOURCE_SUFFIXES


def _is_folder(target: str) -> bool:
    """`FOLDER`, or `FOLDER:NAME` for one of the operators in it."""
    return any(name and Path(name).is_dir() for name in (target, target.rpartition(":")[0]))


def run_target(
    targets: list[str], arguments: list[str], chip_name: str | None, job: Job, reports: Reports
) -> int:
    """Only a C++ program has several `targets`."""
    target = targets[0]
    kernels, path = {} if is_source(target) else installed_kernels(), Path(target)
    is_project = target not in kernels and _is_folder(target)
    if is_source(target):
        if strays := [name for name in targets if not is_source(name)]:
            refuse(f"{strays[0]!r} is not a C++ file; the program's own arguments follow `--`")
        if flags := [flag for flag in job.flags() if flag not in _PROGRAM_FLAGS]:
            refuse(f"{flags[0]} is not for C++ programs; the program's own options follow `--`")
    elif is_project:
        if arguments:
            refuse(
                f"an operator takes --input NAME=FILE and --set NAME=VALUE, not {arguments[0]!r}"
            )
    elif job.build.are_given():
        refuse("-I, -D and --no-auto-sync are for C++; a script's own options follow `--`")
    elif target in kernels:
        if arguments:
            refuse(
                f"{target} takes options, such as --shape 8,2048, --set NAME=VALUE or --input "
                f"FILE, but got {arguments[0]!r}; `ascendsim list {target}` shows them"
            )
    elif not path.is_file():
        if path.suffix == ".py" or len(path.parts) > 1:
            refuse(f"there is no script {target}")
        refuse(f"{target!r} is neither a kernel nor a script; {nearest(target, kernels)}")
    elif flags := job.flags():
        refuse(f"{flags[0]} is for the kernels of `ascendsim list`; a script's options follow `--`")
    with refusing():
        chip = Chip.load(chip_name)

    read = [Path(name) for name in (target, chip_name) if name and Path(name).is_file()]
    reporter = Reporter(reports, read)
    transcript = Transcript(sys.stderr if reports.json else sys.stdout)
    with redirect_stdout(transcript):
        if is_source(target):
            from ascendsim.cli.programs import run_program

            status = run_program(targets, arguments, job, chip, reporter)
        elif is_project:
            from ascendsim.cli.operator_jobs import run_operator

            status = run_operator(target, job, chip, reporter)
        elif target in kernels:
            with refusing():
                status = run_kernel(target, kernels[target].load(), job, chip, reporter)
        else:
            with _pyasc_for(path, chip if chip_name else None):
                status = _run_script(path, arguments, chip, reporter)
    reporter.finish(transcript.text())
    return max(status, reporter.status)


def _pyasc_for(script: Path, chip: Chip | None) -> AbstractContextManager[None]:
    """Stand in for pyasc, unless `asc` is a module of the author's own."""
    return nullcontext() if script.with_name("asc.py").is_file() else providing_asc(chip)


def _run_script(path: Path, arguments: list[str], chip: Chip, reporter: Reporter) -> int:
    reporter.check_paths()
    try:
        with watching(reporter.add, chip):
            run_script(path, arguments)
    except KernelError:
        return FOUND_ERRORS  # the reporter has its findings
    except BrokenPipeError:
        raise
    except SystemExit as request:
        if isinstance(request.code, str):
            print(request.code, file=sys.stderr)
        if request.code:
            return WRONG_USE if request.code == WRONG_USE else FOUND_ERRORS
    except Exception as error:
        print_traceback(error)
        # A failed assertion is the script's way to say that the output differs.
        return FOUND_ERRORS if isinstance(error, AssertionError) else WRONG_USE
    if not reporter.launches:
        print(f"note: {path} launched no kernel in this process", file=sys.stderr)
    return CLEAN
