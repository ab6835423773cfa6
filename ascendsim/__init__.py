"""A cycle-approximate simulator and sync debugger for the Huawei Ascend AI Core.

Kernels import their calls from `ascendsim.cce` or `ascendsim.ascendc`. Those two, the names
here, `ascendsim.kernels` and `ascendsim.testing` are the public interface; the rest is private.
"""

import importlib as _importlib
import typing as _typing

from ascendsim._speed import compiled as _compiled

if _typing.TYPE_CHECKING:
    from ascendsim import testing as testing
    from ascendsim.chips import Chip
    from ascendsim.comparison.comparing import Comparison, compare
    from ascendsim.diagnostics import Finding, Location
    from ascendsim.frontends.cpp.errors import CompileError
    from ascendsim.frontends.operators.lone_kernels import compile
    from ascendsim.frontends.operators.operator import Operator, load_operator
    from ascendsim.frontends.operators.programs import run_program
    from ascendsim.frontends.python.kernels import Kernel, kernel
    from ascendsim.host.empties import empty
    from ascendsim.host.launching import launch
    from ascendsim.host.tensor_lists import TensorList
    from ascendsim.host.tensors import from_torch, to_torch
    from ascendsim.report.result import KernelError, Result
    from ascendsim.tuning.sweeps import sweep
    from ascendsim.tuning.table import Sweep

_compiled.prefer_compiled()

__all__ = [
    "Chip",
    "Comparison",
    "CompileError",
    "Finding",
    "Kernel",
    "KernelError",
    "Location",
    "Operator",
    "Result",
    "Sweep",
    "TensorList",
    "compare",
    "compile",
    "empty",
    "from_torch",
    "kernel",
    "launch",
    "load_operator",
    "run_program",
    "sweep",
    "to_torch",
]

# Imported on first use, so that the command starts without loading NumPy.
_HOMES = {
    "Chip": "chips",
    "Comparison": "comparison.comparing",
    "CompileError": "frontends.cpp.errors",
    "Finding": "diagnostics",
    "Kernel": "frontends.python.kernels",
    "KernelError": "report.result",
    "Location": "diagnostics",
    "Operator": "frontends.operators.operator",
    "Result": "report.result",
    "Sweep": "tuning.table",
    "TensorList": "host.tensor_lists",
    "compare": "comparison.comparing",
    "compile": "frontends.operators.lone_kernels",
    "empty": "host.empties",
    "from_torch": "host.tensors",
    "kernel": "frontends.python.kernels",
    "launch": "host.launching",
    "load_operator": "frontends.operators.operator",
    "run_program": "frontends.operators.programs",
    "sweep": "tuning.sweeps",
    "to_torch": "host.tensors",
}

if not _typing.TYPE_CHECKING:

    def __getattr__(name):
        if name == "testing":
            return _importlib.import_module("ascendsim.testing")
        if name not in _HOMES:
            raise AttributeError(f"module 'ascendsim' has no attribute {name!r}")
        home = _importlib.import_module(f"ascendsim.{_HOMES[name]}")
        return globals().setdefault(name, getattr(home, name))

    def __dir__():
        return sorted({*globals(), *__all__, "testing"})
