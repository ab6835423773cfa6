"""From options and files to the arguments of a kernel's `run`, going by its signatures."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from ascendsim.cli.array_files import Source, name_and_file
from ascendsim.cli.values import literal, parse_dtype, parse_shape, spelled
from ascendsim.diagnostics.wording import nearest
from ascendsim.host.options import whole_number

_OPTIONS: dict[str, Callable[[Any], Any]] = {
    "shape": parse_shape,
    "dtype": parse_dtype,
    "seed": lambda seed: whole_number("--seed", seed, 0),
}
_HAVE_A_FLAG = (*_OPTIONS, "chip", "block_dim", "l2", "jitter_seed")


def _defaults(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.kind != each.VAR_KEYWORD}


class Parameters:
    """What a kernel takes. Its `example` returns the leading arguments of its `run`."""

    def __init__(self, name: str, module: ModuleType) -> None:
        self._name, self._module = name, module
        self._of_run, self._of_example = _defaults(module.run), _defaults(module.example)
        self.options = {key: self._of_example[key] for key in _OPTIONS if key in self._of_example}

    def example(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        return dict(zip(self._of_run, self._module.example(**keywords), strict=False))

    @cached_property
    def _usual(self) -> dict[str, Any]:
        return self._of_run | self.example({})

    @cached_property
    def inputs(self) -> list[str]:
        return [key for key, value in self._usual.items() if isinstance(value, np.ndarray)]

    @cached_property
    def attributes(self) -> dict[str, Any]:
        """What `--set` may name, with the defaults."""
        sizes = {key: value for key, value in self._of_example.items() if key not in _OPTIONS}
        return sizes | {key: value for key, value in self._usual.items() if key not in self.inputs}

    def sources(self, texts: Sequence[str]) -> dict[str, Source]:
        """The files of `--input`. One without a name is the first input that has no file yet."""
        found: dict[str, Source] = {}
        for text in texts:
            name, file = name_and_file(text, self._of_run)
            name = name or next((key for key in self.inputs if key not in found), "")
            if not name or name in found:
                raise ValueError(f"--input {text} is one too many for {', '.join(self.inputs)}")
            if name not in self._of_run:
                raise ValueError(
                    f"{self._name} has no input {name!r}; {nearest(name, self.inputs)}"
                )
            found[name] = Source.parse(file)
        missing = (
            [f"--input {key}=FILE" for key in self.inputs if key not in found] if found else []
        )
        if missing:
            raise ValueError(f"{self._name} also needs {' '.join(missing)}")
        return found

    def arguments(
        self, options: Mapping[str, Any], settings: Sequence[str], sources: Mapping[str, Source]
    ) -> dict[str, Any]:
        """The example for `options`, with `settings` and the files in place of its parts."""
        if unknown := options.keys() - self.options.keys():
            raise ValueError(f"{self._name} does not take --{min(unknown)}")
        keywords = {key: _OPTIONS[key](value) for key, value in options.items()}
        attributes: dict[str, Any] = {}
        for name, value in map(self._setting, settings):
            (attributes if name in self._of_run else keywords)[name] = value
        arguments = self.example(keywords) | attributes
        for name, source in sources.items():
            like = arguments.get(name) if name in self.inputs else None
            # A .npy must not contradict the options, unless it has a description of its own.
            if like is not None and source.dtype is None and "dtype" in options:
                source = source._replace(dtype=like.dtype)
            if like is not None and source.shape is None and "shape" in options:
                source = source._replace(shape=like.shape)
            arguments[name] = source.read(like)
        return arguments

    def _setting(self, text: str) -> tuple[str, Any]:
        name, _, written = (part.strip() for part in text.partition("="))
        name = name.replace("-", "_")
        if name not in self.attributes:
            raise ValueError(f"{self._name} has no attribute {name!r}; {self._instead_of(name)}")
        default = self.attributes[name]
        if not written:
            raise ValueError(f"--set expects NAME=VALUE, such as {name}={spelled(default)}")
        value = literal(written)
        if isinstance(default, bool) and value not in (True, False):
            raise ValueError(f"--set {name} must be true or false, got {written!r}")
        return name, parse_dtype(written) if name.endswith("dtype") and value else value

    def _instead_of(self, name: str) -> str:
        if name in _HAVE_A_FLAG:
            return f"use --{name.replace('_', '-')}"
        if name in self.inputs:
            return f"use --input {name}=FILE"
        return nearest(name, self.attributes) if self.attributes else "it has none"
