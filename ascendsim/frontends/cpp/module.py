"""Compiled C++, and its kernels."""

import os
import struct
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np

from ascendsim.cce import Pointer
from ascendsim.diagnostics import Location
from ascendsim.diagnostics.wording import counted, nearest
from ascendsim.frontends.cpp.addresses import AddressMap
from ascendsim.frontends.cpp.arguments import ByValue, by_value, is_fields, packed
from ascendsim.frontends.cpp.debug_info import is_pointer, pointee_of
from ascendsim.frontends.cpp.device import DeviceBuild, build_device
from ascendsim.frontends.cpp.errors import CompileError
from ascendsim.frontends.cpp.kernels import KernelInfo
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.cpp.player import CompiledFrontEnd
from ascendsim.frontends.cpp.tilings import layouts_of, tiling_data
from ascendsim.frontends.python.kernels import Kernel
from ascendsim.memory.dtypes import U8, DType
from ascendsim.pipes import options as launch_options
from ascendsim.pipes.frontend import FrontEnd

FilePath: TypeAlias = str | os.PathLike[str]


class CompiledKernel(Kernel):
    """A `__global__` function."""

    def __init__(self, build: DeviceBuild, info: KernelInfo, auto_sync: bool) -> None:
        self._build, self._info = build, info
        self.name, self.auto_sync = info.name, auto_sync
        self.type = self._type_for(0)

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError(
            f"run the kernel with ascendsim.launch({self.name}, ...), not by calling it"
        )

    def _type_for(self, tiling_key: int) -> str:
        return self._build.type_of(self._info.symbol, tiling_key)

    def _definition(self) -> Location:
        return Location(*self._info.definition)

    def _parameter_names(self) -> Collection[str]:
        return self._info.parameters.keys()

    def _bind(self, args: Sequence[Any]) -> dict[str, Any]:
        parameters = self._info.parameters
        if len(args) != len(parameters):
            raise TypeError(
                f"{self.name} takes {counted(len(parameters), 'argument')} "
                f"({', '.join(parameters)}), but got {len(args)}"
            )
        bound = {
            name: (self._pointed_at if is_pointer(kind) else by_value)(name, value, kind)
            for (name, kind), value in zip(parameters.items(), args, strict=True)
        }
        structs = [each for each in bound.values() if isinstance(each, ByValue)]
        return bound | {name: array for each in structs for name, (_, array) in each.arrays.items()}

    def _pointed_at(self, name: str, value: Any, kind: DType) -> Any:
        """What becomes GM for a pointer parameter."""
        if (layouts := layouts_of(self._info)) and name == list(self._info.parameters)[-1]:
            return tiling_data(name, value, layouts)
        if not is_fields(value) or hasattr(value, "arrays"):
            return value
        pointee = pointee_of(kind)
        if pointee is None or pointee.names is None:
            raise TypeError(
                f"`{name}` does not point at a struct, so its fields are unknown; pass bytes or a "
                "structured array"
            )
        return np.frombuffer(packed(name, value, pointee), U8).copy()

    @contextmanager
    def _front_end(
        self, arguments: Sequence[Any], options: launch_options.Options
    ) -> Iterator[FrontEnd]:
        addresses = AddressMap()
        given = iter(arguments)
        named = {name: next(given) for name in self._info.parameters}
        raw = [
            _with_addresses(value, given, addresses)
            if isinstance(value, ByValue)
            else raw_argument(name, value, addresses)
            for name, value in named.items()
        ]
        workspace = named.get(self._info.system_workspace or "workspace")
        with self._players(raw, addresses, workspace) as front_end:
            yield front_end

    def _players(
        self, arguments: Sequence[bytes], addresses: AddressMap, workspace: object
    ) -> closing[CompiledFrontEnd]:
        pointer = workspace if isinstance(workspace, Pointer) and workspace else None
        images, symbol = self._build.images, self._info.symbol
        return closing(CompiledFrontEnd(images, symbol, arguments, addresses, pointer))


def _with_addresses(value: ByValue, pointers: Iterator[Any], addresses: AddressMap) -> bytes:
    raw = bytearray(value.raw)
    for name, (offset, _) in value.arrays.items():
        address = raw_argument(name, next(pointers), addresses)
        raw[offset : offset + len(address)] = address
    return bytes(raw)


def raw_argument(name: str, value: Any, addresses: AddressMap) -> bytes:
    if value is not None and not isinstance(value, Pointer):
        raise TypeError(f"`{name}` is a pointer: pass an array or None, not {type(value).__name__}")
    return struct.pack("Q", 0 if value is None else addresses.address_of(value))


class Module:
    """Each `__global__` function is an attribute. `module["name<16>"]` instantiates a template."""

    def __init__(self, paths: Sequence[Path], options: Options, auto_sync: bool) -> None:
        self._paths, self._options, self._auto_sync = paths, options, auto_sync
        self._build = build_device(paths, options)
        self._kernels: dict[str, Kernel] = {}
        # Kernels that share a name go by their signatures.
        self._namesakes: dict[str, list[str]] = {}
        counts = Counter(info.name for info in self._build.kernels)
        for info in self._build.kernels:
            key = info.name
            if counts[key] > 1:
                key = info.signature.removeprefix("void ")
                self._namesakes.setdefault(info.name, []).append(key)
            self._kernels[key] = CompiledKernel(self._build, info, auto_sync)

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("__") or "_kernels" not in vars(self):
            raise AttributeError(name)
        if name not in self._kernels:
            raise AttributeError(self._no_kernel(name))
        return self._kernels[name]

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            if "<" not in name and "::" not in name:
                raise KeyError(self._no_kernel(name))
            build = build_device(self._paths, self._options, wanted=name)
            found = [info for info in build.kernels if info.symbol == build.wanted]
            if not found:
                raise CompileError(f"error: `{name}` is not a `__global__` function")
            self._kernels[name] = CompiledKernel(build, found[0], self._auto_sync)
        return self._kernels[name]

    def _no_kernel(self, name: str) -> str:
        if name in self._namesakes:
            choices = " or ".join(f'module["{each}"]' for each in self._namesakes[name])
            return f"{self._paths[0].name} has several kernels named `{name}`; use {choices}"
        hint = (
            nearest(name, list(self._kernels)) if self._kernels else "it has only templates, if any"
        )
        return (
            f"{self._paths[0].name} has no kernel `{name}`; {hint}. "
            f'A template is instantiated as module["{name}<...>"]'
        )

    def __dir__(self) -> list[str]:
        return [name for name in self._kernels if name.isidentifier()]

    def __repr__(self) -> str:
        return f"<module of {self._paths[0].name}: {', '.join(self._kernels) or 'no kernels'}>"


def as_paths(given: FilePath | Iterable[FilePath]) -> list[FilePath]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def source_files(names: Iterable[FilePath]) -> list[Path]:
    paths = [Path(os.path.abspath(name)) for name in names]
    if not paths:
        raise ValueError("there is no source file to compile")
    for path in paths:
        if not path.is_file():
            raise FileNotFoundError(f"there is no source file {path}")
    return paths


def options_of(include: Sequence[FilePath], define: Mapping[str, object] | None) -> Options:
    for folder in include:
        if not os.path.isdir(folder):
            raise FileNotFoundError(f"there is no include folder {os.fspath(folder)}")
    if not isinstance(define, Mapping | None):
        raise TypeError(f'`define` must be a dict, such as {{"DTYPE_X": "half"}}; got {define!r}')
    return Options(include, define or {})
