"""Whole programs: their own `main`, its ACL calls and its launches."""

import re
import struct
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.chips import Chip
from ascendsim.cpp import headers
from ascendsim.cpp.addresses import AddressMap
from ascendsim.cpp.arguments import packed
from ascendsim.cpp.debug_info import is_pointer
from ascendsim.cpp.device import DeviceBuild, build_device
from ascendsim.cpp.device_memory import DeviceMemory, state
from ascendsim.cpp.host import Outcome, host_objects, link_host, run_host
from ascendsim.cpp.kernels import KernelInfo
from ascendsim.cpp.module import CompiledKernel
from ascendsim.cpp.source import Options
from ascendsim.diagnostics.wording import nearest
from ascendsim.host.launching import launch
from ascendsim.memory.dtypes import U8
from ascendsim.pipes import options as launch_options
from ascendsim.pipes.frontend import FrontEnd

# ACL's error codes.
_SUCCESS, _INVALID_PARAMETER, _CORE_EXCEPTION = 0, 107000, 507015
# By `KernelMode` of CPU debugging.
_MODES = ("MIX_AIC_1_2", "AIC_ONLY", "MIX_AIV_1_0", "MIX_AIC_1_1")
# A program does not say which allocations are scratch, but its kernels' parameters do.
_SCRATCH = re.compile(r"work|scratch|te?mp", re.IGNORECASE)


class Program:
    def __init__(self, paths: Sequence[Path], options: Options, auto_sync: bool = True) -> None:
        headers.include_folder()
        objects = host_objects(paths, options)
        on_device = [
            path for path, each in zip(paths, objects, strict=True) if each.has_device_code
        ]
        with ThreadPoolExecutor(1) as pool:
            executable = pool.submit(link_host, objects)
            self._build = build_device(on_device, options) if on_device else None
            self._executable = executable.result()
        self._auto_sync = auto_sync

    def run(self, arguments: Sequence[str], **options: Any) -> tuple[Outcome, int]:
        """`options` are for each launch. Also gives how many ACL calls were refused."""
        device = Device(self._build, self._auto_sync, options)
        services = {name: getattr(device, name) for name in dir(device) if name[0] != "_"}
        return run_host(self._executable, arguments, services), device.refusals


def _acl_call(method: Callable[..., int | None]) -> Callable[..., int]:
    """Its first operand is the name of the program's call. A refusal becomes an error code."""

    @wraps(method)
    def serve(self: "Device", call: str, *operands: Any) -> int:
        try:
            return method(self, *operands) or _SUCCESS
        except (ValueError, TypeError, MemoryError) as error:
            self.refusals += 1
            self._message = f"{call}: {error}"
            print(f"error: {self._message}", file=sys.stderr)
            return _INVALID_PARAMETER

    return serve


