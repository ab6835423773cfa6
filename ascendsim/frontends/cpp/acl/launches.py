"""A program's launches. Each runs to its end at once, unless it is captured into a graph."""

import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from attrs import evolve

from ascendsim.diagnostics import Finding
from ascendsim.diagnostics.wording import nearest
from ascendsim.frontends.cpp.acl.memory import DeviceMemory, state
from ascendsim.frontends.cpp.acl.status import CORE_EXCEPTION, Status, may_refuse
from ascendsim.frontends.cpp.addresses import AddressMap
from ascendsim.frontends.cpp.arguments import packed
from ascendsim.frontends.cpp.debug_info import is_pointer
from ascendsim.frontends.cpp.device import DeviceBuild
from ascendsim.frontends.cpp.kernels import KernelInfo
from ascendsim.frontends.cpp.module import CompiledKernel
from ascendsim.host.empties import SCRATCH_NAME
from ascendsim.host.launching import launch
from ascendsim.memory.dtypes import U8, DType
from ascendsim.pipes import options as launch_options
from ascendsim.pipes.frontend import FrontEnd
from ascendsim.report.result import Result

# By `KernelMode` of CPU debugging.
_MODES = ("MIX_AIC_1_2", "AIC_ONLY", "MIX_AIV_1_0", "MIX_AIC_1_1")
_SCRATCH_FROM_PYTHON = "allocate it with `ascendsim.empty(..., scratch=True)`"
_SCRATCH_BY_NAME = "put `workspace`, `scratch` or `tmp` in the name of its parameter"

# A launch that lacks only the options which the whole program shares.
Pending: TypeAlias = Callable[..., Result]


class Staged(NamedTuple):
    """A kernel, and the arguments that it has been given so far."""

    build: DeviceBuild
    info: KernelInfo
    arguments: list[bytes]

    @property
    def remaining(self) -> list[tuple[str, DType]]:
        return list(self.info.parameters.items())[len(self.arguments) :]


class Launches:
    def __init__(
        self,
        status: Status,
        memory: DeviceMemory,
        build: DeviceBuild | None,
        auto_sync: bool,
        options: Mapping[str, Any],
    ) -> None:
        self.status, self._memory, self._build = status, memory, build
        self._auto_sync, self._options = auto_sync, options
        self.staged: Staged | None = None
        self._tiling_key, self._mode = 0, ""
        self._elapsed_us = 0.0
        # A step of a graph is a launch, or the address of a step of the host's.
        self._graphs: list[list[Pending | int]] = []
        self._is_capturing = False

    def elapsed_ms(self) -> float:
        return self._elapsed_us / 1000

    def set_tiling_key(self, key: int) -> None:
        self._tiling_key = key

    def set_kernel_mode(self, mode: int) -> None:
        self._mode = _MODES[mode]

    def stage(self, signature: str, arguments: list[memoryview]) -> None:
        self.staged = None
        for info in self._build.kernels if self._build else ():
            if self._build and info.signature == signature:
                # A parameter without a name comes as a zero of any size.
                pairs = zip(arguments, info.parameters.values(), strict=True)
                raw = [bytes(each).ljust(kind.itemsize, b"\0") for each, kind in pairs]
                self.staged = Staged(self._build, info, raw)

    @may_refuse
    def choose(self, name: str) -> None:
        """Stage a kernel by its name. Its arguments follow one by one."""
        kernels = {each.name: each for each in (self._build.kernels if self._build else ())}
        if self._build is None or name not in kernels:
            raise ValueError(f"there is no kernel `{name}`; {nearest(name, list(kernels))}")
        self.staged = Staged(self._build, kernels[name], [])

    def next_parameter(self) -> tuple[int, bool]:
        """Its size, or 0 if there is none, and whether it is a struct."""
        if not self.staged or not self.staged.remaining:
            return 0, False
        _, kind = self.staged.remaining[0]
        return kind.itemsize, kind.names is not None

    @may_refuse
    def add_argument(self, value: Any) -> None:
        assert self.staged
        if not self.staged.remaining:
            info = self.staged.info
            raise ValueError(f"{info.name} takes only {len(info.parameters)} arguments")
        name, kind = self.staged.remaining[0]
        is_raw = isinstance(value, memoryview) and len(value) == kind.itemsize
        self.staged.arguments.append(bytes(value) if is_raw else packed(name, value, kind))

    @may_refuse
    def launch(self, blocks: int) -> None:
        staged, self.staged = self.staged, None
        if staged is None:
            raise ValueError("this kernel was not compiled for the device; is it behind an `#if`?")
        if staged.remaining:
            raise ValueError(f"{staged.info.name} lacks its argument `{staged.remaining[0][0]}`")
        self.submit(partial(self._launch_staged, staged, blocks))

    def _launch_staged(self, staged: Staged, blocks: int, **options: Any) -> Result:
        kernel = _StagedKernel(staged, self._auto_sync, self._memory, self._mode)
        return launch(kernel, block_dim=blocks, tiling_key=self._tiling_key, **options)

    def submit(self, pending: Pending) -> None:
        if self._is_capturing:
            self._graphs[-1].append(pending)
        else:
            self._run(pending)

    def _run(self, pending: Pending) -> None:
        result = pending(check="report", **self._options)
        self._elapsed_us += result.duration_us
        if self.status.listener:
            self.status.listener(result)
        for finding in result.findings:
            if finding.fatal:
                self.status.code, self.status.message = CORE_EXCEPTION, finding.message

    def begin_capture(self) -> None:
        self._graphs.append([])
        self._is_capturing = True

    def end_capture(self) -> int:
        """Gives the graph's number, from 1."""
        self._is_capturing = False
        return len(self._graphs)

    def capture(self, step: int) -> bool:
        """Whether the host's step is left for later."""
        if self._is_capturing:
            self._graphs[-1].append(step)
        return self._is_capturing

    def run_step(self, graph: int, index: int) -> tuple[bool, int]:
        """Whether there is such a step, and its address if it is the host's to run."""
        steps = self._graphs[graph - 1][index:] if 0 < graph <= len(self._graphs) else []
        if steps and not isinstance(steps[0], int):
            self._run(steps[0])
        return bool(steps), steps[0] if steps and isinstance(steps[0], int) else 0


