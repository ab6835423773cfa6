"""`ascendsim run`."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console

from ascendsim.chips import Chip
from ascendsim.cli.catalogue import installed_kernels
from ascendsim.cli.scripts import print_traceback, run_script
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, check_destination, refuse, refusing
from ascendsim.host.launching import watching
from ascendsim.host.options import nearest
from ascendsim.report.result import KernelError, Result
from ascendsim.report.terminal import show


class Outputs(NamedTuple):
    html: Path | None
    trace: Path | None
    profile: Path | None
    json: bool


class _Reporter:
    """Reports launches as they end. From the second on, files get the launch's number."""

    def __init__(self, outputs: Outputs) -> None:
        self._outputs = outputs
        self._console = Console(highlight=False)
        self.documents: list[dict[str, Any]] = []
        self.launches = 0
        self.status = CLEAN

    def __call__(self, result: Result) -> None:
        self.launches += 1
        if not result.ok:
            self.status = max(self.status, FOUND_ERRORS)
        if self._outputs.json:
            self.documents.append(result.to_dict(timeline=False))
        else:
            if self.launches > 1:
                print()
            show(result, self._console)
        writers = (result.write_html, result.write_trace, result.write_profile)
        for path, write in zip(self._outputs[:3], writers, strict=True):
            if isinstance(path, Path):
                if self.launches > 1:
                    path = path.with_name(f"{path.stem}-{self.launches}{path.suffix}")
                try:
                    write(path)
                    print(f"wrote {path}")
                except (OSError, ValueError) as error:
                    print(f"error: {error}", file=sys.stderr)
                    self.status = WRONG_USE


def run_target(target: str, arguments: list[str], chip_name: str | None, outputs: Outputs) -> int:
    kernels, path = installed_kernels(), Path(target)
    if target not in kernels and not path.is_file():
        if path.suffix == ".py" or len(path.parts) > 1:
            refuse(f"there is no script {target}")
        refuse(f"{target!r} is neither a kernel nor a script; {nearest(target, kernels)}")
    if target in kernels and arguments:
        refuse(f"{target} takes no arguments; for other inputs, call its `run` from a script")
    check_destination("--html", outputs.html)
    check_destination("--trace", outputs.trace)
    check_destination("--profile", outputs.profile, folder=True)
    with refusing():
        chip = Chip.load(chip_name)

    reporter = _Reporter(outputs)
    with redirect_stdout(sys.stderr) if outputs.json else nullcontext():
        if target in kernels:
            status = _run_kernel(kernels[target].load(), chip, reporter)
        else:
            status = _run_script(path, arguments, chip, reporter)
    if outputs.json:
        documents = reporter.documents
        print(json.dumps(documents[0] if len(documents) == 1 else documents, indent=2))
    return max(status, reporter.status)


def _run_kernel(module: Any, chip: Chip, reporter: _Reporter) -> int:
    inputs = module.example()
    with refusing():
        output, result = module.run(*inputs, chip=chip, check="report")
    matches = bool(module.matches(output, module.reference(*inputs)))
    arrays = ", ".join(f"{a.dtype}{list(a.shape)}" for a in inputs if isinstance(a, np.ndarray))
    print(f"inputs: {arrays}")
    print("output matches NumPy" if matches else "output DIFFERS from NumPy")
    reporter(result)
    for document in reporter.documents:
        document["matches"] = matches
    return CLEAN if matches else FOUND_ERRORS


def _run_script(path: Path, arguments: list[str], chip: Chip, reporter: _Reporter) -> int:
    try:
        with watching(reporter, chip):
            run_script(path, arguments)
    except KernelError:
        return FOUND_ERRORS  # its findings have been shown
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
