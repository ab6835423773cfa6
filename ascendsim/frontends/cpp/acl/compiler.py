"""Kernels that a program compiles as it runs, with `aclrtc`. A "binary" is a program's number."""

from pathlib import Path

from attrs import define, field

from ascendsim.frontends.cpp import cache
from ascendsim.frontends.cpp.acl.launches import Launches, Staged
from ascendsim.frontends.cpp.acl.status import (
    INVALID_PARAMETER,
    SUCCESS,
    Status,
    c_string,
    may_refuse,
)
from ascendsim.frontends.cpp.device import DeviceBuild, build_device
from ascendsim.frontends.cpp.errors import CompileError
from ascendsim.frontends.cpp.kernels import KernelInfo
from ascendsim.frontends.cpp.options import Options


@define
class _Program:
    source: Path
    expressions: list[str] = field(factory=list)
    kernels: dict[str, tuple[DeviceBuild, KernelInfo]] = field(factory=dict)
    log: str = ""


class Compiler:
    def __init__(self, status: Status, launches: Launches) -> None:
        self.status, self._launches = status, launches
        self._programs: list[_Program] = []
        self._functions: list[tuple[DeviceBuild, KernelInfo]] = []

    def create_program(self, text: str, name: str, headers: list[str], names: list[str]) -> int:
        """Its text is kept in files, so that findings can show its lines."""
        name = Path(name).name or "program.asc"
        files = {**dict(zip(names, headers, strict=True)), name: text}

        def write(folder: Path) -> None:
            for path, contents in files.items():
                if (target := (folder / path).resolve()).is_relative_to(folder.resolve()):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_text(contents, encoding="utf-8")

        self._programs.append(_Program(cache.folder("sources", cache.digest(files), write) / name))
        return len(self._programs)

    def add_expression(self, number: int, expression: str) -> None:
        self._programs[number - 1].expressions.append(expression)

    def compile_program(self, number: int, flags: list[str]) -> int:
        program = self._programs[number - 1]
        macros = [flag[2:].partition("=") for flag in flags if flag.startswith("-D")]
        include = [flag[2:] for flag in flags if flag.startswith("-I")]
        options = Options(include, {name: value or "1" for name, _, value in macros})
        try:
            for wanted in [*program.expressions] or (None,):
                build = build_device([program.source], options, wanted)
                for info in build.kernels:
                    name = wanted if wanted and info.symbol == build.wanted else info.name
                    program.kernels[name] = build, info
        except CompileError as error:
            program.log = self.status.message = str(error)
            return INVALID_PARAMETER
        return SUCCESS

    def log_size(self, number: int) -> int:
        return len(self._programs[number - 1].log.encode(errors="replace")) + 1

    def log(self, number: int) -> bytes:
        return c_string(self._programs[number - 1].log, self.log_size(number))

    def find_function(self, number: int, name: str) -> int:
        """Its number, or 0."""
        if not 0 < number <= len(self._programs) or name not in self._programs[number - 1].kernels:
            self.status.message = f"the binary has no kernel `{name}`"
            return 0
        self._functions.append(self._programs[number - 1].kernels[name])
        return len(self._functions)

    @may_refuse
    def choose_function(self, number: int) -> None:
        if not 0 < number <= len(self._functions):
            raise ValueError("the handle is not from aclrtBinaryGetFunction")
        self._launches.staged = Staged(*self._functions[number - 1], [])
