"""`ascendsim run`."""

import sys
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path

from ascendsim.chips import Chip
from ascendsim.chips.chip import CHIP_VARIABLE
from ascendsim.chips.files import lineage, preset_name
from ascendsim.cli.catalogue import installed_kernels
from ascendsim.cli.destinations import SOURCE_SUFFIXES
from ascendsim.cli.jobs import Job, run_kernel
from ascendsim.cli.reporting import Reporter, Reports
from ascendsim.cli.scripts import print_traceback, read_script, run_script
from ascendsim.cli.signals import interrupted_status, was_stopped
from ascendsim.cli.streams import Transcript, printing_to_stderr
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, refuse, refusing
from ascendsim.diagnostics.wording import nearest, printable
from ascendsim.frontends.pyasc import providing_asc
from ascendsim.host.watching import exported, watching, watching_children
from ascendsim.report.result import KernelError

# Of a kernel's options, those that also suit each launch of a program.
_PROGRAM_FLAGS = {"--l2", "--start", "--jitter-seed", "--no-data"}


def is_source(name: str) -> bool:
    return Path(name).suffix.lower() in SOURCE_SUFFIXES


def is_folder(target: str) -> bool:
    """`FOLDER`, or `FOLDER:NAME` for one of the operators in it."""
    return any(name and Path(name).is_dir() for name in (target, target.rpartition(":")[0]))


def run_target(
    targets: list[str],
    arguments: list[str],
    chip_name: str | None,
    job: Job,
    reports: Reports,
    is_last: bool,
) -> int:
    """Only a C++ program has several `targets`. If `is_last`, the process ends after this."""
    target = targets[0]
    kernels, path = {} if is_source(target) else installed_kernels(), Path(target)
    is_project = target not in kernels and is_folder(target)
    check_options(targets, arguments, job, kernels, is_project)
    chip, chip_files = _load_chip(chip_name)
    reporter = Reporter(reports, [path, *chip_files] if path.is_file() else chip_files)

    def run() -> int:
        if is_source(target):
            from ascendsim.cli.programs import run_program

            sources = list(filter(is_source, targets))
            folders = [name for name in targets if name not in sources]
            return run_program(sources, folders, arguments, job, chip, reporter)
        if is_project:
            from ascendsim.cli.operator_jobs import run_operator

            return run_operator(target, job, chip, reporter)
        if target in kernels:
            with refusing():
                return run_kernel(target, kernels[target].load(), job, chip, reporter)
        with (
            exported(CHIP_VARIABLE, str(chip_files[0]) if chip_files else chip_name),
            _pyasc_for(path, chip if chip_name else None),
        ):
            return _run_script(path, arguments, chip, reporter, is_last)

    with printing_to_stderr() if reports.json else nullcontext():
        transcript = Transcript(sys.stdout, must_go_on=any(reports.files.values()))
        try:
            with redirect_stdout(transcript):
                status = run()
        except KeyboardInterrupt:
            status = interrupted_status()
    reporter.finish(transcript.text())
    if transcript.failure:
        raise transcript.failure
    # A script may have caught the interrupt, as `sweep` does.
    return interrupted_status() if was_stopped() else max(status, reporter.status)


def check_options(
    targets: list[str], arguments: list[str], job: Job, kernels: Collection[str], is_project: bool
) -> None:
    """Each kind of target has options of its own."""
    target, path = targets[0], Path(targets[0])
    if is_source(target):
        if strays := [name for name in targets if not is_source(name) and not Path(name).is_dir()]:
            refuse(f"{strays[0]!r} is not a C++ file; the program's own arguments follow `--`")
        if flags := [flag for flag in job.flags() if flag not in _PROGRAM_FLAGS]:
            refuse(f"{flags[0]} is not for C++ programs; the program's own options follow `--`")
    elif is_project:
        if arguments:
            refuse(
                f"an operator takes --input NAME=FILE and --set NAME=VALUE, not {arguments[0]!r}"
            )
    elif job.tiling:
        refuse("--tiling is for an operator's folder")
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


def _load_chip(name: str | None) -> tuple[Chip, list[Path]]:
    """The chip of `--chip`, and the files that describe it."""
    with refusing():
        return Chip.load(name), [] if name is None or preset_name(name) else lineage(name)


def _pyasc_for(script: Path, chip: Chip | None) -> AbstractContextManager[None]:
    """Stand in for pyasc, unless `asc` is a module of the author's own."""
    return nullcontext() if script.with_name("asc.py").is_file() else providing_asc(chip)


def _run_script(
    path: Path, arguments: list[str], chip: Chip, reporter: Reporter, is_last: bool
) -> int:
    reporter.check_paths()
    source = read_script(path)
    try:
        with watching_children(reporter.add), watching(reporter.add, chip):
            run_script(path, source, arguments, is_last)
    except KernelError:
        return FOUND_ERRORS  # the reporter has its findings
    except BrokenPipeError:
        raise
    except KeyboardInterrupt as interrupt:
        if hasattr(interrupt, "__notes__"):  # which name the kernel that was running
            print_traceback(interrupt)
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
        print(f"note: {printable(str(path))} launched no kernel", file=sys.stderr)
    return CLEAN
