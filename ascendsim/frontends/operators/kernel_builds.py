"""Compiles an operator's kernel for one call's types and tiling key, as the vendor's build does."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from ascendsim.ascendc._scalar.system import SYSTEM_WORKSPACE_BYTES
from ascendsim.diagnostics import Finding
from ascendsim.frontends.cpp import cache, toolchain
from ascendsim.frontends.cpp.addresses import AddressMap
from ascendsim.frontends.cpp.device import DeviceBuild, build_device
from ascendsim.frontends.cpp.kernels import KernelInfo
from ascendsim.frontends.cpp.module import CompiledKernel, raw_argument
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.cpp.source import Source
from ascendsim.frontends.cpp.tilings import described, layouts_of, with_fields
from ascendsim.frontends.operators import toolkit
from ascendsim.frontends.operators.calls import Call
from ascendsim.frontends.operators.definition import Definition
from ascendsim.frontends.operators.project import Project
from ascendsim.frontends.operators.template_keys import TemplateKeys
from ascendsim.frontends.operators.tiling_structs import TilingStructs
from ascendsim.frontends.operators.type_codes import CPP_TYPES, FORMAT_NAMES, TYPE_NAMES
from ascendsim.pipes import options as launch_options
from ascendsim.pipes.frontend import FrontEnd

_KEY_TEST = re.compile(r"\(ascendsim_tiling_key == \(([^)]*)\)")


class _Declarations(NamedTuple):
    """What a kernel's text says about tiling keys."""

    templates: TemplateKeys
    tested_keys: list[int]  # empty unless all are plain numbers


class KernelBuilds:
    def __init__(
        self,
        project: Project,
        definition: Definition,
        structs: TilingStructs,
        options: Options,
        auto_sync: bool,
    ) -> None:
        self._definition, self._structs, self._auto_sync = definition, structs, auto_sync
        self._path, self._function = project.kernel_entry(definition)
        self._options = toolkit.with_type_macros(toolkit.kernel_options(options, project))

    def kernel_for(self, call: Call, key: int) -> "OperatorKernel":
        given = dict(self._options.define)
        macros = {**_type_macros(self._definition, call), **_mode_macros(given), **given}
        options = evolve(self._options, define=macros)
        declared = self._declarations(options)
        arguments, kernel_type = declared.templates.instance(key)
        if not arguments and declared.tested_keys and key not in declared.tested_keys:
            raise ValueError(
                f"the tiling chose key {key}, but for these types {self._path.name} has "
                f"TILING_KEY_IS only for {', '.join(map(str, declared.tested_keys))}"
            )
        options = toolkit.with_structs(options, self._structs.header(self._definition.name, key))
        options = evolve(
            options, define={**dict(options.define), "ASCENDSIM_TILING_KEY": f"{key}UL"}
        )
        build, info = self._built(options, arguments)
        return OperatorKernel(build, info, self._auto_sync, kernel_type, call.inferred_shapes)

    def _built(self, options: Options, arguments: Sequence[str]) -> tuple[DeviceBuild, KernelInfo]:
        if not arguments:  # found by name, since the address of an overloaded one is ambiguous
            build = build_device([self._path], options)
            if info := next((each for each in build.kernels if each.name == self._function), None):
                return build, info
        build = build_device([self._path], options, f"{self._function}<{', '.join(arguments)}>")
        return build, next(each for each in build.kernels if each.symbol == build.wanted)

    def _declarations(self, options: Options) -> _Declarations:
        def scan() -> tuple[_Declarations, set[str], tuple[()]]:
            scanning = evolve(
                options, define={**dict(options.define), "ASCENDSIM_OPERATOR_SCAN": 1}
            )
            source = Source(self._path, "aiv", scanning)
            text = re.sub(r"(?m)^#.*", "", source.own_text)
            tested = [each.strip().rstrip("uUlL") for each in _KEY_TEST.findall(text)]
            keys = sorted(set(map(int, tested))) if all(map(str.isdecimal, tested)) else []
            return _Declarations(TemplateKeys(text), keys), source.inputs(), ()

        key = cache.digest("keys", self._path, options, toolchain.identity(), toolkit.identity())
        return cache.remembered(key, scan)


