"""Running an operator project on files or random inputs, and judging its outputs."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve

from ascendsim.chips import Chip
from ascendsim.cli.array_files import Source, name_and_file, write_array
from ascendsim.cli.jobs import Job
from ascendsim.cli.reporting import Reporter
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, refusing
from ascendsim.cli.values import literal, parse_dtype, parse_shape, spelled
from ascendsim.diagnostics.wording import nearest
from ascendsim.frontends.cpp.errors import CompileError
from ascendsim.frontends.operators.calls import OutputNeededError
from ascendsim.frontends.operators.definition import Definition
from ascendsim.frontends.operators.operator import load_operator
from ascendsim.frontends.operators.type_codes import DTYPES, code_of
from ascendsim.host.empties import empty
from ascendsim.host.options import whole_number
from ascendsim.memory.dtypes import Array
from ascendsim.report.result import Result
from ascendsim.testing import assert_close


def run_operator(target: str, job: Job, chip: Chip, reporter: Reporter) -> int:
    with refusing():
        try:
            return _run(target, job, chip, reporter)
        except CompileError as error:
            print(error, file=sys.stderr)
            return WRONG_USE
        except OutputNeededError as error:
            remedy = "describe each output, as in --output y.npy:float32:8,16"
            raise ValueError(f"{error.reason}; {remedy}") from None


class OperatorJob:
    """An operator whose host code is built, and the files that `job` names."""

    def __init__(self, target: str, job: Job) -> None:
        self._job = job
        self.saved = [Source.parse(str(path)) for path in job.outputs]
        self.goldens = [Source.parse(text) for text in job.goldens]
        evolve(job, outputs=[each.path for each in self.saved]).check()
        folder, name = split_target(target)
        self._operator = load_operator(
            folder,
            include=job.build.include,
            define=job.build.macros(),
            name=name,
            auto_sync=None if job.build.auto_sync else False,
        )
        self.definition = self._operator._definition
        self._files = _input_files(self.definition, job.inputs)
        self.read = [each.path for group in (*self._files.values(), self.goldens) for each in group]

    def run(self, **options: Any) -> tuple[list[Any], tuple[Any, ...], Result]:
        """The inputs, the outputs and the result."""
        job, definition = self._job, self.definition
        attributes, numbers = _settings(definition, job.settings)
        inputs = _inputs(definition, job.options, self._files, numbers)
        outputs, result = self._operator.run(
            *inputs,
            attributes=attributes,
            outputs=_described_outputs(definition, self.saved, self.goldens),
            tiling={name: literal(value) for name, value in _assignments("--tiling", job.tiling)},
            **job.launch_options,
            **options,
            check="report",
            data=not job.no_data,
        )
        return inputs, outputs, result


def _run(target: str, job: Job, chip: Chip, reporter: Reporter) -> int:
    ready = OperatorJob(target, job)
    definition, saved, goldens = ready.definition, ready.saved, ready.goldens
    reporter.check_paths(ready.read, [each.path for each in saved])

    inputs, outputs, result = ready.run(chip=chip)

    arrays = flattened(outputs)
    for source, array in zip(saved, arrays, strict=False):
        reporter.write(source.path, write_array, array)
    compared = [_compare(*pair, job.tolerances) for pair in zip(goldens, arrays, strict=False)]
    reporter.add(result, golden=compared)
    for label, ports, values in (
        ("inputs", definition.inputs, inputs),
        ("outputs", definition.outputs, outputs),
    ):
        named = zip(ports, values, strict=True)
        print(f"{label}:", ", ".join(f"{port.name}={_spelled(value)}" for port, value in named))
    for each in compared:
        verdict = "matches {file}" if each["matches"] else "DIFFERS from {file}: {difference}"
        print("output", verdict.format(**each))
    return CLEAN if all(each["matches"] for each in compared) else FOUND_ERRORS


def split_target(target: str) -> tuple[str, str | None]:
    folder, colon, name = target.rpartition(":")
    return (folder, name) if colon and not Path(target).is_dir() else (target, None)


def flattened(outputs: Sequence[Any]) -> list[Array]:
    return [each for output in outputs for each in _listed(output)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _spelled(value: Any) -> str:
    return "+".join(map(spelled, _listed(value)))


def _input_files(definition: Definition, texts: Sequence[str]) -> dict[str, list[Source]]:
    """A file without a name is the first input that has none yet. A dynamic one takes several."""
    ports = {port.name: port for port in definition.inputs}
    files: dict[str, list[Source]] = defaultdict(list)
    for text in texts:
        name, file = name_and_file(text, ports)
        name = name or next((each for each in ports if each not in files), "")
        if name and name not in ports:
            raise ValueError(f"{definition.name} has no input {name!r}; {nearest(name, ports)}")
        if not name or (name in files and not ports[name].dynamic):
            raise ValueError(f"--input {text} is one too many for {', '.join(ports)}")
        files[name].append(Source.parse(file))
    return files


def _assignments(option: str, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, equals, written = (part.strip() for part in text.partition("="))
        if not (name and equals):
            raise ValueError(f"{option} expects NAME=VALUE, got {text!r}")
        yield name, written


def _settings(
    definition: Definition, texts: Sequence[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The attributes of `--set`, and the inputs that it gives as plain numbers."""
    known = {each.name: each for each in definition.attributes}
    attributes: dict[str, Any] = {}
    numbers = {}
    for name, written in _assignments("--set", texts):
        if name in known and known[name].item == "String":
            attributes[name] = written
            continue
        value = literal(written)
        if name in known and known[name].depth and np.isscalar(value):
            attributes[name] = [value]
        elif name not in known and any(name == port.name for port in definition.inputs):
            numbers[name] = value
        else:
            attributes[name] = value
    return attributes, numbers


