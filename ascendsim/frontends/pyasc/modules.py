"""The modules of `asc`, and the names in each."""

import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ascendsim.diagnostics.wording import nearest
from ascendsim.frontends.pyasc import jit, runtime
from ascendsim.frontends.pyasc.calls import NotOffered
from ascendsim.frontends.pyasc.language import ADV, HOST_LIBRARY, LANGUAGE, named

_DEVICE_MEMORY = """copy_data_from_device copy_data_to_device free launch_kernel malloc memcpy
    register_device_binary_kernel register_function unregister_device_binary_kernel"""

_RUNTIME_LIBRARY = runtime.RUNTIME | {
    name: NotOffered(f"asc.lib.runtime.{name}", "pass arrays or tensors to kernel[blocks](...)")
    for name in _DEVICE_MEMORY.split()
}
_JIT = named(jit, "CodegenOptions CompileOptions JITFunction LaunchOptions jit")

# Scripts also import from the files that define the names. Each of those offers them all.
_LANGUAGE_FILES = """basic core core.constexpr core.dtype core.enums core.ir_value core.struct
    core.tensor core.types core.utils fwk fwk.tpipe"""
_ADV_FILES = "adv adv.math adv.matmul adv.tiling adv.types"
MODULES: dict[str, dict[str, Any]] = {
    "asc": LANGUAGE | _JIT,
    "asc.language": LANGUAGE,
    **{f"asc.language.{name}": LANGUAGE for name in _LANGUAGE_FILES.split()},
    **{f"asc.language.{name}": ADV for name in _ADV_FILES.split()},
    "asc.lib": {},
    "asc.lib.host": HOST_LIBRARY,
    "asc.lib.runtime": _RUNTIME_LIBRARY,
    "asc.runtime": {},
    "asc.runtime.config": runtime.CONFIG,
    "asc.runtime.jit": _JIT,
}


def fill(module: ModuleType) -> None:
    contents = MODULES[module.__name__]
    vars(module).update(contents, __all__=list(contents), __getattr__=_fallback(module.__name__))
    if module.__name__ in ("asc", "asc.language"):
        vars(module)["adv"] = importlib.import_module("asc.language.adv")
        vars(module)["__all__"].append("adv")


def _fallback(module: str) -> Callable[[str], ModuleType]:
    def find(name: str) -> ModuleType:
        if f"{module}.{name}" in MODULES:
            return importlib.import_module(f"{module}.{name}")
        hint = f"; {nearest(name, MODULES[module])}" if MODULES[module] else ""
        raise AttributeError(f"`{module}.{name}` is not offered{hint}")

    return find