def _mode_macros(given: Collection[str]) -> dict[str, str]:
    """The vendor's build defines exactly one of the two implementation modes."""
    mode = {} if "HIGH_PRECISION" in given else {"HIGH_PERFORMANCE": "1"}
    return {**mode, "DETERMINISTIC_MODE": "0"}


def _type_macros(definition: Definition, call: Call) -> dict[str, str]:
    """An output that is named as an input gets `_REF` after its name."""
    macros: dict[str, str] = {}
    ports = definition.inputs + definition.outputs
    for port, kind, form in zip(ports, call.column.types, call.column.formats, strict=True):
        name = port.name.upper()
        name += "_REF" * (f"DTYPE_{name}" in macros)
        macros[f"DTYPE_{name}"] = CPP_TYPES.get(kind, "unknown")
        macros[f"ORIG_DTYPE_{name}"] = TYPE_NAMES[kind]
        macros[f"FORMAT_{name}"] = FORMAT_NAMES[form]
    return macros


class OperatorKernel(CompiledKernel):
    """Its last two parameters are the workspace and the tiling."""

    # The vendor's own way with a tail is to round it up to a block, which its runtime allows for.
    _has_padded_arrays = True

    def __init__(
        self,
        build: DeviceBuild,
        info: KernelInfo,
        auto_sync: bool,
        kernel_type: str | None,
        inferred_shapes: Mapping[int, tuple[int, ...]],
    ) -> None:
        self._inferred_shapes = inferred_shapes
        self._selected_type = kernel_type
        super().__init__(build, info, auto_sync)

    def padded(self, tiling: bytes) -> bytes | bytearray:
        """The runtime makes room for the whole struct, however little of it was filled."""
        layouts = layouts_of(self._info)
        if layouts and layouts[0].names and not tiling:
            raise ValueError(
                f"{self.name} reads tiling data, but the tiling function gave none; after "
                "SaveToBuffer it must call SetDataSize"
            )
        if not layouts:
            return described(tiling, np.dtype([]))
        return tiling.ljust(layouts[0].itemsize, b"\0")

    def with_fields(self, tiling: bytes, fields: Mapping[str, Any]) -> bytes:
        return with_fields(tiling, layouts_of(self._info), fields) if fields else tiling

    def uses_cube(self, tiling_key: int) -> bool:
        return launch_options.KERNEL_TYPES[self._type_for(tiling_key)].aics > 0

    def _type_for(self, tiling_key: int) -> str:
        return self._selected_type or super()._type_for(tiling_key)

    def _reworded(self, finding: Finding) -> Finding:
        return self._about_workspace(self._about_inference(finding))

    def _about_inference(self, finding: Finding) -> Finding:
        """A store far past an output, or a part left unwritten, may be the host code's fault."""
        is_far = finding.code == "out-of-bounds" and finding.fatal
        if not is_far and finding.code != "unwritten-output":
            return finding
        notes = [
            f"the shape of `{name}`, {list(shape)}, was inferred; if it is wrong, mend InferShape "
            "or supply the output"
            for number, name in enumerate(self._info.parameters)
            if (shape := self._inferred_shapes.get(number)) is not None
            and f"`{name}`" in finding.message
        ]
        return evolve(finding, notes=(*finding.notes, *notes))

    def _about_workspace(self, finding: Finding) -> Finding:
        workspace = list(self._info.parameters)[-2]
        if finding.code != "out-of-bounds" or f" of `{workspace}`" not in finding.message:
            return finding
        note = f"the first {SYSTEM_WORKSPACE_BYTES} bytes of a workspace are the system's"
        help = "in the tiling function, ask for GetLibApiWorkSpaceSize() plus what the kernel uses"
        return evolve(finding, notes=(*finding.notes, note), help=help)

    @contextmanager
    def _front_end(
        self, arguments: Sequence[Any], options: launch_options.Options
    ) -> Iterator[FrontEnd]:
        """The kernel is handed what follows the system's part of the workspace."""
        *tensors, workspace, tiling = arguments
        addresses, values = AddressMap(), [*tensors, workspace + SYSTEM_WORKSPACE_BYTES, tiling]
        named = zip(self._info.parameters, values, strict=True)
        raw = [raw_argument(name, value, addresses) for name, value in named]
        with self._players(raw, addresses, workspace) as front_end:
            yield front_end