def _inputs(
    definition: Definition,
    options: Mapping[str, Any],
    files: Mapping[str, list[Source]],
    numbers: Mapping[str, Any],
) -> list[Any]:
    """With `--shape`, required inputs that have no file are random."""
    shape = parse_shape(options["shape"]) if "shape" in options else None
    dtype = parse_dtype(options["dtype"]) if "dtype" in options else None
    columns = definition.columns
    column = next((c for c in columns if dtype and code_of(dtype) in c.types[:1]), columns[0])
    random = np.random.default_rng(whole_number("--seed", options.get("seed", 0), 0))
    inputs, missing = [], []
    for port, kind, usual in zip(definition.inputs, column.types, columns[0].types, strict=False):
        own = dtype if dtype and usual == columns[0].types[0] else DTYPES.get(kind)
        like = np.broadcast_to(np.zeros((), own), shape) if shape else None
        arrays = [source.read(like) for source in files.get(port.name, ())]
        if not (arrays or port.optional or port.name in numbers):
            if like is None:
                missing.append(f"--input {port.name}=FILE")
            else:
                arrays = [random.uniform(-2, 2, like.shape).astype(like.dtype)]
        inputs.append(numbers.get(port.name, arrays if port.dynamic else next(iter(arrays), None)))
    if missing:
        raise ValueError(f"{definition.name} needs {' '.join(missing)}, or --shape for random ones")
    return inputs


def _described_outputs(
    definition: Definition, saved: Sequence[Source], goldens: Sequence[Source]
) -> list[Any] | None:
    """Arrays for the outputs that `--output FILE:TYPE:N,N` describes in full."""
    ports = definition.outputs
    is_list = len(ports) == 1 and ports[0].dynamic
    for flag, files in (("--output", saved), ("--golden", goldens)):
        if files and len(files) != len(ports) and not is_list:
            raise ValueError(
                f"give {flag} once for each output: {definition.name} has {len(ports)}"
            )
    arrays = [
        empty(each.shape, each.dtype) if each.shape and each.dtype else None for each in saved
    ]
    return arrays if any(each is not None for each in arrays) else None


def _compare(source: Source, output: Array, tolerances: Mapping[str, Any]) -> dict[str, Any]:
    try:
        assert_close(output, source.read(output), **tolerances)
        difference = None
    except AssertionError as error:
        difference = str(error)
    return {"file": str(source.path), "matches": difference is None, "difference": difference}
