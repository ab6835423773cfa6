"""Running one of the installed kernels, and judging its output."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from attrs import frozen

from ascendsim.chips import Chip
from ascendsim.cli.arguments import Parameters
from ascendsim.cli.array_files import Source, check_suffix, write_array
from ascendsim.cli.reporting import Reporter
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS
from ascendsim.cli.values import spelled
from ascendsim.memory.dtypes import Array
from ascendsim.testing import assert_close


class BuildFlags(NamedTuple):
    """The options that only C++ takes, as they were typed."""

    include: Sequence[Path] = ()
    define: Sequence[str] = ()
    auto_sync: bool = True

    def are_given(self) -> bool:
        return bool(self.include or self.define or not self.auto_sync)

    def macros(self) -> dict[str, str]:
        pairs = (text.partition("=") for text in self.define)
        return {name: value if equals else "1" for name, equals, value in pairs}


@frozen
class Job:
    """The options that only a kernel takes, as they were typed."""

    options: dict[str, Any]
    settings: list[str]
    tiling: list[str]
    inputs: list[str]
    outputs: list[Path]
    goldens: list[str]
    tolerances: dict[str, float]
    launch_options: dict[str, Any]
    no_data: bool
    build: BuildFlags

    def flags(self) -> list[str]:
        """Those that were given."""
        others = {
            "set": self.settings,
            "tiling": self.tiling,
            "input": self.inputs,
            "output": self.outputs,
            "golden": self.goldens,
            "no_data": self.no_data,
        }
        names = [*self.options, *self.tolerances, *self.launch_options, *filter(others.get, others)]
        return [f"--{name.replace('_', '-')}" for name in names]

    def check(self) -> None:
        if self.no_data and (self.outputs or self.goldens):
            raise ValueError("--no-data computes no output to save or compare; leave it out")
        if self.tolerances and not self.goldens:
            raise ValueError("--rtol, --atol and --max-mismatch need --golden FILE")
        assert_close(0, 0, **self.tolerances)  # refuses a bad tolerance
        for path in self.outputs:
            check_suffix(path)


def run_kernel(name: str, module: ModuleType, job: Job, chip: Chip, reporter: Reporter) -> int:
    """Whatever can be wrong with the job is raised before the simulation starts."""
    job.check()
    parameters = Parameters(name, module)
    inputs, goldens = parameters.sources(job.inputs), [Source.parse(text) for text in job.goldens]
    reporter.check_paths([each.path for each in (*inputs.values(), *goldens)], job.outputs)
    arguments = parameters.arguments(job.options, job.settings, inputs)
    expected = cache(lambda: module.reference(**arguments))
    for flag, files in (("--output", job.outputs), ("--golden", goldens)):
        if files and len(files) != (count := len(_arrays(expected()))):
            raise ValueError(f"give {flag} once for each output: {name} has {count}")
    wanted = _read_goldens(goldens, _arrays(expected())) if goldens else []

    output, result = module.run(
        **arguments, **job.launch_options, chip=chip, check="report", data=not job.no_data
    )

    for path, array in zip(job.outputs, _arrays(output), strict=False):
        reporter.write(path, write_array, array)
    matches = None if job.no_data else bool(module.matches(output, expected()))
    differences = _differences(module, output, wanted, job.tolerances) if goldens else []
    compared = [
        {"file": str(source.path), "matches": difference is None, "difference": difference}
        for source, difference in zip(goldens, differences, strict=True)
    ]
    reporter.add(result, matches=matches, golden=compared)

    print("inputs:", ", ".join(f"{key}={spelled(value)}" for key, value in arguments.items()))
    if matches is not None:
        print("output matches NumPy" if matches else "output DIFFERS from NumPy")
    for source, difference in zip(goldens, differences, strict=True):
        verdict = f"DIFFERS from {source.path}: {difference}" if difference else None
        print("output", verdict or f"matches {source.path}")
    return FOUND_ERRORS if matches is False or any(differences) else CLEAN


def _arrays(output: Any) -> tuple[Array, ...]:
    return output if isinstance(output, tuple) else (output,)


def _read_goldens(sources: Sequence[Source], outputs: Sequence[Array]) -> list[Array]:
    goldens = []
    for source, output in zip(sources, outputs, strict=True):
        golden = source.read(output)
        if golden.shape != output.shape:
            raise ValueError(
                f"{source.path} holds {spelled(golden)}, but the output is {spelled(output)}"
            )
        goldens.append(golden)
    return goldens


def _differences(
    module: ModuleType, output: Any, goldens: Sequence[Array], tolerances: dict[str, float]
) -> list[str | None]:
    """For each output, how it differs from its golden array, if it does."""
    # Long sums miss the usual tolerances near zero, so the kernel's own measure also counts.
    golden = tuple(goldens) if isinstance(output, tuple) else goldens[0]
    if not tolerances and module.matches(output, golden):
        return [None] * len(goldens)
    differences: list[str | None] = []
    for pair in zip(_arrays(output), goldens, strict=True):
        try:
            assert_close(*pair, **tolerances)
            differences.append(None)
        except AssertionError as difference:
            differences.append(str(difference))
    return differences