class Device:
    """The services that `acl/acl.h` and `entry.h` call. Each launch runs to its end at once."""

    def __init__(
        self, build: DeviceBuild | None, auto_sync: bool, options: Mapping[str, Any]
    ) -> None:
        self._build, self._auto_sync, self._options = build, auto_sync, options
        self._memory = DeviceMemory()
        self._staged: tuple[KernelInfo | None, list[bytes]] = None, []
        self._tiling_key, self._mode = 0, ""
        self._status, self._message = _SUCCESS, ""
        self._elapsed_us = 0.0
        self.refusals = 0

    def allocate(self, size: int) -> int:
        """0 if there is no room."""
        try:
            return self._memory.allocate(size)
        except (ValueError, MemoryError) as error:
            print(f"error: cannot allocate {size} bytes of device memory: {error}", file=sys.stderr)
            return 0

    @_acl_call
    def free(self, address: int) -> None:
        self._memory.free(address)

    @_acl_call
    def check(self, address: int, size: int, room: int) -> None:
        """Before a copy or a fill. An address of 0 is on the host."""
        if size > room:
            raise ValueError(f"the count of {size} bytes is more than the destination's {room}")
        if address and size:
            self._memory.view(address, size)

    def write(self, address: int, data: memoryview) -> None:
        self._memory.write(address, data)

    def read(self, address: int, size: int) -> Any:
        return self._memory.view(address, size)

    def copy(self, to: int, source: int, size: int) -> None:
        self._memory.copy(to, source, size)

    def fill(self, address: int, byte: int, size: int) -> None:
        self._memory.write(address, np.full(size, byte % 256, U8))

    def mirror(self, address: int, data: memoryview) -> None:
        """Memory that the host shares: only bytes that differ from the poison count as written."""
        self._memory.view(address, len(data))[:] = np.frombuffer(data, U8)

    def synchronize(self) -> int:
        return self._status

    def last_message(self, room: int) -> bytes:
        return self._message.encode()[: room - 1].ljust(room, b"\0")

    def soc_name(self, room: int) -> bytes:
        return f"Ascend{Chip.load(None).name}".encode()[: room - 1].ljust(room, b"\0")

    def core_count(self, is_vector: bool) -> int:
        chip = Chip.load(None)
        return chip.aiv_count if is_vector else chip.aic_count

    def elapsed_ms(self) -> float:
        return self._elapsed_us / 1000

    def set_tiling_key(self, key: int) -> None:
        self._tiling_key = key

    def set_kernel_mode(self, mode: int) -> None:
        self._mode = _MODES[mode]

    def stage(self, signature: str, arguments: list[memoryview]) -> None:
        kernels = self._build.kernels if self._build else []
        found = next((each for each in kernels if each.signature == signature), None)
        self._staged = found, [bytes(each) for each in arguments]
        self._message = self._message if found else f"`{signature}` was not compiled for the device"

    @_acl_call
    def choose(self, name: str) -> None:
        """Stage a kernel by its name. Its arguments follow one by one."""
        kernels = {each.name: each for each in (self._build.kernels if self._build else [])}
        self._staged = kernels.get(name), []
        if name not in kernels:
            raise ValueError(f"there is no kernel `{name}`; {nearest(name, list(kernels))}")

    def struct_size(self) -> int:
        """Of the next parameter, if it takes a struct by value; else 0."""
        kernel, given = self._staged
        kinds = list(kernel.parameters.values())[len(given) :] if kernel else []
        return kinds[0].itemsize if kinds and kinds[0].names is not None else 0

    @_acl_call
    def add_argument(self, value: Any) -> None:
        kernel, given = self._staged
        if kernel:
            if len(given) == len(kernel.parameters):
                raise ValueError(f"{kernel.name} takes only {len(given)} arguments")
            name, kind = list(kernel.parameters.items())[len(given)]
            given.append(packed(name, value, kind))

    @_acl_call
    def launch(self, blocks: int) -> None:
        (info, arguments), self._staged = self._staged, (None, [])
        if info is None or self._build is None:
            raise ValueError(self._message)
        if len(arguments) != len(info.parameters):
            raise ValueError(
                f"{info.name} takes {len(info.parameters)} arguments, but got {len(arguments)}"
            )
        kernel = _StagedKernel(
            self._build, info, self._auto_sync, arguments, self._memory, self._mode
        )
        options = {"block_dim": blocks, "tiling_key": self._tiling_key, **self._options}
        result = launch(kernel, check="report", **options)
        self._elapsed_us += result.duration_us
        for finding in result.findings:
            if finding.fatal:
                self._status, self._message = _CORE_EXCEPTION, finding.message


class _StagedKernel(CompiledKernel):
    """A kernel with its arguments as the program gave them. All of device memory is its GM."""

    def __init__(
        self,
        build: DeviceBuild,
        info: KernelInfo,
        auto_sync: bool,
        arguments: Sequence[bytes],
        memory: DeviceMemory,
        mode: str,
    ) -> None:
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

    def _bind(self, args: Sequence[Any]) -> dict[str, Any]:
        arrays = {name: self._memory.allocations[start] for start, name in self._names.items()}
        for name, array in arrays.items():
            if array.size and _SCRATCH.search(name):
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
