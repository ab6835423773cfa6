"""Whole programs, with their own `main`."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ascendsim.frontends.cpp import acl
from ascendsim.frontends.cpp.acl.status import Status
from ascendsim.frontends.cpp.device import build_device
from ascendsim.frontends.cpp.host import Outcome, host_objects, link_host, run_host
from ascendsim.frontends.cpp.options import Options
from ascendsim.report.result import Result


class Program:
    def __init__(self, paths: Sequence[Path], options: Options, auto_sync: bool = True) -> None:
        objects = host_objects(paths, options)
        on_device = [
            path for path, made in zip(paths, objects, strict=True) if made.has_device_code
        ]
        with ThreadPoolExecutor(1) as pool:
            executable = pool.submit(link_host, objects)
            self._build = build_device(on_device, options) if on_device else None
            self._executable = executable.result()
        self._auto_sync = auto_sync

    def run(
        self,
        arguments: Sequence[str],
        *libraries: acl.Library,
        listener: Callable[[Result], None] | None = None,
        capture: bool = False,
        **options: Any,
    ) -> tuple[Outcome, int]:
        """`options` are for each launch. Also gives how many ACL calls were refused."""
        status = Status(listener)
        services = acl.services(status, self._build, self._auto_sync, options, *libraries)
        return run_host(self._executable, arguments, services, capture), status.refusals