class _StagedKernel(CompiledKernel):
    """A kernel with its arguments as the program gave them. All of device memory is its GM."""

    def __init__(self, staged: Staged, auto_sync: bool, memory: DeviceMemory, mode: str) -> None:
        build, info, arguments = staged
        self._arguments, self._memory, self._mode = arguments, memory, mode
        super().__init__(build, info, auto_sync)
        self._pointers = {
            name: struct.unpack("Q", raw)[0]
            for (name, kind), raw in zip(info.parameters.items(), arguments, strict=True)
            if is_pointer(kind)
        }
        self._names: dict[int, str] = {}
        for name, address in self._pointers.items():
            if (start := memory.start_of(address)) is not None:
                self._names.setdefault(start, name)
        for number, start in enumerate(memory.allocations, 1):
            self._names.setdefault(start, f"allocation {number}")

    def _type_for(self, tiling_key: int) -> str:
        declared = super()._type_for(tiling_key)
        return self._mode if self._mode and not self._info.types else declared

    def _reworded(self, finding: Finding) -> Finding:
        return evolve(finding, help=finding.help.replace(_SCRATCH_FROM_PYTHON, _SCRATCH_BY_NAME))

    def _bind(self, args: Sequence[Any]) -> dict[str, Any]:
        arrays = {name: self._memory.allocations[start] for start, name in self._names.items()}
        for name, array in arrays.items():
            # A program does not say which allocations are scratch, but its kernels' parameters do.
            if array.size and SCRATCH_NAME.search(name):
                state(array).scratch = True
        return arrays

    @contextmanager
    def _front_end(
        self, arguments: Sequence[Any], options: launch_options.Options
    ) -> Iterator[FrontEnd]:
        addresses = AddressMap(dict(zip(self._names, arguments, strict=True)))
        workspace = self._pointers.get(self._info.system_workspace or "workspace", 0)
        with self._players(self._arguments, addresses, addresses.in_gm(workspace, U8)) as front_end:
            yield front_end
