"""`ascendsim sweep` on a C++ program or an operator. Each point is a job as `run` would have it."""

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve, frozen

from ascendsim.chips import Chip
from ascendsim.cli.array_files import Source, name_and_file
from ascendsim.cli.jobs import Job
from ascendsim.cli.operator_jobs import OperatorJob, flattened, split_target
from ascendsim.cli.running import is_source
from ascendsim.cli.values import axis, items
from ascendsim.frontends.cpp.module import options_of, source_files
from ascendsim.frontends.operators.programs import run_program
from ascendsim.frontends.operators.project import Project
from ascendsim.memory.dtypes import FLOATS, Array
from ascendsim.report.result import Result
from ascendsim.testing import assert_close
from ascendsim.tuning.points import judged

_UNDEFINED = "-"
# Another tiling adds in another order. This share of the largest output allows for that.
_ROUNDING = 0.01

# A worker's last job without --tiling, and its outputs.
_references: dict[str, list[Array]] = {}


@frozen
class Trial:
    """Called with one point's settings, in a worker."""

    targets: list[str]
    arguments: list[str]
    chip: Chip
    job: Job  # what all points share
    options: dict[str, str]  # for each axis, the option that named it

    def macros(self) -> list[str]:
        return [name for name, option in self.options.items() if option == "-D"]

    def files(self) -> list[Path]:
        """Those that the command reads."""
        inputs = [name_and_file(text, ())[1] for text in self.job.inputs]
        arrays = [Source.parse(text).path for text in (*inputs, *self.job.goldens)]
        return [*filter(Path.is_file, map(Path, self.targets)), *arrays]

    def __call__(self, /, **settings: Any) -> Result | list[Result]:
        job = _with(
            self.job, [(self.options[name], name, value) for name, value in settings.items()]
        )
        chip = (
            Chip.load(str(settings["chip"])) if self.options.get("chip") == "--chip" else self.chip
        )
        with redirect_stdout(io.StringIO()):  # the table tells what matters
            if not is_source(self.targets[0]):
                return _operator_point(self.targets[0], job, chip)
            return run_program(
                self.targets,
                self.arguments,
                include=job.build.include,
                define=job.build.macros(),
                auto_sync=job.build.auto_sync,
                **job.launch_options,
                chip=chip,
                data=not job.no_data,
                trace=False,
            )


def planned(
    targets: list[str], arguments: list[str], chips: str | None, job: Job
) -> tuple[Trial, dict[str, list[Any]]]:
    """A name with several values is an axis. What is wrong for every point is raised here."""
    job.check()
    options_of(job.build.include, None)
    if is_source(targets[0]):
        source_files(name for name in targets if is_source(name))
    else:
        Project(Path(split_target(targets[0])[0]))
    names = items(chips) if chips else []
    loaded = [Chip.load(name) for name in names] or [Chip.load()]
    given = [("-D", *_macro(text)) for text in job.build.define]
    given += [("--set", *axis("--set", text)) for text in job.settings]
    given += [("--tiling", *axis("--tiling", text)) for text in job.tiling]
    given += [("--chip", "chip", names)] * (len(names) > 1)

    fixed, options, grid = [], {}, {}
    for position, (option, name, values) in enumerate(given):
        if any(name == earlier for _, earlier, _ in given[:position]):
            raise ValueError(f"`{name}` is named twice; list all its values at once")
        if len(values) == 1:
            fixed.append((option, name, values[0]))
        else:
            options[name], grid[name] = option, list(map(_number_or_text, values))
    if not grid:
        raise ValueError(
            "there is nothing to vary: give -D NAME=V1,V2, or for an operator --tiling FIELD=V1,V2"
        )
    bare = evolve(job, settings=[], tiling=[], build=job.build._replace(define=[]))
    return Trial(targets, arguments, loaded[0], _with(bare, fixed), options), grid


def _macro(text: str) -> tuple[str, list[str]]:
    name, equals, value = text.partition("=")
    return axis("-D", text) if value else (name, ["" if equals else "1"])


def _number_or_text(text: str) -> Any:
    """A number only if it is spelled the same again, since the compiler gets the spelling."""
    for kind in (int, float):
        with suppress(ValueError):
            if str(kind(text)) == text:
                return kind(text)
    return text


def _with(job: Job, settings: Sequence[tuple[str, str, Any]]) -> Job:
    """`settings` are options, names and values."""

    def of(wanted: str) -> list[str]:
        return [
            f"{name}={value}"
            for option, name, value in settings
            if option == wanted and value != _UNDEFINED
        ]

    return evolve(
        job,
        settings=[*job.settings, *of("--set")],
        tiling=[*job.tiling, *of("--tiling")],
        build=job.build._replace(define=[*job.build.define, *of("-D")]),
    )


def _operator_point(target: str, job: Job, chip: Chip) -> Result:
    """A tiling that the kernel was not written for may well be fast, and wrong."""
    ready = OperatorJob(target, job)
    _, outputs, result = ready.run(chip=chip, trace=False)
    if job.no_data or judged({}, [result]).status != "ok":
        return result
    arrays = flattened(outputs)
    for source, array in zip(ready.goldens, arrays, strict=False):
        _check(array, source.read(array), job.tolerances, str(source.path))
    if job.tiling and not job.goldens:
        for array, expected in zip(arrays, _reference(target, job, chip), strict=False):
            _check(array, expected, _lenient(expected), "that of the operator's own tiling")
    return result


def _reference(target: str, job: Job, chip: Chip) -> list[Array]:
    """The outputs under the tiling function's own choices, if those run without errors."""
    own = evolve(job, tiling=[])
    key = repr((target, own, chip))
    if (arrays := _references.get(key)) is None:
        _, outputs, result = OperatorJob(target, own).run(chip=chip, trace=False)
        _references.clear()
        arrays = _references[key] = flattened(outputs) if result.ok else []
    return arrays


def _lenient(expected: Array) -> dict[str, float]:
    if expected.dtype not in FLOATS:
        return {}
    sizes = np.abs(expected.astype(np.float64))
    return {"atol": _ROUNDING * float(sizes.max(initial=0, where=np.isfinite(sizes)))}


def _check(output: Array, expected: Array, tolerances: Mapping[str, Any], what: str) -> None:
    try:
        assert_close(output, expected, **tolerances)
    except AssertionError as error:
        first_line = str(error).partition("\n")[0]
        raise AssertionError(f"the output differs from {what}: {first_line}") from None
