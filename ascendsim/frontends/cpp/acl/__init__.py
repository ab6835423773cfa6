"""The device that a program's ACL calls talk to: the services behind `include/acl/`."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ascendsim.frontends.cpp.acl.compiler import Compiler
from ascendsim.frontends.cpp.acl.launches import Launches
from ascendsim.frontends.cpp.acl.memory import DeviceMemory, MemoryCalls
from ascendsim.frontends.cpp.acl.status import Status
from ascendsim.frontends.cpp.calls import Services
from ascendsim.frontends.cpp.device import DeviceBuild

# Makes an object whose public methods are more services.
Library: TypeAlias = Callable[[Status, DeviceMemory, Launches], object]


def services(
    status: Status,
    build: DeviceBuild | None,
    auto_sync: bool,
    options: Mapping[str, Any],
    *libraries: Library,
) -> Services:
    """For one run of a program. `options` are for each of its launches."""
    memory = DeviceMemory()
    launches = Launches(status, memory, build, auto_sync, options)
    servers = [status, MemoryCalls(status, memory), launches, Compiler(status, launches)]
    servers += [library(status, memory, launches) for library in libraries]
    return {
        name: getattr(server, name)
        for server in servers
        for name in vars(type(server))
        if not name.startswith("_")
    }
