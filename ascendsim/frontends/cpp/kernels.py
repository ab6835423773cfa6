"""What compiled code says about each of its kernels."""

import re
from collections.abc import Iterator, Mapping

from attrs import frozen

from ascendsim.frontends.cpp.debug_info import Line
from ascendsim.frontends.cpp.ir import SYMBOL, Linkage, Symbol, Unit
from ascendsim.memory.dtypes import DType

# By `KernelMetaType`. Those after them are other chips', and say nothing here.
_TYPES = ("AIV_ONLY", "AIC_ONLY", "MIX_AIV_1_0", "MIX_AIC_1_0", "MIX_AIC_1_1", "MIX_AIC_1_2")
_ENTRY = re.compile(rf"@ascendsim_kernel\(ptr noundef ({SYMBOL}), ptr noundef ({SYMBOL})\)")
_TASK_TYPE = re.compile(
    r"@ascendsim_task_type\(i1 [\w ]*(true|false), i64 \w+ (-?\d+), i32 \w+ (\d+)\)"
)
_WORKSPACE = re.compile(rf"@ascendsim_system_workspace\(ptr noundef ({SYMBOL})\)")
_VARIABLE = re.compile(r"#dbg_declare\([^,]*, (!\d+)")
_WITH_FLAGS = {"AIV_ONLY": "MIX_AIV_1_0", "AIC_ONLY": "MIX_AIC_1_0"}


@frozen
class KernelInfo:
    """One `__global__` function, as compiled for one kind of core."""

    name: str  # with its template arguments
    signature: str  # as the host's pass spells it too
    symbol: str
    invoker: str
    definition: Line
    parameters: Mapping[str, DType]
    # The declared types by tiling key, and under None the default.
    types: Mapping[int | None, str]
    uses: frozenset[str]  # of "aic", "aiv" and "sync"
    system_workspace: str | None
    # For each function template of ours that it reaches, the types that each instance was given.
    instances: Mapping[str, tuple[tuple[DType, ...], ...]]


def kernels_of(unit: Unit, linkage: Linkage) -> Iterator[tuple[Symbol, KernelInfo]]:
    for symbol in unit.symbols.values():
        if "@ascendsim_kernel(" in symbol.text and (entry := _ENTRY.search(symbol.text)):
            yield symbol, _describe(symbol, unit.string(entry[1]), entry[2], linkage)


def _parameters(kernel: Symbol) -> dict[str, DType]:
    info = kernel.unit.debug_info
    variables = [info.fields(node) for node in _VARIABLE.findall(kernel.text)]
    # A function that is always inlined brings its own parameters along.
    own = (each for each in variables if "arg" in each and each["scope"] == _subprogram(kernel))
    parameters: dict[str, DType] = {}
    for each in sorted(own, key=lambda each: int(each["arg"])):
        name = each.get("name")
        if not name or name in parameters:  # as in a pack
            name = f"arg{each['arg']}"
        parameters[name] = info.layout(each["type"])
    return parameters


def _declared_types(reached: list[Symbol]) -> dict[int | None, str]:
    types: dict[int | None, str] = {}
    for function in reached:
        if "@ascendsim_task_type" in function.references:
            for is_default, key, number in _TASK_TYPE.findall(function.text):
                if int(number) < len(_TYPES):
                    tiling_key = None if is_default == "true" else int(key) % 2**64
                    types.setdefault(tiling_key, _TYPES[int(number)])
    return types


def _describe(symbol: Symbol, signature: str, invoker: str, linkage: Linkage) -> KernelInfo:
    unit, info = symbol.unit, symbol.unit.debug_info
    reached = sorted(linkage.reached([symbol]), key=lambda each: (each is not symbol, each.name))
    names = {each.name for each in reached}
    types = _declared_types(reached)
    if {"@ascendsim_has_qualifier", "@ascendsim_uses_sync"} <= names:
        # The manual asks for `__mix__` then, but the vendor's own examples do without.
        types = {key: _WITH_FLAGS.get(kind, kind) for key, kind in types.items()}
    workspace = _WORKSPACE.search(symbol.text)
    definition = info.line(_subprogram(symbol))
    return KernelInfo(
        name=definition.function,
        signature=signature,
        symbol=symbol.name,
        invoker=invoker,
        definition=definition,
        parameters=_parameters(symbol),
        types=types,
        uses=frozenset(use for use in ("aic", "aiv", "sync") if f"@ascendsim_uses_{use}" in names),
        system_workspace=unit.string(workspace[1]) if workspace else None,
        instances=_instances(reached),
    )


def _subprogram(function: Symbol) -> str:
    found = re.search(r"!dbg (!\d+)", function.text.partition("\n")[0])
    return found[1] if found else ""


def _instances(reached: list[Symbol]) -> dict[str, tuple[tuple[DType, ...], ...]]:
    """Only for those in `ascendsim::reflected`."""
    found: dict[str, tuple[tuple[DType, ...], ...]] = {}
    for each in reached:
        if each.is_function and each.name.startswith("@_ZN9ascendsim9reflected"):
            info, node = each.unit.debug_info, _subprogram(each)
            name = info.fields(node)["name"].partition("<")[0]
            found[name] = (*found.get(name, ()), tuple(info.template_arguments(node)))
    return found
